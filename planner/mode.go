package planner

import (
	"slices"

	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/parser"
	"stsql/parser/ast"
)

// Mode is how long a query runs and when it shows its results.
type Mode int

// The modes. All but Bounded are continuous.
const (
	Bounded Mode = iota // reads what the sources hold now, and ends
	Final               // EMIT FINAL
	Prompt              // a job with no EMIT: windows when they close, and other results as they change
	Early               // EMIT CHANGES
)

func modeOf(emit *ast.Emit, isJob bool) Mode {
	switch {
	case emit != nil && emit.Changes:
		return Early
	case emit != nil:
		return Final
	case isJob:
		return Prompt
	}
	return Bounded
}

// corrects reports whether results may be shown before they are final.
func (m Mode) corrects() bool { return m >= Prompt }

// Updates reports whether a node may take rows back.
func Updates(node Node) bool {
	switch n := node.(type) {
	case *Scan:
		return n.Updates
	case *Aggregate:
		isDistinct := n.Window == nil && len(n.Calls) == 0 && len(n.Keys) > 0
		return n.Shows != WhenFinal && (!isDistinct || Updates(n.Input))
	case *Join:
		return n.Early || !n.Lookup && (Updates(n.Left.Node) || Updates(n.Right.Node))
	case Keyed:
		return n.updates()
	case *Sort:
		return false
	case *Top:
		return true
	}
	return slices.ContainsFunc(node.inputs(), Updates)
}

// isEndless reports whether a node's input might never end.
func (b *binder) isEndless(node Node) bool {
	if scan, ok := node.(*Scan); ok {
		return b.mode != Bounded && scan.Source.Endless()
	}
	if limit, ok := node.(*Limit); ok && limit.End < unlimited {
		return false
	}
	if join, ok := node.(*Join); ok && join.Lookup {
		return b.isEndless(join.Left.Node)
	}
	return slices.ContainsFunc(node.inputs(), b.isEndless)
}

// requireWatermark refuses an operator that would wait for ever, since nothing tells it how far time has come.
func (b *binder) requireWatermark(what string, r *relation, t EventTime) error {
	if t.Watermarked || !b.isEndless(r.node) {
		return nil
	}
	err := diag.Errorf("%s needs a watermark in a continuous query, and %s has none", what, t.Named)
	switch {
	case len(r.times) > 0 && r.times[0].Watermarked && r.times[0].Named == t.Named:
		return err.Hintf("some rows may lack it, since it comes from a side of an outer join that can be missing, or from a union with a stream that has no watermark")
	case len(r.times) > 0 && r.times[0].Watermarked && !r.times[0].ByClock && r.times[0].Stream == "":
		return err.Hintf("rows that have been ordered by PROCTIME() have lost theirs; order them by %s instead, or use DEDUP", parser.QuoteName(t.Named.Name))
	case len(r.times) > 0 && r.times[0].Watermarked && !r.times[0].ByClock:
		return err.Hintf("use %s, which has one", r.times[0].Named)
	case r.scan == nil:
		return err.Hintf("add WATERMARK FOR %s LAG 5 SECONDS to its CREATE STREAM; a join passes a watermark on only if it has WITHIN, "+
			"GROUP BY only if it has a window, and UNION ALL only if every branch has one", parser.QuoteName(t.Named.Name))
	}
	return err.Hintf("add WATERMARK FOR %s LAG 5 SECONDS to CREATE STREAM, or to the query before any ORDER BY, LIMIT or EMIT; or go by the clock, with PROCTIME()", parser.QuoteName(t.Named.Name))
}

// checkClock refuses to read the clock for rows that may be taken back, since they would then differ.
func (b *binder) checkClock(node Node) error {
	var exprs []expr.Expr
	switch n := node.(type) {
	case *Filter:
		exprs = n.Conditions
	case *Project:
		exprs = n.Exprs
	case *Join:
		exprs = n.Conditions
	}
	if slices.ContainsFunc(exprs, expr.ReadsClock) && Updates(node) {
		return diag.At(b.outermost.Pos, "now() and PROCTIME() cannot be computed for the rows of an updating result").
			Hintf("read the clock before the rows are grouped or joined, as in MAX(PROCTIME())")
	}
	for _, input := range node.inputs() {
		if err := b.checkClock(input); err != nil {
			return err
		}
	}
	return nil
}

// showChanges ends an updating plan. Keys keep the changes to one row together.
func (b *binder) showChanges(root Node, keys []SortKey) (Node, error) {
	changes := &Changes{Input: root, Keys: keys}
	if emit := b.outermost.Emit; emit != nil && emit.Every != nil {
		var fixed bool
		if changes.Every, fixed = emit.Every.Value.Fixed(); !fixed || changes.Every <= 0 {
			return nil, diag.At(emit.Every.Pos, "EVERY needs a length of time above zero, and not in months or years")
		}
	}
	if Updates(root) || changes.Every > 0 {
		root = changes
	}
	if b.cut != nil {
		root = withInput(b.cut, root)
	}
	return root, nil
}
