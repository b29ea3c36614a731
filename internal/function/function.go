// Package function is the library of scalar functions. One registry binds their calls and
// documents them.
package function

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"stsql/internal/diag"
	"stsql/internal/expr"
)

// definition is a function with its documentation.
type definition struct {
	name    string
	aliases []string
	// forms are tried in order.
	forms                    []form
	summary, example, result string
}

var categories = []struct {
	name        string
	definitions []definition
}{
	{"Conditional", conditionalFunctions},
	{"Text", slices.Concat(textFunctions, splitFunctions, characterFunctions)},
	{"Formatting", formatFunctions},
	{"Regular expressions", regexpFunctions},
	{"Encodings and hashes", slices.Concat(encodingFunctions, hashFunctions)},
	{"URLs", urlFunctions},
	{"Maths", slices.Concat(mathFunctions, trigonometricFunctions)},
	{"Bits", bitFunctions},
	{"Time", slices.Concat(timeFunctions, timeTextFunctions, partFunctions, epochFunctions, zoneFunctions)},
	{"Arrays", slices.Concat(arrayFunctions, arraySearchFunctions, arrayBuildFunctions, arraySummaryFunctions)},
	{"JSON", slices.Concat(jsonFunctions, jsonBuildFunctions)},
	{"Types", typeFunctions},
}

var byName = func() map[string]*definition {
	index := map[string]*definition{}
	for _, category := range categories {
		for _, d := range category.definitions {
			index[d.name] = &d
			for _, alias := range d.aliases {
				index[alias] = &d
			}
		}
	}
	return index
}()

// Exists reports whether there is a function with that name, in lower case.
func Exists(name string) bool { return byName[name] != nil }

// Names returns the names and aliases of all functions, sorted.
func Names() []string { return slices.Sorted(maps.Keys(byName)) }

// Bind applies the function with that name, in lower case. Its errors have no position.
func Bind(env expr.Env, name string, args []expr.Expr) (expr.Expr, error) {
	d := byName[name]
	if d == nil {
		return nil, diag.Errorf("unknown function %s", name)
	}
	var unreadable error
	for _, f := range d.forms {
		coerced, ok, err := f.accept(env, args)
		if ok && err == nil {
			return f.bind(call{env, d.name, coerced})
		}
		unreadable = cmp.Or(unreadable, err)
	}
	hint := "write " + d.signature(name)
	if unreadable != nil {
		return nil, diag.Errorf("%s: %s", name, diag.From(unreadable).Message).Hintf("%s", hint)
	}
	types := make([]string, len(args))
	for i, arg := range args {
		types[i] = arg.Type().String()
	}
	return nil, diag.Errorf("cannot call %s(%s)", name, diag.List(types)).Hintf("%s", hint)
}

func (d *definition) signature(name string) string {
	calls := make([]string, len(d.forms))
	for i, f := range d.forms {
		calls[i] = name + "(" + f.text + ")"
	}
	return strings.Join(calls, " or ")
}

// Doc describes a function.
type Doc struct {
	Name     string
	Aliases  []string
	Category string
	// Signature has every way to call the function, joined with " or ".
	Signature string
	Summary   string
	// Example is a SQL expression, and Result its printed value when the time zone is UTC.
	Example, Result string
}

// All describes every function, category by category.
func All() []Doc {
	var docs []Doc
	for _, category := range categories {
		for _, d := range category.definitions {
			docs = append(docs, Doc{d.name, slices.Clone(d.aliases), category.name, d.signature(d.name), d.summary, d.example, d.result})
		}
	}
	return docs
}
