package repl

import (
	"context"
	"strings"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/format"
	"stsql/parser"
	"stsql/repl/chart"
	"stsql/repl/live"
)

const (
	keptRows  = 10_000
	keptBytes = 16 << 20
)

// kept is a bounded part of a result: its first rows or, if it goes on and on, its last.
type kept struct {
	chart.Data
	total     int64
	keepsLast bool
}

func newKept(described engine.Result) *kept {
	rows := column.NewBatch(column.Types(described.Fields))
	return &kept{Data: chart.Data{Fields: described.Fields, Rows: rows, Zone: described.Zone}, keepsLast: described.Continuous}
}

func (k *kept) add(b *column.Batch) {
	k.total += int64(b.Rows)
	if !k.keepsLast {
		if k.Rows.Rows < keptRows && k.Rows.Bytes() < keptBytes {
			k.Rows.AppendRows(b, column.Sequence(nil, 0, min(b.Rows, keptRows-k.Rows.Rows)))
		}
		return
	}
	// Dropping many rows at a time keeps the cost for each small.
	for k.Rows.Append(b); k.Rows.Rows > 2*keptRows || k.Rows.Bytes() > keptBytes && k.Rows.Rows > 1; {
		k.Rows.Keep(column.Sequence(nil, max(k.Rows.Rows-keptRows, k.Rows.Rows/2), k.Rows.Rows))
	}
}

// addUp keeps the table that an updating result came to, in place of its changes.
func (k *kept) addUp(table *live.Table) {
	*k = *newKept(engine.Result{Fields: table.Fields, Zone: k.Zone, Continuous: !table.IsRanking()})
	_ = table.Emit(k.Write) // Write never fails
}

func (k *kept) Write(b *column.Batch) error {
	k.add(b)
	return nil
}

func (*kept) Flush() error { return nil }
func (*kept) Close() error { return nil }

// look is the engine.Output of a statement whose result the shell wants for itself.
type look struct {
	rows     *kept
	texts    []string
	warnings []string
	refuse   context.CancelCauseFunc
}

// look runs a statement that must end by itself.
func (r *Runner) look(ctx context.Context, text parser.Text) (*look, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	l := &look{refuse: cancel}
	err := r.session.Run(ctx, text, l)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return l, err
}

func (l *look) Rows(described engine.Result) format.Writer {
	if described.Continuous {
		l.refuse(diag.Errorf("a query with EMIT is live already").Hintf("run it as it is, or leave out EMIT"))
	}
	l.rows = newKept(described)
	return l.rows
}

func (l *look) Text(text string) error {
	l.texts = append(l.texts, strings.Split(strings.TrimSuffix(text, "\n"), "\n")...)
	return nil
}

func (l *look) Warn(message string) { l.warnings = append(l.warnings, message) }
