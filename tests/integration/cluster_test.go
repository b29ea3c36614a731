//go:build integration

package integration

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const slotsPerTaskManager = 8

// flinkCluster is a job manager, two task managers and a SQL gateway, each a process of its own on loopback.
type flinkCluster struct {
	t                        *testing.T
	dir, gateway, jobManager string
	taskManagers             []*exec.Cmd
	processes                int
}

func freePort(t *testing.T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// launchFlink starts the processes. They take a while, so other services can start before await.
func launchFlink(t *testing.T) *flinkCluster {
	rest, gateway := freePort(t), freePort(t)
	c := &flinkCluster{t: t, dir: t.TempDir(), gateway: fmt.Sprint("http://127.0.0.1:", gateway), jobManager: fmt.Sprint("http://127.0.0.1:", rest)}
	config, err := os.ReadFile("testdata/flink/config.yaml")
	require(t, err)
	filled := strings.NewReplacer("$DIR", c.dir, "$REST", fmt.Sprint(rest), "$GATEWAY", fmt.Sprint(gateway), "$RPC", fmt.Sprint(freePort(t)), "$SLOTS", fmt.Sprint(slotsPerTaskManager))
	require(t, os.WriteFile(filepath.Join(c.dir, "config.yaml"), []byte(filled.Replace(string(config))), 0o644))
	c.start("org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint", "--configDir", c.dir)
	c.start("org.apache.flink.table.gateway.SqlGateway")
	c.addTaskManager()
	c.addTaskManager()
	return c
}

func (c *flinkCluster) addTaskManager() {
	c.taskManagers = append(c.taskManagers, c.start("org.apache.flink.runtime.taskexecutor.TaskManagerRunner", "--configDir", c.dir))
}

func (c *flinkCluster) start(class string, args ...string) *exec.Cmd {
	const tools = "../../.cache/tools/"
	flags := []string{
		"-Xmx2g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Duser.timezone=UTC", "-Dfile.encoding=UTF-8", "-Djava.io.tmpdir=" + c.dir,
		"--add-opens=java.base/java.util=ALL-UNNAMED", "--add-opens=java.base/java.lang=ALL-UNNAMED",
		"-cp", tools + "flink/jars/*" + string(os.PathListSeparator) + tools + "flink-cluster/jars/*", class,
	}
	c.processes++
	log, err := os.Create(filepath.Join(c.dir, fmt.Sprint(c.processes, ".log")))
	require(c.t, err)
	defer log.Close()
	cmd := exec.CommandContext(c.t.Context(), "java", append(flags, args...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "FLINK_CONF_DIR="+c.dir), log, log
	require(c.t, cmd.Start())
	c.t.Cleanup(func() {
		if _ = cmd.Wait(); cmd.ProcessState.Exited() { // and not been killed as the test ends
			said, _ := os.ReadFile(log.Name())
			c.t.Errorf("%s has ended by itself:\n%s", class, said)
		}
	})
	return cmd
}

// get returns the answer of one of the cluster's servers, or nothing.
func get(url string) string {
	response, err := http.Get(url)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return string(text)
}

func (c *flinkCluster) await() {
	eventually(c.t, "the cluster", func() bool {
		return strings.Contains(get(c.jobManager+"/overview"), `"taskmanagers":2`) && strings.Contains(get(c.gateway+"/v1/info"), "Flink")
	})
}
