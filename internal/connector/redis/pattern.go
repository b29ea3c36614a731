package redis

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/connector/external"
	"stsql/internal/diag"
)

// pattern turns the keys of rows into the names of hashes, and back.
type pattern struct {
	// A name is literals with a value between each two. Places says which of the key's columns that is.
	literals []string
	places   []int
	matcher  *regexp.Regexp
}

var (
	placeholder = regexp.MustCompile(`\{([^{}]*)\}`)
	globEscapes = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`)
)

func parsePattern(text string, layout external.Layout) (*pattern, error) {
	var names []string
	for _, field := range layout.Key {
		names = append(names, layout.Fields[field].Name)
	}
	example := "row:{" + strings.Join(names, "}:{") + "}"
	p := &pattern{literals: placeholder.Split(text, -1)}
	expression := `(?s)^` + regexp.QuoteMeta(p.literals[0])
	for i, match := range placeholder.FindAllStringSubmatch(text, -1) {
		place := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, match[1]) })
		switch {
		case place < 0:
			return nil, diag.Errorf("the option key has %s, which is not in the primary key", diag.Quote(match[0])).
				Hintf("write it like '%s'", example).Suggest(match[1], names)
		case slices.Contains(p.places, place):
			return nil, diag.Errorf("the option key has %s twice", diag.Quote(match[0])).Hintf("write it like '%s'", example)
		case i > 0 && p.literals[i] == "":
			return nil, diag.Errorf("the option key needs some text between its columns").Hintf("write it like '%s'", example)
		}
		p.places = append(p.places, place)
		expression += "(" + spelling(layout.Fields[layout.Key[place]].Type) + ")" + regexp.QuoteMeta(p.literals[i+1])
	}
	if len(p.places) < len(names) {
		return nil, diag.Errorf("the option key must have every column of the primary key, in braces").Hintf("write it like '%s'", example)
	}
	var err error
	if p.matcher, err = regexp.Compile(expression + "$"); err != nil {
		return nil, diag.Errorf("the option key is not valid UTF-8")
	}
	return p, nil
}

// spelling is a regular expression for what external.Text makes of a type.
func spelling(t column.Type) string {
	const date = `\d{4}-\d\d-\d\d`
	switch {
	case t.IsExact() && t.Scale == 0:
		return `0|-?[1-9]\d*`
	case t.IsExact():
		return fmt.Sprintf(`-?(?:0|[1-9]\d*)\.\d{%d}`, t.Scale)
	case t == column.Double:
		return `-?\d+(?:\.\d+)?(?:e[-+]\d+)?|-?Infinity|NaN`
	case t == column.Boolean:
		return `true|false`
	case t == column.Date:
		return date
	case t == column.Timestamp:
		return date + ` \d\d:\d\d:\d\d(?:\.\d+)?`
	}
	return `.*?`
}

// glob matches at least all the names of rows.
func (p *pattern) glob() string {
	escaped := make([]string, len(p.literals))
	for i, literal := range p.literals {
		escaped[i] = globEscapes.Replace(literal)
	}
	return strings.Join(escaped, "*")
}

// name returns the name for a key that has no NULL. It is not ok if that name is another key's, as when
// a text contains what stands between the columns.
func (p *pattern) name(key []*column.Vector, row int) (name string, ok bool) {
	name = p.literals[0]
	values := make([]string, len(key))
	for i, place := range p.places {
		values[place] = external.Text(key[place], row)
		name += values[place] + p.literals[i+1]
	}
	return name, slices.Equal(p.key(name), values)
}

// key returns the values in a name, in the order of the key's columns, or nil if it is no row's.
func (p *pattern) key(name string) []string {
	match := p.matcher.FindStringSubmatch(name)
	if match == nil || strings.HasPrefix(name, progressPrefix) {
		return nil
	}
	values := make([]string, len(p.places))
	for i, place := range p.places {
		values[place] = match[i+1]
	}
	return values
}

// check refuses keys whose names would be read as those of other keys.
func (p *pattern) check(keys []*column.Vector, rows int) error {
	for row := range rows {
		if name, ok := p.name(keys, row); !ok {
			return diag.Errorf("cannot write a row to Redis as %s, since that name would not give its key back", diag.Quote(name)).
				Hintf("in the option key, put text between the columns that none of their values has, and start with other text than %s", progressPrefix)
		}
	}
	return nil
}
