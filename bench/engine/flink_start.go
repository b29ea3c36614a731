package engine

import (
	"context"

	"stsql/bench/answer"
)

// coldFlink is Flink timed from the start of its JVM to a query's first value.
type coldFlink struct{ flink }

// WithStartup returns an engine whose times include its start. Only Flink's otherwise leave it out.
func WithStartup(e Engine) Engine {
	if f, ok := e.(flink); ok {
		return coldFlink{f}
	}
	return e
}

func (e coldFlink) Run(ctx context.Context, job Job) (Cost, *answer.Answer, error) {
	_, query, err := job.Data.SQL(e.Name(), job.Query)
	if err != nil {
		return Cost{}, nil, err
	}
	cost, stdout, err := e.launch(ctx, job, "FirstResult", []string{query})
	if err != nil {
		return Cost{}, nil, err
	}
	rows, err := job.readAnswer(answer.Rows, false, stdout)
	return cost, rows, err
}
