package report

import (
	"fmt"
	"os"
	"runtime"
	"strings"
)

// machine describes the hardware. The processor and memory are known only on Linux.
func machine() string {
	facts := []string{runtime.GOOS + "/" + runtime.GOARCH, fmt.Sprintf("%d cores", runtime.NumCPU())}
	if model := procField("/proc/cpuinfo", "model name"); model != "" {
		facts = append(facts, model)
	}
	var kibibytes float64
	if _, err := fmt.Sscan(procField("/proc/meminfo", "MemTotal"), &kibibytes); err == nil {
		facts = append(facts, fmt.Sprintf("%.0f GiB of memory", kibibytes/(1<<20)))
	}
	return strings.Join(facts, ", ")
}

// procField returns the value of the file's first "name: value" line, or "".
func procField(path, name string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
