package parser

import (
	"slices"
	"strings"

	"stsql/internal/diag"
)

// feature is SQL that is recognised by its first tokens only to be refused by name.
type feature struct {
	keys []string
	name string
	hint string
}

func (f *feature) errAt(pos diag.Pos) *diag.Error {
	err := errUnsupported(pos, f.name)
	err.Hint = f.hint
	return err
}

// phrases makes features that are named by their own words.
func phrases(list ...string) []feature {
	features := make([]feature, len(list))
	for i, phrase := range list {
		features[i] = feature{keys: strings.Fields(phrase), name: phrase}
	}
	return features
}

// spelled makes one feature for each way to start the same thing.
func spelled(name, hint string, list ...string) []feature {
	features := phrases(list...)
	for i := range features {
		features[i].name, features[i].hint = name, hint
	}
	return features
}

// In each table the first match wins, so a phrase comes before its own beginning.
var (
	// unsupportedAnywhere is consulted wherever the parser cannot go on, and before it takes an alias.
	unsupportedAnywhere = slices.Concat(
		spelled("ksqlDB's WINDOW clause", "write GROUP BY TUMBLE(ts, 1 MINUTE), or likewise HOP or SESSION", "WINDOW TUMBLING", "WINDOW HOPPING", "WINDOW SESSION ("),
		spelled("WINDOW", "write the window out in each OVER (…)", "WINDOW"),
		spelled("WITHIN GROUP", "write PERCENTILE_CONT(x, 0.95), or STRING_AGG(x, ',' ORDER BY y)", "WITHIN GROUP"),
		spelled("ASOF JOIN", "write JOIN … LAST 1 ON …", "ASOF JOIN", "ASOF LEFT JOIN"),
		phrases("FOR UPDATE", "FOR SHARE", "LOCK IN SHARE MODE", "INTO OUTFILE", "INTO DUMPFILE",
			"INTERSECT", "EXCEPT", "WITH ROLLUP", "WITH CUBE", "WITH TIES", "IGNORE NULLS", "RESPECT NULLS",
			"COLLATE", "SIMILAR TO", "NOT SIMILAR TO", "XOR", "ON CONFLICT", "ON DUPLICATE KEY", "RETURNING",
			"TABLESAMPLE", "MATCH_RECOGNIZE", "LATERAL", "STRAIGHT_JOIN", "CROSS APPLY", "OUTER APPLY",
			"SEMI JOIN", "ANTI JOIN", "POSITIONAL JOIN"),
		spelled("NATURAL JOIN", "name the columns with USING (…)", "NATURAL"),
		spelled("SELECT INTO", "use INSERT INTO or COPY", "INTO"),
		spelled("PIVOT", "", "PIVOT (", "UNPIVOT ("),
		spelled("an index hint", "", "USE INDEX", "USE KEY", "FORCE INDEX", "FORCE KEY", "IGNORE INDEX", "IGNORE KEY"),
		spelled("ISNULL or NOTNULL after a value", "write IS NULL or IS NOT NULL", "ISNULL", "NOTNULL"),
		spelled("an operator for regular expressions", "use regexp_matches", "REGEXP", "RLIKE", "NOT REGEXP", "NOT RLIKE", "~", "! ~"),
		spelled("this form of parameter", "write $1, $2 and so on, or the value itself", "?", "$", ":"),
		spelled("a variable", `a name that starts with @ takes double quotes, as in "@timestamp"`, "@"),
		spelled("a variable", "", ":="),
		spelled("the operator <=>", "write IS NOT DISTINCT FROM", "<=>"),
		spelled("the operator &&", "write AND", "&&"),
		spelled("the operator !", "write NOT", "!"),
		spelled("the operator ^", "use power", "^"),
		spelled("a comment that starts with #", "start it with --", "#"),
	)

	unsupportedStatements = slices.Concat(
		phrases("MERGE", "TRUNCATE", "ALTER", "RESET", "USE", "CALL", "GRANT", "REVOKE",
			"BEGIN", "START TRANSACTION", "COMMIT", "ROLLBACK", "PREPARE", "EXECUTE", "REPLACE INTO", "UPSERT",
			"INSERT OVERWRITE", "INSERT IGNORE", "INSERT OR REPLACE"),
		spelled("UPDATE", "INSERT into a table replaces the row that has the same key", "UPDATE"),
	)

	// unsupportedObjects follow CREATE, DROP or SHOW CREATE.
	unsupportedObjects = phrases("TEMPORARY", "TEMP", "INDEX", "FUNCTION", "SCHEMA", "DATABASE")

	unsupportedConstraints = slices.Concat(
		phrases("FOREIGN KEY"),
		spelled("UNIQUE", "", "UNIQUE ("),
		spelled("CHECK", "", "CHECK ("),
	)

	unsupportedColumnOptions = phrases("NOT NULL", "DEFAULT", "UNIQUE", "CHECK", "REFERENCES", "CONSTRAINT",
		"GENERATED", "METADATA", "COMMENT", "AUTO_INCREMENT")

	unsupportedOperands = slices.Concat(
		spelled("EXISTS", "use a join", "EXISTS ("),
		spelled("a comparison with ANY, SOME or ALL", "", "ANY (", "SOME (", "ALL ("),
		spelled("ARRAY(…)", "write ARRAY[a, b], or use ARRAY_AGG", "ARRAY ("),
	)

	unsupportedGroupings = slices.Concat(
		phrases("GROUPING SETS"),
		spelled("ROLLUP", "", "ROLLUP ("),
		spelled("CUBE", "", "CUBE ("),
		spelled("GROUP BY ALL", "list the columns", "ALL"),
		spelled("GROUP BY ()", "leave GROUP BY out", "( )"),
	)

	windowFunctions = wordSet("TUMBLE HOP CUMULATE SESSION")
)

func errUnsupported(pos diag.Pos, name string) *diag.Error {
	return diag.At(pos, "%s is not supported yet", name).OfKind(diag.Unsupported)
}

func (p *parser) refuse(pos diag.Pos, name string) { p.fail(errUnsupported(pos, name)) }

// refuseAny fails if one of the features comes next.
func (p *parser) refuseAny(features []feature) {
	if f := p.match(features); f != nil {
		p.fail(f.errAt(p.pos()))
	}
}

func (p *parser) match(features []feature) *feature {
	key := p.peek().key
	for i := range features {
		if f := &features[i]; f.keys[0] == key && p.sees(f.keys...) {
			return f
		}
	}
	return nil
}

func (p *parser) unsupportedHere() *feature { return p.match(unsupportedAnywhere) }

func (p *parser) seesLastN() bool { return p.sees("LAST") && p.ahead(1).kind == numberToken }
