// Package planner turns a query into a plan: it resolves names and types into a logical plan,
// rewrites that, and cuts it into stages. It is not part of stsql's public API.
package planner

import (
	"maps"
	"slices"

	"stsql/catalog"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/parser/ast"
)

// Environment is what a query is planned against.
type Environment struct {
	Catalog *catalog.Catalog
	Sources Sources
	Expr    expr.Env
	// Dir is where relative paths start.
	Dir string
	// SkipsErrors is the session's on_error = 'skip'.
	SkipsErrors bool
}

// Sources connects streams with their data.
type Sources interface {
	// Open returns the source of a stream, without reading it.
	Open(stream *catalog.Stream) (connector.Source, error)
	// Infer returns the stream of a file that has no declaration or, if path is empty, of standard input.
	Infer(path, dir string) (*catalog.Stream, error)
}

// Plan is a query that is ready to run.
type Plan struct {
	Fields []column.Field
	Root   Node
	// Stages lists each stage after those that it reads. The last has one partition and gives the result.
	Stages   []*Stage
	Warnings []string
}

// binder holds what is in force at one place in a query while that is turned into nodes.
// Nested parts get a changed copy.
type binder struct {
	Environment
	*findings
	commonTables *commonTable
	watermark    *watermarkClause
	views        []*catalog.View // those being expanded
	inJoin       bool            // columns are then shown with their stream's name
}

// findings is what the whole of a query adds up to.
type findings struct {
	relations int
	uses      map[string]bool
	warnings  []string
}

func newBinder(env Environment) *binder {
	return &binder{Environment: env, findings: &findings{uses: map[string]bool{}}}
}

// Query plans a query.
func Query(env Environment, query *ast.Query) (*Plan, error) {
	b := newBinder(env)
	r, err := b.query(query)
	if err != nil {
		return nil, err
	}
	return b.finish(r, r.fields(), asExprs(r.visible()))
}

// Insert plans a query whose columns are converted to the target's.
func Insert(env Environment, query *ast.Query, target []column.Field) (*Plan, error) {
	b := newBinder(env)
	var r *relation
	var err error
	if values, ok := query.Body.(*ast.Values); ok {
		// Each value converts straight to its column's type, whatever the others are.
		if r, err = b.values(values, target); err == nil {
			r, err = b.orderAndLimit(r, query)
		}
	} else {
		r, err = b.query(query)
	}
	if err != nil {
		return nil, err
	}
	exprs := asExprs(r.visible())
	if err := checkWidth(query.Pos, len(exprs), target); err != nil {
		return nil, err
	}
	for i, field := range target {
		if exprs[i], err = expr.Cast(b.Expr, exprs[i], field.Type); err != nil {
			return nil, inColumn(err, field.Name, query.Pos)
		}
	}
	// The order of the rows decides which of them are behind later on, so it must not vary.
	if r, err = b.settle(r); err != nil {
		return nil, err
	}
	return b.finish(r, target, exprs)
}

func checkWidth(pos diag.Pos, width int, target []column.Field) error {
	if width == len(target) {
		return nil
	}
	return diag.At(pos, "INSERT has %s for %s", diag.Count(width, "value"), diag.Count(len(target), "column")).
		Hintf("the columns are %s", diag.List(column.Names(target)))
}

func inColumn(err error, name string, pos diag.Pos) error {
	e := diag.From(err)
	e.Message = "column " + name + ": " + e.Message
	return diag.Locate(e, pos)
}

// CheckView resolves a view's query and returns the objects that it uses.
func CheckView(env Environment, view *catalog.View) ([]string, error) {
	b := newBinder(env)
	_, err := b.view(view)
	return slices.Sorted(maps.Keys(b.uses)), err
}

// CheckStream resolves a stream's computed columns and its watermark, and returns all its columns.
func CheckStream(env Environment, stream *catalog.Stream) ([]column.Field, error) {
	r, err := newBinder(env).stream(stream, "")
	if err != nil {
		return nil, err
	}
	return r.fields(), nil
}

func (b *binder) finish(r *relation, fields []column.Field, exprs []expr.Expr) (plan *Plan, err error) {
	if r.flow == grouped {
		if r, err = b.settle(r); err != nil {
			return nil, err
		}
	}
	root := &Project{Input: r.node, Exprs: exprs}
	for i, field := range fields {
		c, ok := exprs[i].(*expr.Column)
		if !ok || c.Name != field.Name || slices.Contains(root.Output, c) {
			c = expr.NewColumn(field.Name, field.Type)
		}
		root.Output = append(root.Output, c)
	}
	plan = &Plan{Fields: fields, Root: optimise(root), Warnings: b.warnings}
	plan.Stages = cutIntoStages(plan.Root, b.SkipsErrors)
	return plan, nil
}
