//go:build integration

package integration

import (
	"flag"
	"hash/crc64"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"stsql/internal/function"
)

var callsPerForm = flag.Int("calls", 100, "how many calls of each form of a function to compare with DuckDB")

// leastAgreed keeps a form from passing because both sides refuse every call, or give only NULL.
const leastAgreed = 5

// callForm is one way to call a function or an operator.
type callForm struct {
	name string
	// params are written as in the reference, such as "text VARCHAR".
	params []string
	// template writes an operator, with $1 and $2 for its operands.
	template string
}

func (f callForm) String() string { return f.name + "(" + strings.Join(f.params, ", ") + ")" }

// registeredForms returns each form in the registry, once for every number of arguments that it takes.
func registeredForms() (forms []callForm) {
	for _, doc := range function.All() {
		for signature := range strings.SplitSeq(doc.Signature, " or ") {
			text := strings.TrimRight(strings.TrimPrefix(signature, doc.Name+"("), "])")
			var params []string
			for part := range strings.SplitSeq(text, " [, ") {
				if part != "" {
					params = slices.Concat(params, strings.Split(part, ", "))
				}
				if repeated, ok := strings.CutSuffix(part, ", ..."); ok {
					params = params[:len(params)-1]
					forms = append(forms, callForm{name: doc.Name, params: params})
					params = slices.Concat(params, strings.Split(repeated, ", "), strings.Split(repeated, ", "))
				}
				forms = append(forms, callForm{name: doc.Name, params: params})
			}
		}
	}
	return forms
}

// trial is one call, and what each side made of it.
type trial struct {
	form         callForm
	args         []string
	ours, theirs outcome
}

// fill puts the arguments for $1, $2 and so on, and call for $0.
func (t *trial) fill(template, call string) string {
	pairs := []string{"$0", call}
	for i, arg := range t.args {
		pairs = append(pairs, "$"+strconv.Itoa(i+1), arg)
	}
	return strings.NewReplacer(pairs...).Replace(template)
}

func (t *trial) call() string {
	if t.form.template != "" {
		return t.fill(t.form.template, "")
	}
	return t.form.name + "(" + strings.Join(t.args, ", ") + ")"
}

func (t *trial) duckCall() string {
	for _, key := range []string{t.form.String(), t.form.name} {
		if template, ok := equivalents[key]; ok {
			return inDuckDB.Replace(t.fill(template, t.call()))
		}
	}
	return inDuckDB.Replace(t.call())
}

// drawTrials seeds each form by itself, so that a new function does not change the calls of others.
func drawTrials(t *testing.T, form callForm, zone string) (trials []*trial) {
	random := rand.New(rand.NewPCG(1, crc64.Checksum([]byte(form.String()+zone), crc64.MakeTable(crc64.ISO))))
	for range *callsPerForm {
		d, next := newDraw(random), &trial{form: form}
		for _, param := range form.params {
			arg, ok := d.argument(form.name, param)
			if !ok {
				t.Fatalf("%s: there are no values for %s; add some to pools", form, param)
			}
			next.args = append(next.args, arg)
		}
		trials = append(trials, next)
	}
	return trials
}

// Every function in the registry is compared, unless notCompared says why not. So a new one that
// DuckDB lacks fails here until it has an entry there or in equivalents.
func TestFunctionsAgreeWithDuckDB(t *testing.T) {
	duck, used := findDuckDB(t), map[*unequal]bool{}
	for _, zone := range []string{"UTC", "America/New_York"} {
		var trials []*trial
		for _, form := range slices.Concat(registeredForms(), operators) {
			_, skipped := notCompared[form.name]
			if _, ok := notCompared[form.String()]; !ok && !skipped && (zone == "UTC" || usesZone(form)) {
				trials = append(trials, drawTrials(t, form, zone)...)
			}
		}
		drawn := len(trials)
		for _, call := range rareCalls {
			trials = append(trials, &trial{form: callForm{name: call[0]}, args: call[1:]})
		}
		runOurs(t, zone, trials)
		duck.run(t, zone, trials)
		differing := slices.DeleteFunc(slices.Clone(trials), (*trial).agrees)
		reported := map[string]int{}
		for i, excuse := range duck.explain(t, zone, differing) {
			x := differing[i]
			if used[excuse] = true; excuse == nil && reported[x.form.name] < 3 {
				reported[x.form.name]++
				t.Errorf("in %s, %s\n\there:   %s\n\tDuckDB: %s", zone, x.call(), x.ours, x.theirs)
			}
		}
		checkAgreed(t, trials[:drawn])
		t.Logf("in %s, %d of %d calls of %d forms differ", zone, len(differing), len(trials), drawn / *callsPerForm)
	}
	for _, d := range differences {
		shown := len(d.cases) == 0
		for i := range d.cases {
			shown = shown || used[&d.cases[i]]
		}
		if !shown {
			t.Errorf("no call shows the difference in %s", d.call)
		}
	}
}

func usesZone(form callForm) bool {
	return slices.Contains(form.params, "time TIMESTAMP") || slices.ContainsFunc(function.All(), func(doc function.Doc) bool { return doc.Name == form.name && doc.Category == "Time" })
}

func checkAgreed(t *testing.T, trials []*trial) {
	for ofForm := range slices.Chunk(trials, *callsPerForm) {
		agreed := 0
		for _, x := range ofForm {
			if x.agrees() && x.ours.failure == "" && x.ours.json != "null" {
				agreed++
			}
		}
		if agreed < leastAgreed {
			t.Errorf("%s gave the same value only %d times; it needs other pools, an equivalent, or a reason in notCompared", ofForm[0].form, agreed)
		}
	}
}

func TestReferenceListsTheDifferences(t *testing.T) {
	reference, err := os.ReadFile("../../docs/functions.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(strings.ReplaceAll(string(reference), "`", ""), "## Differences from DuckDB")
	rows := strings.Split(table, "\n")
	for _, d := range differences {
		if !slices.ContainsFunc(rows, func(row string) bool {
			return strings.HasPrefix(row, "| "+d.call+" |") && strings.HasSuffix(row, "| "+d.reason+" |")
		}) {
			t.Errorf("docs/functions.md has no row for %q with the reason %q", d.call, d.reason)
		}
	}
}
