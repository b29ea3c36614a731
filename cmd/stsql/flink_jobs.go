package main

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/flink/gateway"
	"stsql/internal/format/output"
)

type gatewayFlag struct{ address string }

func (f *gatewayFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.address, "gateway", "", "the `URL` of Flink's SQL gateway, such as http://localhost:8083")
}

func (f *gatewayFlag) check() error {
	if f.address == "" {
		return usageError{diag.Errorf("--gateway is missing").Hintf("give the URL of Flink's SQL gateway, such as http://localhost:8083")}
	}
	return nil
}

// withJobs gives use the cluster's jobs that have one of some IDs or names or, given none, all.
func (f *gatewayFlag) withJobs(ctx context.Context, wanted []string, use func(*gateway.Session, []gateway.Job) error) error {
	if err := f.check(); err != nil {
		return err
	}
	session, err := gateway.Open(ctx, f.address)
	if err != nil {
		return err
	}
	defer session.Close()
	jobs, err := session.Jobs(ctx)
	if err != nil {
		return err
	}
	var known []string
	for _, job := range jobs {
		known = append(known, job.ID, job.Name)
	}
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			return diag.Errorf("the cluster has no job %s", name).Hintf("stsql flink status lists them").Suggest(name, known)
		}
	}
	return use(session, slices.DeleteFunc(jobs, func(job gateway.Job) bool {
		return len(wanted) > 0 && !slices.Contains(wanted, job.ID) && !slices.Contains(wanted, job.Name)
	}))
}

func newStatusCommand() *cobra.Command {
	var f gatewayFlag
	var jobManager string
	cmd := &cobra.Command{
		Use:   "status --gateway URL [JOB...]",
		Short: "List a cluster's jobs, or those of some IDs or names",
		RunE: func(cmd *cobra.Command, wanted []string) error {
			return f.withJobs(cmd.Context(), wanted, func(_ *gateway.Session, jobs []gateway.Job) (err error) {
				var rows [][]any
				for _, job := range jobs {
					var failure any
					if jobManager != "" {
						text, err := gateway.LastFailure(cmd.Context(), jobManager, job.ID)
						if err != nil {
							return err
						} else if text != "" {
							failure = diag.Mask(text)
						}
					} else if job.State == "FAILED" || job.State == "RESTARTING" {
						failure = "to see why, add --job-manager URL"
					}
					rows = append(rows, []any{job.ID, job.Name, job.State, job.Started, failure})
				}
				return printRows([]string{"id", "name", "state", "started", "last_failure"}, rows)
			})
		},
	}
	f.register(cmd)
	cmd.Flags().StringVar(&jobManager, "job-manager", "", "ask the job manager at `URL` why jobs have failed, which the gateway does not tell")
	return cmd
}

func newCancelCommand() *cobra.Command {
	var f gatewayFlag
	var withSavepoint bool
	var folder string
	cmd := &cobra.Command{
		Use:   "cancel --gateway URL JOB...",
		Short: "Stop the jobs of some IDs or names",
		RunE: func(cmd *cobra.Command, wanted []string) error {
			if len(wanted) == 0 {
				return usageError{diag.Errorf("stsql flink cancel needs the ID or the name of a job").Hintf("stsql flink status lists them")}
			}
			return f.withJobs(cmd.Context(), wanted, func(session *gateway.Session, jobs []gateway.Job) (err error) {
				if withSavepoint = withSavepoint || folder != ""; folder != "" {
					if err := session.SaveTo(cmd.Context(), folder); err != nil {
						return err
					}
				}
				var rows [][]any
				for _, job := range slices.DeleteFunc(jobs, gateway.Job.HasEnded) {
					var savepoint string
					if savepoint, err = session.Cancel(cmd.Context(), job.ID, withSavepoint); err != nil {
						break
					}
					rows = append(rows, []any{job.ID, job.Name, map[bool]any{true: savepoint}[withSavepoint]})
				}
				if rows == nil {
					return cmp.Or[error](err, diag.Errorf("none of those jobs is running"))
				}
				return cmp.Or(err, printRows([]string{"id", "name", "savepoint"}, rows))
			})
		},
	}
	f.register(cmd)
	cmd.Flags().BoolVar(&withSavepoint, "savepoint", false, "take a savepoint first, in the cluster's folder for those")
	cmd.Flags().StringVar(&folder, "savepoint-dir", "", "take a savepoint first, in the folder at this `URL`")
	return cmd
}

// printRows prints texts as a result would be.
func printRows(names []string, rows [][]any) error {
	var fields []column.Field
	for _, name := range names {
		fields = append(fields, column.Field{Name: name, Type: column.Varchar})
	}
	builder := convert.NewBuilder(fields, time.UTC)
	for _, row := range rows {
		if err := builder.AddRow(row...); err != nil {
			return err
		}
	}
	batch, err := builder.Batch()
	if err != nil {
		return err
	}
	writer, err := output.New(usualFormat(), os.Stdout, fields, time.UTC)
	if err != nil {
		return err
	}
	return cmp.Or(writer.Write(batch), writer.Close())
}
