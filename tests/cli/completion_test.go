package cli

import (
	"strings"
	"testing"
)

// The scripts of `stsql completion` ask the binary through this hidden command.
func TestWhatShellsComplete(t *testing.T) {
	for line, want := range map[string]string{
		"fl":              "flink\t",
		"flink sub":       "submit\t",
		"--format ":       "\njsonl\n",
		"--set ":          "\ntime_zone=\n",
		"serve --set ":    "\nmemory_limit=\n",
		"serve --li":      "--listen\t",
		"test ":           "\nsql\n",
		"flink export x ": "\nsql\n",
	} {
		out, err := command(t, nil, append([]string{"__complete"}, strings.Split(line, " ")...)...).Output()
		if err != nil || !strings.Contains("\n"+string(out), want) {
			t.Errorf("%q gives %q and %v, want %q in it", line, out, err, want)
		}
	}
}
