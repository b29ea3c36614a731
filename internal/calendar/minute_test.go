package calendar

import (
	"math/rand/v2"
	"testing"
	"time"
)

func checkRemembering(t *testing.T, first, second string) {
	remembering, fresh := Parser{Zone: time.UTC}, Parser{Zone: time.UTC}
	remembering.Instant([]byte(first))
	got, gotOK := remembering.Instant([]byte(second))
	if want, wantOK := fresh.Instant([]byte(second)); gotOK != wantOK || wantOK && got != want {
		t.Fatalf("%q after %q is %d, %v; want %d, %v", second, first, got, gotOK, want, wantOK)
	}
}

func TestTheLastMinuteChangesNoTime(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	starts := []string{"2026-03-01 10:07", "1969-12-31T23:59", "2026/3/1 10:07:1", "2026-03-1 1:07:1", "2026-03-01 1:07+"}
	pieces := []string{":", ":05", ":59", ":60", ".", ",", "1", "123", "Z", "+01", ":00", "/", "\xba"}
	for range 100_000 {
		start := starts[r.IntN(len(starts))]
		texts := [2]string{start + ":30", start + ":41"}
		for i := range texts {
			for texts[i] = texts[i][:len(start)+3*r.IntN(2)]; r.IntN(3) > 0; {
				texts[i] += pieces[r.IntN(len(pieces))]
			}
		}
		checkRemembering(t, texts[0], texts[1])
	}
}

func FuzzLastMinute(f *testing.F) {
	f.Add("2026-01-01 10:00:00", "2026-01-01 10:00:59.999Z")
	f.Fuzz(checkRemembering)
}

func BenchmarkInstant(b *testing.B) {
	for name, other := range map[string]string{"same minute": "2026-01-01 10:00:07.250", "another minute": "2026-01-01 10:01:07.250"} {
		b.Run(name, func(b *testing.B) {
			p, texts := Parser{Zone: time.UTC}, [2][]byte{[]byte("2026-01-01 10:00:05.125"), []byte(other)}
			for i := 0; b.Loop(); i++ {
				p.Instant(texts[i%2])
			}
		})
	}
}

func TestPrinterWritesWhatAppendInstantDoes(t *testing.T) {
	zone, err := time.LoadLocation("Europe/Amsterdam")
	if err != nil {
		t.Fatal(err)
	}
	r, p := rand.New(rand.NewPCG(1, 2)), Printer{Zone: zone}
	for _, year := range []int64{-1, 1900, 1970, 2026, 10_000} {
		instant := Date(year, 1, 1)*Day - 2*Hour
		for range 2000 {
			instant += r.Int64N(40) * []int64{1, Millisecond, Second, -Second / 2}[r.IntN(4)]
			if got, want := p.Append(nil, instant), AppendInstant(nil, instant, zone); string(got) != string(want) {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
}
