package pgcatalog

import (
	"regexp"
	"slices"
	"strings"

	"stsql/internal/server/pgvalue"
	"stsql/parser"
)

const owner = "stsql"

// knownQueries is tried in order.
var knownQueries = []struct {
	phrase *regexp.Regexp
	facts  func(*Query, World) []facts
}{
	// psql: the lists, and the steps of \d NAME.
	{regexp.MustCompile(`^SELECT n\.nspname as "Schema", c\.relname as "Name"`), relationFacts},
	{regexp.MustCompile(`^SELECT c\.oid, n\.nspname, c\.relname FROM`), relationFacts},
	{regexp.MustCompile(`^SELECT c\.relchecks, c\.relkind`), relationFacts},
	{regexp.MustCompile(`^SELECT a\.attname, pg_catalog\.format_type`), columnFacts},
	{regexp.MustCompile(`^SELECT c2\.relname, i\.indisprimary`), indexFacts},
	{regexp.MustCompile(`^SELECT d\.datname as "Name"`), databaseFacts},
	{regexp.MustCompile(`^SELECT n\.nspname AS "Name"`), schemaFacts},
	// stsql has none of these things.
	{regexp.MustCompile(`FROM pg_catalog\.pg_(?:policy|statistic_ext|publication|rewrite|class c, pg_catalog\.pg_inherits)\b`), noFacts},
	// JDBC: getColumns, getPrimaryKeys, getTables and getSchemas.
	{regexp.MustCompile(`n\.nspname, ?c\.relname, ?a\.attname, ?a\.atttypid`), columnFacts},
	{regexp.MustCompile(`result\.KEY_SEQ`), keyFacts},
	{regexp.MustCompile(`c\.relname AS "?TABLE_NAME"?, CASE`), relationFacts},
	{regexp.MustCompile(`^SELECT nspname AS "?TABLE_SCHEM`), schemaFacts},
}

func flag(isSet bool) string {
	if isSet {
		return "t"
	}
	return "f"
}

func noFacts(*Query, World) []facts { return nil }

func relationFacts(q *Query, world World) (rows []facts) {
	for _, r := range q.relations(world) {
		rows = append(rows, facts{
			"oid": r.oid, "nspname": r.schema, "relname": r.name, "relkind": r.relkind, "relhasindex": flag(r.Key != nil),
			"relchecks": 0, "reltablespace": 0, "relpersistence": "p", "relreplident": "d",
			"schema": r.schema, "name": r.name, "type": r.Kind, "owner": owner,
			"table_cat": owner, "table_schem": r.schema, "table_name": r.name,
			"table_type": map[string]string{"r": "TABLE", "v": "VIEW", "m": "MATERIALIZED VIEW"}[r.relkind],
		})
	}
	return rows
}

func columnFacts(q *Query, world World) (rows []facts) {
	for _, r := range q.relations(world) {
		for i, field := range r.Columns {
			if t := pgvalue.Describe(field.Type); q.allows("attname", field.Name) {
				rows = append(rows, facts{
					"current_database": owner, "nspname": r.schema, "relname": r.name, "attname": field.Name, "attnum": i + 1,
					"format_type": t.Name, "atttypid": t.OID, "atttypmod": t.Modifier, "attlen": t.Size, "typtypmod": -1, "typbasetype": 0, "typtype": "b",
					"attnotnull": flag(slices.Contains(r.Key, field.Name)), "attstorage": "p",
				})
			}
		}
	}
	return rows
}

func indexFacts(q *Query, world World) (rows []facts) {
	for _, r := range q.relations(world) {
		var names []string
		for _, name := range r.Key {
			names = append(names, parser.QuoteName(name))
		}
		rows = append(rows, facts{
			"relname": r.name + "_pkey", "indisprimary": "t", "indisunique": "t", "indisvalid": "t", "contype": "p", "reltablespace": 0,
			"pg_get_indexdef": "(" + strings.Join(names, ", ") + ")",
		})
	}
	return rows
}

func keyFacts(q *Query, world World) (rows []facts) {
	for _, r := range q.relations(world) {
		for i, name := range r.Key {
			rows = append(rows, facts{"table_cat": owner, "table_schem": r.schema, "table_name": r.name, "column_name": name, "key_seq": i + 1, "pk_name": r.name + "_pkey"})
		}
	}
	return rows
}

func databaseFacts(*Query, World) []facts {
	return []facts{{"name": owner, "owner": owner, "encoding": "UTF8", "collate": "C", "ctype": "C"}}
}

func schemaFacts(q *Query, _ World) (rows []facts) {
	for _, name := range []string{"public", "sys"} {
		if q.allows("nspname", name) {
			rows = append(rows, facts{"name": name, "owner": owner, "table_schem": name, "table_catalog": owner})
		}
	}
	return rows
}

// sessionFacts answers a SELECT with no FROM.
func sessionFacts(q *Query, world World) []facts {
	row := facts{}
	for _, each := range q.items {
		var value any = owner
		switch argument := sessionCall.FindStringSubmatch(each.expression)[1]; newItem(each.expression).name {
		case "version":
			value = "PostgreSQL " + world.Setting("server_version").(string)
		case "current_schema":
			value = "public"
		case "pg_backend_pid":
			value = world.Process
		case "current_setting":
			value = world.Setting(argument)
		case "pg_get_viewdef":
			value = nil
			for _, object := range world.Objects() {
				if oidOf(object.Name) == argument {
					value = object.Query
				}
			}
		}
		row[each.expression] = value
	}
	return []facts{row}
}
