package function

import (
	"stsql/internal/column"
	"stsql/internal/expr"
)

// withPattern applies a function one of whose arguments must be compiled: a regular expression, a
// format or a zone. A constant is compiled once, and its mistakes are planning errors.
func withPattern[P any](c call, arg int, result column.Type, canFail bool,
	compile func(string) (P, error), compute func(pattern P, f *expr.Frame, row int),
) (expr.Expr, error) {
	if text, ok := expr.ConstText(c.args[arg]); ok {
		pattern, err := compile(text)
		if err != nil {
			return nil, err
		}
		return expr.Apply(c.function(result, canFail, func(f *expr.Frame, row int) { compute(pattern, f, row) }), c.args...)
	}
	return expr.Apply(expr.Function{Name: c.name, Result: result, CanFail: true, NewKernel: func() expr.Kernel {
		cache := patternCache[P]{compile: compile, known: map[string]compiled[P]{}}
		return eachRow(canFail, func(f *expr.Frame, row int) {
			if pattern, err := cache.get(f.Args[arg].Text(row)); err != nil {
				f.Fail(row, err)
			} else {
				compute(pattern, f, row)
			}
		})
	}}, c.args...)
}

// patternCache keeps the patterns of a column, whose rows often take turns among a few.
type patternCache[P any] struct {
	compile func(string) (P, error)
	known   map[string]compiled[P]
	bytes   int
}

type compiled[P any] struct {
	pattern P
	err     error
}

// maxCachedPatterns, in bytes of their text, has room for the names of all time zones.
const maxCachedPatterns = 16 << 10

func (c *patternCache[P]) get(text []byte) (P, error) {
	entry, ok := c.known[string(text)]
	if !ok {
		if c.bytes += len(text); c.bytes > maxCachedPatterns {
			clear(c.known)
			c.bytes = len(text)
		}
		entry.pattern, entry.err = c.compile(string(text))
		c.known[string(text)] = entry
	}
	return entry.pattern, entry.err
}
