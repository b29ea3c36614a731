package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/server/remote"
	"stsql/internal/store"
	"stsql/internal/vfs"
	"stsql/repl"
)

const (
	logName     = "serve.log"
	maxLogBytes = 16 << 20
	// detachedVariable tells a server that it is the one in the background.
	detachedVariable = "STSQL_DETACHED"
	pollInterval     = 20 * time.Millisecond
)

func (f *rootFlags) checkDetach(session repl.Session) error {
	if _, isLocal := session.(*engine.Session); !isLocal {
		return diag.Errorf("the jobs are in a server already").Hintf(`\q leaves them running`)
	}
	if f.data == "" {
		return diag.Errorf("a server cannot take over jobs that are only in memory").Hintf("start stsql with --data DIR, and create them there")
	}
	return nil
}

// handOver stops a shell's jobs at a checkpoint, from which a server in the background goes on.
func (f *rootFlags) handOver(cmd *cobra.Command, session repl.Session) error {
	// Its notices would tell of work that is left, which the server is about to do.
	if _, err := session.(*engine.Session).Shut(); err != nil {
		return err
	}
	settings, _ := f.settings(cmd) // the session was opened with them
	args := []string{"serve", "--data", f.data}
	for name, value := range settings {
		args = append(args, "--set", name+"="+value)
	}
	return startDetached(cmd.Context(), f.data, args)
}

// startDetached runs stsql with some arguments in the background, and returns once it serves the folder.
func startDetached(ctx context.Context, dir string, args []string) error {
	log, err := openLog(dir)
	if err != nil {
		return err
	}
	defer log.Close()
	logged, _ := log.Seek(0, io.SeekEnd)
	program, err := os.Executable()
	if err != nil {
		return err
	}
	child := exec.Command(program, args...)
	child.Stderr, child.SysProcAttr, child.Env = log, ownSession(), append(os.Environ(), detachedVariable+"=1")
	if err := child.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- child.Wait() }()
	for ticks := time.Tick(pollInterval); ; {
		select {
		case <-ended:
			said, _ := io.ReadAll(io.NewSectionReader(log, logged, maxLogBytes))
			if _, failure, found := strings.Cut("\n"+string(said), "\nerror: "); found {
				fmt.Fprint(os.Stderr, "error: ", failure)
				return errReported
			}
			return diag.Errorf("the server has ended at once").Hintf("see %s", log.Name())
		case <-ticks:
		}
		// Logging in waits until the server has applied its files.
		if conn, _ := remote.DialFolder(ctx, dir); conn != nil {
			conn.Close()
			fmt.Fprintf(os.Stderr, "The jobs are running in process %d, whose log is %s.\nTo attach: stsql --data %s\nTo stop:   stsql stop --data %[3]s\n",
				child.Process.Pid, diag.Printable(log.Name()), diag.Printable(shellWord(dir)))
			return nil
		}
	}
}

// openLog makes sure that a folder is a free data folder before it puts a log there. It keeps one earlier log.
func openLog(dir string) (*os.File, error) {
	free, err := store.Open(vfs.OS, dir)
	if err == nil {
		err = free.Close()
	}
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, logName)
	if info, err := os.Stat(path); err == nil && info.Size() > maxLogBytes {
		_ = os.Rename(path, path+".old") // else it just goes on growing
	}
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
}

func shellWord(text string) string {
	if !strings.ContainsAny(text, " \t'\"$&;()<>|*?[]#~`\\") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
