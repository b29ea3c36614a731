package window

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"stsql/internal/aggregate"
	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/group"
	"stsql/internal/operator"
	"stsql/internal/operator/operatortest"
	"stsql/internal/stats"
)

// newWindows returns both ends of COUNT(time) and MAX(time) over rows of (key, time).
func newWindows(t testing.TB, out *operatortest.Recorder, slide, size int64) (operator.Operator, *merger) {
	spec := group.Spec{Keys: []column.Type{column.BigInt, column.BigInt, column.BigInt}}
	for _, name := range []string{"count", "max"} {
		fn, err := aggregate.Resolve(name, column.BigInt, false)
		if err != nil {
			t.Fatal(err)
		}
		spec.Functions = append(spec.Functions, fn)
	}
	grid, emitter := calendar.Grid{Slide: slide, Size: size, Zone: time.UTC}, out.Emitter(4096)
	windows := NewAggregate(emitter, grid, spec, Timing{})
	emitter.Next = windows
	emitter.Next = group.NewCombine(emitter, spec, []int{0, 2, 3}, []int{1, 1})
	return NewAssign(emitter, grid, 0, 1, -1, &stats.Late{}), windows.(*merger)
}

func step(t testing.TB, in operator.Operator, keys, times []int64, watermark int64) {
	if err := errors.Join(in.Push(operatortest.Ints(keys, times)), in.Advance(watermark)); err != nil {
		t.Fatal(err)
	}
}

func TestAWindowClosesWhenTheWatermarkReachesItsEnd(t *testing.T) {
	const second = calendar.Second
	out := &operatortest.Recorder{}
	in, _ := newWindows(t, out, 10*second, 10*second)
	if step(t, in, []int64{7}, []int64{second}, 10*second-1); len(out.Rows) > 0 {
		t.Fatalf("closed early: %v", out.Rows)
	}
	step(t, in, []int64{7}, []int64{10 * second}, 10*second)
	want := []string{"7|1970-01-01 00:00:00|1970-01-01 00:00:10|1970-01-01 00:00:09.999999|1|1000000"}
	if !slices.Equal(out.Rows, want) {
		t.Errorf("got %v, want %v", out.Rows, want)
	}
}

func TestKeysThatNeverComeAgainAreFreed(t *testing.T) {
	for _, size := range []int64{10, 50} {
		out := &operatortest.Recorder{CountOnly: true}
		in, windows := newWindows(t, out, 10, size)
		for now := range int64(10_000) {
			step(t, in, []int64{now}, []int64{now}, now)
			held := windows.panes.table.Len()
			if windows.slider != nil {
				held = max(held, windows.slider.keys.Len())
			}
			if held > 3*int(size) {
				t.Fatalf("size %d: %d keys are held at time %d", size, held, now)
			}
		}
		if err := in.Advance(operator.End); err != nil || out.Count != 10_000*int(size/10) || operatortest.SavedRows(windows) != 0 {
			t.Errorf("size %d: error %v, %d rows out, %d rows of state left", size, err, out.Count, operatortest.SavedRows(windows))
		}
	}
}

// Each step has one row for each key, and closes one window. Its time should not grow with size/slide.
func BenchmarkHop(b *testing.B) {
	const keys = 1000
	for _, panes := range []int64{5, 600} {
		b.Run(fmt.Sprint("panes=", panes), func(b *testing.B) {
			in, _ := newWindows(b, &operatortest.Recorder{CountOnly: true}, 1, panes)
			ids, times := make([]int64, keys), make([]int64, keys)
			for now := int64(0); b.Loop(); now++ {
				for i := range ids {
					ids[i], times[i] = int64(i), now
				}
				step(b, in, ids, times, now)
			}
		})
	}
}
