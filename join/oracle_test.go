package join

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"stsql/internal/operator"
)

// model is the naive join: it remembers both inputs whole and tries every pair.
type model struct {
	shape
	rows       [2][]row
	watermarks [2]int64
}

func (m *model) meet(a, b row) bool {
	boundA, boundB := a.time+m.reach[0], b.time+m.reach[1]
	inTime := a.time != null && b.time != null && max(b.time, b.arrival) <= boundA && max(a.time, a.arrival) <= boundB
	return (!m.keyed || a.key != null && a.key == b.key) && (!m.timed || inTime) && (!m.conditional || a.value <= b.value)
}

func (m *model) isMatched(side int, r row) bool {
	return slices.ContainsFunc(m.rows[1-side], func(other row) bool {
		return side == 0 && m.meet(r, other) || side == 1 && m.meet(other, r)
	})
}

// hasExpired reports whether a row can neither win or lose a partner, nor be taken back.
func (m *model) hasExpired(side int, r row) bool {
	own, other := m.watermarks[side], m.watermarks[1-side]
	switch {
	case !m.timed || r.time == null && m.retracts[side]:
		return other == operator.End && (!m.retracts[side] || own == operator.End)
	case m.retracts[side]:
		return max(r.time, r.arrival)+m.reach[side] < other && max(r.time, r.arrival) < own
	case r.time == null:
		return m.reach[side] < other
	}
	return r.time+m.reach[side] < other
}

func (m *model) result() (rows table, late int64, fates [2]Fates) {
	rows = table{}
	for _, a := range m.rows[0] {
		for _, b := range m.rows[1] {
			if m.meet(a, b) {
				rows[pair{a, b}]++
			}
		}
	}
	for side, f := range []*Fates{&fates[0], &fates[1]} {
		for _, r := range m.rows[side] {
			if m.keyed && r.key == null {
				f.NullKeys++
			}
			if m.isMatched(side, r) {
				f.Known, f.Matched = f.Known+1, f.Matched+1
				continue
			}
			expired, behind := m.hasExpired(side, r), m.timed && r.time != null && r.time < r.arrival
			if expired {
				f.Known++
			} else {
				f.Waiting++
			}
			if behind && expired {
				late++
			}
			if !behind && m.outer[side] && (m.early || expired) {
				alone := pair{missing, missing}
				alone[side] = r
				rows[alone]++
			}
		}
	}
	return rows, late, fates
}

// more counts the unmatched left rows that would have a partner under another bound.
func (m *model) more(before, after int64) (more int64) {
	wider := *m
	wider.reach = [2]int64{after, before}
	for _, r := range m.rows[0] {
		if !m.isMatched(0, r) && wider.isMatched(0, r) {
			more++
		}
	}
	return more
}

// change makes up a step's changes to one side, in any order, that keep the watermark's promise.
func (m *model) change(random *rand.Rand, side int) []change {
	var changes []change
	watermark := max(m.watermarks[side], 0)
	for range random.IntN(10) {
		r := row{key: random.Int64N(m.keys), time: watermark + random.Int64N(15), arrival: watermark, value: random.Int64N(3)}
		switch random.IntN(12) {
		case 0:
			r.key = null
		case 1:
			r.time, r.arrival = watermark+random.Int64N(12)-10, watermark+random.Int64N(4)
		case 2:
			r.time, r.arrival = null, operator.Start
		}
		for range 1 + random.IntN(6)/5 {
			m.rows[side], changes = append(m.rows[side], r), append(changes, change{r, +1})
		}
	}
	for tries := random.IntN(12); m.retracts[side] && tries > 0 && len(m.rows[side]) > 0; tries-- {
		i := len(m.rows[side]) - 1 - random.IntN(min(len(m.rows[side]), 20))
		if r := m.rows[side][i]; !m.timed || r.time == null || max(r.time, r.arrival) >= m.watermarks[side] {
			m.rows[side], changes = slices.Delete(m.rows[side], i, i+1), append(changes, change{r, -1})
		}
	}
	random.Shuffle(len(changes), func(i, j int) { changes[i], changes[j] = changes[j], changes[i] })
	return changes
}

func randomShape(random *rand.Rand) shape {
	coin := func() bool { return random.IntN(2) == 0 }
	s := shape{
		keyed: random.IntN(5) > 0, keys: 1 + random.Int64N(12), timed: random.IntN(3) > 0, conditional: coin(), early: coin(),
		outer: [2]bool{coin(), coin()}, retracts: [2]bool{coin(), coin()}, counted: random.IntN(4) > 0, batchRows: 1 + random.IntN(20),
	}
	if s.timed {
		s.reach[0] = random.Int64N(12) - 3
		s.reach[1] = max(random.Int64N(12)-3, -s.reach[0])
	}
	return s
}

func TestChangesAddUpToTheNaiveJoin(t *testing.T) { compareWithNaiveJoin(t, 400) }

func compareWithNaiveJoin(t *testing.T, seeds uint64) {
	for seed := range seeds {
		random := rand.New(rand.NewPCG(seed, 1))
		m := &model{shape: randomShape(random), watermarks: [2]int64{operator.Start, operator.Start}}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Logf("%+v", m.shape)
			h := newHarness(t, m.shape, random)
			ends := [2]int{5 + random.IntN(20), 5 + random.IntN(20)}
			for step := 0; step <= max(ends[0], ends[1]); step++ {
				runStep(h, m, [2]bool{step >= ends[0], step >= ends[1]})
				if random.IntN(5) == 0 {
					h.rescale()
				}
			}
			if held := h.size(); held.Rows != 0 || held.Bytes != 0 {
				t.Errorf("after the end the join holds %+v", held)
			}
		})
	}
}

func runStep(h *harness, m *model, ends [2]bool) {
	quiet, due, emitted := h.random.IntN(4) == 0, h.due(), h.emitted
	var changes [2][]change
	for side, ended := range ends {
		if !quiet && m.watermarks[side] != operator.End {
			changes[side] = m.change(h.random, side)
		}
		if ended {
			m.watermarks[side] = operator.End
		} else if h.random.IntN(4) > 0 {
			m.watermarks[side] = max(m.watermarks[side], 0) + h.random.Int64N(8)
		}
	}
	for len(changes[0])+len(changes[1]) > 0 {
		side := h.random.IntN(2)
		changes[side] = h.pushSome(side, changes[side])
	}
	h.advance(m.watermarks)
	if quiet && h.emitted > emitted && m.watermarks[0] < due[0] && m.watermarks[1] < due[1] {
		h.Fatalf("rows came at the watermarks %v, but were due at %v", m.watermarks, due)
	}
	want, wantLate, fates := m.result()
	if !maps.Equal(h.shown, want) {
		h.Fatalf("at the watermarks %v:\n%s", m.watermarks, h.shown.diff(want))
	}
	if late, _ := h.late.Total(); late != wantLate {
		h.Fatalf("%d late rows, want %d", late, wantLate)
	}
	if m.counted && h.random.IntN(4) == 0 || m.counted && ends == [2]bool{true, true} {
		checkReport(h, m, fates)
	}
}

func checkReport(h *harness, m *model, fates [2]Fates) {
	report := h.spec.Matches.Report()
	if got := [2]Fates{report.Left, report.Right}; got != fates {
		h.Fatalf("the rows have fared %+v, want %+v", got, fates)
	}
	if m.timed != (len(report.Wider) > 0) {
		h.Fatalf("the wider bounds are %v", report.Wider)
	}
	for _, w := range report.Wider {
		if want := m.more(w.Before, w.After); w.More != want {
			h.Fatalf("got %+v, want %d more", w, want)
		}
	}
}

func TestALookupJoinsEachRowToTheTableOfItsStep(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 2))
		m := &model{shape: randomShape(random)}
		m.lookup, m.timed, m.reach, m.outer[1], m.retracts[0] = true, false, [2]int64{}, false, false
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Logf("%+v", m.shape)
			h := newHarness(t, m.shape, random)
			want, fates := table{}, Fates{}
			for step := range int64(15) {
				m.rows[0], m.watermarks = nil, [2]int64{step * 20, operator.Start}
				for _, side := range []int{1, 0} {
					for changes := m.change(random, side); len(changes) > 0; {
						changes = h.pushSome(side, changes)
					}
				}
				h.advance(m.watermarks)
				// The step's left rows fare as if the table then ended.
				ended := *m
				ended.watermarks[1] = operator.End
				rows, _, f := ended.result()
				for p, n := range rows {
					want[p] += n
				}
				fates = Fates{Known: fates.Known + f[0].Known, Matched: fates.Matched + f[0].Matched, NullKeys: fates.NullKeys + f[0].NullKeys}
				if !maps.Equal(h.shown, want) {
					t.Fatalf("in step %d:\n%s", step, h.shown.diff(want))
				}
				if held := h.size().Rows; held != len(m.rows[1]) || h.watermark != m.watermarks[0] {
					t.Fatalf("%d rows are held at the watermark %d, want %d at %d", held, h.watermark, len(m.rows[1]), m.watermarks[0])
				}
				if random.IntN(4) == 0 {
					h.rescale()
				}
			}
			if m.counted {
				checkReport(h, m, [2]Fates{fates})
			}
		})
	}
}

// table has the count of each pair whose count is not 0.
type table map[pair]int64

func (got table) diff(want table) (text string) {
	all := maps.Clone(got)
	maps.Copy(all, want)
	for _, p := range slices.SortedFunc(maps.Keys(all), func(a, b pair) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) }) {
		if got[p] != want[p] {
			text += fmt.Sprintf("%d of %+v, want %d\n", got[p], p, want[p])
		}
	}
	return text
}

func TestCrowdsChangeNoResult(t *testing.T) {
	defer func(misses, more int) { crowdMisses, missesPerResult = misses, more }(crowdMisses, missesPerResult)
	crowdMisses, missesPerResult = 1, 0
	compareWithNaiveJoin(t, 150)
}
