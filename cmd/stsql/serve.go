package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/server"
)

type serveFlags struct {
	*settingFlags
	passwordFlag
	config       server.Config
	clientMemory string
	detaches     bool
}

func newServeCommand(shared *settingFlags) *cobra.Command {
	f := &serveFlags{settingFlags: shared}
	cmd := &cobra.Command{
		Use:   "serve --data DIR [FILE.sql...]",
		Short: "Keep jobs running, for shells, PostgreSQL clients and a browser",
		Long: "Keeps the jobs of a data folder running, until SIGTERM or stsql stop. Each CREATE in the files is applied\n" +
			"as CREATE OR REPLACE, at the start and again on SIGHUP. Meanwhile stsql --data DIR attaches a shell.\n" +
			"No port is open unless asked for, and a port needs a password: the user is stsql.",
		Example: "  stsql serve --data state pipeline.sql\n" +
			"  STSQL_PASSWORD=secret stsql serve --data state --listen 5432 --http 8080 --detach",
		RunE: f.run,
	}
	c, flags := &f.config, cmd.Flags()
	flags.StringVar(&c.Data, "data", "", "keep objects, rows and jobs in the folder `DIR`")
	flags.BoolVar(&f.detaches, "detach", false, "run in the background, with the log in DIR/"+logName)
	flags.StringVar(&c.SQL, "listen", "", "speak the PostgreSQL protocol at `ADDR`: a port on loopback, or host:port")
	flags.StringVar(&c.HTTP, "http", "", "serve /healthz, /metrics and the status page at `ADDR`")
	f.passwordFlag.register(cmd)
	flags.StringVar(&c.TLSCert, "tls-cert", "", "require TLS on both ports, with the certificate in `FILE`")
	flags.StringVar(&c.TLSKey, "tls-key", "", "the `FILE` with the key of that certificate")
	flags.BoolVar(&c.AllowsPlaintext, "allow-plaintext", false, "listen off loopback even with no TLS")
	flags.StringArrayVar(&c.Confinement.Paths, "allow-path", nil, "let network clients read and write under `PATH`; may be repeated")
	flags.StringSliceVar(&c.Confinement.Variables, "allow-env", nil, "let network clients use the environment variable `NAME`; may be repeated")
	flags.StringVar(&f.clientMemory, "client-memory", "1 GB", "the greatest memory_limit, a `SIZE`, of each query or job of a network client")
	flags.IntVar(&c.MaxConnections, "max-connections", 256, "take at most `N` network clients at once")
	flags.DurationVar(&c.StallTimeout, "stall-timeout", 5*time.Minute, "drop a network client that leaves its rows unread for this `long`")
	return cmd
}

func (f *serveFlags) run(cmd *cobra.Command, paths []string) error {
	if err := f.complete(cmd, paths); err != nil {
		return err
	}
	if f.detaches && os.Getenv(detachedVariable) == "" {
		return startDetached(cmd.Context(), f.config.Data, os.Args[1:])
	}
	reloads := make(chan os.Signal, 1)
	signal.Notify(reloads, syscall.SIGHUP)
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, func() { time.AfterFunc(echoTime, stop) }) // a second signal ends the process
	running, err := server.Start(ctx, f.config)
	if err != nil && ctx.Err() != nil {
		return nil //nolint:nilerr // it was asked to stop, and has
	} else if err != nil {
		return err
	}
	if err := running.Wait(reloads); err != nil {
		server.LogError(f.config.Log, "cannot stop cleanly", err)
		return errReported
	}
	return nil
}

// complete checks the flags, and fills in the rest of the configuration.
func (f *serveFlags) complete(cmd *cobra.Command, paths []string) (err error) {
	c := &f.config
	switch {
	case c.Data == "":
		return usageError{diag.Errorf("stsql serve needs --data DIR").Hintf("that folder keeps the objects and the jobs, and is created if need be")}
	case c.MaxConnections < 1 || c.StallTimeout <= 0:
		return usageError{errors.New("--max-connections and --stall-timeout must be greater than 0")}
	}
	if err := engine.CheckSetting("memory_limit", f.clientMemory); err != nil {
		return usageError{diag.Errorf("--client-memory is not a size").Hintf("for example '512 MB' or '2 GB'")}
	}
	var isSize bool
	if c.Confinement.MemoryLimit, isSize = convert.ParseSize(f.clientMemory); !isSize {
		return usageError{diag.Errorf("--client-memory cannot be off").Hintf("give a size, as great as you like")}
	}
	if c.Settings, err = f.settings(cmd); err != nil {
		return err
	}
	c.Files, c.Log, c.Confinement.Private = paths, server.NewLog(os.Stderr), []string{f.passwordFile}
	c.Password, err = f.password()
	return err
}
