// Package pgcatalog answers the queries of PostgreSQL's catalog that psql and the JDBC driver send.
//
// They use more of PostgreSQL's SQL than stsql has, so they are not run. Each is recognised by a phrase that it has in all
// versions; its columns are read from its SELECT list, and its conditions on names and kinds are applied to stsql's objects.
// Any other query of pg_catalog is refused.
package pgcatalog

import (
	"regexp"
	"strconv"
	"strings"

	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/parser"
	"stsql/parser/ast"
)

// World is what the answers are about.
type World struct {
	Objects func() []engine.Object
	// Setting returns nil for a name that it does not know.
	Setting func(name string) any
	Process uint32
}

// Query is one that has been recognised.
type Query struct {
	Columns []string

	sql   string
	items []item
	facts func(*Query, World) []facts
}

// facts is one row, by the keys of the columns that may be asked for. Any other is NULL.
type facts map[string]any

var (
	catalogTable = regexp.MustCompile(`(?i)\b(?:FROM|JOIN)\s+(?:pg_catalog\.\w+|information_schema\.\w+|pg_(?:class|type|namespace|attribute|settings|database|tables)\b)`)
	quotedText   = regexp.MustCompile(`'[^']*'`)
	placeholder  = regexp.MustCompile(`\$\d+`)
	sessionCall  = regexp.MustCompile(`(?i)^(?:pg_catalog\.)?(?:(?:version|current_schema|current_database|pg_backend_pid)\(\)|current_(?:user|schema|catalog)|session_user|` +
		`(?:current_setting|pg_get_viewdef)\('([^']*)'.*\))$`)
)

// Recognise returns nil for a statement that is not about the catalog or the session.
func Recognise(sql string, arguments []*ast.Argument) (*Query, error) {
	if len(sql) < len("SELECT") || !strings.EqualFold(sql[:len("SELECT")], "SELECT") {
		return nil, nil
	}
	q := new(Query)
	var hasFrom bool
	if q.items, hasFrom = selectList(sql); !hasFrom {
		for _, each := range q.items {
			if !sessionCall.MatchString(each.expression) {
				return nil, nil
			}
		}
		q.facts = sessionFacts
	} else if !catalogTable.MatchString(quotedText.ReplaceAllString(sql, "")) {
		return nil, nil
	}
	q.sql = withArguments(strings.Join(strings.Fields(sql), " "), arguments)
	for _, known := range knownQueries {
		if q.facts == nil && known.phrase.MatchString(q.sql) {
			q.facts = known.facts
		}
	}
	if q.facts == nil {
		return nil, diag.Errorf("this query of PostgreSQL's catalog is not supported").
			Hintf(`use SHOW STREAMS, SHOW TABLES, SHOW VIEWS, SHOW JOBS and DESCRIBE, or psql's \dt and \d`).OfKind(diag.Unsupported)
	}
	for _, each := range q.items {
		q.Columns = append(q.Columns, each.name)
	}
	return q, nil
}

func withArguments(sql string, arguments []*ast.Argument) string {
	return placeholder.ReplaceAllStringFunc(sql, func(written string) string {
		if n, _ := strconv.Atoi(written[1:]); n >= 1 && n <= len(arguments) {
			return parser.QuoteString(arguments[n-1].Text)
		}
		return written
	})
}

// Rows answers the query. Each value is nil, a text or a number.
func (q *Query) Rows(world World) (rows [][]any) {
	for _, known := range q.facts(q, world) {
		row := make([]any, len(q.items))
		for i, each := range q.items {
			row[i] = each.valueIn(known)
		}
		rows = append(rows, row)
	}
	return rows
}
