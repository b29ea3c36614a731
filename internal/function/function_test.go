package function

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"stsql/internal/column"
	"stsql/internal/expr"
)

func TestRegistry(t *testing.T) {
	var names []string
	for _, d := range All() {
		names = append(append(names, d.Name), d.Aliases...)
		if d.Summary == "" || d.Result == "" || !strings.Contains(d.Example, d.Name) {
			t.Errorf("%s is not fully documented", d.Name)
		}
		for _, f := range byName[d.Name].forms {
			if want := len(strings.FieldsFunc(strings.TrimSuffix(f.text, ", ..."), func(r rune) bool { return r == ',' })); len(f.params) != want {
				t.Errorf("%s(%s) has a parameter of no known type", d.Name, f.text)
			}
		}
	}
	if slices.Sort(names); !slices.Equal(names, Names()) || !Exists("nvl") || Exists("sum") {
		t.Errorf("documented: %q\nbound: %q", names, Names())
	}
}

func TestWrongCalls(t *testing.T) {
	check(t, utc, []example{
		{"substr", args{1, "a"}, "error: cannot call substr(INT, VARCHAR)\nhint: write substr(text VARCHAR, start BIGINT [, length BIGINT])"},
		{"log", nil, "error: cannot call log()\nhint: write log(x DOUBLE) or log(base DOUBLE, x DOUBLE)"},
		{"pi", args{1}, "error: cannot call pi(INT)"},
		{"year", args{literal("soon")}, "error: year: cannot read 'soon' as TIMESTAMP"},
		{"coalesce", args{duration("1 day")}, "error: a duration is not a value"},
		{"nosuch", nil, "error: unknown function nosuch"},
	})
}

func TestConditionals(t *testing.T) {
	failing := must(Bind(utc, "sqrt", []expr.Expr{constant(utc, -1)}))
	check(t, utc, []example{
		{"coalesce", args{nil, 1, number("2.5")}, "1.0"},
		{"nvl", args{nil, "a"}, "a"},
		{"if", args{nil, failing, 2}, "2"},
		{"if", args{true, failing, 2}, "error: sqrt(-1) is not defined"},
		{"nullif", args{1, number("1.0")}, "NULL"},
		{"nullif", args{1, number("1.5")}, "1"},
		{"nullif", args{"a", nil}, "a"},
		{"greatest", args{nil, "a", "b", nil}, "b"},
		{"greatest", args{1, math.NaN()}, "NaN"},
		{"least", args{nil, nil}, "NULL"},
		{"least", args{date("2026-01-02"), instant("2026-01-02 01:00:00")}, "2026-01-02 00:00:00"},
		{"least", args{1, true}, "error: cannot compare"},
		{"typeof", args{1 << 40}, "BIGINT"},
	})
}

// Whatever the arguments, a call must not panic, fail unannounced or look under a NULL.
func TestAnyArguments(t *testing.T) {
	values := args{
		nil, true, 0, -1, 2, math.MinInt32, math.MinInt64, math.MaxInt64, number("-0.5"), number(strings.Repeat("9", 38)),
		number("0." + strings.Repeat("9", 38)), 0.0, -math.MaxFloat64, math.Inf(1), math.NaN(), "", "é,a", `(\%`, "%G %-j",
		literal("century"), literal("week"), literal("us"), literal("i"), date("0001-01-01"), instant("9999-12-31 20:00:00"),
		duration("9000 years"), duration("-1 day"), duration("1 us"), duration("1 day -1 us"),
		"{0:é^9,.3} {}", "%-5s %+08.2e", "yyyy''SS XXX", "Asia/Kolkata", `{"a": [1, null]}`, "$.a[-1]", "//a@[::1]:/?=#", literal("query"), literal("desc"),
		array(), array(nil), array(math.MaxInt64, nil, 1), array("b", "", "a"), array(math.NaN(), 1.5), array(array(1), nil), array(true), array(number("0.5")),
	}
	random, env := rand.New(rand.NewPCG(1, 1)), inZone("America/Sao_Paulo")
	for _, d := range All() {
		for _, f := range byName[d.Name].forms {
			var suitable []args
			for _, accepts := range f.params {
				suitable = append(suitable, slices.DeleteFunc(slices.Clone(values), func(value any) bool {
					_, ok, err := accepts(env, constant(env, value))
					return !ok || err != nil
				}))
			}
			for range 40 * len(f.params) * min(len(f.params), 3) {
				var picked args
				for _, choices := range suitable[:f.required+random.IntN(len(f.params)-f.required+1)] {
					picked = append(picked, choices[random.IntN(len(choices))])
				}
				evaluate(t, env, d.Name, picked, true)
			}
		}
	}
}

func TestCommonFunctionsAllocateNothingForARow(t *testing.T) {
	moment, env := instant("2026-03-05 10:20:30"), inZone("Europe/Berlin")
	for name, values := range map[string]args{
		"lower": {"Zürich"}, "trim": {"-a-", "-"}, "substring": {"Zürich", 2, 3}, "concat": {"a", 1}, "||": {"a", "b"}, "md5": {"a"},
		"replace": {"a-b", "-", "+"}, "split_part": {"a/b", "/", -1}, "lpad": {"7", 3, "0"}, "ilike": {"Zürich", "z%i_h"},
		"round": {number("2.345"), 2}, "floor": {2.5}, "greatest": {1, 2}, "log10": {5}, "year": {moment}, "to_timestamp": {1.5},
		"date_trunc": {literal("month"), moment}, "time_bucket": {duration("1 day"), moment},
		"strftime": {moment, "%a %d %b %Y %z"}, "strptime": {"5 Mar 2026 +01", "%d %b %Y %z"},
	} {
		e, layout, batch, err := prepare(env, name, values, true)
		if err != nil {
			t.Fatal(err)
		}
		const rows = 100
		large := column.NewBatch(batch.Types())
		large.AppendRows(batch, slices.Repeat([]int32{1}, rows))
		evaluator := expr.Compile(layout, e)
		if n := testing.AllocsPerRun(3, func() { evaluator.Eval(large) }); n > rows/10 {
			t.Errorf("%s allocates %v times for %d rows", name, n, rows)
		}
	}
}

func TestCallsThatDifferAreNotEqual(t *testing.T) {
	text, moment := expr.NewColumn("s", column.Varchar), expr.NewColumn("t", column.Timestamp)
	of := func(name string, values ...any) expr.Expr {
		e, _, _, err := prepare(utc, name, values, false)
		return must(e, err)
	}
	calls := []expr.Expr{
		of("like", text, "a!b"), of("like !", text, "a!b"), of("like %", text, "a!b"), of("ilike", text, "a!b"),
		of("hour", moment), of("date_part", "day", moment), of("date_trunc", "day", moment), of("date_trunc", "hour", moment),
		of("time_bucket", duration("1h"), moment), of("time_bucket", duration("2h"), moment), of("time_bucket", duration("1h"), moment, duration("1m")),
	}
	for i, a := range calls {
		for j, b := range calls {
			if expr.Equal(a, b) != (i == j) || strings.Contains(a.String(), "%!") {
				t.Errorf("%s and %s: Equal is %v", a, b, i != j)
			}
		}
	}
	if !expr.Equal(of("hour", moment), of("datepart", "HOURS", moment)) {
		t.Error("two spellings of one call differ")
	}
}
