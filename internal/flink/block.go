package flink

import (
	"slices"
	"strings"

	"stsql/internal/expr"
	"stsql/internal/flink/dialect"
)

// ref is a column in one of two forms. Its value has microseconds. Its rowtime is the attribute by which Flink
// follows its watermark: that has milliseconds, and Flink refuses it in most places, so it goes only where it is wanted.
type ref struct {
	column    *expr.Column
	isRowtime bool
}

func values(columns ...*expr.Column) (refs []ref) {
	for _, c := range columns {
		if c != nil {
			refs = append(refs, ref{column: c})
		}
	}
	return refs
}

func valuesIn(exprs ...expr.Expr) []ref { return values(expr.Columns(exprs...)...) }

func rowtime(c *expr.Column) ref { return ref{c, true} }

// among returns the refs of some columns.
func among(refs []ref, columns []*expr.Column) []ref {
	return slices.DeleteFunc(slices.Clone(refs), func(r ref) bool { return !slices.Contains(columns, r.column) })
}

// block is a SELECT that lacks only its list. Filters and projections add to it, and anything else makes a view of it first.
type block struct {
	from  string
	where []string
	// groupBy makes the block one that cannot be added to.
	groupBy []string
	// sql has each ref that was asked for.
	sql map[ref]string
	// updates says that Flink may take rows back.
	updates bool
	// isView says that from is just the name of one, which has the listed refs.
	isView bool
	listed []ref
}

func (b block) query(items []string) string {
	if len(items) == 0 {
		items = []string{"TRUE AS `present`"}
	}
	text := "SELECT " + strings.Join(items, ", ")
	if len(text) > 100 {
		text = "SELECT\n  " + strings.Join(items, ",\n  ")
	}
	if text += "\nFROM " + b.from; len(b.where) > 0 {
		text += "\nWHERE " + strings.Join(b.where, " AND ")
	}
	if len(b.groupBy) > 0 {
		text += "\nGROUP BY " + strings.Join(b.groupBy, ", ")
	}
	return text
}

// items lists some refs of a block under their aliases.
func (t *translator) items(b block, refs []ref) (items []string) {
	for _, r := range refs {
		item := t.alias(r)
		if b.sql[r] != item {
			item = b.sql[r] + " AS " + item
		}
		if !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items
}

// view returns the block that reads some refs of b from a view.
func (t *translator) view(b block, refs []ref) block {
	isPlain := !slices.ContainsFunc(refs, func(r ref) bool { return b.sql[r] != t.alias(r) })
	if isPlain && b.isView && len(b.where) == 0 && !slices.ContainsFunc(b.listed, func(r ref) bool { return !slices.Contains(refs, r) }) {
		return b
	}
	return t.reading(t.createView(b.query(t.items(b, refs))), refs, b.updates)
}

// reading returns the block of a view that lists some refs.
func (t *translator) reading(view string, refs []ref, updates bool) block {
	b := block{from: view, sql: map[ref]string{}, updates: updates, isView: true, listed: refs}
	for _, r := range refs {
		b.sql[r] = t.alias(r)
	}
	return b
}

// expr writes an expression over a block that has its columns.
func (t *translator) expr(b block, e expr.Expr) (string, error) {
	return dialect.Writer{Zone: t.zone, Column: func(c *expr.Column) (string, error) { return b.sql[ref{column: c}], nil }}.Expr(e)
}

func (t *translator) conditions(b block, all []expr.Expr) (written []string, err error) {
	for _, condition := range all {
		sql, err := t.expr(b, condition)
		if err != nil {
			return nil, err
		}
		written = append(written, sql)
	}
	return written, nil
}

func (b block) list(refs []ref) (sql []string) {
	for _, r := range refs {
		sql = append(sql, b.sql[r])
	}
	return sql
}
