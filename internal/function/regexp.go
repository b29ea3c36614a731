package function

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
)

var regexpFunctions = []definition{
	{
		name: "regexp_matches", aliases: []string{"regexp"}, forms: one("text VARCHAR, pattern VARCHAR [, options VARCHAR]", regexpMatches),
		summary: "Whether the pattern matches anywhere in the text.",
		example: "regexp_matches('Order 42', '^order [0-9]+$', 'i')", result: "true",
	},
	{
		name: "regexp_full_match", forms: one("text VARCHAR, pattern VARCHAR [, options VARCHAR]", regexpFullMatch),
		summary: "Whether the pattern matches the whole text.",
		example: "regexp_full_match('Order 42', '[0-9]+')", result: "false",
	},
	{
		name: "regexp_extract",
		forms: []form{
			takes("text VARCHAR, pattern VARCHAR [, group BIGINT [, options VARCHAR]]", regexpExtract),
			takes("text VARCHAR, pattern VARCHAR, names ARRAY [, options VARCHAR]", regexpExtractRow),
		},
		summary: "The first match, or one of its groups. It is empty if there is none. With constant names, it is a ROW of the first groups.",
		example: "regexp_extract('id=42;', 'id=([0-9]+)', 1)", result: "42",
	},
	{
		name: "regexp_extract_all", forms: one("text VARCHAR, pattern VARCHAR [, group BIGINT [, options VARCHAR]]", regexpExtractAll),
		summary: "An array of all matches, or of one group of each.",
		example: "regexp_extract_all('a=1, b=22', '=([0-9]+)', 1)", result: `["1","22"]`,
	},
	{
		name: "regexp_count", forms: one("text VARCHAR, pattern VARCHAR", regexpCount),
		summary: "The number of matches.",
		example: "regexp_count('a=1, b=22', '[0-9]+')", result: "2",
	},
	{
		name: "regexp_split_to_array", aliases: []string{"regexp_split", "string_split_regex", "str_split_regex"},
		forms:   one("text VARCHAR, pattern VARCHAR [, options VARCHAR]", regexpSplit),
		summary: "An array of what lies between the matches.",
		example: "regexp_split_to_array('a, b;c', '[,;] *')", result: `["a","b","c"]`,
	},
	{
		name: "regexp_replace", forms: one("text VARCHAR, pattern VARCHAR, replacement VARCHAR [, options VARCHAR]", regexpReplace),
		summary: "Replaces the first match or, with the option `g`, all. In the replacement `\\1` to `\\9` are the groups and `\\0` is the match.",
		example: `regexp_replace('a1b22', '([0-9]+)', '<\1>', 'g')`, result: "a<1>b<22>",
	},
	{
		name: "regexp_escape", forms: one("text VARCHAR", build(regexpEscape)),
		summary: "A pattern that matches just this text.",
		example: "regexp_escape('1.5*')", result: `1\.5\*`,
	},
}

type regexpOptions struct{ ignoreCase, dotMatchesNewline, literal, global bool }

// regexpOptions reads the letters in an optional argument. Only a replacement can be global.
func (c call) regexpOptions(arg int, replaces bool) (o regexpOptions, err error) {
	var letters string
	if arg < len(c.args) {
		letters, err = c.literal(arg, "options")
	}
	for _, letter := range letters {
		switch {
		case letter == 'c' || letter == 'i':
			o.ignoreCase = letter == 'i'
		case strings.ContainsRune("smnp", letter):
			o.dotMatchesNewline = letter == 's'
		case letter == 'l':
			o.literal = true
		case letter == 'g' && replaces:
			o.global = true
		case letter != ' ':
			return o, diag.Errorf("%s has no option %s", c.name, diag.Quote(string(letter))).
				Hintf("i ignores case, s lets . match a newline, l takes the pattern literally, and g makes regexp_replace replace all")
		}
	}
	return o, err
}

func (o regexpOptions) compile(pattern string) (*regexp.Regexp, error) {
	source := pattern
	if o.literal {
		source = regexp.QuoteMeta(source)
	}
	if o.ignoreCase {
		source = "(?i)" + source
	}
	if o.dotMatchesNewline {
		source = "(?s)" + source
	}
	re, err := regexp.Compile(source)
	if err != nil {
		reason := strings.TrimPrefix(err.Error(), "error parsing regexp: ")
		return nil, diag.Errorf("%s is not a regular expression: %s", diag.Quote(pattern), diag.Shorten(reason, 120))
	}
	return re, nil
}

func regexpMatches(c call) (expr.Expr, error) {
	options, err := c.regexpOptions(2, false)
	if err != nil {
		return nil, err
	}
	return withPattern(c, 1, column.Boolean, false, options.compileSearcher, func(s *searcher, f *expr.Frame, row int) {
		f.Out.Ints[row] = expr.Truth(s.matches(f.Args[0].Text(row)))
	})
}

func regexpFullMatch(c call) (expr.Expr, error) {
	options, err := c.regexpOptions(2, false)
	if err != nil {
		return nil, err
	}
	compile := func(pattern string) (*regexp.Regexp, error) {
		re, err := options.compile(pattern)
		if err == nil {
			re.Longest() // so a match of the whole text, if there is one, is the one found
		}
		return re, err
	}
	return withPattern(c, 1, column.Boolean, false, compile, func(re *regexp.Regexp, f *expr.Frame, row int) {
		text := f.Args[0].Text(row)
		match := re.FindIndex(text)
		f.Out.Ints[row] = expr.Truth(match != nil && match[1]-match[0] == len(text))
	})
}

func regexpEscape(f *expr.Frame, row int) {
	for _, b := range f.Args[0].Text(row) {
		if b < utf8.RuneSelf && b != '_' && !isAlphanumeric(b) {
			f.Out.Bytes = append(f.Out.Bytes, '\\')
		}
		f.Out.Bytes = append(f.Out.Bytes, b)
	}
}

func regexpExtract(c call) (expr.Expr, error) {
	options, err := c.regexpOptions(3, false)
	if err != nil {
		return nil, err
	}
	return withPattern(c, 1, column.Varchar, false, options.compileSearcher, func(s *searcher, f *expr.Frame, row int) {
		text, match := s.firstMatch(f.Args[0].Text(row))
		f.Out.Bytes = append(f.Out.Bytes, group(text, match, count(f, 2, row, 0))...)
	})
}

// group returns the n-th group of a match, or nothing if it has none.
func group(text []byte, match []int, n int) []byte {
	if n < 0 || 2*n >= len(match) || match[2*n] < 0 {
		return nil
	}
	return text[match[2*n]:match[2*n+1]]
}

func regexpReplace(c call) (expr.Expr, error) {
	options, err := c.regexpOptions(3, true)
	if err != nil {
		return nil, err
	}
	return withPattern(c, 1, column.Varchar, true, options.compile, func(re *regexp.Regexp, f *expr.Frame, row int) {
		text, done := f.Args[0].Text(row), 0
		var matches [][]int
		if options.global {
			matches = allMatches(re, true, f, row)
		} else {
			matches = re.FindAllSubmatchIndex(text, 1)
		}
		for _, match := range matches {
			add(f.Out, text[done:match[0]])
			if !addReplacement(f.Out, f.Args[2].Text(row), text, match) {
				c.fail(f, row, `has a \ in its replacement that is followed by neither \ nor the number of a group`)
				return
			}
			if done = match[1]; built(f.Out) > maxText {
				return
			}
		}
		add(f.Out, text[done:])
	})
}

// addReplacement reports whether the replacement is well formed.
func addReplacement(out *column.Vector, replacement, text []byte, match []int) bool {
	for i := 0; i < len(replacement); i++ {
		part := replacement[i : i+1]
		if part[0] == '\\' {
			if i++; i == len(replacement) {
				return false
			}
			if n := int(replacement[i] - '0'); n <= 9 && 2*n < len(match) {
				part = group(text, match, n)
			} else if replacement[i] != '\\' {
				return false
			}
		}
		add(out, part)
	}
	return true
}
