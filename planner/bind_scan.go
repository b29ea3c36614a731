package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"stsql/catalog"
	"stsql/internal/column"
	"stsql/internal/connector/local"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/internal/source"
	"stsql/parser/ast"
)

// watermarkClause is a query's WATERMARK LAG, on its way down to the streams that the query reads.
type watermarkClause struct {
	lag int64
	// column is the event time that the clause or a window names. It may be nil.
	column *ast.Column
	// applied counts the streams that have taken the lag.
	applied *int
}

// names reports whether the clause's column may belong to the relation with this alias.
func (w *watermarkClause) names(alias string) bool {
	return w.column != nil && (w.column.Relation == "" || strings.EqualFold(w.column.Relation, alias))
}

// inside returns the clause as it applies within the subquery that has this alias.
func (w *watermarkClause) inside(alias string) *watermarkClause {
	if w == nil {
		return nil
	}
	inner := *w
	if inner.column = nil; w.names(alias) {
		inner.column = &ast.Column{Name: w.column.Name}
	}
	return &inner
}

// Lag returns the lag of a WATERMARK clause in microseconds.
func Lag(clause *ast.Watermark) (int64, error) {
	lag, fixed := clause.Lag.Value.Fixed()
	if !fixed {
		return 0, diag.At(clause.Lag.Pos, "a lag cannot be in months or years, whose length varies").Hintf("write it in days")
	}
	if lag < 0 {
		return 0, diag.At(clause.Lag.Pos, "a lag cannot be negative")
	}
	return lag, nil
}

func (b *binder) stream(stream *catalog.Stream, alias string) (*relation, error) {
	src, err := b.Sources.Open(stream)
	if err != nil {
		return nil, err
	}
	scan := &Scan{Stream: stream.Name, Object: cmp.Or(stream.Identity, strings.ToLower(stream.Name)), SkipsErrors: stream.OnError == "skip" || stream.OnError == "" && b.SkipsErrors}
	scan.Source, scan.Inferred, scan.Definition = src, stream.Inferred, stream
	r := newScanRelation(scan, stream.Stored(), alias)
	r.readTies()
	for _, field := range src.Hidden() {
		if !slices.ContainsFunc(stream.Columns, func(c catalog.Column) bool { return strings.EqualFold(c.Name, field.Name) }) {
			r.scope = append(r.scope, binding{name: field.Name, column: scan.addField(field, alias), hidden: true})
		}
	}
	computed, err := b.computedColumns(stream, r)
	if err != nil {
		return nil, err
	}
	if named, lag := b.chooseEventTime(stream, r.scope, cmp.Or(alias, stream.Name)); named != nil {
		of, err := b.asInstant(computed.definition(named))
		if err != nil {
			return nil, err
		}
		if expr.ReadsClock(of) {
			return nil, diag.Errorf("%s is read from the clock, so it takes no WATERMARK", named.Name).Hintf("leave the clause out: a window of PROCTIME() needs none")
		}
		r.times = []EventTime{scan.addWatermark(stream, named, of, lag, b.IsJob)}
	}
	if b.readsVersions {
		scan.readVersions()
	}
	r.node, r.times = computed.over(scan), append(r.times, computed.clockTimes()...)
	return r, nil
}

func newScanRelation(scan *Scan, fields []column.Field, alias string) *relation {
	scan.Position = expr.NewColumn("$position", column.BigInt)
	scan.Position.Relation = alias
	scan.Output = []*expr.Column{scan.Position}
	r := &relation{node: scan, scan: scan, order: []SortKey{{Column: scan.Position}}, flow: asRead}
	for _, field := range fields {
		r.scope = append(r.scope, binding{name: field.Name, column: scan.addField(field, alias)})
	}
	return r
}

func (n *Scan) addField(field column.Field, alias string) *expr.Column {
	c := expr.NewColumn(field.Name, field.Type)
	c.Relation = alias
	n.Fields, n.Output = append(n.Fields, c), append(n.Output, c)
	return c
}

func (n *Scan) addWatermark(stream *catalog.Stream, named *expr.Column, of expr.Expr, lag int64, keepsRecords bool) EventTime {
	add := func(name string, t column.Type) *expr.Column {
		c := expr.NewColumn(name, t)
		c.Relation, n.Output = named.Relation, append(n.Output, c)
		return c
	}
	time, isField := of.(*expr.Column)
	if !isField {
		time = add(named.Name, column.Timestamp)
	}
	w := &source.Watermark{
		Of: of, Lag: lag, MaxFuture: stream.MaxFuture, IdleTimeout: stream.IdleTimeout, AdvancesWhenIdle: stream.AdvancesWhenIdle,
		Time: time, Arrival: add("_watermark", column.Timestamp),
	}
	if declared := stream.Watermark; declared != nil && strings.EqualFold(declared.Column, named.Name) {
		w.IsDeclared, w.ExtraLag = true, max(lag-declared.Lag, 0)
	}
	if keepsRecords {
		w.Record = add("$record", column.Varchar)
	}
	n.Watermark = w
	return EventTime{Named: named, Time: time, Watermarked: true, Arrival: w.Arrival, Record: w.Record, Stream: n.Stream, Lag: lag}
}

// definition returns what the extension computes for c, or c itself.
func (x *extension) definition(c *expr.Column) expr.Expr {
	if i := slices.Index(x.columns, c); i >= 0 {
		return x.exprs[i]
	}
	return c
}

// computedColumns adds a stream's computed columns to the scope of r, each in its place.
// One may use any stored column and the computed ones before it.
func (b *binder) computedColumns(stream *catalog.Stream, r *relation) (*extension, error) {
	var x extension
	for i, c := range stream.Columns {
		if c.Computed == nil {
			continue
		}
		e, err := b.in("a computed column", r.scope).value(c.Computed)
		if err != nil {
			return nil, err
		}
		e = expr.Replace(e, func(part expr.Expr) expr.Expr {
			if earlier, ok := part.(*expr.Column); ok {
				return x.definition(earlier)
			}
			return nil
		})
		if err := expr.CheckSize(e); err != nil {
			return nil, diag.Locate(err, c.Computed.Position())
		}
		r.scope = slices.Insert(r.scope, i, binding{name: c.Name, column: x.column(c.Name, e)})
	}
	return &x, nil
}

// chooseEventTime returns the column that a stream's watermark follows in this query, or nil.
func (b *binder) chooseEventTime(stream *catalog.Stream, s scope, alias string) (*expr.Column, int64) {
	if stream.PrimaryKey != nil && !b.readsVersions {
		return nil, 0 // the watermark is that of the versions, not of the current rows
	}
	var candidates scope
	if stream.Watermark != nil {
		candidates = s.matching(&ast.Column{Name: stream.Watermark.Column})
		if b.watermark == nil {
			return candidates[0].column, stream.Watermark.Lag
		}
	} else if b.watermark == nil {
		return nil, 0
	} else {
		candidates = s.timestamps()
	}
	if b.watermark.names(alias) {
		if named := s.matching(&ast.Column{Name: b.watermark.column.Name}); len(named) > 0 {
			candidates = named
		}
	}
	if len(candidates) != 1 {
		return nil, 0
	}
	*b.watermark.applied++
	return candidates[0].column, b.watermark.lag
}

// values binds VALUES as a scan of a small local stream. If target is nil, each column has the
// common type of its values.
func (b *binder) values(values *ast.Values, target []column.Field) (*relation, error) {
	width := len(values.Rows[0])
	if target != nil {
		if err := checkWidth(values.Rows[0][0].Position(), width, target); err != nil {
			return nil, err
		}
	}
	fields, batch := slices.Clone(target), &column.Batch{Rows: len(values.Rows)}
	for i := range width {
		cells, err := b.valuesColumn(values, i, target)
		if err != nil {
			return nil, err
		}
		if target == nil {
			fields = append(fields, column.Field{Name: fmt.Sprintf("column%d", i+1), Type: cells[0].Type()})
		}
		v := column.NewVector(fields[i].Type)
		for row, cell := range cells {
			var constant *expr.Const
			if cell, err = expr.Cast(b.Expr, cell, v.Type); err == nil {
				constant, err = expr.Value(cell)
			}
			if err != nil {
				return nil, inColumn(err, fields[i].Name, values.Rows[row][i].Position())
			}
			v.AppendRange(constant.Value, 0, 1)
		}
		batch.Columns = append(batch.Columns, v)
	}
	return b.constantRows(fields, batch), nil
}

func (b *binder) valuesColumn(values *ast.Values, i int, target []column.Field) (cells []expr.Expr, err error) {
	cells = make([]expr.Expr, len(values.Rows))
	for row := range cells {
		if target != nil {
			settleParameter(values.Rows[row][i], target[i].Type)
		}
		if cells[row], err = b.in("VALUES", nil).value(values.Rows[row][i]); err != nil {
			return nil, err
		}
	}
	if target == nil {
		cells, err = expr.Unify(b.Expr, "put in one column", cells...)
	}
	return cells, diag.Locate(err, values.Rows[0][i].Position())
}

func (b *binder) constantRows(fields []column.Field, batch *column.Batch) *relation {
	scan := &Scan{SkipsErrors: b.SkipsErrors}
	scan.Source, scan.Unplaced = local.Constant(fields, batch), true
	return newScanRelation(scan, fields, "")
}
