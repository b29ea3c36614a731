package race

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"stsql/bench/answer"
	"stsql/bench/engine"
	"stsql/bench/workload"
)

// scripted is an engine whose runs are given in advance.
type scripted struct {
	name    string
	walls   []time.Duration
	answers []string
	runs    int
	turns   *[]string
}

func (s *scripted) Name() string    { return s.name }
func (s *scripted) Version() string { return s.name }

func (s *scripted) Run(context.Context, engine.Job) (engine.Cost, *answer.Answer, error) {
	run := s.runs
	s.runs++
	*s.turns = append(*s.turns, s.name)
	rows := new(answer.Answer)
	err := rows.ReadCSV(strings.NewReader(s.answers[run]), answer.Rows, false)
	return engine.Cost{Wall: s.walls[run]}, rows, err
}

func TestOneEntrantsFailureLeavesTheOthers(t *testing.T) {
	var turns []string
	entrants := []Entrant{
		{Engine: &scripted{name: "a", walls: []time.Duration{1}, answers: []string{`"unclosed`}, turns: &turns}},
		{Engine: &scripted{name: "b", walls: []time.Duration{5, 7}, answers: []string{"x", "x"}, turns: &turns}},
	}
	outcome, err := Run(t.Context(), workload.Dataset{}, "q", entrants, 2)
	if a, b := outcome.Results[0], outcome.Results[1]; err == nil || a.Err == nil || b.Err != nil || b.Cost.Wall != 6 {
		t.Errorf("got %+v and the error %v", outcome, err)
	}
}

func TestRunTakesTurnsAndChecksEveryAnswer(t *testing.T) {
	var turns []string
	entrants := []Entrant{
		{Engine: &scripted{name: "a", walls: []time.Duration{90, 10, 20}, answers: []string{"x", "x", "x"}, turns: &turns}},
		{Engine: &scripted{name: "b", walls: []time.Duration{5, 7, 6}, answers: []string{"x", "y", "x"}, turns: &turns}},
	}
	outcome, err := Run(t.Context(), workload.Dataset{}, "q", entrants, 3)
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{"a", "b", "a", "b", "a", "b"}; !slices.Equal(turns, want) {
		t.Errorf("turns were %v, want %v", turns, want)
	}
	a, b := outcome.Results[0], outcome.Results[1]
	if a.Cost.Wall != 20 || b.Cost.Wall != 6 {
		t.Errorf("medians are %d and %d, want 20 and 6", a.Cost.Wall, b.Cost.Wall)
	}
	if a.Mismatch != "" || b.Mismatch == "" {
		t.Errorf("want a mismatch for b alone, got %q and %q", a.Mismatch, b.Mismatch)
	}
}
