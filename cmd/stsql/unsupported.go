package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

// refuseUnsupported makes planned subcommands say so, rather than pass for typing mistakes.
func refuseUnsupported(root *cobra.Command) {
	for _, name := range []string{"flink"} {
		root.AddCommand(&cobra.Command{
			Use:                name,
			Hidden:             true,
			DisableFlagParsing: true,
			RunE: func(*cobra.Command, []string) error {
				return usageError{fmt.Errorf("stsql %s is not supported yet", name)}
			},
		})
	}
}
