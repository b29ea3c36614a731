package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// gnuTime finds GNU time, which macOS's package managers call gtime.
var gnuTime = sync.OnceValues(func() (string, error) {
	for _, name := range []string{"gtime", "time"} {
		version, err := exec.Command(name, "--version").CombinedOutput()
		if err == nil && strings.Contains(string(version), "GNU") {
			return name, nil
		}
	}
	return "", errors.New("measuring needs GNU time; install the package time (Debian) or gnu-time (Homebrew)")
})

// measure runs a program in the scratch folder, with env added to its
// environment, and returns its cost and the file that holds its standard output.
//
// GNU time stands in between because Linux starts a child's peak memory at its
// parent's. Ours, swollen by earlier answers, would hide a small engine's.
func measure(ctx context.Context, scratch string, env []string, command ...string) (Cost, string, error) {
	timer, err := gnuTime()
	if err != nil {
		return Cost{}, "", err
	}
	stdout, err := os.Create(filepath.Join(scratch, "stdout"))
	if err != nil {
		return Cost{}, "", err
	}
	defer stdout.Close()

	var stderr strings.Builder
	peakFile := filepath.Join(scratch, "peak")
	cmd := exec.CommandContext(ctx, timer, append([]string{"--format=%M", "--output=" + peakFile}, command...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = scratch, stdout, &stderr
	cmd.Env = append(cmd.Environ(), env...)
	killGroupOnCancel(cmd)

	start := time.Now()
	if err := cmd.Run(); err != nil {
		return Cost{}, "", failure(ctx, command[0], err, stderr.String())
	}
	wall := time.Since(start)

	peak, err := os.ReadFile(peakFile)
	if err != nil {
		return Cost{}, "", err
	}
	var kibibytes int64
	if _, err := fmt.Sscan(string(peak), &kibibytes); err != nil {
		return Cost{}, "", fmt.Errorf("reading GNU time's report %q: %w", peak, err)
	}
	// These include the child's times, and are finer than the hundredths that GNU time prints.
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return Cost{Wall: wall, CPU: cpu, PeakBytes: kibibytes << 10}, stdout.Name(), nil
}

// output runs a helper program and returns what it printed, trimmed.
func output(ctx context.Context, program string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", failure(ctx, program, err, stderr.String())
	}
	return strings.TrimSpace(string(stdout)), nil
}

// failure explains why a program did not succeed.
func failure(ctx context.Context, program string, err error, stderr string) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return fmt.Errorf("%s: %w\n%s", filepath.Base(program), err, strings.TrimSpace(stderr))
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(line)
}
