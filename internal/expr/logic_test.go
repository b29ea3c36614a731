package expr

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"stsql/internal/column"
	"stsql/internal/diag"
)

// term is a condition with what each row must give: "true", "false", "NULL" or "error".
type term struct {
	e    Expr
	want []string
}

// truthTable has three conditions, and a row for every combination of their four outcomes.
func truthTable() (*table, []term) {
	outcomes := []string{"true", "false", "NULL", "error"}
	tb, terms := &table{}, make([]term, 3)
	for i := range terms {
		for row := range 64 {
			terms[i].want = append(terms[i].want, outcomes[row>>(2*i)&3])
		}
		terms[i].e = must(Cast(utc, tb.add(column.Varchar, terms[i].want...), column.Boolean))
	}
	for _, outcome := range outcomes {
		var constant Expr = Null(column.Boolean)
		if outcome != "NULL" {
			constant = must(Cast(utc, Text(outcome), column.Boolean))
		}
		terms = append(terms, term{constant, slices.Repeat([]string{outcome}, 64)})
	}
	return tb, terms
}

// firstOf returns the first of ranked that is among outcomes.
func firstOf(outcomes []string, ranked ...string) string {
	return ranked[slices.IndexFunc(ranked, func(outcome string) bool { return slices.Contains(outcomes, outcome) })]
}

// operators has each way to combine three conditions, with its rule for one row.
var operators = []struct {
	apply func(e []Expr) (Expr, error)
	rule  func(v []string) string
}{
	{
		func(e []Expr) (Expr, error) { return Logic("AND", e...) },
		func(v []string) string { return firstOf(v, "false", "error", "NULL", "true") },
	},
	{
		func(e []Expr) (Expr, error) { return Logic("OR", e...) },
		func(v []string) string { return firstOf(v, "true", "error", "NULL", "false") },
	},
	{
		func(e []Expr) (Expr, error) { return Not(e[0]) },
		func(v []string) string {
			return map[string]string{"true": "false", "false": "true", "NULL": "NULL", "error": "error"}[v[0]]
		},
	},
	{
		func(e []Expr) (Expr, error) { return Is(e[0], "NULL") },
		func(v []string) string { return unlessError(v[:1], v[0] == "NULL") },
	},
	{
		func(e []Expr) (Expr, error) { return Is(e[0], "FALSE") },
		func(v []string) string { return unlessError(v[:1], v[0] == "false") },
	},
	{
		func(e []Expr) (Expr, error) { return Compare(utc, "IS DISTINCT FROM", e[0], e[1]) },
		func(v []string) string { return unlessError(v[:2], v[0] != v[1]) },
	},
	{
		func(e []Expr) (Expr, error) { return Coalesce(utc, e...) },
		func(v []string) string {
			return v[max(slices.IndexFunc(v, func(outcome string) bool { return outcome != "NULL" }), 0)]
		},
	},
	{
		func(e []Expr) (Expr, error) { return Case(utc, e[:1], e[1:]) },
		func(v []string) string {
			return map[string]string{"true": v[1], "false": v[2], "NULL": v[2], "error": "error"}[v[0]]
		},
	},
	{
		func(e []Expr) (Expr, error) { return Case(utc, e[:2], []Expr{Bool(true), e[2], Bool(false)}) },
		func(v []string) string {
			if v[0] == "true" || v[0] == "error" {
				return v[0]
			}
			return map[string]string{"true": v[2], "false": "false", "NULL": "false", "error": "error"}[v[1]]
		},
	},
}

func unlessError(operands []string, result bool) string {
	if slices.Contains(operands, "error") {
		return "error"
	}
	return fmt.Sprint(result)
}

func randomTerm(random *rand.Rand, leaves []term, depth int) term {
	if depth == 0 {
		return leaves[random.IntN(len(leaves))>>random.IntN(2)]
	}
	a, b, c := randomTerm(random, leaves, depth-1), randomTerm(random, leaves, random.IntN(depth)), randomTerm(random, leaves, random.IntN(depth))
	op := operators[random.IntN(len(operators))]
	result := term{e: must(op.apply([]Expr{a.e, b.e, c.e}))}
	for row := range a.want {
		result.want = append(result.want, op.rule([]string{a.want[row], b.want[row], c.want[row]}))
	}
	return result
}

func TestNullsAndErrorsInConditions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	tb, leaves := truthTable()
	for i := range 1500 {
		x := randomTerm(random, leaves, 1+i%3)
		if got := tb.eval(t, x.e); !slices.Equal(got, x.want) {
			t.Fatalf("%s:\ngot  %q\nwant %q", x.e, got, x.want)
		}
	}
}

func TestPredicateHidesErrorsOfRowsThatItTurnsAway(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	tb, leaves := truthTable()
	for i := range 500 {
		a, b, c := randomTerm(random, leaves, i%2), randomTerm(random, leaves, i%2), randomTerm(random, leaves, i%2)
		p := NewPredicate([]Expr{a.e, b.e, c.e}, tb.layout)
		p.Select(&tb.batch)
		rows, faults := p.Select(&tb.batch)
		got := make([]string, tb.batch.Rows)
		for _, row := range rows {
			got[row] += "true"
		}
		for _, fault := range faults {
			got[fault.Row] += "error"
		}
		for row := range got {
			want := firstOf([]string{a.want[row], b.want[row], c.want[row]}, "false", "NULL", "error", "true")
			if want == "false" || want == "NULL" {
				want = ""
			}
			if got[row] != want {
				t.Fatalf("%s, %s, %s: row %d is %q, want %q", a.e, b.e, c.e, row, got[row], want)
			}
		}
	}
}

func TestAnArgumentsErrorComesBeforeItsConsequence(t *testing.T) {
	var tb table
	missing := fmt.Errorf("missing")
	e := must(Required(must(Cast(utc, tb.add(column.Varchar, "x", "NULL", "1"), column.Int)), missing))
	_, faults := Compile(tb.layout, e).Eval(&tb.batch)
	var got []string
	for _, fault := range faults {
		got = append(got, fmt.Sprint(fault.Row, " ", diag.From(fault.Err).Message))
	}
	if fmt.Sprint(got) != "[0 column a: cannot read 'x' as INT 1 missing]" {
		t.Errorf("got %s", got)
	}
}
