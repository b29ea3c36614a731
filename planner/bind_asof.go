package planner

import (
	"slices"
	"strings"

	"stsql/catalog"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/parser/ast"
)

const asOfClause = "FOR SYSTEM_TIME AS OF"

// versionTime binds the time of a join's AS OF. It is nil if there is none, or if it is the clock's.
func (b *binder) versionTime(join *ast.Join, left *relation) (expr.Expr, error) {
	if join.AsOf == nil {
		return nil, nil
	}
	e, err := b.in(asOfClause, left.scope).value(join.AsOf)
	if err != nil {
		return nil, err
	}
	if t, _ := left.followed(e); t.ByClock || expr.IsProcessingTime(e) {
		return nil, nil
	}
	if len(expr.Columns(e)) == 0 {
		return nil, diag.At(join.AsOf.Position(), "%s needs a time of the left side's rows", asOfClause).Hintf("name their event time, or write PROCTIME() for the current row")
	}
	return e, nil
}

// versions binds a table as the log of its versions.
func (b *binder) versions(from *ast.Table) (*relation, error) {
	if b.hasVersions(from) {
		return b.forVersions().from(from, nil)
	}
	r, err := b.from(from, nil)
	if err != nil {
		return nil, err
	}
	if r.scan != nil && r.scan.IsTable {
		return nil, diag.At(from.Pos, "%s keeps no versions, since it is not a table with a WATERMARK", from.Name).
			Hintf("add WATERMARK FOR ts LAG 5 SECONDS to a local or Kafka table, or leave %s out to look up the current row", asOfClause)
	}
	return nil, diag.At(from.Pos, "%s needs a table with a WATERMARK, and %s is not one", asOfClause, from.Name).
		Hintf("for the latest row of a stream, write JOIN … LAST 1 ON …")
}

func (b *binder) hasVersions(from *ast.Table) bool {
	table, ok := b.Catalog.Lookup(from.Name).(*catalog.Table)
	return ok && table.Watermark != nil && !from.IsPath && !b.isCommonTable(from.Name)
}

// forVersions returns the binder of a table's versions. A query may change their lag, but not their time.
func (b *binder) forVersions() *binder {
	inner := *b
	if inner.readsVersions = true; b.watermark != nil {
		inner.watermark = &watermarkClause{lag: b.watermark.lag, applied: b.watermark.applied}
	}
	return &inner
}

func (b *binder) isCommonTable(name string) bool {
	for entry := b.commonTables; entry != nil; entry = entry.outer {
		if strings.EqualFold(entry.Name.Text, name) {
			return true
		}
	}
	return false
}

// tableVersions gives the relation the key that a version has among those of one time.
func (b *binder) tableVersions(table *catalog.Table, alias string) (*relation, error) {
	r, err := b.stream(&table.Stream, alias)
	if err != nil {
		return nil, err
	}
	for _, name := range table.PrimaryKey {
		r.key = append(r.key, []*expr.Column{r.named(name)})
	}
	return r, nil
}

// readVersions makes the scan of a table one of every row that was written to it, and every deletion.
func (n *Scan) readVersions() {
	if table, ok := n.Source.(connector.Historic); ok {
		n.Source = table.History()
	}
	n.Deleted = expr.NewColumn("$deleted", column.Boolean)
	n.Output = append(n.Output, n.Deleted)
}

// asOf makes the join one that gives each left row the version at a time.
func (j *joinBuilder) asOf(pos diag.Pos) (err error) {
	left, right := &j.sides[0], &j.sides[1]
	if err := j.checkPicks(asOfClause, pos); err != nil {
		return err
	}
	j.node.Last = &Last{Count: 1, Ties: right.order, Unbounded: true, Deleted: right.scan.Deleted}
	right.input.EventTime = right.times[0]
	if left.input.EventTime, err = j.eventTime(left.relation, j.asOfTime, &left.computed); err == nil {
		err = j.requireWatermark(asOfClause, left.relation, left.input.EventTime)
	}
	return diag.Locate(err, pos)
}

// picksVersion reports whether a value of the right side is part of its primary key, perhaps widened.
// Any other equality is a test of the version, and must not lead to an earlier one.
func (j *joinBuilder) picksVersion(e expr.Expr) bool {
	return slices.Contains(j.primaryKey(), unwidened(e))
}

func (j *joinBuilder) primaryKey() []*expr.Column { return slices.Concat(j.sides[1].key...) }

// unwidened returns the column that e is, or that it makes a wider number or time of, or nil.
func unwidened(e expr.Expr) *expr.Column {
	if call, ok := e.(*expr.Call); ok && call.Name == "CAST" && expr.Widens(call.Args[0].Type(), call.Type()) {
		e = call.Args[0]
	}
	c, _ := e.(*expr.Column)
	return c
}

// checkAsOf refuses a join whose conditions do not let it be what its AS OF says.
func (j *joinBuilder) checkAsOf(join *ast.Join, right *relation) error {
	switch side := j.sides[1]; {
	case join.AsOf == nil:
	case j.asOfTime == nil && (!j.node.Lookup || side.relation != right):
		return diag.At(join.AsOf.Position(), "%s a processing time is a lookup, which this join cannot be", asOfClause).
			Hintf("JOIN or LEFT JOIN an append-only stream to a table")
	case j.asOfTime != nil:
		for _, part := range j.primaryKey() {
			if !slices.ContainsFunc(side.input.Keys, func(key *expr.Column) bool { return unwidened(side.computed.definition(key)) == part }) {
				return diag.At(join.Pos, "%s needs the whole primary key of %s in ON", asOfClause, side.scan.Stream).
					Hintf("set %s equal to a value of the left side", part)
			}
		}
	}
	return nil
}
