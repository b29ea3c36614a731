package main

import (
	"context"
	"errors"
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
	connect      string
	passwordFlag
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
		Version:       version(),
		Args:          cobra.ArbitraryArgs,
		RunE:          f.run,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	f.settingFlags.register(root)
	f.registerRunFlags(root)
	root.SetVersionTemplate("stsql {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return usageError{diag.From(err).Hintf("see %s --help", cmd.CommandPath())}
	})
	root.AddCommand(newTestCommand(&f.settingFlags), newDemoCommand(&f), newServeCommand(&f.settingFlags), newStopCommand(), newFlinkCommand(&f.settingFlags))
	addCompletions(root)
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
	cmd.Flags().StringVar(&f.data, "data", "", "keep objects, rows and jobs in the folder `DIR`, or use its server if it has one (default: all in memory)")
	cmd.Flags().StringVar(&f.connect, "connect", "", "use the server at `URL`, such as postgres://localhost:5432")
	f.passwordFlag.register(cmd)
	cmd.Flags().StringVar(&f.format, "format", "",
		"print results as `FORMAT`: "+strings.Join(output.Names(), ", ")+" (default: table on a terminal, else csv)")
}

// release is set by scripts/release.sh.
var release string

func version() string {
	if release != "" {
		return release
	}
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
	session, err := f.openSession(cmd, config)
	if err != nil {
		return err
	}
	runner, err := repl.NewRunner(session, f.chosenFormat(cmd))
	if err != nil {
		session.Close()
		return usageError{err}
	}
	defer runner.Close()
	runner.CheckDetach = func() error { return f.checkDetach(session) }
	var tour []demo.Suggestion
	if cmd.Name() == "demo" {
		tour = demo.Tour()
		if err := runner.Script(cmd.Context(), demo.Streams(), ""); err != nil {
			return err
		}
	}
	if stdinIsSQL && repl.IsTerminal(os.Stdin) {
		runner.Greeting = greeting(session)
		err := stoppable(cmd.Context(), func(ctx context.Context) error { return runner.Shell(ctx, tour) })
		if errors.Is(err, repl.ErrDetach) {
			return f.handOver(cmd, session)
		}
		return err
	}
	scripts, err := readScripts(paths, f.commands)
	if err != nil {
		return err
	}
	return stoppable(cmd.Context(), func(ctx context.Context) error {
		for _, s := range scripts {
			if err := runner.Script(ctx, s.source, s.dir); err != nil {
				if stdinIsSQL {
					return asIfData(err)
				}
				return err
			}
		}
		return nil
	}, os.Interrupt)
}

// asIfData adds a hint to the error of a standard input whose very first word is no SQL.
func asIfData(err error) error {
	if e, ok := errors.AsType[*diag.Error](err); ok && e.Hint == "" && e.Pos.Offset == 0 && strings.HasPrefix(e.Message, "expected a statement") {
		return e.Hintf(`with no other SQL, standard input is read as SQL; to query it, use stsql -c "SELECT * FROM stdin"`)
	}
	return err
}

func (f *rootFlags) chosenFormat(cmd *cobra.Command) string {
	if cmd.Flags().Changed("format") {
		return f.format
	}
	return usualFormat()
}

func usualFormat() string {
	if repl.IsTerminal(os.Stdout) {
		return "table"
	}
	return "csv"
}
