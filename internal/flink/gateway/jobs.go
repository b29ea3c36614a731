package gateway

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"stsql/internal/diag"
	"stsql/internal/flink/dialect"
)

// Job is one in the cluster.
type Job struct{ ID, Name, State, Started string }

// HasEnded reports whether it will never run again.
func (j Job) HasEnded() bool {
	return slices.Contains([]string{"FINISHED", "FAILED", "CANCELED"}, j.State)
}

// Jobs lists those that the cluster knows, oldest first.
func (s *Session) Jobs(ctx context.Context) (jobs []Job, err error) {
	rows, err := s.Execute(ctx, "SHOW JOBS")
	if err != nil && strings.Contains(err.Error(), "Failed to list jobs") {
		return nil, diag.From(err).Hintf("the gateway may not reach its job manager; check that one runs at the gateway's rest.address")
	}
	for _, row := range rows {
		if len(row) < 4 {
			return nil, diag.Errorf("the gateway lists its jobs in an unknown form").Hintf("stsql knows Flink 2.2")
		}
		jobs = append(jobs, Job{row[0], row[1], row[2], row[3]})
	}
	// A fraction of a second has no trailing zeros, so times sort as texts only without their Z.
	slices.SortStableFunc(jobs, func(a, b Job) int {
		return cmp.Compare(strings.TrimSuffix(a.Started, "Z"), strings.TrimSuffix(b.Started, "Z"))
	})
	return jobs, err
}

// savepointFolder is the option of Flink that says where savepoints go.
const savepointFolder = "execution.checkpointing.savepoint-dir"

// SaveTo sets the folder of the savepoints that this session takes, in place of the cluster's.
func (s *Session) SaveTo(ctx context.Context, folder string) error {
	_, err := s.Execute(ctx, "SET "+dialect.Text(savepointFolder)+" = "+dialect.Text(folder))
	return err
}

// Cancel stops a job. With a savepoint, it returns where that is.
func (s *Session) Cancel(ctx context.Context, id string, withSavepoint bool) (savepoint string, err error) {
	sql := "STOP JOB " + dialect.Text(id)
	if withSavepoint {
		// By default the gateway gives up after a minute, though the job goes on to stop, and its savepoint's path
		// is lost. The job's own time limit for checkpoints is what should end the wait.
		if _, err := s.Execute(ctx, "SET 'client.timeout' = '24 h'"); err != nil {
			return "", err
		}
		sql += " WITH SAVEPOINT"
	}
	rows, err := s.Execute(ctx, sql)
	if err != nil && strings.Contains(err.Error(), savepointFolder) {
		return "", diag.Errorf("the cluster has no folder for savepoints, so the job goes on").Hintf("name one, as in --savepoint-dir file:///data/savepoints")
	}
	if withSavepoint && len(rows) > 0 && len(rows[0]) > 0 {
		savepoint = rows[0][0]
	}
	return savepoint, err
}

// LastFailure asks a job manager why a job has last failed or restarted. It is empty if it never has.
func LastFailure(ctx context.Context, address, id string) (string, error) {
	e, err := newEndpoint("Flink's job manager", address)
	if err != nil {
		return "", err
	}
	var answer struct {
		ExceptionHistory struct{ Entries []struct{ Stacktrace string } }
	}
	err = e.call(ctx, http.MethodGet, "/jobs/"+url.PathEscape(id)+"/exceptions", nil, &answer)
	if entries := answer.ExceptionHistory.Entries; len(entries) > 0 {
		return Cause(entries[0].Stacktrace), nil
	}
	return "", err
}
