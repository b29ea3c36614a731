package group

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
)

// Results is numbered groups, of which those that are present each have a row of results.
type Results interface {
	// Present removes the other groups, in place.
	Present(groups []int32) []int32
	// Finish fills one empty vector for each function.
	Finish(groups []int32, out []*column.Vector) []column.Fault
}

// Changes finds how a step changes results. Between steps a group's state gives just the row that
// was last shown for it, so that row is not kept: it is worked out again when the group is first
// touched. Groups may be renumbered between steps.
type Changes struct {
	touched []int32
	// before has, for each group, 0 if it is untouched, noRow, overflowed, or its row in rows plus one.
	before []int32
	rows   *column.Batch // old results, and while they are emitted new ones too

	finished           *column.Batch
	present            []int32
	outGroups, outRows []int32
	outWeights         []int64
}

const (
	noRow      = -1
	overflowed = -2
)

// NewChanges returns a Changes in which no group has been touched.
func NewChanges(spec Spec) *Changes {
	return &Changes{rows: column.NewBatch(spec.ResultTypes()), finished: column.NewBatch(spec.ResultTypes())}
}

// touch is called before groups change. A nil Changes does nothing.
func (c *Changes) touch(r Results, groups []int32) {
	if c == nil {
		return
	}
	known := len(c.touched)
	c.touchNew(groups)
	start, faults := c.finish(r, c.touched[known:])
	for i, g := range c.present {
		c.before[g] = start + int32(i) + 1
	}
	for _, fault := range faults {
		c.before[c.present[fault.Row]] = overflowed
	}
}

// touchNew is touch for groups that have shown no row.
func (c *Changes) touchNew(groups []int32) {
	for _, g := range groups {
		if c.before = column.Extend(c.before, int(g)+1); c.before[g] == 0 {
			c.before[g], c.touched = noRow, append(c.touched, g)
		}
	}
}

// finish selects the present ones of groups, and adds their results to rows from start on.
func (c *Changes) finish(r Results, groups []int32) (start int32, faults []column.Fault) {
	c.present = r.Present(append(c.present[:0], groups...))
	c.finished.Reset()
	c.finished.Rows, faults = len(c.present), r.Finish(c.present, c.finished.Columns)
	start = int32(c.rows.Rows)
	c.rows.Append(c.finished)
	return start, faults
}

// Emit ends a step. For each group whose result differs it takes back the old row and then adds the
// new one. Begin returns a batch with a row for each of groups, whose last columns, for the results,
// are still empty. A batch that takes nothing back has no weights.
func (c *Changes) Emit(out *operator.Emitter, r Results, begin func(groups []int32) *column.Batch) error {
	for groups := range slices.Chunk(c.touched, out.BatchRows) {
		faults := c.compare(r, groups)
		if _, err := out.Reject(c.finished, faults); err != nil {
			return err
		}
		for start := 0; start < len(c.outGroups); start += out.BatchRows {
			end := min(start+out.BatchRows, len(c.outGroups))
			b := begin(c.outGroups[start:end])
			for i, v := range b.Columns[len(b.Columns)-len(c.rows.Columns):] {
				v.AppendRows(c.rows.Columns[i], c.outRows[start:end])
			}
			if weights := c.outWeights[start:end]; slices.Contains(weights, -1) {
				b.Weights = append(b.Weights, weights...)
			}
			if err := out.Emit(b, nil); err != nil {
				return err
			}
		}
	}
	c.touched = c.touched[:0]
	c.rows.Reset()
	return nil
}

// compare lists the output for groups, and returns the faults of those that have begun to overflow.
func (c *Changes) compare(r Results, groups []int32) (fresh []column.Fault) {
	c.outGroups, c.outRows, c.outWeights = c.outGroups[:0], c.outRows[:0], c.outWeights[:0]
	start, faults := c.finish(r, groups)
	next := 0 // in present
	for _, g := range groups {
		before, after := c.before[g], int32(noRow)
		c.before[g] = 0
		if next < len(c.present) && c.present[next] == g {
			if len(faults) == 0 || faults[0].Row != next {
				after = start + int32(next) + 1
			} else {
				if before != overflowed {
					fresh = append(fresh, faults[0])
				}
				faults = faults[1:]
			}
			next++
		}
		if before < 0 || after < 0 || !c.same(before-1, after-1) {
			c.list(g, before, -1)
			c.list(g, after, 1)
		}
	}
	return fresh
}

func (c *Changes) same(a, b int32) bool {
	for _, v := range c.rows.Columns {
		if !column.Same(v, int(a), v, int(b)) {
			return false
		}
	}
	return true
}

func (c *Changes) list(g, place int32, weight int64) {
	if place > 0 {
		c.outGroups, c.outRows, c.outWeights = append(c.outGroups, g), append(c.outRows, place-1), append(c.outWeights, weight)
	}
}
