package oracle

import "slices"

// scope is the columns that an expression may name.
type scope []expr

var (
	numberKinds = []kind{integer, integer, money, double}
	valueKinds  = []kind{integer, integer, money, double, varchar}
	operators   = []string{"=", "<>", "<>", "<", "<=", ">", ">", ">=", ">="}
)

func (s scope) of(kinds ...kind) scope {
	return keep(s, func(e expr) bool { return slices.Contains(kinds, e.kind) })
}

// leaf is a column of the kind or, if there is none, a constant.
func (g *generator) leaf(s scope, k kind) expr {
	if columns := s.of(k); len(columns) > 0 {
		return pick(g, columns...)
	}
	return constant(k, g.value(k))
}

func (g *generator) operand(s scope, k kind) expr {
	if g.chance(60) {
		return constant(k, g.value(k))
	}
	return g.leaf(s, k)
}

// scalar makes an expression of one of the valueKinds.
func (g *generator) scalar(s scope, k kind, depth int) expr {
	if depth == 0 || g.chance(55) {
		return g.leaf(s, k)
	}
	a, b := g.scalar(s, k, depth-1), g.operand(s, k)
	switch {
	case g.sometimes(25, "CASE"):
		return caseWhen(g.condition(s, depth-1), a, pick(g, b, b, constant(k, nil)))
	case g.noteIf(k == varchar || g.chance(25), "COALESCE"):
		return coalesce(a, b)
	}
	g.note("arithmetic")
	if k == integer && g.chance(25) {
		return modulo(a, int64(g.number(2, 5)))
	}
	return pick(g, plus(a, b), minus(a, b), times(a, int64(g.number(-2, 3))))
}

// item makes an entry of a select list.
func (g *generator) item(s scope, allowQuotient bool) expr {
	switch {
	case g.chance(8):
		return g.condition(s, 1)
	case allowQuotient && g.sometimes(8, "division"):
		return divide(g.leaf(s, pick(g, numberKinds...)), g.leaf(s, integer))
	}
	return g.scalar(s, pick(g, valueKinds...), 2)
}

func (g *generator) condition(s scope, depth int) expr {
	if depth > 0 && g.sometimes(35, "AND, OR, NOT") {
		a, b := g.condition(s, depth-1), g.condition(s, depth-1)
		return pick(g, and(a, b), or(a, b), or(a, b), not(and(a, b)), not(a))
	}
	a := g.leaf(s, integer)
	if columns := s.of(integer, money, double, varchar, timestamp); len(columns) > 0 {
		a = pick(g, columns...)
	}
	value := func() expr { return constant(a.kind, g.value(a.kind)) }
	switch {
	case a.kind == timestamp:
		// Only against a constant: comparing two times could be read as the bound of a join.
		return comparison(a, pick(g, "<", ">="), value())
	case g.sometimes(15, "IS NULL"):
		return isNull(a, g.chance(70))
	case g.sometimes(20, "IN"):
		list := []expr{value(), value(), g.operand(s, a.kind)}
		if g.chance(15) {
			list = append(list, constant(a.kind, nil))
		}
		return in(a, list, g.chance(40))
	case g.sometimes(20, "BETWEEN"):
		bounds := []expr{value(), value()}
		slices.SortFunc(bounds, func(x, y expr) int { return compare(x.eval(nil), y.eval(nil)) })
		return between(a, bounds[0], bounds[1], g.chance(30))
	}
	return comparison(a, pick(g, operators...), g.operand(s, a.kind))
}
