package join

import (
	"fmt"
	"slices"
	"testing"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/operator/operatortest"
)

// hotCase is a join of rows of one key, whose output is at most in proportion to its input.
type hotCase struct {
	name string
	spec Spec
	// time, if set, gives the times of a side's rows. Otherwise they rise.
	time func(side int, i int64) int64
	// follows advances the watermarks with the rows. Few gives the right side only its first row.
	follows, few bool
}

func hotCases() []hotCase {
	const far = 1 << 30
	with := func(reach int64, change func(*Spec)) Spec {
		spec := timesSpec(reach, false)
		change(&spec)
		return spec
	}
	untimed := func(s *Spec) { s.Left.Time, s.Right.Time = nil, nil }
	last := with(0, func(s *Spec) { s.Last = &Last{Count: 3, Unbounded: true} })
	// The key is 0, and so also serves as Deleted.
	asOf := with(0, func(s *Spec) { s.Last = &Last{Count: 1, Unbounded: true, Versions: &Versions{Deleted: 0, Position: 1}} })
	bursts := func(side int, i int64) int64 {
		if i == 0 {
			return int64(1-side) * (far + far/2) // one row of each side is amid the other's burst
		}
		return int64(side)*(far+far/2) + i
	}
	return []hotCase{
		{name: "within", spec: timesSpec(2, false), follows: true},
		{name: "within, no watermark", spec: timesSpec(2, false)},
		{name: "within, bursts just out of reach", spec: timesSpec(far, false), time: bursts},
		{name: "full within", spec: with(2, func(s *Spec) { s.Left.KeepsUnmatched, s.Right.KeepsUnmatched, s.Early = true, true, true }), follows: true},
		{name: "last", spec: last, follows: true},
		{name: "last, no watermark", spec: last},
		{name: "as of", spec: asOf, follows: true},
		{name: "regular", spec: with(0, untimed), few: true},
		{name: "regular, updating", spec: with(0, func(s *Spec) { untimed(s); s.Left.Retracts = true }), few: true},
		{name: "lookup", spec: with(0, func(s *Spec) { untimed(s); s.Lookup = true }), few: true},
	}
}

const hotStep = 1000

// rows returns those of a side in one step.
func (c hotCase) rows(side int, now int64) *column.Batch {
	times := sequence(now, hotStep)
	for i := 0; c.time != nil && i < len(times); i++ {
		times[i] = c.time(side, times[i])
	}
	if side == 1 && c.few {
		times = times[:1]
	}
	return operatortest.Ints(make([]int64, len(times)), times)
}

func (c hotCase) run(b *testing.B, n int64) {
	left, right := New((&operatortest.Recorder{CountOnly: true}).Emitter(hotStep), c.spec)
	for now := int64(0); now < n; now += hotStep {
		if now == 0 || !c.few {
			must(b, right.Push(c.rows(1, now)))
		}
		must(b, left.Push(c.rows(0, now)))
		if c.spec.Left.Retracts && now >= n/2 {
			oldest := c.rows(0, now-n/2)
			oldest.Weights = slices.Repeat([]int64{-1}, oldest.Rows)
			must(b, left.Push(oldest))
		}
		watermark := operator.Start
		if c.follows {
			watermark = now
		}
		must(b, left.Advance(watermark), right.Advance(watermark))
	}
	must(b, left.Advance(operator.End), right.Advance(operator.End))
}

// BenchmarkHotKey runs each kind of join at n and 10n rows. The time for each row should not grow with n.
func BenchmarkHotKey(b *testing.B) {
	for _, c := range hotCases() {
		for _, n := range []int64{20 * hotStep, 200 * hotStep} {
			b.Run(fmt.Sprintf("%s/%d", c.name, n), func(b *testing.B) {
				for b.Loop() {
					c.run(b, n)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(n), "ns/row")
			})
		}
	}
}
