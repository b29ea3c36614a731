package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"stsql/bench/answer"
)

// A JobRun is how a query did as a background job of stsql.
type JobRun struct {
	Cost
	Answer *answer.Answer
	// StateBytes is the most that its largest operator held.
	StateBytes int64
}

var largestState = regexp.MustCompile(`has the largest state, at most \d+ rows?, ([\d.]+) ([KM])iB`)

// RunAsJob runs a query as a materialized view with a memory_limit. The engine must be stsql.
func RunAsJob(ctx context.Context, e Engine, job Job, memoryLimit string) (run JobRun, err error) {
	setup, query, err := job.Data.SQL(e.Name(), job.Query)
	if err != nil {
		return run, err
	}
	var stdout string
	run.Cost, stdout, err = e.(stsql).execute(ctx, job, append(setup,
		fmt.Sprintf("CREATE MATERIALIZED VIEW result WITH (memory_limit = '%s') AS %s", memoryLimit, query),
		"WAIT FOR JOB result", "COPY (SELECT * FROM result) TO 'answer.csv'", "EXPLAIN JOB result"))
	if err != nil {
		return run, err
	}
	explanation, err := os.ReadFile(stdout)
	if err != nil {
		return run, err
	}
	found := largestState.FindStringSubmatch(string(explanation))
	if found == nil {
		return run, fmt.Errorf("EXPLAIN JOB does not give the size of the state:\n%s", explanation)
	}
	amount, _ := strconv.ParseFloat(found[1], 64) // the pattern has checked it
	run.StateBytes = int64(amount * map[string]float64{"K": 1 << 10, "M": 1 << 20}[found[2]])
	run.Answer, err = job.readAnswer(answer.Rows, true, filepath.Join(job.Scratch, "answer.csv"))
	return run, err
}
