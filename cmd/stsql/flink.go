package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"stsql/internal/diag"
	"stsql/internal/flink"
	"stsql/repl"
)

// exportFlags are those of the subcommands that translate a pipeline.
type exportFlags struct {
	*settingFlags
	options    flink.Options
	properties []string
}

func newFlinkCommand(shared *settingFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "flink",
		Short: "Move a pipeline to an Apache Flink cluster",
		RunE: func(*cobra.Command, []string) error {
			return usageError{diag.Errorf("stsql flink needs one of export, submit, status and cancel").Hintf("see stsql flink --help")}
		},
	}
	cmd.AddCommand(newExportCommand(shared), newSubmitCommand(shared), newStatusCommand(), newCancelCommand())
	return cmd
}

func (f *exportFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.options.Results, "results", "", "write materialized views and queries to folders in `DIR`, a path or a URL (default: Flink prints them)")
	flags.StringVar(&f.options.FromData, "from-data", "", "go on from the Kafka positions of the stopped jobs in the data folder `DIR`")
	flags.BoolVar(&f.options.IsBounded, "bounded", false, "end each job at the offsets that its topics have when it starts")
	flags.StringArrayVar(&f.properties, "property", nil, "set one of Flink's options, as `name=value`; may be repeated")
}

// export translates files, and prints the warnings.
func (f *exportFlags) export(ctx context.Context, cmd *cobra.Command, paths []string) (_ *flink.Script, err error) {
	if len(paths) == 0 {
		return nil, usageError{diag.Errorf("%s needs a .sql file", cmd.CommandPath())}
	}
	f.options.Properties = map[string]string{}
	for _, property := range f.properties {
		name, value, found := strings.Cut(property, "=")
		if !found {
			return nil, usageError{diag.Errorf("--property needs name=value").Hintf("for example --property state.backend.type=rocksdb")}
		}
		f.options.Properties[name] = value
	}
	if f.options.Settings, err = f.settings(cmd); err != nil {
		return nil, err
	}
	script, err := flink.Export(ctx, paths, f.options)
	if err != nil {
		return nil, err
	}
	for _, warning := range script.Warnings {
		repl.PrintWarning(warning)
	}
	return script, nil
}

func newExportCommand(shared *settingFlags) *cobra.Command {
	f := &exportFlags{settingFlags: shared}
	cmd := &cobra.Command{
		Use:   "export FILE.sql...",
		Short: "Print a pipeline as a script of Flink 2.2's SQL",
		Long:  "Prints the jobs, materialized views and queries of the files as a script of Flink 2.2's SQL.\nWhat would not mean the same there is refused.",
		RunE: func(cmd *cobra.Command, paths []string) error {
			script, err := f.export(cmd.Context(), cmd, paths)
			if err != nil {
				return err
			}
			if _, err = fmt.Print(script); errors.Is(err, syscall.EPIPE) {
				return nil
			}
			return err
		},
	}
	f.register(cmd)
	return cmd
}

func newSubmitCommand(shared *settingFlags) *cobra.Command {
	f := &exportFlags{settingFlags: shared, options: flink.Options{RevealsSecrets: true}}
	var gateway gatewayFlag
	cmd := &cobra.Command{
		Use:   "submit --gateway URL FILE.sql...",
		Short: "Start a pipeline's jobs on a cluster, and print their IDs",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := gateway.check(); err != nil {
				return err
			}
			return stoppable(cmd.Context(), func(ctx context.Context) error {
				script, err := f.export(ctx, cmd, paths)
				if err != nil {
					return err
				}
				var started [][]any
				err = script.Submit(ctx, gateway.address, repl.PrintWarning, func(name, id string) { started = append(started, []any{id, name}) })
				if len(started) > 0 { // even if a later one has failed
					err = cmp.Or(err, printRows([]string{"id", "name"}, started))
				}
				return err
			}, os.Interrupt)
		},
	}
	f.register(cmd)
	gateway.register(cmd)
	return cmd
}
