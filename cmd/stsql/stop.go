package main

import (
	"time"

	"github.com/spf13/cobra"

	"stsql/internal/diag"
	"stsql/internal/server/remote"
	"stsql/internal/store"
	"stsql/internal/vfs"
)

func newStopCommand() *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:   "stop --data DIR",
		Short: "Stop the server of a data folder",
		Long:  "Stops the server of a data folder, and returns once its jobs have taken their last checkpoints.",
		RunE: func(cmd *cobra.Command, args []string) error {
			if dir == "" || len(args) > 0 {
				return usageError{diag.Errorf("stsql stop needs --data DIR, and nothing else")}
			}
			conn, err := remote.DialFolder(cmd.Context(), dir)
			if err != nil {
				return err
			}
			if conn == nil {
				return diag.Errorf("no server is running in %s", dir)
			}
			if err := conn.Stop(); err != nil {
				return err
			}
			return awaitFree(dir)
		},
	}
	cmd.Flags().StringVar(&dir, "data", "", "the server's folder `DIR`")
	return cmd
}

func awaitFree(dir string) error {
	const patience = time.Minute
	for start := time.Now(); store.InUse(vfs.OS, dir); time.Sleep(pollInterval) {
		if time.Since(start) > patience {
			return diag.Errorf("the server of %s has not stopped within a minute", dir).Hintf("killing it is safe: its jobs go on from their last checkpoints")
		}
	}
	return nil
}
