package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"stsql/internal/diag"
	"stsql/internal/sqltest"
)

func newTestCommand(shared *settingFlags) *cobra.Command {
	var update, chaos bool
	test := &cobra.Command{
		Use:   "test PATH...",
		Short: "Run .sql files and check the expectations in their comments",
		Long: "Runs the given files, and the .sql files in and below the given folders, each in a fresh\n" +
			"session. Comments after a statement say what it must give:\n\n" +
			"  SELECT 1, 'a';\n  -- expect:\n  -- 1 | a\n\n" +
			"The other forms are expect nothing, expect error: text, expect warning: text and\n" +
			"expect contains: text.",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return usageError{diag.Errorf("stsql test needs a file or a folder").Hintf("stsql test . runs every .sql file in and below this folder")}
			}
			settings, err := shared.settings(cmd)
			if err != nil {
				return err
			}
			return stoppable(cmd.Context(), func(ctx context.Context) error {
				failed, err := sqltest.RunPaths(ctx, os.Stdout, paths, sqltest.Options{Settings: settings, Update: update, Chaos: chaos})
				if err == nil && failed > 0 {
					return errReported
				}
				return err
			}, os.Interrupt)
		},
	}
	test.Flags().BoolVar(&update, "update", false, "write missing and wrong row expectations into the files")
	test.Flags().BoolVar(&chaos, "chaos", false, "run each file again at other parallelisms, with one-row batches, and with a restart after every statement")
	return test
}
