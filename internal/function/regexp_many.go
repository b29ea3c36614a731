package function

import (
	"regexp"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
)

// maxMatches bounds the memory of a search for all matches, which Go returns at once.
const maxMatches = 1 << 20

// allMatches fails the row if there are too many. Only with groups does a match have their places.
func allMatches(re *regexp.Regexp, groups bool, f *expr.Frame, row int) (matches [][]int) {
	text, most := f.Args[0].Text(row), maxMatches
	if groups {
		most /= 1 + re.NumSubexp()/10 // each group takes memory in each match
		matches = re.FindAllSubmatchIndex(text, most+1)
	} else {
		matches = re.FindAllIndex(text, most+1)
	}
	if len(matches) > most {
		f.Fail(row, diag.Errorf("the pattern %s matches more than %d times", diag.Quote(f.Args[1].Text(row)), most))
		return nil
	}
	return matches
}

func regexpCount(c call) (expr.Expr, error) {
	return withPattern(c, 1, column.BigInt, true, regexpOptions{}.compile, func(re *regexp.Regexp, f *expr.Frame, row int) {
		f.Out.Ints[row] = int64(len(allMatches(re, false, f, row)))
	})
}

func regexpExtractAll(c call) (expr.Expr, error) {
	options, err := c.regexpOptions(3, false)
	if err != nil {
		return nil, err
	}
	null := expr.Null(column.Varchar).Value
	return withPattern(c, 1, textArray, true, options.compile, func(re *regexp.Regexp, f *expr.Frame, row int) {
		n := count(f, 2, row, 0)
		if n < 0 {
			return
		}
		for _, match := range allMatches(re, n > 0, f, row) {
			switch {
			case n > re.NumSubexp():
				c.fail(f, row, "asks for a group that the pattern lacks")
				return
			case match[2*n] < 0:
				addElement(f.Out, null, 0)
			default:
				addTextElement(f.Out, group(f.Args[0].Text(row), match, n))
			}
		}
	})
}

func regexpSplit(c call) (expr.Expr, error) {
	options, err := c.regexpOptions(2, false)
	if err != nil {
		return nil, err
	}
	return withPattern(c, 1, textArray, true, options.compile, func(re *regexp.Regexp, f *expr.Frame, row int) {
		text, done := f.Args[0].Text(row), 0
		for _, match := range allMatches(re, false, f, row) {
			// An empty match at either end of the text separates nothing.
			if match[1] > 0 && match[0] < len(text) {
				addTextElement(f.Out, text[done:match[0]])
				done = match[1]
			}
		}
		addTextElement(f.Out, text[done:])
	})
}

func regexpExtractRow(c call) (expr.Expr, error) {
	options, err := c.regexpOptions(3, false)
	if err != nil {
		return nil, err
	}
	fields, err := c.groupFields()
	if err != nil {
		return nil, err
	}
	compile := func(pattern string) (*regexp.Regexp, error) {
		re, err := options.compile(pattern)
		if err == nil && re.NumSubexp() < len(fields) {
			return nil, diag.Errorf("there are %s, but %s has %s", diag.Count(len(fields), "name"), diag.Quote(pattern), diag.Count(re.NumSubexp(), "group")).
				Hintf("put parentheses around the part of the pattern for each name")
		}
		return re, err
	}
	return withPattern(c, 1, column.Row(fields...), true, compile, func(re *regexp.Regexp, f *expr.Frame, row int) {
		text := f.Args[0].Text(row)
		match := re.FindSubmatchIndex(text)
		for i := range fields {
			addTextElement(f.Out, group(text, match, i+1))
		}
	})
}

// groupFields returns a field for each name in the third argument.
func (c call) groupFields() (fields []column.Field, err error) {
	names := column.NewVector(column.Varchar)
	if array, ok := c.args[2].(*expr.Const); ok && array.Type() == textArray && !array.IsNull() {
		names.AppendElements(array.Value, 0)
	}
	for i := range names.Len() {
		if name := string(names.Text(i)); !names.IsNull(i) && name != "" && column.FindField(fields, name) < 0 {
			fields = append(fields, column.Field{Name: name, Type: column.Varchar})
		}
	}
	if len(fields) == 0 || len(fields) < names.Len() {
		return nil, diag.Errorf("the names of %s must be a constant array of different texts, not %s", c.name, expr.Describe(c.args[2])).
			Hintf("write them as in ['host', 'path']")
	}
	return fields, nil
}
