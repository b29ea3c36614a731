package main

import (
	"strings"

	"github.com/spf13/cobra"

	"stsql/internal/diag"
	"stsql/internal/engine"
)

// settingFlags are the flags that apply to scripts, the shell and tests alike.
type settingFlags struct {
	parallelism string
	assignments []string
}

func (f *settingFlags) register(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&f.parallelism, "parallelism", "", "run on `N` partitions (default: the number of cores)")
	flags.StringArrayVar(&f.assignments, "set", nil, "start with the setting `name=value`; may be repeated")
}

// settings returns the settings by name, all of which a session is known to accept.
func (f *settingFlags) settings(cmd *cobra.Command) (map[string]string, error) {
	assignments := f.assignments
	if cmd.Flags().Changed("parallelism") {
		assignments = append(assignments, "parallelism="+f.parallelism)
	}
	settings := make(map[string]string)
	for _, assignment := range assignments {
		name, value, found := strings.Cut(assignment, "=")
		if !found {
			return nil, usageError{diag.Errorf("--set needs name=value, not %s", diag.Quote(assignment)).
				Hintf("for example --set time_zone=Europe/Paris")}
		}
		name = strings.ToLower(strings.TrimSpace(name))
		settings[name] = strings.TrimSpace(value)
		if err := engine.CheckSetting(name, settings[name]); err != nil {
			return nil, usageError{err}
		}
	}
	return settings, nil
}
