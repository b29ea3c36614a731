package planner

import (
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/internal/format/record"
	"stsql/parser"
	"stsql/parser/ast"
)

// relation is a node with what the rest of the query may know about it.
type relation struct {
	node Node
	scope
	// times has the node's event times. The first is the one that WITHIN is measured from.
	times []EventTime
	// order is columns that put the rows in an order which depends only on the input.
	order []SortKey
	flow  flow
	key   uniqueKey
	// spareKey is another key, for when the query selects it and not the first.
	spareKey uniqueKey
	ranking  *ranking
	// scan is set as long as the node only filters and projects the rows of one.
	scan *Scan
}

// flow says in what order a node's rows come out.
type flow int

const (
	asRead    flow = iota // in the relation's order, and as soon as they are read
	sorted                // in the relation's order
	grouped               // by partition; as there are few, they are sorted before they are shown
	unordered             // in an order that depends on the parallelism
)

// scope is the columns that names can refer to.
type scope []binding

type binding struct {
	relation, name string
	column         *expr.Column
	// hidden keeps a column out of *.
	hidden bool
	// shadowed marks a column that USING has merged: it needs its relation's name.
	shadowed bool
}

func (n binding) isVisible() bool { return !n.hidden && !n.shadowed }

func (n binding) qualified() string {
	if n.relation == "" {
		return parser.QuoteName(n.name)
	}
	return parser.QuoteName(n.relation) + "." + parser.QuoteName(n.name)
}

func (s scope) visibleBindings() scope {
	return slices.DeleteFunc(slices.Clone(s), func(n binding) bool { return !n.isVisible() })
}

func (s scope) visible() []*expr.Column {
	var columns []*expr.Column
	for _, n := range s.visibleBindings() {
		columns = append(columns, n.column)
	}
	return columns
}

func (s scope) fields() []column.Field {
	var fields []column.Field
	for _, n := range s.visibleBindings() {
		fields = append(fields, column.Field{Name: n.name, Type: n.column.Type()})
	}
	return fields
}

func (s scope) matching(ref *ast.Column) scope {
	var matches scope
	for _, n := range s {
		if strings.EqualFold(n.name, ref.Name) && (ref.Relation == "" && !n.shadowed || ref.Relation != "" && strings.EqualFold(n.relation, ref.Relation)) {
			matches = append(matches, n)
		}
	}
	return matches
}

// isField reports whether a.b is no column of a relation a, but may be a field of a column a.
func (s scope) isField(ref *ast.Column) bool {
	if ref.Relation == "" || len(s.matching(ref)) > 0 {
		return false
	}
	owners := s.matching(&ast.Column{Name: ref.Relation})
	_, notRelation := s.of(ref.Relation, ref.Pos)
	return len(owners) > 0 && (notRelation != nil || owners[0].column.Type().IsNested())
}

func (s scope) resolve(ref *ast.Column) (*expr.Column, error) {
	matches := s.matching(ref)
	if len(matches) == 0 {
		return nil, s.unknown(ref)
	}
	for _, other := range matches[1:] {
		if other.column == matches[0].column {
			continue
		}
		err := diag.At(ref.Pos, "column %s is ambiguous", ref.Name).OfKind(diag.Ambiguous)
		if other.relation == matches[0].relation {
			return nil, err.Hintf("give the columns different names with AS")
		}
		return nil, err.Hintf("write %s or %s", matches[0].qualified(), other.qualified())
	}
	return matches[0].column, nil
}

// unknown suggests a name of the scope, or one of some others.
func (s scope) unknown(ref *ast.Column, others ...string) error {
	candidates, written := s, ref.Name
	if ref.Relation != "" {
		var err error
		if candidates, err = s.of(ref.Relation, ref.Pos); err != nil {
			return err
		}
		written = ref.Relation + "." + ref.Name
	}
	err := diag.At(ref.Pos, "unknown column %s", written).OfKind(diag.UnknownColumn)
	var names, hidden []string
	for _, n := range candidates {
		if n.isVisible() {
			names = append(names, parser.QuoteName(n.name))
		} else {
			hidden = append(hidden, n.name)
		}
	}
	isInQuotes := ref.Source != nil && strings.HasPrefix(ref.Source.Text[ref.Offset:], `"`)
	switch nearest := diag.Nearest(ref.Name, slices.Concat(column.Names(candidates.fields()), others, hidden)); {
	case isWindowColumn(ref.Name) && ref.Relation == "":
		err.Hint = "it exists only after grouping by a window, as in GROUP BY TUMBLE(ts, 1 MINUTE); filter on it with HAVING"
	case nearest != "" && isInQuotes:
		err.Hint = "did you mean " + parser.QuoteName(nearest) + "? Text takes single quotes"
	case nearest != "":
		err.Hint = "did you mean " + parser.QuoteName(nearest) + "?"
	case isInQuotes:
		err.Hint = "double quotes are for names; write text in single quotes"
	case slices.Equal(names, []string{record.RawColumn}):
		err.Hint = "the only column is line; take it apart with split_part(line, ' ', 9) or regexp_extract(line, 'pattern', 1)"
	case len(names) > 0:
		err.Hint = "the columns are " + diag.List(names)
	}
	return err
}

// of returns the columns of one relation.
func (s scope) of(name string, pos diag.Pos) (scope, error) {
	var columns scope
	var names []string
	for _, n := range s {
		if strings.EqualFold(n.relation, name) {
			n.shadowed = false
			columns = append(columns, n)
		} else if n.relation != "" && !slices.Contains(names, n.relation) {
			names = append(names, n.relation)
		}
	}
	if len(columns) > 0 {
		return columns, nil
	}
	err := diag.At(pos, "%s is not in FROM", name)
	if len(names) > 0 {
		err.Hint = "FROM has " + diag.List(names)
	}
	return nil, err.Suggest(name, names)
}

// rename gives the scope a relation's name, and its first visible columns new names.
func (s scope) rename(relation string, columns []ast.Name) (scope, error) {
	renamed, width := slices.Clone(s), 0
	for i := range renamed {
		renamed[i].relation = relation
		if renamed[i].isVisible() {
			if width < len(columns) {
				renamed[i].name = columns[width].Text
			}
			width++
		}
	}
	if width < len(columns) {
		return nil, diag.At(columns[width].Pos, "%s for %s", diag.Count(len(columns), "name"), diag.Count(width, "column"))
	}
	return renamed, nil
}
