package oracle

import (
	"fmt"
	"slices"
	"strings"
)

// source is something in FROM.
type source interface {
	from(*printer) string
	eval(*tally) []row
}

// query is a SELECT or something made of them.
type query interface {
	sql(*printer) string
	eval(*tally) []row
	fields() []field
}

// tally is what an evaluation finds besides its rows.
type tally struct {
	lateInWindows, lateInJoins, lateElsewhere, duplicates int
	// tooLarge says that a join gave up, so the rows are no answer.
	tooLarge bool
}

func (t tally) late() int { return t.lateInWindows + t.lateInJoins + t.lateElsewhere }

// maxRows keeps a hot key from making one case take minutes.
const maxRows = 10_000

// printer collects what has to be declared ahead of the SQL that is being printed.
type printer struct {
	streams  []*stream
	tables   []*keyedTable
	views    []string // and the statements that start jobs
	jobs     []string
	targets  []nested // the streams and tables that jobs write to
	with     []string
	declared []string
}

// statement prints a query with the WITH clause that it needs.
func (p *printer) statement(q query) string {
	outer := p.with
	p.with = nil
	sql := q.sql(p)
	if len(p.with) > 0 {
		sql = "WITH " + strings.Join(p.with, ",\n") + "\n" + sql
	}
	p.with = outer
	return sql
}

type nesting string

const (
	subquery    nesting = "subquery"
	commonTable nesting = "WITH"
	view        nesting = "view"

	// These cut a query into jobs.
	materialized  nesting = "materialized view"
	throughStream nesting = "job into a stream"
	throughTable  nesting = "job into a table"
)

// nested is a query used as a source.
type nested struct {
	query
	how  nesting
	name string
	// mode is that of the job, if there is one.
	mode mode
	// clause ends the column list of the job's stream or table.
	clause string
}

func (n nested) from(p *printer) string {
	if n.how == subquery {
		return "(" + n.sql(p) + ")"
	}
	if slices.Contains(p.declared, n.name) {
		return n.name
	}
	p.declared = append(p.declared, n.name)
	switch n.how {
	case commonTable:
		sql := n.sql(p)
		p.with = append(p.with, n.name+" AS ("+sql+")")
	case view:
		sql := p.statement(n.query)
		p.views = append(p.views, "CREATE VIEW "+n.name+" AS "+sql)
	default:
		p.startJob(n, p.statement(n.query))
	}
	return n.name
}

func (p *printer) startJob(n nested, sql string) {
	job, create := n.name, "CREATE MATERIALIZED VIEW "+n.name+" AS "
	if n.how != materialized {
		object := map[nesting]string{throughStream: "STREAM", throughTable: "TABLE"}[n.how]
		p.views = append(p.views, fmt.Sprintf("CREATE %s %s (%s%s)", object, n.name, columnsSQL(n.fields()), n.clause))
		job, p.targets = "fill_"+n.name, append(p.targets, n)
		create = fmt.Sprintf("CREATE JOB %s AS INSERT INTO %s ", job, n.name)
	}
	// Only the wait makes sure that files have been read.
	p.views, p.jobs = append(p.views, create+sql+n.mode.clause(), "WAIT FOR JOB "+job), append(p.jobs, job)
}

type aliased struct {
	source
	alias string
}

func (a aliased) from(p *printer) string { return a.source.from(p) + " " + a.alias }

// unnested gives each row once for each of some values.
type unnested struct {
	source
	elements []expr
	alias    string
}

func (u unnested) from(p *printer) string {
	return fmt.Sprintf("%s CROSS JOIN UNNEST(ARRAY[%s]) AS %s(element)", u.source.from(p), listSQL(u.elements, ", "), u.alias)
}

func (u unnested) eval(t *tally) (rows []row) {
	for _, r := range u.source.eval(t) {
		for _, element := range evalAll(u.elements, r) {
			rows = append(rows, slices.Concat(r, row{element}))
		}
	}
	return rows
}

// selection is one SELECT block. With a grouping or an OVER, the later clauses read its rows.
type selection struct {
	source   source
	where    *expr
	grouping *grouping
	having   *expr
	over     *over
	qualify  *expr
	lag      *int64
	distinct bool
	items    []expr
	names    []string
}

func (s *selection) fields() []field {
	fields := make([]field, len(s.items))
	for i, item := range s.items {
		fields[i] = field{s.names[i], item.kind}
	}
	return fields
}

func (s *selection) sql(p *printer) string {
	sql := "SELECT "
	if s.distinct {
		sql += "DISTINCT "
	}
	items := make([]string, len(s.items))
	for i, item := range s.items {
		items[i] = item.sql + " AS " + s.names[i]
	}
	sql += strings.Join(items, ", ") + "\nFROM " + s.source.from(p)
	if s.where != nil {
		sql += "\nWHERE " + s.where.sql
	}
	if s.grouping != nil {
		sql += s.grouping.sql()
	}
	if s.having != nil {
		sql += "\nHAVING " + s.having.sql
	}
	if s.qualify != nil {
		sql += "\nQUALIFY " + s.qualify.sql
	}
	if s.lag != nil {
		sql += "\nWATERMARK LAG " + durationSQL(*s.lag)
	}
	if g := s.grouping; g != nil && g.window != nil && g.window.lateness > 0 {
		sql += "\nALLOWED LATENESS " + durationSQL(g.window.lateness)
	}
	return sql
}

func (s *selection) eval(t *tally) []row {
	rows := filter(s.source.eval(t), s.where)
	if s.grouping != nil {
		rows = filter(s.grouping.eval(rows, t), s.having)
	}
	if s.over != nil {
		rows = filter(s.over.eval(rows, t), s.qualify)
	}
	rows = each(rows, func(r row) row { return evalAll(s.items, r) })
	if s.distinct {
		return unique(rows, row.key)
	}
	return rows
}

func filter(rows []row, condition *expr) []row {
	if condition == nil {
		return rows
	}
	return keep(rows, condition.holds)
}

func unique[T any](items []T, key func(T) string) []T {
	seen := map[string]bool{}
	return keep(items, func(item T) bool {
		k := key(item)
		first := !seen[k]
		seen[k] = true
		return first
	})
}

type unionAll []query

func (u unionAll) fields() []field { return u[0].fields() }

func (u unionAll) sql(p *printer) string {
	return strings.Join(each(u, func(q query) string { return q.sql(p) }), "\nUNION ALL\n")
}

func (u unionAll) eval(t *tally) []row {
	return slices.Concat(each(u, func(q query) []row { return q.eval(t) })...)
}

// sorted is ORDER BY over every column, so only equal rows tie.
type sorted struct {
	query
	keys          []sortKey
	limit, offset int // 0 for none
	// inTime says that the first key is an event time with a watermark.
	inTime bool
}

type sortKey struct {
	column     int
	descending bool
}

func (s sorted) sql(p *printer) string {
	keys := each(s.keys, func(key sortKey) string {
		if key.descending {
			return s.fields()[key.column].name + " DESC"
		}
		return s.fields()[key.column].name
	})
	sql := s.query.sql(p) + "\nORDER BY " + strings.Join(keys, ", ")
	if s.limit > 0 {
		sql += fmt.Sprintf(" LIMIT %d", s.limit)
	}
	if s.offset > 0 {
		sql += fmt.Sprintf(" OFFSET %d", s.offset)
	}
	return sql
}

func (s sorted) eval(t *tally) []row {
	rows := s.query.eval(t)
	if s.inTime {
		rows = onTimeRows(rows, cell("", timestamp, s.keys[0].column), t)
	}
	slices.SortFunc(rows, func(a, b row) int {
		for _, key := range s.keys {
			switch order := compare(a[key.column], b[key.column]); {
			case order != 0 && key.descending:
				return -order
			case order != 0:
				return order
			}
		}
		return 0
	})
	if rows = rows[min(s.offset, len(rows)):]; s.limit > 0 {
		return rows[:min(s.limit, len(rows))]
	}
	return rows
}
