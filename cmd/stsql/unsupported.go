package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

// refuseUnsupported makes planned subcommands and flags say so, rather than pass for typing mistakes.
func refuseUnsupported(root *cobra.Command) {
	for _, name := range []string{"serve", "flink"} {
		root.AddCommand(&cobra.Command{
			Use:                name,
			Hidden:             true,
			DisableFlagParsing: true,
			RunE:               func(*cobra.Command, []string) error { return errUnsupported("stsql " + name) },
		})
	}
	flags, names := root.PersistentFlags(), []string{"data", "chaos"}
	flags.String("data", "", "")
	flags.Bool("chaos", false, "")
	for _, name := range names {
		flags.Lookup(name).Hidden = true
	}
	root.PersistentPreRunE = func(*cobra.Command, []string) error {
		for _, name := range names {
			if flags.Changed(name) {
				return errUnsupported("--" + name)
			}
		}
		return nil
	}
}

func errUnsupported(what string) error {
	return usageError{fmt.Errorf("%s is not supported yet", what)}
}
