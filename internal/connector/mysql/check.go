package mysql

import (
	"context"
	"database/sql"
	"errors"
	"regexp"
	"slices"

	"stsql/internal/connector/sqltable"
)

var (
	errNoKey          = errors.New("the declared PRIMARY KEY is not a unique key there")
	errNoTransactions = errors.New("its storage engine has no transactions")
)

var engineWithoutTransactions = regexp.MustCompile(`(?m)^\) ENGINE=(?i:MyISAM|MRG_MyISAM|Aria|MEMORY|CSV|ARCHIVE|BLACKHOLE)\b`)

// checkTable refuses a table in which the server would add rows twice without a word, and reports
// whether it has unique indexes besides the key.
func checkTable(ctx context.Context, db *sql.DB, table string, key []sqltable.Column) (hasOtherKeys bool, err error) {
	definition, err := sqltable.Texts(ctx, db, "SHOW CREATE TABLE "+table)
	if err != nil {
		return false, err
	}
	if len(definition) > 0 && engineWithoutTransactions.MatchString(definition[0][1]) {
		return false, errNoTransactions
	}
	parts, err := sqltable.Texts(ctx, db, "SHOW INDEX FROM "+table+" WHERE Non_unique = 0")
	if err != nil {
		return false, err
	}
	const indexName, columnName, prefixLength = 2, 4, 7 // places in a row of parts
	indexes := map[string][]string{}
	for _, part := range parts {
		name := part[columnName]
		if part[prefixLength] != "" {
			name = "" // the start of a text is not the key
		}
		indexes[part[indexName]] = append(indexes[part[indexName]], name)
	}
	for _, names := range indexes {
		if len(names) == len(key) && !slices.ContainsFunc(key, func(c sqltable.Column) bool { return !slices.Contains(names, c.Name) }) {
			return len(indexes) > 1, nil
		}
	}
	return false, errNoKey
}
