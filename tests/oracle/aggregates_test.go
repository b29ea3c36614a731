package oracle

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// orderedInput returns rows that are in their order once they are sortedBy a key.
func (g *generator) orderedInput() (in input, key expr, timed bool) {
	scanned := func() table { return table{g.scan(pick(g, g.streams...)).inOrder(), streamFields} }
	watermarks := len(keep(g.streams, func(s *stream) bool { return s.lag != nil }))
	switch {
	case g.live && g.chance(20):
		in = g.alias(table{g.keyedTable(), streamFields})
		return in, in.scope[0], false
	case g.chance(20):
		in = g.alias(g.nestAs(g.greatestByKey(g.alias(scanned())), pick(g, g.nestings()...)))
		return in, in.scope[0], false
	case watermarks < len(g.streams):
		read := g.scan(pick(g, keep(g.streams, func(s *stream) bool { return s.lag == nil })...))
		return g.alias(table{read.inOrder(), streamFields}), star, true
	case g.chance(20):
		in = g.alias(g.nestAs(g.union(func() query { return g.timedSelection(g.alias(scanned())) }), subquery))
	case g.chance(25):
		in = g.join(g.alias(scanned()), innerJoin, scanned())
	default:
		in = g.alias(g.timedRows(pick(g, g.streams...)))
	}
	return in, in.times[0], true
}

// greatestByKey groups by the first column, and gives the MAX of the others.
func (g *generator) greatestByKey(in input) query {
	greatest := each(in.scope[1:], func(e expr) aggregate { return aggregate{function: "MAX", argument: e} })
	s := &selection{source: in.source, grouping: &grouping{keys: in.scope[:1], aggregates: greatest}}
	keys, _, aggregates := s.grouping.columns()
	g.output(s, slices.Concat(keys, aggregates)...)
	return s
}

func (g *generator) everyAggregate() query {
	in, order, timed := g.orderedInput()
	s := &selection{source: in.source, grouping: &grouping{keys: g.groupKeys(in.scope)}}
	if timed && g.chance(65) {
		s.grouping.window = g.window(in)
	}
	for range 6 {
		a := pick(g, g.statistic, g.orderedAggregate)(in.scope)
		if a.order = order; g.chance(25) {
			a.filter = new(g.condition(in.scope, 1))
		}
		s.grouping.aggregates = append(s.grouping.aggregates, a)
	}
	keys, bounds, aggregates := s.grouping.columns()
	g.output(s, slices.Concat(keys, aggregates, bounds)...)
	return s
}

// values returns those of an aggregate's argument that count.
func (a aggregate) values(rows []row) []any {
	values := keep(each(rows, a.argument.eval), func(v any) bool { return v != nil || a.function == "ARRAY_AGG" })
	if a.distinct {
		return unique(values, show)
	}
	return values
}

// statistic makes an aggregate that does not depend on order.
func (g *generator) statistic(s scope) aggregate {
	a := aggregate{argument: g.scalar(s, pick(g, numberKinds...), 1), distinct: g.chance(25), result: quotient}
	a.function = pick(g, "VARIANCE", "VAR_SAMP", "VAR_POP", "STDDEV", "STDDEV_SAMP", "STDDEV_POP", "MEDIAN", "MEDIAN",
		"PERCENTILE_CONT", "PERCENTILE_CONT", "APPROX_PERCENTILE", "APPROX_PERCENTILE", "APPROX_COUNT_DISTINCT", "BOOL_AND", "BOOL_OR")
	fraction := 0.5
	switch a.function {
	case "PERCENTILE_CONT", "APPROX_PERCENTILE":
		fraction = float64(g.number(0, 8)) / 8
		a.rest = ", " + show(fraction)
	case "APPROX_COUNT_DISTINCT": // which is exact for so few
		a.argument, a.result = g.leaf(s, pick(g, valueKinds...)), integer
	case "BOOL_AND", "BOOL_OR":
		a.argument, a.result = g.condition(s, 1), boolean
	}
	a.reduce = func(rows []row) any {
		switch values := a.values(rows); {
		case a.function == "APPROX_COUNT_DISTINCT":
			return int64(len(unique(values, show)))
		case len(values) == 0:
			return nil
		case a.function == "BOOL_AND":
			return !slices.Contains(values, false)
		case a.function == "BOOL_OR":
			return slices.Contains(values, true)
		case a.function == "APPROX_PERCENTILE":
			return percentile(each(values, threeDigits), fraction)
		case a.function == "MEDIAN" || a.function == "PERCENTILE_CONT":
			return percentile(each(values, hundredths), fraction) / 100
		default:
			return spread(each(values, exactly), strings.HasSuffix(a.function, "_POP"), strings.HasPrefix(a.function, "STDDEV"))
		}
	}
	return a
}

func exactly(v any) *big.Rat {
	r, _ := new(big.Rat).SetString(show(v))
	return r
}

func threeDigits(v any) float64 {
	x := toFloat(v)
	if x == 0 {
		return 0
	}
	places := 2 - int(math.Floor(math.Log10(math.Abs(x))))
	digits := math.Round(x * math.Pow10(max(places, 0)) / math.Pow10(max(-places, 0)))
	rounded, _ := strconv.ParseFloat(show(digits)+"e"+strconv.Itoa(-places), 64)
	return rounded
}

// hundredths is a whole number, so a percentile of those is exact even where it is near 0.
func hundredths(v any) float64 { return math.Round(toFloat(v) * 100) }

func percentile(values []float64, fraction float64) float64 {
	slices.Sort(values)
	at, part := math.Modf(float64(fraction * float64(len(values)-1)))
	low, high := values[int(at)], values[int(at+math.Ceil(part))]
	return low + float64((high-low)*part)
}

func spread(values []*big.Rat, population, root bool) any {
	freedom := int64(len(values) - rank(!population))
	if freedom == 0 {
		return nil
	}
	mean, squares := new(big.Rat), new(big.Rat)
	for _, v := range values {
		mean.Add(mean, v)
	}
	mean.Quo(mean, big.NewRat(int64(len(values)), 1))
	for _, v := range values {
		away := new(big.Rat).Sub(v, mean)
		squares.Add(squares, away.Mul(away, away))
	}
	variance, _ := squares.Quo(squares, big.NewRat(freedom, 1)).Float64()
	if root {
		return math.Sqrt(variance)
	}
	return variance
}

// orderedAggregate makes an aggregate that depends on the order of the rows.
func (g *generator) orderedAggregate(s scope) aggregate {
	a := aggregate{argument: g.scalar(s, pick(g, valueKinds...), 1), distinct: g.chance(25), result: varchar}
	a.function = pick(g, "FIRST_VALUE", "LAST_VALUE", "ARG_MIN", "ARG_MAX", "STRING_AGG", "ARRAY_AGG")
	isList, key, descending := strings.HasSuffix(a.function, "_AGG"), g.leaf(s, pick(g, valueKinds...)), g.chance(50)
	if !isList {
		a.result = a.argument.kind
	} else if a.argument.kind == double { // the negative zero has another text
		a.argument = g.leaf(s, varchar)
	}
	if a.function == "STRING_AGG" {
		a.rest = ", '>'"
	}
	switch {
	case strings.HasPrefix(a.function, "ARG_"):
		a.rest, descending = ", "+key.sql, a.function == "ARG_MAX"
	case g.chance(60) || !strings.Contains(key.sql, "."):
		key = star
	default:
		a.rest += " ORDER BY " + key.sql + map[bool]string{true: " DESC"}[descending]
	}
	a.reduce = func(rows []row) any {
		if strings.HasPrefix(a.function, "ARG_") {
			rows = keep(rows, func(r row) bool { return key.eval(r) != nil })
		}
		if rows = sortedBy(rows, key, descending); a.function == "LAST_VALUE" {
			slices.Reverse(rows)
		}
		switch values := a.values(rows); {
		case len(values) == 0:
			return nil
		case a.function == "STRING_AGG":
			return strings.Join(each(values, show), ">")
		case a.function == "ARRAY_AGG":
			return "[" + strings.Join(each(values, jsonText), ",") + "]"
		default:
			return values[0]
		}
	}
	return a
}

func jsonText(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case string:
		return strconv.Quote(v)
	}
	return show(v)
}
