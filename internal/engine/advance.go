package engine

import (
	"context"
	"strings"
	"time"

	"stsql/catalog"
	"stsql/internal/calendar"
	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/store"
	"stsql/parser/ast"
	"stsql/planner"
)

func (s *Session) advanceWatermark(ctx context.Context, advance *ast.AdvanceWatermark, out Output) error {
	name := advance.Stream
	object, err := s.catalog.Find(name.Text)
	if err != nil {
		return diag.Locate(err, name.Pos)
	}
	stream := rowsOf(object)
	rows, isLocal := s.sources.kept[stream].(interface {
		AdvanceWatermark(*store.Txn, int64) error
	})
	if _, isView := object.(*catalog.MaterializedView); isView || !isLocal {
		return diag.At(name.Pos, "only a local stream or table can store a watermark, and %s is not one", object.ObjectName()).
			Hintf("SET connectors = 'off' makes the streams that are created after it local")
	}
	if stream.Watermark == nil {
		return diag.At(name.Pos, "%s has no watermark to advance", stream.Name).Hintf("add WATERMARK FOR ts LAG 5 SECONDS to its CREATE %s", strings.ToUpper(object.Kind()))
	}
	value := &ast.Query{Pos: advance.Pos, Body: &ast.Values{Pos: advance.Pos, Rows: [][]ast.Expr{{advance.To}}}}
	plan, err := planner.Insert(s.environment(ctx), value, planner.Target{Fields: []column.Field{{Name: stream.Watermark.Column, Type: column.Timestamp}}})
	if err != nil {
		return err
	}
	to, err := s.collect(ctx, plan, out)
	if err != nil {
		return err
	}
	if to.Columns[0].IsNull(0) {
		return diag.At(advance.To.Position(), "a watermark cannot be NULL")
	}
	if err := s.commitRows(stream.Name, func(txn *store.Txn) error { return rows.AdvanceWatermark(txn, to.Columns[0].Ints[0]) }); err != nil {
		return err
	}
	return s.spread(ctx, out, stream.Name)
}

func (s *Session) advanceClock(ctx context.Context, advance *ast.AdvanceClock, out Output) error {
	manual, ok := s.config.Clock.(*clock.Manual)
	if !ok {
		return diag.At(advance.Pos, "ADVANCE CLOCK cannot move the real clock").Hintf("run the file with stsql test, whose clock moves only when told")
	}
	const longest = 100 * 365 * calendar.Day
	by, fixed := advance.By.Value.Fixed()
	if !fixed || by < 0 || by > longest {
		return diag.At(advance.By.Pos, "the clock moves only forwards, by at most 100 years, and not in months or years").Hintf("write the time in days")
	}
	// The jobs first see all that there is, so that they agree on what came before the clock moved.
	if err := s.jobs.catchUp(ctx, nil, waitForAll, everyJob); err != nil {
		return err
	}
	manual.Advance(time.Duration(by) * time.Microsecond)
	return s.jobs.catchUp(ctx, out, waitForAll, everyJob)
}
