package main

import (
	"context"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/format/output"
	"stsql/repl"
	"stsql/repl/demo"
)

type rootFlags struct {
	settingFlags
	commands     []string
	format, data string
}

func newRootCommand() *cobra.Command {
	var f rootFlags
	root := &cobra.Command{
		Use:   "stsql [FILE.sql...]",
		Short: "Run stream SQL",
		Long: "stsql runs stream SQL: the given scripts, then the statements of -c. With neither, it\n" +
			"starts a shell or, if standard input is no terminal, runs that as a script.",
		Example: `  stsql -c "SELECT shop, SUM(amount) FROM 'orders.jsonl' GROUP BY shop"` + "\n" +
			`  cat orders.jsonl | stsql -c "SELECT COUNT(*) FROM stdin"` + "\n" +
			"  stsql --format jsonl report.sql",
		Version:           version(),
		Args:              cobra.ArbitraryArgs,
		RunE:              f.run,
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	f.register(root)
	f.registerRunFlags(root)
	root.SetVersionTemplate("stsql {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return usageError{diag.From(err).Hintf("see %s --help", cmd.CommandPath())}
	})
	root.AddCommand(newTestCommand(&f.settingFlags), newDemoCommand(&f))
	refuseUnsupported(root)
	return root
}

func newDemoCommand(f *rootFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo [FILE.sql...]",
		Short: "Start with live generated streams of orders, payments and deliveries",
		Long: "Creates the generated streams orders, payments and deliveries, which have disorder,\n" +
			"duplicates and a hot shop, and then does what stsql does. The shell suggests queries.",
		Example: `  stsql demo -c "SELECT * FROM orders EMIT FINAL"`,
		RunE:    f.run,
	}
	f.registerRunFlags(cmd)
	return cmd
}

func (f *rootFlags) registerRunFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&f.commands, "command", "c", nil, "run the statements in `SQL`; may be repeated")
	cmd.Flags().StringVar(&f.data, "data", "", "keep objects, rows and jobs in the folder `DIR` (default: all in memory)")
	cmd.Flags().StringVar(&f.format, "format", "",
		"print results as `FORMAT`: "+strings.Join(output.Names(), ", ")+" (default: table on a terminal, else csv)")
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func (f *rootFlags) run(cmd *cobra.Command, paths []string) error {
	// With no other SQL to run, standard input holds the statements and so cannot hold data.
	var config engine.Config
	stdinIsSQL := len(paths) == 0 && len(f.commands) == 0
	if !stdinIsSQL {
		config.Stdin = os.Stdin
	}
	runner, err := f.newRunner(cmd, config)
	if err != nil {
		return err
	}
	defer runner.Close()
	var tour []demo.Suggestion
	if cmd.Name() == "demo" {
		tour = demo.Tour()
		if err := runner.Script(cmd.Context(), demo.Streams(), ""); err != nil {
			return err
		}
	}
	if stdinIsSQL && repl.IsTerminal(os.Stdin) {
		return stoppable(cmd.Context(), func(ctx context.Context) error { return runner.Shell(ctx, tour) })
	}
	scripts, err := readScripts(paths, f.commands)
	if err != nil {
		return err
	}
	return stoppable(cmd.Context(), func(ctx context.Context) error {
		for _, s := range scripts {
			if err := runner.Script(ctx, s.source, s.dir); err != nil {
				return err
			}
		}
		return nil
	}, os.Interrupt)
}

func (f *rootFlags) newRunner(cmd *cobra.Command, config engine.Config) (*repl.Runner, error) {
	format := f.format
	if !cmd.Flags().Changed("format") {
		format = "csv"
		if repl.IsTerminal(os.Stdout) {
			format = "table"
		}
	}
	settings, err := f.settings(cmd)
	if err != nil {
		return nil, err
	}
	if config.Settings, config.Data = settings, f.data; cmd.Flags().Changed("data") && f.data == "" {
		return nil, usageError{diag.Errorf("--data needs the name of a folder")}
	}
	session, err := engine.Open(config)
	if err != nil {
		return nil, err
	}
	runner, err := repl.NewRunner(session, format)
	if err != nil {
		session.Close()
		return nil, usageError{err}
	}
	return runner, nil
}
