//go:build integration

package integration

import (
	"bytes"
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"stsql/bench/broker"
)

// kafkaBroker is a real broker whose failures to obey fail the test.
type kafkaBroker struct {
	*broker.Broker
	dir string
}

// startKafka runs a broker until the test ends. That takes seconds, so share one among subtests.
func startKafka(t *testing.T) kafkaBroker {
	t.Helper()
	dir := t.TempDir()
	b, err := broker.Start(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Kill)
	return kafkaBroker{b, dir}
}

// restart kills the broker, if it is running, and starts it again with the same data and address.
func (k kafkaBroker) restart(t *testing.T) {
	t.Helper()
	if err := k.Restart(t.Context()); err != nil {
		t.Fatal(err)
	}
}

// newTopic creates a topic and returns its name, which is made of the test's and the given one.
func (k kafkaBroker) newTopic(t *testing.T, name string, partitions int, settings map[string]string) string {
	t.Helper()
	name = filepath.Base(t.Name()) + "-" + name
	if err := k.CreateTopic(t.Context(), name, partitions, settings); err != nil {
		t.Fatal(err)
	}
	return name
}

// kcat runs kcat against the broker and returns what it prints.
func (k kafkaBroker) kcat(t *testing.T, input string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "kcat", append([]string{"-b", k.Addr(), "-m", "60"}, args...)...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("kcat %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(output)
}

// committed returns a topic's committed records, each as a line in kcat's format, such as "%p %k %s".
// A null key or value reads NULL.
func (k kafkaBroker) committed(t *testing.T, topic, format string) []string {
	t.Helper()
	output := k.kcat(t, "", "-C", "-t", topic, "-e", "-q", "-Z", "-X", "isolation.level=read_committed", "-f", format+`\n`)
	lines := strings.Split(output, "\n")
	return lines[:len(lines)-1]
}

func TestBrokerKeepsRecordsThroughAKill(t *testing.T) {
	k := startKafka(t)
	topic := k.newTopic(t, "words", 1, nil)
	k.kcat(t, "before\n", "-P", "-t", topic)
	k.restart(t)
	k.kcat(t, "after\n", "-P", "-t", topic)
	if got := strings.Join(k.committed(t, topic, "%s"), " "); got != "before after" {
		t.Errorf("the topic holds %q", got)
	}
}
