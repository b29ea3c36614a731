package pgcatalog

import (
	"cmp"
	"hash/fnv"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"stsql/internal/engine"
)

// relation is an object that has rows, as PostgreSQL would have it.
type relation struct {
	engine.Object
	schema, name, oid, relkind string
}

var (
	relkinds = map[string]string{"stream": "r", "table": "r", "view": "v", "materialized view": "m", "system table": "v"}

	kindCondition = regexp.MustCompile(`c\.relkind (?:(?i:IN) \(([^)]*)\)|= ('\w'))`)
	oidCondition  = regexp.MustCompile(`(?:c\.oid|a\.attrelid) ?= ?'(\d+)'`)
	nameCondition = regexp.MustCompile(`(nspname|relname|attname) (OPERATOR\(pg_catalog\.~\)|LIKE|=) E?'((?:[^']|'')*)'`)
	likePart      = regexp.MustCompile(`(?s)\\?.`)
)

func oidOf(name string) string {
	const firstFree = 1 << 14
	hash := fnv.New32a()
	hash.Write([]byte(strings.ToLower(name)))
	return strconv.Itoa(int(hash.Sum32()>>2) + firstFree)
}

// relations returns those that meet the query's conditions, by schema and name.
func (q *Query) relations(world World) (found []relation) {
	_, conditions, _ := strings.Cut(q.sql, " WHERE ")
	var kinds string
	for _, m := range kindCondition.FindAllStringSubmatch(conditions, -1) {
		kinds += m[1] + m[2]
	}
	oid := oidCondition.FindStringSubmatch(conditions)
	for _, object := range world.Objects() {
		r := relation{object, "public", object.Name, oidOf(object.Name), relkinds[object.Kind]}
		if object.Kind == "system table" {
			r.schema, r.name, _ = strings.Cut(object.Name, ".")
		}
		switch {
		case r.relkind == "" || kinds != "" && !strings.Contains(kinds, "'"+r.relkind+"'"):
		case oid != nil && oid[1] != r.oid:
		case r.schema != "public" && strings.Contains(conditions, "pg_table_is_visible"):
		case q.allows("nspname", r.schema) && q.allows("relname", r.name):
			found = append(found, r)
		}
	}
	slices.SortStableFunc(found, func(a, b relation) int { return cmp.Compare(a.schema, b.schema) })
	return found
}

// allows reports whether a name meets the query's conditions on a column of names. Like stsql's names, they ignore case.
func (q *Query) allows(column, name string) bool {
	for _, m := range nameCondition.FindAllStringSubmatch(q.sql, -1) {
		pattern := strings.ReplaceAll(m[3], "''", "'")
		// The JDBC driver names PostgreSQL's own schemas to tell kinds of table apart.
		if m[1] != column || m[2] == "=" && (strings.HasPrefix(pattern, "pg_") || pattern == "information_schema") {
			continue
		}
		switch m[2] {
		case "=":
			pattern = "^" + regexp.QuoteMeta(pattern) + "$"
		case "LIKE":
			pattern = "^" + likePart.ReplaceAllStringFunc(pattern, func(part string) string {
				return cmp.Or(map[string]string{"%": ".*", "_": "."}[part], regexp.QuoteMeta(strings.TrimPrefix(part, `\`)))
			}) + "$"
		}
		if matches, _ := regexp.MatchString("(?is)"+pattern, name); !matches {
			return false
		}
	}
	return true
}
