package function

import (
	"regexp"
	"strings"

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
		name: "regexp_extract", forms: one("text VARCHAR, pattern VARCHAR [, group BIGINT [, options VARCHAR]]", regexpExtract),
		summary: "The first match, or one of its groups. It is empty if there is none.",
		example: "regexp_extract('id=42;', 'id=([0-9]+)', 1)", result: "42",
	},
	{
		name: "regexp_replace", forms: one("text VARCHAR, pattern VARCHAR, replacement VARCHAR [, options VARCHAR]", regexpReplace),
		summary: "Replaces the first match or, with the option `g`, all. In the replacement `\\1` to `\\9` are the groups and `\\0` is the match.",
		example: `regexp_replace('a1b22', '([0-9]+)', '<\1>', 'g')`, result: "a<1>b<22>",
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
	return withPattern(c, column.Boolean, false, options.compile, func(re *regexp.Regexp, f *expr.Frame, row int) {
		f.Out.Ints[row] = expr.Truth(re.Match(f.Args[0].Text(row)))
	})
}

func regexpExtract(c call) (expr.Expr, error) {
	options, err := c.regexpOptions(3, false)
	if err != nil {
		return nil, err
	}
	return withPattern(c, column.Varchar, false, options.compile, func(re *regexp.Regexp, f *expr.Frame, row int) {
		text := f.Args[0].Text(row)
		f.Out.Bytes = append(f.Out.Bytes, group(text, re.FindSubmatchIndex(text), count(f, 2, row, 0))...)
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
	limit := 1
	if options.global {
		limit = -1
	}
	return withPattern(c, column.Varchar, true, options.compile, func(re *regexp.Regexp, f *expr.Frame, row int) {
		text, done := f.Args[0].Text(row), 0
		for _, match := range re.FindAllSubmatchIndex(text, limit) {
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
