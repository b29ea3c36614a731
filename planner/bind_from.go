package planner

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"stsql/catalog"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/parser/ast"
)

// maxRelations bounds a query once its views and WITH entries have been expanded.
const maxRelations = 5000

// commonTable is a WITH entry, in a list that runs outwards.
type commonTable struct {
	ast.CommonTable
	outer *commonTable
}

// from binds a relation. Joins in it may take over some conditions of where, which may be nil.
func (b *binder) from(from ast.Relation, where *whereClause) (r *relation, err error) {
	if b.relations++; b.relations > maxRelations {
		return nil, diag.At(from.Position(), "the query reads more than %d streams and subqueries, counting each use of a view", maxRelations)
	}
	var alias ast.Alias
	var name string
	switch from := from.(type) {
	case *ast.Join:
		return b.join(from, where)
	case *ast.Table:
		alias, name = from.Alias, defaultAlias(from)
		if b.inJoin {
			alias.Name.Text = cmp.Or(alias.Name.Text, name)
		}
		r, err = b.table(from, alias.Name.Text)
	case *ast.Behind:
		alias, name = from.Alias, defaultAlias(from.Stream)
		r, err = b.behind(from)
	case *ast.Subquery:
		alias = from.Alias
		r, err = b.nested(alias.Name.Text).query(from.Query)
	}
	if err == nil {
		r.scope, err = r.rename(cmp.Or(alias.Name.Text, name), alias.Columns)
	}
	return r, diag.Locate(err, from.Position())
}

// defaultAlias names a file by its name without the suffix.
func defaultAlias(table *ast.Table) string {
	if !table.IsPath {
		return table.Name
	}
	name, _, _ := strings.Cut(filepath.Base(table.Name), ".")
	return name
}

// nested returns the binder of a query that stands in FROM under an alias.
func (b *binder) nested(alias string) *binder {
	inner := *b
	inner.watermark = b.watermark.inside(alias)
	return &inner
}

func (b *binder) table(table *ast.Table, alias string) (*relation, error) {
	if table.IsPath {
		return b.undeclared(table, table.Name, alias)
	}
	names := []string{"stdin"}
	for entry := b.commonTables; entry != nil; entry = entry.outer {
		if strings.EqualFold(entry.Name.Text, table.Name) {
			inner := b.nested(cmp.Or(alias, table.Name))
			inner.commonTables = entry.outer
			return inner.namedQuery(entry.Query, entry.Columns)
		}
		names = append(names, entry.Name.Text)
	}
	object, err := b.Catalog.Find(table.Name, names...)
	if err != nil && strings.EqualFold(table.Name, "stdin") {
		return b.undeclared(table, "", alias)
	} else if err != nil {
		return nil, err
	}
	b.uses[strings.ToLower(table.Name)] = true
	if view, ok := object.(*catalog.View); ok {
		return b.nested(cmp.Or(alias, table.Name)).view(view)
	}
	return b.stream(object.(*catalog.Stream), alias)
}

func (b *binder) undeclared(table *ast.Table, path, alias string) (*relation, error) {
	if table.IsPath && path == "" {
		return nil, diag.Errorf("the path is empty")
	}
	stream, err := b.Sources.Infer(path, b.Dir)
	if err != nil {
		return nil, err
	}
	if b.watermark != nil && alias == "" {
		alias = defaultAlias(table)
	}
	return b.stream(stream, alias)
}

func (b *binder) view(view *catalog.View) (*relation, error) {
	if slices.ContainsFunc(b.views, func(v *catalog.View) bool { return strings.EqualFold(v.Name, view.Name) }) {
		return nil, diag.Errorf("view %s would read itself", view.Name)
	}
	inner := *b
	inner.commonTables, inner.Dir, inner.views = nil, view.Dir, append(slices.Clip(b.views), view)
	return inner.namedQuery(view.Query, view.Columns)
}

func (b *binder) namedQuery(query *ast.Query, columns []ast.Name) (*relation, error) {
	r, err := b.query(query)
	if err == nil {
		r.scope, err = r.rename("", columns)
	}
	return r, err
}

// behind binds BEHIND(s): the rows whose time is less than their arrival watermark.
func (b *binder) behind(from *ast.Behind) (*relation, error) {
	r, err := b.table(from.Stream, from.Alias.Name.Text)
	if err != nil {
		return nil, diag.Locate(err, from.Stream.Pos)
	}
	if len(r.times) == 0 || r.times[0].Arrival == nil {
		return nil, diag.Errorf("%s has no watermark, so none of its rows is behind", from.Stream.Name).
			Hintf("add a clause such as WATERMARK FOR ts LAG 5 SECONDS to CREATE STREAM, or to the query just before any ORDER BY")
	}
	t := r.times[0]
	isBehind, err := expr.Compare(b.Expr, "<", t.Time, t.Arrival)
	r.node = newFilter(r.node, []expr.Expr{isBehind})
	r.scope = append(r.scope, binding{name: "_watermark", column: t.Arrival})
	// These rows are not judged a second time.
	r.times, r.flow = []EventTime{{Named: t.Named, Time: t.Time}}, grouped
	return r, err
}

// timestamps returns the visible columns of type TIMESTAMP.
func (s scope) timestamps() scope {
	return slices.DeleteFunc(s.visibleBindings(), func(n binding) bool { return n.column.Type() != column.Timestamp })
}
