package join

import (
	"fmt"
	"testing"

	"stsql/internal/operator"
	"stsql/internal/operator/operatortest"
)

// BenchmarkHotKey joins n rows of one key on each side. The output is at most in proportion to n,
// so the time for each row should not grow with it.
func BenchmarkHotKey(b *testing.B) {
	const step, far = 1000, 1 << 30
	within := func(reach int64) Spec { return timesSpec(reach, false) }
	last, regular := within(0), within(0)
	last.Last = &Last{Count: 3, Unbounded: true}
	regular.Left.Time, regular.Right.Time = nil, nil
	rising := func(_ int, i int64) int64 { return i }
	for _, c := range []struct {
		name string
		spec Spec
		time func(side int, i int64) int64
		// follows advances the watermarks with the rows. Few gives the right side only its first row.
		follows, few bool
	}{
		{name: "within", spec: within(2), time: rising, follows: true},
		{name: "within, no watermark", spec: within(2), time: rising},
		{name: "within, bursts just out of reach", spec: within(far), time: func(side int, i int64) int64 {
			if i == 0 {
				return int64(1-side) * (far + far/2) // one row of each side is amid the other's burst
			}
			return int64(side)*(far+far/2) + i
		}},
		{name: "last", spec: last, time: rising, follows: true},
		{name: "last, no watermark", spec: last, time: rising},
		{name: "regular", spec: regular, time: rising, few: true},
	} {
		for _, n := range []int64{20 * step, 200 * step} {
			b.Run(fmt.Sprintf("%s/%d", c.name, n), func(b *testing.B) {
				keys, times := make([]int64, step), make([]int64, step)
				for b.Loop() {
					left, right := New((&operatortest.Recorder{CountOnly: true}).Emitter(step), c.spec)
					for now := int64(0); now < n; now += step {
						for side, input := range []operator.Stateful{left, right} {
							for i := range times {
								times[i] = c.time(side, now+int64(i))
							}
							if side == 0 || !c.few {
								must(b, input.Push(operatortest.Ints(keys, times)))
							} else if now == 0 {
								must(b, input.Push(operatortest.Ints(keys[:1], times[:1])))
							}
						}
						watermark := operator.Start
						if c.follows {
							watermark = now
						}
						must(b, left.Advance(watermark), right.Advance(watermark))
					}
					must(b, left.Advance(operator.End), right.Advance(operator.End))
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(n), "ns/row")
			})
		}
	}
}
