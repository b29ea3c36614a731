package main

import (
	"io"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/format/output"
	"stsql/repl"
)

type rootFlags struct {
	settingFlags
	commands []string
	format   string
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
	root.Flags().StringArrayVarP(&f.commands, "command", "c", nil, "run the statements in `SQL`; may be repeated")
	root.Flags().StringVar(&f.format, "format", "",
		"print results as `FORMAT`: "+strings.Join(output.Names(), ", ")+" (default: table on a terminal, else csv)")
	root.SetVersionTemplate("stsql {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return usageError{diag.From(err).Hintf("see %s --help", cmd.CommandPath())}
	})
	root.AddCommand(newTestCommand(&f.settingFlags))
	refuseUnsupported(root)
	return root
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
	if stdinIsSQL && isTerminal(os.Stdin) {
		return runner.Shell(cmd.Context())
	}
	scripts, err := readScripts(paths, f.commands)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	for _, s := range scripts {
		runner.Session.SetDir(s.dir)
		if err := runner.Script(ctx, s.source); err != nil {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return err
		}
	}
	// Ctrl-C also ends the program that feeds a pipeline, which the query may see first.
	return ctx.Err()
}

func (f *rootFlags) newRunner(cmd *cobra.Command, config engine.Config) (*repl.Runner, error) {
	format := f.format
	if !cmd.Flags().Changed("format") {
		format = "csv"
		if isTerminal(os.Stdout) {
			format = "table"
		}
	}
	if _, err := output.New(format, io.Discard, nil, time.UTC); err != nil {
		return nil, usageError{err}
	}
	settings, err := f.settings(cmd)
	if err != nil {
		return nil, err
	}
	session := engine.New(config)
	for name, value := range settings {
		if err := session.Set(name, value); err != nil {
			return nil, err
		}
	}
	return &repl.Runner{Session: session, Format: format, Stdout: pipeWriter{os.Stdout}, Stderr: os.Stderr}, nil
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
