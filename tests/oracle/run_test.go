package oracle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/format"
	"stsql/internal/vfs"
	"stsql/parser"
	"stsql/parser/ast"
)

// settings are what must make no difference to an answer.
type settings struct {
	parallelism int
	batchSize   int // 0 for the default
	// rescale has all state saved after every step and restored at another parallelism.
	rescale bool
	// memoryLimit, if set, is so small that nearly all state is on disk.
	memoryLimit string
	// restartEvery, if set, makes jobs durable, and has them recover at another parallelism after so many statements.
	restartEvery int
	// journals has all state stored as a base and the input since.
	journals bool
	// faults, if set, makes jobs durable, and is the seed of the power cuts and failed writes that they meet.
	faults uint64
}

var allSettings = []settings{
	{parallelism: 1}, {parallelism: 1, batchSize: 1},
	{parallelism: 2}, {parallelism: 2, batchSize: 1},
	{parallelism: 7}, {parallelism: 7, batchSize: 1},
	{parallelism: 2, batchSize: 3, rescale: true},
	{parallelism: 1, batchSize: 2, memoryLimit: "1 KB"},
	{parallelism: 2, batchSize: 3, memoryLimit: "16 KB", rescale: true},
}

var durableSettings = []settings{
	{parallelism: 2, restartEvery: 1},
	{parallelism: 2, batchSize: 3, restartEvery: 1, journals: true},
	{parallelism: 1, batchSize: 2, restartEvery: 3, journals: true, memoryLimit: "1 KB"},
}

func (s settings) String() string {
	text := fmt.Sprintf("parallelism %d", s.parallelism)
	if s.batchSize > 0 {
		text += fmt.Sprintf(", batch_size %d", s.batchSize)
	}
	if s.rescale {
		text += ", restored and rescaled after every step"
	}
	if s.memoryLimit != "" {
		text += ", memory_limit " + s.memoryLimit
	}
	if s.restartEvery > 0 {
		text += fmt.Sprintf(", a restart every %d statements", s.restartEvery)
	}
	if s.faults > 0 {
		text += ", with power cuts and failed writes"
	}
	if s.journals {
		text += ", all state journaled"
	}
	return text
}

func (s settings) open(disk *vfs.Mem, now clock.Clock) (*engine.Session, error) {
	config := engine.Config{Clock: now, StopsWhenCaughtUp: true}
	if s.rescale {
		var steps atomic.Int64 // jobs run at the same time
		cycle := [...]int{7, 1, 3, 3, 2}
		config.AfterStep = func(int) int { return cycle[steps.Add(1)%int64(len(cycle))] }
	}
	if s.restartEvery > 0 || s.faults > 0 {
		config.Data, config.DataFS, config.AlwaysJournals = "data", disk, s.journals
	}
	db, err := engine.Open(config)
	if err != nil {
		return nil, err
	}
	if s.batchSize > 0 {
		if err := db.Set("batch_size", strconv.Itoa(s.batchSize)); err != nil {
			return nil, err
		}
	}
	return db, errors.Join(db.Set("memory_limit", cmp.Or(s.memoryLimit, "off")), db.Set("parallelism", strconv.Itoa(s.parallelism)))
}

func parse(script string) ([]ast.Statement, error) {
	var statements []ast.Statement
	for _, text := range parser.Split(&diag.Source{Name: "script.sql", Text: script}) {
		statement, err := parser.Parse(text)
		if err != nil {
			return nil, err
		}
		statements = append(statements, statement)
	}
	return statements, nil
}

// run executes statements in a fresh engine and returns the output of those that are queries.
func run(ctx context.Context, s settings, statements []ast.Statement) (results []*output, err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	db := &machine{settings: s, disk: vfs.NewMem(), now: clock.NewManual(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)), random: rand.New(rand.NewPCG(s.faults, 0))}
	if db.Session, err = s.open(db.disk, db.now); err != nil {
		return nil, err
	}
	defer func() { db.Close() }()
	for i, statement := range statements {
		if s.restartEvery > 0 && i%s.restartEvery == 0 {
			cycle := [...]string{"3", "1", "7", "2"}
			if err := errors.Join(db.Set("parallelism", cycle[i/s.restartEvery%len(cycle)]), db.Restart(ctx)); err != nil {
				return nil, err
			}
		}
		out, err := db.throughFaults(ctx, statement)
		if err != nil {
			return nil, fmt.Errorf("statement %d: %w", i+1, err)
		}
		for _, warning := range out.warnings {
			if strings.Contains(warning, "has failed") {
				return nil, errors.New(warning)
			}
		}
		if out.hasRows {
			results = append(results, out)
		}
	}
	return results, nil
}

// output keeps what one statement gives.
type output struct {
	hasRows  bool
	zone     *time.Location
	rows     [][]string
	warnings []string
}

func (o *output) Rows(result engine.Result) format.Writer {
	zone := result.Zone
	o.hasRows, o.zone = true, zone
	return o
}

func (o *output) Write(b *column.Batch) error {
	for i := range b.Rows {
		if len(b.Weights) > 0 && b.Weights[i] != 1 {
			return fmt.Errorf("a final result has a row of weight %d", b.Weights[i])
		}
		o.rows = append(o.rows, each(b.Columns, func(v *column.Vector) string { return convert.String(v, i, o.zone) }))
	}
	return nil
}

func (o *output) Warn(message string) { o.warnings = append(o.warnings, message) }

func (*output) Text(string) error { return nil }

func (*output) Flush() error { return nil }

func (*output) Close() error { return nil }
