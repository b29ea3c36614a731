package function

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
)

// formatSyntax is the way in which printf or format marks the places of values.
type formatSyntax struct {
	// marks start a specifier. Doubled, they stand for themselves.
	marks     string
	specifier *regexp.Regexp
	// read takes the groups of a specifier. The piece's arg is 0 if it names none, and its verb and align may be.
	read func(groups []string) formatPiece
	hint string
}

var printfSyntax = formatSyntax{
	marks:     "%",
	specifier: regexp.MustCompile(`^%(?:([1-9]\d{0,5})\$)?([-+ 0,]*)(\d{0,6})(?:\.(\d{1,3}))?l*([sdixXobfeEg])`),
	hint:      "the common ones are %s, %d, %.2f and %x; write %% for a per cent sign",
	read: func(groups []string) formatPiece {
		flags := groups[2]
		p := formatPiece{
			arg: numberOr(groups[1], 0), width: numberOr(groups[3], 0), precision: numberOr(groups[4], -1), verb: groups[5][0],
			align: '>', fill: " ", grouped: strings.Contains(flags, ","), unsigned: true,
		}
		if p.verb == 'i' {
			p.verb = 'd'
		}
		if strings.Contains(flags, "+") {
			p.plus = "+"
		} else if strings.Contains(flags, " ") {
			p.plus = " "
		}
		if strings.Contains(flags, "-") {
			p.align = '<'
		} else if strings.Contains(flags, "0") {
			p.align, p.fill = '=', "0"
		}
		return p
	},
}

var braceSyntax = formatSyntax{
	marks:     "{}",
	specifier: regexp.MustCompile(`^\{(\d{0,6})(?::(?:([^{}]?)([<>^]))?([+ ]?)(0?)(\d{0,6})(,?)(?:\.(\d{1,3}))?([sdxXobfeEg]?))?\}`),
	hint:      "the common ones are {}, {:>8}, {:,} and {:.2f}; write {{ and }} for braces",
	read: func(groups []string) formatPiece {
		p := formatPiece{
			arg: numberOr(groups[1], -1) + 1, fill: cmp.Or(groups[2], groups[5], " "), plus: groups[4],
			width: numberOr(groups[6], 0), grouped: groups[7] != "", precision: numberOr(groups[8], -1),
		}
		if groups[3] != "" {
			p.align = groups[3][0]
		} else if groups[5] != "" {
			p.align = '='
		}
		if groups[9] != "" {
			p.verb = groups[9][0]
		}
		return p
	},
}

func numberOr(digits string, fallback int) int {
	if n, err := strconv.Atoi(digits); err == nil {
		return n
	}
	return fallback
}

// parse reads a format, which is the first of args, and checks it against the others.
func (s formatSyntax) parse(format string, args []expr.Expr) (pieces []formatPiece, err error) {
	var before []byte
	next := 1
	for rest := format; ; {
		i := strings.IndexAny(rest, s.marks)
		if i < 0 {
			return append(pieces, formatPiece{before: append(before, rest...)}), nil
		}
		if before, rest = append(before, rest[:i]...), rest[i:]; len(rest) > 1 && rest[1] == rest[0] {
			before, rest = append(before, rest[0]), rest[2:]
			continue
		}
		groups := s.specifier.FindStringSubmatch(rest)
		if groups == nil {
			return nil, diag.Errorf("the format %s has an unknown specifier at %s", diag.Quote(format), diag.Quote(rest)).Hintf("%s", s.hint)
		}
		piece := s.read(groups)
		if piece.arg == 0 {
			piece.arg, next = next, next+1
		}
		if piece.arg >= len(args) {
			return nil, diag.Errorf("the format %s needs more than %s", diag.Quote(format), diag.Count(len(args)-1, "value"))
		}
		if err := piece.suit(args[piece.arg], groups[0]); err != nil {
			return nil, err
		}
		piece.before, before, rest = before, nil, rest[len(groups[0]):]
		pieces = append(pieces, piece)
	}
}

// suit fills in what a specifier leaves to the value's type, and checks that type.
func (p *formatPiece) suit(value expr.Expr, specifier string) error {
	t := value.Type()
	if t.IsNumber() {
		p.align = cmp.Or(p.align, '>')
		if p.verb == 0 && p.precision >= 0 {
			p.verb = 'g'
		}
	}
	p.verb = cmp.Or(p.verb, 's')
	switch isInteger := integerBases[p.verb] != 0; {
	case p.verb == 's' || t == column.Null:
	case isInteger && !t.IsInteger():
		return diag.Errorf("%s needs an integer, not %s", specifier, expr.Describe(value)).Hintf("convert it with CAST(… AS BIGINT)")
	case isInteger && p.precision >= 0:
		return diag.Errorf("%s has a precision, which an integer cannot have", specifier).Hintf("a 0 before the width fills with zeros")
	case !t.IsNumber():
		return diag.Errorf("%s needs a number, not %s", specifier, expr.Describe(value)).Hintf("convert it with CAST(… AS DOUBLE)")
	}
	return nil
}
