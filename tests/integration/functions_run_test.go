//go:build integration

package integration

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	peers "stsql/bench/engine"
	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/format"
	"stsql/parser"
)

// outcome is a value as JSON, or an error. The wording of errors is not compared.
type outcome struct {
	json, failure string
	// of is the type of our value. It decides how both sides write theirs.
	of column.Type
	// planned says that our query got as far as its rows.
	planned bool
}

func (o outcome) String() string { return o.json + o.failure }

// Rows and the following methods make an outcome the output of a query with one value.
func (o *outcome) Rows(engine.Result) format.Writer { o.planned = true; return o }
func (o *outcome) Text(string) error                { return nil }
func (o *outcome) Warn(string)                      {}
func (o *outcome) Flush() error                     { return nil }
func (o *outcome) Close() error                     { return nil }

func (o *outcome) Write(b *column.Batch) error {
	v := b.Columns[0]
	switch o.of = v.Type; {
	case v.IsNull(0):
		o.json = "null"
	case v.Type == column.Timestamp:
		o.json = strconv.FormatInt(v.Ints[0], 10)
	case v.Type == column.JSON:
		o.json = "[" + string(v.Text(0)) + "]" // tells null from NULL
	default:
		o.json = string(convert.AppendJSON(nil, v, 0, time.UTC))
	}
	return nil
}

// duckJSON makes DuckDB write its value as Write does ours.
var duckJSON = map[column.Type]string{
	column.Timestamp: "epoch_us(CAST($0 AS TIMESTAMPTZ))",
	column.JSON:      "'[' || CAST($0 AS VARCHAR) || ']'",
	column.Bytes:     `to_json('\x' || lower(hex($0)))`,
	column.Double:    "to_json(CAST($0 AS VARCHAR))", // JSON has no NaN
}

func (t *trial) agrees() bool {
	if t.ours.failure != "" || t.theirs.failure != "" {
		return t.ours.failure != "" && t.theirs.failure != ""
	}
	ours, theirs := tokens(t.ours.json), tokens(t.theirs.json)
	if t.ours.of == column.Double && ours[0] != nil && theirs[0] != nil {
		return closeDoubles(fmt.Sprint(ours[0]), fmt.Sprint(theirs[0]))
	}
	return slices.EqualFunc(ours, theirs, func(a, b json.Token) bool {
		x, isNumber := a.(json.Number)
		if y, ok := b.(json.Number); ok && isNumber {
			exactX, _ := new(big.Rat).SetString(x.String())
			exactY, _ := new(big.Rat).SetString(y.String())
			return exactX.Cmp(exactY) == 0
		}
		return a == b
	})
}

// tokens ends with the error that stopped it, which for JSON is io.EOF.
func tokens(text string) (all []json.Token) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for {
		token, err := decoder.Token()
		if err != nil {
			return append(all, err)
		}
		all = append(all, token)
	}
}

// closeDoubles allows for the last bits, in which Go's maths library differs from C's.
func closeDoubles(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(strings.Replace(b, "-nan", "nan", 1), 64)
	return errX == nil && errY == nil && (x == y || math.IsNaN(x) && math.IsNaN(y) || math.Abs(x-y) <= 1e-12*min(math.Abs(x), math.Abs(y)))
}

func (t *trial) sorted(call string) string {
	if slices.Contains(inAnyOrder, t.form.name) {
		return "list_sort(" + call + ")"
	}
	return call
}

func runOurs(t *testing.T, zone string, trials []*trial) {
	session, err := engine.Open(engine.Config{Settings: map[string]string{"time_zone": zone, "parallelism": "1"}})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	for _, x := range trials {
		statement, err := parser.Parse(parser.Split(&diag.Source{Text: "SELECT " + x.sorted(x.call())})[0])
		if err != nil {
			t.Fatal(err)
		}
		if err := session.Execute(t.Context(), statement, &x.ours); err != nil {
			if x.ours.failure = "error: " + diag.From(err).Message; strings.Contains(err.Error(), "please report") {
				t.Errorf("%s: %v", x.call(), err)
			}
		}
	}
}

// duckShell is the path of DuckDB's program.
type duckShell string

func findDuckDB(t *testing.T) duckShell {
	root, err := peers.Root(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return duckShell(filepath.Join(root, ".cache", "tools", "duckdb", "bin", "duckdb"))
}

// evaluate gives each expression a statement of its own, so that an error takes no others with it.
func (d duckShell) evaluate(t *testing.T, zone string, expressions []string) []outcome {
	const end = "\nend of statement\n"
	var script strings.Builder
	fmt.Fprintf(&script, ".bail off\nSET TimeZone = '%s'; SET threads = 1; %s\n", zone, macros)
	for _, e := range expressions {
		fmt.Fprintf(&script, "SELECT 'value ' || coalesce(CAST(%s AS VARCHAR), 'null');\n.print%s", e, strings.Replace(end, "\n", " ", 1))
	}
	cmd := exec.CommandContext(t.Context(), string(d), "-no-init", "-batch", "-list", "-noheader")
	cmd.Stdin = strings.NewReader(script.String())
	output, err := cmd.CombinedOutput() // the status is 1 if any statement failed
	answers := strings.Split(string(output), end)
	if len(answers) != len(expressions)+1 {
		t.Fatalf("DuckDB answered %d of %d statements: %v\n%.2000s", len(answers)-1, len(expressions), err, answers[len(answers)-1])
	}
	outcomes := make([]outcome, len(expressions))
	for i := range outcomes {
		if value, ok := strings.CutPrefix(answers[i], "value "); ok {
			outcomes[i].json = value
		} else {
			outcomes[i].failure, _, _ = strings.Cut("error: "+answers[i], "\n")
		}
	}
	return outcomes
}

func (d duckShell) run(t *testing.T, zone string, trials []*trial) {
	var expressions []string
	for _, x := range trials {
		template, ok := duckJSON[x.ours.of]
		if !ok {
			template = "to_json($0)"
		}
		expressions = append(expressions, x.fill(template, "("+x.sorted(x.duckCall())+")"))
	}
	for i, o := range d.evaluate(t, zone, expressions) {
		trials[i].theirs = o
	}
}

// explain returns, for each trial, the case of a deliberate difference that it is, or nil.
func (d duckShell) explain(t *testing.T, zone string, trials []*trial) []*unequal {
	var conditions []string
	var trialOf []int
	var candidates []*unequal
	for i, x := range trials {
		for _, known := range differences {
			for j := range known.cases {
				if c := &known.cases[j]; c.covers(x) {
					conditions = append(conditions, "("+inDuckDB.Replace(x.fill(c.when, "("+x.duckCall()+")"))+")")
					trialOf, candidates = append(trialOf, i), append(candidates, c)
				}
			}
		}
	}
	found := make([]*unequal, len(trials))
	for i, holds := range d.evaluate(t, zone, conditions) {
		if holds.json == "true" && found[trialOf[i]] == nil {
			found[trialOf[i]] = candidates[i]
		}
	}
	return found
}
