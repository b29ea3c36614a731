package group

import (
	"slices"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/operator"
)

// combine is the first phase. It holds nothing between steps.
type combine struct {
	operator.Emitter
	table      *Table
	keys, args []int
	keyVectors []*column.Vector
	rows       int // since the last flush
	// apart is for how many more rows each gets a partial result of its own, because keys have hardly come twice.
	apart int
}

// NewCombine returns the operator that turns rows into partial results. Keys and args are columns
// of its input; the argument of COUNT(*) is -1.
func NewCombine(out operator.Emitter, spec Spec, keys, args []int) operator.Operator {
	return &combine{Emitter: out, table: NewTable(spec), keys: keys, args: args}
}

func (c *combine) Push(b *column.Batch) error {
	c.keyVectors = column.Pick(c.keyVectors, b.Columns, c.keys)
	if c.apart > 0 {
		c.apart -= b.Rows
		defer c.table.resetApart()
		groups := c.table.insertApart(c.keyVectors, b.Rows)
		c.update(groups, b)
		return c.Emit(c.table.Export(groups), nil)
	}
	c.update(c.table.insert(c.keyVectors, b.Rows), b)
	if c.rows += b.Rows; c.table.Len() >= c.HeldRows() {
		return c.flush()
	}
	return nil
}

func (c *combine) update(groups []int32, b *column.Batch) {
	if c.table.spec.Retracts {
		for row, g := range groups {
			c.table.rows[g] += b.Weight(row)
		}
	}
	for i, a := range c.table.accumulators {
		var arg *column.Vector
		if c.args[i] >= 0 {
			arg = b.Columns[c.args[i]]
		}
		a.Update(groups, arg, b.Weights)
	}
}

func (c *combine) flush() error {
	const leastSaving, rowsApartPerTried = 16, 32
	if c.rows >= c.BatchRows && leastSaving*(c.rows-c.table.Len()) < c.rows {
		c.apart = rowsApartPerTried * c.rows
	}
	c.rows = 0
	defer c.table.Reset()
	for groups := range slices.Chunk(c.table.groups(), c.BatchRows) {
		if err := c.Emit(c.table.Export(groups), nil); err != nil {
			return err
		}
	}
	return nil
}

func (c *combine) Advance(watermark int64) error {
	if err := c.flush(); err != nil {
		return err
	}
	return c.Next.Advance(watermark)
}

// turns adds each row's turn, and the number of the TTL-long period that the turn is in. Rows of one
// key and period are less than TTL apart, so they can be combined before their run is known.
type turns struct {
	operator.Emitter
	ttl           int64
	time, arrival int
	turn, period  *column.Vector
	view          column.Batch
}

// NewExpiringCombine is NewCombine for a spec with a TTL. Time and arrival are columns of its input;
// arrival may be -1.
func NewExpiringCombine(out operator.Emitter, spec Spec, keys, args []int, time, arrival int) operator.Operator {
	const turn, period, added = 0, 1, 2 // they come before the input's columns
	moved := func(columns []int) []int {
		columns = slices.Clone(columns)
		for i, c := range columns {
			if c >= 0 {
				columns[i] += added
			}
		}
		return columns
	}
	out.Next = NewCombine(out, spec.withTurns(), append(moved(keys), period), append(moved(args), turn, turn))
	if arrival < 0 {
		arrival = time
	}
	return &turns{
		Emitter: out, ttl: spec.TTL, time: time, arrival: arrival,
		turn: column.NewVector(column.BigInt), period: column.NewVector(column.BigInt),
	}
}

func (t *turns) Push(b *column.Batch) error {
	t.turn.Resize(b.Rows)
	t.period.Resize(b.Rows)
	arrivals := b.Columns[t.arrival].Ints
	for row, time := range b.Columns[t.time].Ints {
		turn := max(time, arrivals[row])
		t.turn.Ints[row], t.period.Ints[row] = turn, calendar.FloorDiv(turn, t.ttl)
	}
	t.view.View(b, nil)
	t.view.Columns = append(append(t.view.Columns, t.turn, t.period), b.Columns...)
	return t.Emit(&t.view, nil)
}
