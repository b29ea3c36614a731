package planner

import (
	"slices"

	"stsql/catalog"
	"stsql/internal/connector/rejected"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/internal/source"
	"stsql/parser/ast"
)

// stored binds an object that has rows of its own.
func (b *binder) stored(object catalog.Object, alias string) (*relation, error) {
	switch o := object.(type) {
	case *catalog.Table:
		if b.readsVersions {
			return b.tableVersions(o, alias)
		}
		r, err := b.withoutWatermark().stream(&o.Stream, alias)
		if err != nil {
			return nil, err
		}
		if o.Options["connector"] != "" {
			addUpsert(r, o.PrimaryKey)
		}
		b.makeTable(r, slices.Collect(slices.Chunk(o.PrimaryKey, 1)))
		return r, nil
	case *catalog.MaterializedView:
		return b.materializedView(o, alias)
	case *catalog.Job:
		return nil, diag.Errorf("%s is a job, which has no rows of its own", o.Name).Hintf("read its target, %s", o.Target)
	}
	return b.stream(object.(*catalog.Stream), alias)
}

// withoutWatermark returns a binder for rows that change, which a query cannot give a watermark:
// a row and its retraction would arrive behind different ones.
func (b *binder) withoutWatermark() *binder {
	inner := *b
	inner.watermark = nil
	return &inner
}

func (b *binder) materializedView(view *catalog.MaterializedView, alias string) (*relation, error) {
	if view.Updates {
		b = b.withoutWatermark()
	}
	r, err := b.stream(view.Result, alias)
	if err != nil {
		return nil, err
	}
	if view.IsScattered {
		r.flow = unordered
	}
	if w := r.scan.Watermark; w != nil && w.IsDeclared {
		relayed := r.times[0]
		r.times = nil
		for _, each := range view.Times {
			t := relayed
			if each.Column != view.Result.Watermark.Column {
				t.Named = r.named(each.Column)
				t.Time, t.startOf = t.Named, each.StartOf
			}
			t.Low, t.High, t.punctual = each.Low, each.High, view.IsPunctual
			r.times = append(r.times, t)
		}
		if view.IsResequenced {
			return r, r.readSequence(view, relayed)
		}
	}
	if view.Updates {
		b.makeTable(r, view.Key)
	}
	return r, nil
}

func (s scope) named(name string) *expr.Column { return s.matching(&ast.Column{Name: name})[0].column }

// makeTable turns the relation of a scan into that of rows which change. They have no positions,
// so they are ordered by their key or, if that is nil, by all their columns.
func (b *binder) makeTable(r *relation, key [][]string) {
	r.scan.IsTable, r.scan.Updates = true, b.mode != Bounded
	r.order, r.flow = keyOf(r.visible()).sortKeys(asExprs(r.visible())), grouped
	if r.scan.Updates {
		// A retraction must equal its row, and so cannot tell where it came from.
		for i := range r.times {
			r.times[i].Record = nil
		}
	}
	if key == nil {
		return
	}
	r.key = make(uniqueKey, len(key))
	for i, part := range key {
		for _, name := range part {
			r.key[i] = append(r.key[i], r.named(name))
		}
	}
	r.order = r.key.sortKeys(asExprs(r.visible()))
}

// behind binds BEHIND(s): the rows whose time is less than their arrival watermark.
func (b *binder) behind(from *ast.Behind) (*relation, error) {
	inner := b
	if b.hasVersions(from.Stream) {
		inner = b.forVersions()
	}
	r, err := inner.table(from.Stream, from.Alias.Name.Text)
	if err != nil {
		return nil, diag.Locate(err, from.Stream.Pos)
	}
	if len(r.times) == 0 || r.times[0].Arrival == nil {
		return nil, diag.Errorf("%s has no watermark, so none of its rows is behind", from.Stream.Name).
			Hintf("add a clause such as WATERMARK FOR ts LAG 5 SECONDS to CREATE STREAM, or to the query just before any ORDER BY")
	}
	if inner.readsVersions {
		r.key = nil // a key may have many
	}
	t := r.times[0]
	isBehind, err := expr.Compare(b.Expr, "<", t.Time, t.Arrival)
	r.node = newFilter(r.node, []expr.Expr{isBehind})
	r.scope = append(r.scope, binding{name: "_watermark", column: t.Arrival})
	// These rows are not judged a second time.
	r.times = []EventTime{{Named: t.Named, Time: t.Time}}
	if !b.isEndless(r.node) {
		r.flow = grouped
	}
	return r, err
}

// rejected binds REJECTED(s): the records that any column of s makes bad.
func (b *binder) rejected(from *ast.Rejected) (*relation, error) {
	r, err := b.withoutWatermark().table(from.Stream, "")
	if err != nil {
		return nil, diag.Locate(err, from.Stream.Pos)
	}
	if _, isView := b.Catalog.Lookup(from.Stream.Name).(*catalog.View); isView || r.scan == nil || r.scan.IsTable {
		return nil, diag.At(from.Stream.Pos, "REJECTED needs a stream or a path, and %s is neither", from.Stream.Name).
			Hintf("the rows that jobs have left out are in sys.rejected")
	}
	bad := rejected.Source{Source: r.scan.Source, Columns: r.scan.Fields}
	if computed, ok := r.node.(*Project); ok {
		bad.Checks = slices.Clone(computed.Exprs)
		bad.Checks = slices.DeleteFunc(bad.Checks, func(e expr.Expr) bool { return !expr.CanFail(e) })
	}
	if w := r.scan.Watermark; w != nil {
		hasTime, err := expr.Required(w.Of, source.NoTime(w.Time.Name))
		if err != nil {
			return nil, err
		}
		bad.Checks = append(bad.Checks, hasTime)
	}
	scan := &Scan{Stream: "REJECTED(" + r.scan.Stream + ")", Object: r.scan.Object, SkipsErrors: b.SkipsErrors}
	scan.Source, scan.Inferred = bad, r.scan.Inferred
	return newScanRelation(scan, rejected.Fields, from.Alias.Name.Text), nil
}
