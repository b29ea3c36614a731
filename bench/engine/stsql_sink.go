package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"stsql/bench/answer"
)

// sinkJob is stsql running each query as a job that writes to a folder.
type sinkJob struct {
	stsql
	durable  bool
	interval string
}

// IntoFiles returns an engine that runs queries as jobs with a checkpoint_interval and a file sink,
// and with --data if it is durable. The engine given must be stsql.
func IntoFiles(e Engine, durable bool, interval string) Engine {
	return sinkJob{stsql: e.(stsql), durable: durable, interval: interval}
}

func (e sinkJob) Run(ctx context.Context, job Job) (Cost, *answer.Answer, error) {
	setup, query, err := job.Data.SQL(e.Name(), job.Query)
	if err != nil {
		return Cost{}, nil, err
	}
	var flags []string
	if e.durable {
		flags = []string{"--data", "data"}
	}
	traits := job.Data.Traits(e.Name(), job.Query)
	options, pattern := "connector = 'file', path = 'answer', format = 'csv'", "*.csv"
	if traits.Folders != "" {
		options += fmt.Sprintf(", partition_by = '%s'", traits.Folders)
		pattern = strings.Repeat("*/", 1+strings.Count(traits.Folders, ",")) + pattern
	}
	cost, _, err := e.execute(ctx, job, append(setup,
		fmt.Sprintf("CREATE STREAM answer (%s) WITH (%s)", traits.Columns, options),
		fmt.Sprintf("CREATE JOB timed WITH (checkpoint_interval = '%s') AS INSERT INTO answer %s", e.interval, query),
		"WAIT FOR JOB timed"), flags...)
	if err != nil {
		return Cost{}, nil, err
	}
	// A checkpoint publishes one file, unless no row has come since the last.
	parts := filesIn(filepath.Join(job.Scratch, "answer"), pattern)
	cost.Checkpoints = int64(len(parts))
	rows, err := job.readAnswer(answer.Rows, true, parts...)
	return cost, rows, err
}
