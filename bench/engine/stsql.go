package engine

import (
	"context"
	"strconv"
	"strings"

	"stsql/bench/answer"
)

type stsql struct {
	binary, version string
}

func buildStsql(ctx context.Context, root, buildDir string, flags []string) (Engine, error) {
	binary, err := Build(ctx, root, "./cmd/stsql", buildDir, flags...)
	if err != nil {
		return nil, err
	}
	goVersion, err := output(ctx, "go", "env", "-C", root, "GOVERSION")
	if err != nil {
		return nil, err
	}
	commit, err := output(ctx, "git", "-C", root, "describe", "--always", "--dirty")
	if err != nil {
		commit = "at an unknown commit" // a source archive has no history
	}
	return stsql{binary: binary, version: "stsql " + commit + " (" + strings.Join(append([]string{goVersion}, flags...), " ") + ")"}, nil
}

func (e stsql) Name() string    { return "stsql" }
func (e stsql) Version() string { return e.version }

func (e stsql) Run(ctx context.Context, job Job) (Cost, *answer.Answer, error) {
	traits := job.Data.Traits(e.Name(), job.Query)
	if traits.Folders != "" {
		return IntoFiles(e, false, "1 minute").Run(ctx, job)
	}
	setup, query, err := job.Data.SQL(e.Name(), job.Query)
	if err != nil {
		return Cost{}, nil, err
	}
	if traits.Result == answer.Changes {
		query += "\nEMIT CHANGES"
	}
	cost, stdout, err := e.execute(ctx, job, append(setup, query))
	if err != nil {
		return Cost{}, nil, err
	}
	rows, err := job.readAnswer(traits.Result, true, stdout)
	return cost, rows, err
}

// execute runs statements, and returns their cost and the file that holds their output.
func (e stsql) execute(ctx context.Context, job Job, statements []string, flags ...string) (Cost, string, error) {
	n := strconv.Itoa(job.Parallelism)
	command := append([]string{e.binary, "--parallelism", n, "--format", "csv", "-c", strings.Join(statements, ";\n")}, flags...)
	// GOMAXPROCS keeps readers and the garbage collector from using further cores.
	return measure(ctx, job.Scratch, []string{"GOMAXPROCS=" + n}, command...)
}
