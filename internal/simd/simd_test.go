package simd

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// eachWay runs f with the assembly, if this processor can, and without.
func eachWay(f func(name string)) {
	if hasAVX2 {
		f("avx2")
		hasAVX2 = false
		defer func() { hasAVX2 = true }()
	}
	f("portable")
}

func checkFind(t *testing.T, data []byte, start int, a, b byte) {
	want := []int32{-1}
	for i := start; i < len(data); i++ {
		if data[i] == a || data[i] == b {
			want = append(want, int32(i))
		}
	}
	eachWay(func(way string) {
		if got := Find([]int32{-1}, data, start, a, b); !slices.Equal(got, want) {
			t.Fatalf("%s finds %q and %q in %q from %d at %v, want %v", way, a, b, data, start, got, want)
		}
		if got := Count(data[start:], [4]byte{a, a, a, b}) + Count(data[start:], [4]byte{a, b, a, a}); got != 2*(len(want)-1) {
			t.Fatalf("%s counts %q and %q in %q %d times, want %d", way, a, b, data[start:], got/2, len(want)-1)
		}
	})
}

func FuzzFind(f *testing.F) {
	f.Add(bytes.Repeat([]byte(","), 200), uint8(1), byte(','), byte('\n'))
	f.Add(bytes.Repeat([]byte("1,-,\xac\x8a\n\v"), 40), uint8(0), byte(','), byte('\n'))
	f.Fuzz(func(t *testing.T, data []byte, start uint8, a, b byte) {
		checkFind(t, data, min(int(start), len(data)), a, b)
	})
}

// newPass returns a pass with a cursor at the start of each line.
func newPass(lines, gap string) *Pass {
	p := &Pass{Data: []byte(lines + "\n" + strings.Repeat("1", Margin)), Gap: []byte(gap)}
	at := 0
	for line := range strings.SplitSeq(lines, "\n") {
		p.Cursors = append(p.Cursors, Cursor{At: int32(at), Row: int32(2 * len(p.Cursors))})
		at += len(line) + 1
	}
	p.Spans = make([]Span, 2*len(p.Cursors))
	return p
}

func checkTwins(t *testing.T, lines, gap string) {
	var ends TextEnds
	data := []byte(lines + "\n")
	ends.Mark(data, min(len(gap), len(data)/2), len(data)*3/4)
	for i := range data {
		if got, want := ends.Next(data, i), textEndPortable(data, i); got != want {
			t.Fatalf("the text at %d of %q ends at %d, want %d", i, data, got, want)
		}
	}
	for _, pass := range []func(*Pass) []int32{(*Pass).Strings, (*Pass).Numbers} {
		var results []string
		eachWay(func(string) {
			p := newPass(lines, gap)
			left := pass(p)
			results = append(results, fmt.Sprint(left, p.Cursors, p.Spans))
		})
		if first, last := results[0], results[len(results)-1]; first != last {
			t.Fatalf("after the gap %q in %q, the assembly gives\n%s\nand its twin\n%s", gap, lines, first, last)
		}
	}
}

func FuzzPass(f *testing.F) {
	f.Add(`{"a":-0.5,`+"\n"+`{"a":"x\"`+"\n"+`{"a":"`+strings.Repeat("é", 40)+`"`, `{"a":`)
	f.Add(strings.Repeat("7", 31)+"\n"+strings.Repeat("7", 32)+".1\n01\n1.e\n1E", "")
	f.Fuzz(func(t *testing.T, lines, gap string) {
		checkTwins(t, lines, strings.ReplaceAll(gap, "\n", ""))
	})
}

func TestTwinsAgreeOnRandomLines(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pieces := []string{`"`, `"`, `\`, "-", ".", "0", "7", "1234567890", "e", "E", " ", "!", "\x1f", "\x02", "\xa2", "/", ":", "some longer text"}
	for range 3000 {
		gap := strings.Repeat("k", r.IntN(35))
		var lines []string
		for range 8 {
			line := gap[min(r.IntN(20)/19, len(gap)):]
			for range r.IntN(8) {
				line += pieces[r.IntN(len(pieces))]
			}
			lines = append(lines, line)
		}
		text := strings.Join(lines, "\n")
		checkTwins(t, text, gap)
		checkFind(t, []byte(text), r.IntN(len(text)), '"', '\n')
	}
}

func TestWhatPasses(t *testing.T) {
	for _, c := range []struct {
		pass       func(*Pass) []int32
		line, want string
	}{
		{(*Pass).Numbers, ":-12.50,", "-12.50"}, {(*Pass).Numbers, ":0}", "0"}, {(*Pass).Numbers, ":007", ""},
		{(*Pass).Numbers, ":1e5", ""}, {(*Pass).Numbers, ":1.", ""}, {(*Pass).Numbers, ":-", ""}, {(*Pass).Numbers, ";1", ""},
		{(*Pass).Strings, `:"北京 !",`, "北京 !"}, {(*Pass).Strings, `:"a\n"`, ""}, {(*Pass).Strings, `:"open`, ""}, {(*Pass).Strings, ":1", ""},
	} {
		eachWay(func(way string) {
			p := newPass(c.line, ":")
			left := c.pass(p)
			if got := string(p.Data[p.Spans[0].Start:p.Spans[0].End]); got != c.want || (len(left) > 0) != (c.want == "") {
				t.Errorf("%s passes %q of %s and leaves %v, want %q", way, got, c.line, left, c.want)
			}
		})
	}
}

func BenchmarkSearches(b *testing.B) {
	const rows = 128
	var lines []string
	for i := range rows {
		lines = append(lines, fmt.Sprintf(`{"shop":"shop-%d","amount":%d.25,"ts":"2026-01-01 00:00:00.000"}`, i*i, i*i*i%1000))
	}
	p := newPass(strings.Join(lines, "\n"), "")
	starts, shop, amount := slices.Clone(p.Cursors), []byte(`{"shop":`), []byte(`,"amount":`)
	var positions []int32
	eachWay(func(way string) {
		b.Run("find/"+way, func(b *testing.B) {
			b.SetBytes(int64(len(p.Data)))
			for b.Loop() {
				positions = Find(positions[:0], p.Data, 0, ',', '\n')
			}
		})
		b.Run("count/"+way, func(b *testing.B) {
			b.SetBytes(200)
			for b.Loop() {
				Count(p.Data[:200], [4]byte{',', '"', '\n', '\r'})
			}
		})
		b.Run("pass/"+way, func(b *testing.B) {
			for b.Loop() {
				copy(p.Cursors, starts)
				p.Gap = shop
				p.Strings()
				p.Gap = amount
				p.Numbers()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(2*rows*b.N), "ns/value")
		})
	})
}
