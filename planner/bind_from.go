package planner

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"stsql/catalog"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/parser/ast"
)

// maxRelations bounds a query once its views and WITH entries have been expanded.
const maxRelations = 5000

// SystemPrefix starts the names of the tables in which the engine describes itself.
const SystemPrefix = "sys."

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
		if unnest, ok := from.Right.(*ast.Unnest); ok {
			return b.joinUnnest(from, unnest, where)
		}
		return b.join(from, where)
	case *ast.Unnest:
		return b.unnest(b.constantRows(nil, &column.Batch{Rows: 1}), from, false)
	case *ast.Table:
		alias, name = from.Alias, defaultAlias(from)
		if b.inJoin {
			alias.Name.Text = cmp.Or(alias.Name.Text, name)
		}
		r, err = b.table(from, alias.Name.Text)
	case *ast.Windows:
		alias, name = from.Alias, windowsName(from)
		r, err = b.windows(from)
	case groupedWindows:
		name = windowsName(from.Windows)
		r, err = b.windowsInput(from.Windows)
	case *ast.Behind:
		alias, name = from.Alias, defaultAlias(from.Stream)
		r, err = b.behind(from)
	case *ast.Rejected:
		alias, name = from.Alias, defaultAlias(from.Stream)
		r, err = b.rejected(from)
	case *ast.OrderCall:
		alias, name = from.Alias, inputName(from)
		r, err = b.orderCall(from)
	case *ast.Subquery:
		alias = from.Alias
		r, err = b.nested(alias.Name.Text).query(from.Query)
	}
	if err == nil {
		r.scope, err = r.rename(cmp.Or(alias.Name.Text, name), alias.Columns)
	}
	if err == nil {
		err = b.limitRankBy(r, where)
	}
	return r, diag.Locate(err, from.Position())
}

// defaultAlias names a file by its name without the suffix.
func defaultAlias(table *ast.Table) string {
	if !table.IsPath {
		return strings.TrimPrefix(table.Name, SystemPrefix)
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
	if name := strings.ToLower(table.Name); strings.HasPrefix(name, SystemPrefix) {
		return b.system(name, alias)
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
	return b.stored(object, alias)
}

func (b *binder) system(name, alias string) (*relation, error) {
	stream, err := b.Sources.System(name)
	if err != nil {
		return nil, err
	}
	r, err := b.stream(stream, alias)
	if b.uses[name] = true; err == nil && b.mode != Bounded && !r.scan.Source.Endless() {
		return nil, diag.Errorf("%s is a snapshot, so a continuous query cannot follow it", name).Hintf(`query it with no EMIT, or repeat that in the shell with \watch`)
	}
	return r, err
}

func (b *binder) undeclared(table *ast.Table, path, alias string) (*relation, error) {
	if table.IsPath && path == "" {
		return nil, diag.Errorf("the path is empty")
	}
	stream, err := b.Sources.Infer(path, b.Origin)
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
	inner.commonTables, inner.Origin, inner.views = nil, view.Origin, append(slices.Clip(b.views), view)
	return inner.namedQuery(view.Query, view.Columns)
}

func (b *binder) namedQuery(query *ast.Query, columns []ast.Name) (*relation, error) {
	r, err := b.query(query)
	if err == nil {
		r.scope, err = r.rename("", columns)
	}
	return r, err
}

// timestamps returns the visible columns of type TIMESTAMP.
func (s scope) timestamps() scope {
	return slices.DeleteFunc(s.visibleBindings(), func(n binding) bool { return n.column.Type() != column.Timestamp })
}
