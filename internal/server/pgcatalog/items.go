package pgcatalog

import (
	"regexp"
	"strings"
)

// item is one entry of a SELECT list.
type item struct{ expression, name string }

var (
	outerSelect = regexp.MustCompile(`(?i)^SELECT\s+\*\s+FROM\s*\(\s*`)
	listToken   = regexp.MustCompile(`(?i)'[^']*'|"[^"]*"|[(),]|\bFROM\b`)
	aliased     = regexp.MustCompile(`(?is)^(.*\S)\s+AS\s+(?:"([^"]*)"|(\w+))$`)
	leadingName = regexp.MustCompile(`^(?:\w+\.)*(\w+)`)
)

// selectList returns the items of a SELECT or, if those are just *, of the subquery that it reads.
func selectList(sql string) (items []item, hasFrom bool) {
	if inner := outerSelect.ReplaceAllString(sql, ""); len(inner) > len("SELECT") {
		sql = inner
	}
	list, depth := sql[len("SELECT"):], 0
	for at := 0; ; {
		found := listToken.FindStringIndex(list[at:])
		if found == nil {
			return append(items, newItem(list)), false
		}
		start, end := at+found[0], at+found[1]
		switch token := list[start:end]; {
		case token == "(":
			depth++
		case token == ")":
			depth--
		case depth == 0 && strings.EqualFold(token, "FROM"):
			return append(items, newItem(list[:start])), true
		case depth == 0 && token == ",":
			items, list, end = append(items, newItem(list[:start])), list[end:], 0
		}
		at = end
	}
}

func newItem(text string) item {
	text = strings.TrimSpace(text)
	if m := aliased.FindStringSubmatch(text); m != nil {
		return item{m[1], m[2] + strings.ToLower(m[3])}
	}
	if m := leadingName.FindStringSubmatch(text); m != nil {
		return item{text, strings.ToLower(m[1])}
	}
	return item{text, "?column?"}
}

func (i item) valueIn(row facts) any {
	if value, ok := row[i.expression]; ok {
		return value
	}
	if value, ok := row[strings.ToLower(i.name)]; ok {
		return value
	}
	if i.expression == "''" {
		return ""
	}
	return nil
}
