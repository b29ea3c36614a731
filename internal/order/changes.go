package order

import (
	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

// ChangesSpec describes how an updating result is shown.
type ChangesSpec struct {
	Types []column.Type
	// Keys order the changes. Among those that tie, retractions come first.
	Keys []Key
	// Every is the least time between two emissions, in microseconds of the clock, or 0.
	Every int64
	// AppendOnly says that nothing is taken back. Rows then keep their order, which may be promised.
	AppendOnly bool
}

// backlog is the changes that have yet to be emitted.
type backlog interface {
	Add(*column.Batch)
	Len() int
	drain(*operator.Emitter) error
	save(batchRows int, emit func(*column.Batch))
	size() stats.Size
}

// Changes is the last operator of an updating query. It emits what the changes add up to, in an
// order that does not depend on how they came. It has one partition.
type Changes struct {
	out     operator.Emitter
	spec    ChangesSpec
	pending backlog
	// quietUntil is the time of the clock before which changes are held back.
	quietUntil int64
	watermark  int64 // the last one passed on
}

// NewChanges returns the operator that nets out and sorts changes.
func NewChanges(out operator.Emitter, spec ChangesSpec) *Changes {
	c := &Changes{out: out, spec: spec, pending: &arrivals{batchRows: out.BatchRows}, quietUntil: operator.Start, watermark: operator.Start}
	if !spec.AppendOnly {
		c.pending = newNet(spec.Types, spec.Keys, len(spec.Keys))
	}
	return c
}

// Push takes changes.
func (c *Changes) Push(b *column.Batch) error {
	c.pending.Add(b)
	return nil
}

// Advance emits the changes, unless it is too soon. Then the watermark waits with them.
func (c *Changes) Advance(watermark int64) error {
	if c.spec.Every > 0 && c.pending.Len() > 0 && watermark != operator.End {
		now := c.out.Now()
		if now < c.quietUntil {
			return c.out.Advance(c.watermark)
		}
		c.quietUntil = now + c.spec.Every
	}
	if err := c.pending.drain(&c.out); err != nil {
		return err
	}
	c.watermark = watermark
	return c.out.Advance(watermark)
}

// Alarm returns the time of the clock at which an Advance would emit the changes that are held back.
func (c *Changes) Alarm() (at int64, ok bool) { return c.quietUntil, c.pending.Len() > 0 }

// Save emits the changes that are held back. With Every there is also a row of NULLs that has
// two more columns, for quietUntil and the watermark.
func (c *Changes) Save(emit func(*column.Batch)) {
	c.pending.save(c.out.BatchRows, emit)
	if c.spec.Every == 0 {
		return
	}
	pace := column.NullRow(c.spec.Types)
	for _, n := range []int64{c.quietUntil, c.watermark} {
		pace.Columns = append(pace.Columns, &column.Vector{Type: column.BigInt, Ints: []int64{n}})
	}
	emit(pace)
}

// Restore takes what Save emitted.
func (c *Changes) Restore(b *column.Batch) {
	if pace := b.Columns[len(c.spec.Types):]; len(pace) > 0 {
		c.quietUntil, c.watermark = pace[0].Ints[0], pace[1].Ints[0]
	} else {
		c.pending.Add(b)
	}
}

// Size is the changes that are held back.
func (c *Changes) Size() stats.Size { return c.pending.size() }

// Due is End, since changes wait for the clock and not for a watermark.
func (c *Changes) Due() int64 { return operator.End }
