package record

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/decimal"
	"stsql/internal/diag"
)

// Beyond these an object is more likely a map or a tree than a record, and stays JSON.
const (
	maxRowFields = 200
	maxRowDepth  = 16
)

// class is what one value tells of its column.
type class int

const (
	text class = iota
	code       // digits with a leading zero or plus
	truth
	yes
	no
	letterT
	letterF
	number
	weakNumber
	quantity // a number with a currency or a unit, or in another spelling than the input's
	ambiguousNumber
	date
	instant
	ambiguousDate
	nullWord
	object
	array
	classes
)

// Guess finds the type of a column, a field or an array's elements from the values that it is shown. NULLs are not shown.
type Guess struct {
	sample *Sample
	name   string
	depth  int

	total    int
	counts   [classes]int
	examples [classes]string

	// Of numbers: the most digits before and after the point, and what DECIMAL or DOUBLE could not hold.
	whole, scale                         int
	hasFraction, hasExponent, needsExact bool
	beyondBigInt                         bool

	fields  []*Guess
	index   map[string]*Guess // by folded name
	element *Guess
	isMap   bool
	// shadowed is a key that one object had beside the name, from which it differs only in case.
	shadowed string
}

func (g *Guess) add(c class, example []byte) {
	g.total++
	if g.counts[c]++; g.counts[c] == 1 {
		g.examples[c] = diag.Quote(example)
	}
}

// String shows a value that its format marks as a string. It may be a time, but is no number.
func (g *Guess) String(value []byte) { g.add(g.timeClass(value), value) }

// Text shows a value of which only the text is known.
func (g *Guess) Text(value []byte) {
	value = bytes.TrimSpace(value)
	g.add(g.classOf(value), value)
}

// Object shows an object. Field then returns the guess for each of its keys.
func (g *Guess) Object() { g.add(object, nil) }

// Field returns the guess for a key, or nil if what is under it does not matter.
func (g *Guess) Field(name []byte) *Guess {
	if g.isMap = g.isMap || g.depth >= maxRowDepth || len(name) == 0; g.isMap {
		return nil
	}
	field := g.field(name, maxRowFields)
	g.isMap = field == nil
	return field
}

// Name returns the spelling under which the column or field was first seen.
func (g *Guess) Name() string { return g.name }

// Shadows notes a key that is left out, since its object also has one that is spelled like the name.
func (g *Guess) Shadows(key string) { g.shadowed = cmp.Or(g.shadowed, key) }

// shadowing returns the first guess, in or under g, that shadows a key, or nil.
func (g *Guess) shadowing() *Guess {
	if g == nil || g.shadowed != "" {
		return g
	} else if g.Type() == column.JSON {
		return nil
	}
	for _, field := range g.fields {
		if found := field.shadowing(); found != nil {
			return found
		}
	}
	return g.element.shadowing()
}

// Array shows an array, and returns the guess for its elements, or nil if they do not matter.
func (g *Guess) Array() *Guess {
	if g.add(array, nil); g.element == nil && g.depth < maxRowDepth {
		g.element = &Guess{sample: g.sample, depth: g.depth + 1}
	}
	return g.element
}

func (g *Guess) timeClass(value []byte) class {
	parser := &g.sample.Parser
	switch parser.TimeType(value) {
	case column.Date:
		if len(value) < len("2026.01.31") && bytes.IndexByte(value, '.') == len("2026") {
			return text // 2024.1.3 is more likely a version
		}
		return date
	case column.Timestamp:
		return instant
	}
	if spelled := calendar.ReadSpelled(value); spelled.IsOrdered && spelled.Fits != 0 && parser.Loose {
		return ambiguousDate
	}
	return text
}

func (g *Guess) classOf(value []byte) class {
	parser := &g.sample.Parser
	if parser.IsNull(value) {
		return nullWord
	} else if c := g.timeClass(value); c != text {
		return c
	}
	switch word := strings.ToLower(string(value[:min(len(value), 12)])); word {
	case "yes", "y":
		return yes
	case "no", "n":
		return no
	case "t":
		return letterT
	case "f":
		return letterF
	case "true", "false", "wahr", "falsch", "vrai", "faux", "verdadero", "falso":
		return truth
	case "nan", "infinity", "-infinity", "inf", "-inf":
		g.hasExponent = true
		return weakNumber
	}
	plain, form := parser.AppendNumber(g.sample.scratch[:0], value)
	switch g.sample.scratch = plain; {
	case form == convert.NoNumber && isQuantity(value), form == convert.Money:
		return quantity
	case form == convert.NoNumber || !parser.Loose && !bytes.Equal(plain, value):
		return text
	case form == convert.AmbiguousNumber:
		return ambiguousNumber
	case convert.IsCode(value) || !g.measure(plain):
		return code
	case form == convert.WeakNumber:
		return weakNumber
	}
	return number
}

// isQuantity reports whether a text is a number with a short unit, or with another decimal separator.
func isQuantity(value []byte) bool {
	digits := bytes.TrimRightFunc(value, func(r rune) bool { return !unicode.IsDigit(r) })
	unit := value[len(digits):]
	if len(unit) > 0 && (len(unit) > 5 || unit[0] != ' ' && unit[0] != '%') {
		return false
	}
	for _, mark := range []byte(".,") {
		if _, form := (convert.Spelling{Decimal: mark}).AppendNumber(nil, digits); form == convert.Number {
			return true
		}
	}
	return false
}

// measure notes the size of a number, and reports whether any type holds it.
func (g *Guess) measure(plain []byte) bool {
	const doubleDigits = 17
	n, _ := decimal.Scan(plain)
	if bytes.ContainsAny(plain, "eE") {
		g.hasExponent = true
		return convert.IsDouble(plain)
	}
	value, _, fits := n.Scaled(0)
	significant := bytes.Trim(append(bytes.Clone(n.Whole), n.Fraction...), "0")
	g.whole, g.scale = max(g.whole, len(n.Whole)), max(g.scale, len(n.Fraction))
	g.hasFraction = g.hasFraction || bytes.IndexByte(plain, '.') >= 0
	g.beyondBigInt = g.beyondBigInt || !column.BigInt.Holds(value)
	g.needsExact = g.needsExact || len(significant) > doubleDigits || convert.LosesUnits(plain)
	return fits
}

// all reports whether every value is of one of the classes, or stands for NULL.
func (g *Guess) all(among ...class) bool { return g.count(among...)+g.counts[nullWord] == g.total }

// isPair reports whether the values are of two classes, and both occur.
func (g *Guess) isPair(a, b class) bool { return g.all(a, b) && g.counts[a] > 0 && g.counts[b] > 0 }

func (g *Guess) count(among ...class) (n int) {
	for _, c := range among {
		n += g.counts[c]
	}
	return n
}

// Type returns the narrowest type that holds all the values without loss.
func (g *Guess) Type() column.Type {
	switch {
	case g.all():
	case g.all(object) && !g.isMap && len(g.fields) > 0:
		return column.Row(g.rowFields()...)
	case g.all(array) && g.element != nil && g.element.total > 0:
		return column.Array(g.element.Type())
	case g.all(array):
		return column.Array(column.JSON)
	case g.count(object, array) > 0:
		return column.JSON
	case g.all(truth, yes, no, letterT, letterF) && g.counts[truth] > 0, g.isPair(yes, no), g.isPair(letterT, letterF):
		return column.Boolean
	case g.all(date):
		return column.Date
	case g.all(date, instant):
		return column.Timestamp
	case g.all(number, weakNumber) && g.counts[number] > 0:
		return g.numberType()
	}
	return column.Varchar
}

func (g *Guess) numberType() column.Type {
	switch {
	case !g.hasFraction && !g.hasExponent && !g.beyondBigInt:
		return column.BigInt
	case !g.needsExact && (g.hasFraction || g.hasExponent):
		return column.Double
	case !g.hasExponent && g.whole+g.scale <= decimal.MaxDigits:
		return column.Decimal(decimal.MaxDigits, g.scale)
	case g.whole < 16: // only the last digits of fractions are lost
		return column.Double
	}
	return column.Varchar
}

// doubt says which key a column hides, or why it is text though it mostly looks like numbers or times. Else it returns "".
func (g *Guess) doubt() string {
	if found := g.shadowing(); found != nil {
		remedy := "declare it as JSON"
		if found == g {
			remedy = "set the option format to 'raw'"
		}
		return fmt.Sprintf("leaves out the key %s, which differs from %s only in case; to read both, %s and use ->>",
			diag.Quote([]byte(found.shadowed)), diag.Quote([]byte(found.name)), remedy)
	}
	typed := g.count(truth, number, weakNumber, quantity, ambiguousNumber, date, instant, ambiguousDate)
	if g.Type() != column.Varchar || g.counts[code] > 0 || 2*typed <= g.total-g.counts[nullWord] || g.all(weakNumber) {
		return ""
	}
	const since = "is read as text, since "
	switch {
	case g.counts[ambiguousDate] > 0:
		return fmt.Sprintf("%sthe order of day and month in %s is in doubt; %s", since, g.examples[ambiguousDate], convert.OrderRemedy)
	case g.counts[ambiguousNumber] > 0:
		return fmt.Sprintf("%s%s may have a fraction or thousands; %s", since, g.examples[ambiguousNumber], convert.DecimalRemedy)
	case g.counts[quantity] > 0 && g.counts[text] == 0:
		return fmt.Sprintf("%sit has %s; %s", since, g.examples[quantity], convert.QuantityRemedy)
	}
	example := cmp.Or(g.examples[text], g.examples[yes], g.examples[no], g.examples[letterT], g.examples[letterF],
		g.examples[truth], g.examples[date], g.examples[instant], g.examples[number])
	return fmt.Sprintf("%sit has %s; declare its type, or use TRY_CAST", since, example)
}

// Kind is what a text looks like in any spelling.
type Kind int

// The kinds.
const (
	TextKind Kind = iota
	NumberKind
	TimeKind
	TruthKind
)

// KindOf returns what a text looks like.
func KindOf(value []byte) Kind {
	value = bytes.TrimSpace(value)
	for _, mark := range []byte(".,") {
		if _, form := (convert.Spelling{Decimal: mark}).AppendNumber(nil, value); form != convert.NoNumber {
			return NumberKind
		}
	}
	switch {
	case string(value) == "NaN" || string(value) == "nan":
		return NumberKind
	case calendar.ReadSpelled(value).Fits != 0:
		return TimeKind
	case bytes.EqualFold(value, []byte("true")) || bytes.EqualFold(value, []byte("false")):
		return TruthKind
	}
	return TextKind
}

// IsTyped reports whether a text looks like a number, a time or a truth value, and so not like a name.
func IsTyped(value []byte) bool { return KindOf(value) != TextKind }
