package main

import (
	"fmt"
	"os"
	"runtime/pprof"
)

const profileVariable = "STSQL_CPU_PROFILE"

// profiled calls run, and writes a CPU profile of it if the environment asks for one.
func profiled(run func() error) error {
	path := os.Getenv(profileVariable)
	if path == "" {
		return run()
	}
	file, err := os.Create(path)
	if err != nil {
		return fmt.Errorf("%s: %w", profileVariable, err)
	}
	defer file.Close()
	if err := pprof.StartCPUProfile(file); err != nil {
		return fmt.Errorf("%s: %w", profileVariable, err)
	}
	defer pprof.StopCPUProfile()
	return run()
}
