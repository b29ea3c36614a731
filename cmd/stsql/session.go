package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/server"
	"stsql/internal/server/remote"
	"stsql/repl"
)

// openSession returns one in a server, if one is named or has the data folder, and else one in this process.
func (f *rootFlags) openSession(cmd *cobra.Command, config engine.Config) (_ repl.Session, err error) {
	if config.Settings, err = f.settings(cmd); err != nil {
		return nil, err
	}
	var conn *remote.Conn
	switch hasData, hasURL := cmd.Flags().Changed("data"), cmd.Flags().Changed("connect"); {
	case hasData && hasURL:
		err = usageError{diag.Errorf("--data and --connect contradict each other").Hintf("keep one of them")}
	case hasData && f.data == "":
		err = errNoFolder
	case hasData:
		conn, err = remote.DialFolder(cmd.Context(), f.data)
	case hasURL:
		var password string
		if password, err = f.password(); err == nil {
			conn, err = remote.DialURL(cmd.Context(), f.connect, password)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case conn != nil:
		return remote.NewSession(conn, config.Settings, config.Stdin)
	}
	config.Data = f.data
	return engine.Open(config)
}

// greeting says whose the jobs are, and so what leaving does to them.
func greeting(session repl.Session) string {
	if _, isAttached := session.(*remote.Session); isAttached {
		return "Attached to a server. Its jobs go on when you leave."
	}
	var jobs []string
	for _, object := range session.Objects() {
		if object.Kind == "job" || object.Kind == "materialized view" {
			jobs = append(jobs, object.Name)
		}
	}
	if len(jobs) == 0 {
		return ""
	}
	return fmt.Sprintf(`This folder has %s: %s. Jobs run until you leave, or beyond with \detach.`, diag.Count(len(jobs), "job"), diag.List(jobs))
}

var errNoFolder = usageError{diag.Errorf("--data needs the name of a folder")}

// passwordFlag is where a server and its clients get the password from.
type passwordFlag struct{ passwordFile string }

func (f *passwordFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.passwordFile, "password-file", "", "read the server's password from `FILE` (default: the variable "+server.PasswordVariable+")")
}

func (f *passwordFlag) password() (string, error) {
	if f.passwordFile == "" {
		return os.Getenv(server.PasswordVariable), nil
	}
	text, err := os.ReadFile(f.passwordFile)
	if err != nil {
		return "", diag.Errorf("cannot read the password: %v", err)
	}
	return strings.TrimRight(strings.TrimPrefix(string(text), "\ufeff"), "\r\n"), nil
}
