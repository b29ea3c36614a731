package planner

import (
	"cmp"
	"strings"

	"stsql/internal/diag"
	"stsql/internal/expr"
)

// Keeps reports whether a step's operator remembers anything from one step to the next.
func (s Step) Keeps() bool {
	switch n := s.Node.(type) {
	case *Scan, *Filter, *Project, *Fetch, *Unnest:
		return false
	case *Sort:
		return s.Phase == Main && !n.EachStep
	case *Windows:
		return n.Window.Gap > 0 && s.Phase == Main
	}
	return s.Phase == Main
}

// InputColumns returns, for each input of such an operator, the columns that its state is made from.
func (s Step) InputColumns() (inputs [][]*expr.Column) {
	if n, ok := s.Node.(*Aggregate); ok {
		return [][]*expr.Column{n.Columns()}
	}
	for _, input := range s.Node.inputs() {
		inputs = append(inputs, input.Columns())
	}
	return inputs
}

// CheckReplacement returns an error unless the state that one plan has built up is also that of another.
func CheckReplacement(old, replacement *Plan) error {
	before, after := scansOf(old.Root), scansOf(replacement.Root)
	for _, scan := range after {
		if n, m := countOf(before, scan.Object), countOf(after, scan.Object); n > 0 && n != m && scan.Object != "" {
			return diag.Errorf("it has %s in %s, and would have %d", diag.Count(n, "position"), scan.Stream, m)
		}
	}
	was, is := shape(old.Root, nil), shape(replacement.Root, nil)
	for i := range max(len(was), len(is)) {
		switch {
		case i >= len(is):
			return diag.Errorf("it no longer has this operator: %s", was[i])
		case i >= len(was):
			return diag.Errorf("it has a new operator that keeps state: %s", is[i])
		case was[i] != is[i]:
			return diag.Errorf("its state belongs to \"%s\", which has become \"%s\"", was[i], is[i])
		}
	}
	return nil
}

// shape describes the nodes that keep state, and those that rows pass which may be taken back:
// a retraction must come out as its row once did. Inputs come first.
func shape(node Node, lines []string) []string {
	for _, input := range node.inputs() {
		lines = shape(input, lines)
	}
	text := node.describe()
	switch n := node.(type) {
	case *Changes, *Fetch:
		return lines
	case *Aggregate:
		text += " of " + typesOf(n.Columns())
		if n.TTL > 0 {
			text += ", which " + n.bound()
		}
	case *Join:
		text += " of " + typesOf(n.Left.Columns()) + " and " + typesOf(n.Right.Columns())
	case *Top, *Upsert, Keyed:
		text += " of " + typesOf(n.Columns())
	case *Windows:
		if n.Window.Gap > 0 {
			text += " of " + typesOf(n.Columns())
		} else if !Updates(n) {
			return lines
		}
	case *Sort, *Limit:
	default:
		if !Updates(node) {
			return lines
		}
	}
	var sources []string
	for _, scan := range scansOf(node) {
		sources = append(sources, cmp.Or(scan.Object, "VALUES"))
	}
	return append(lines, text+" from "+strings.Join(sources, ", "))
}

func scansOf(node Node) (scans []*Scan) {
	if scan, ok := node.(*Scan); ok {
		return []*Scan{scan}
	}
	for _, input := range node.inputs() {
		scans = append(scans, scansOf(input)...)
	}
	return scans
}

func countOf(scans []*Scan, object string) (n int) {
	for _, scan := range scans {
		if scan.Object == object {
			n++
		}
	}
	return n
}

func typesOf(columns []*expr.Column) string {
	var parts []string
	for _, c := range columns {
		if !strings.HasPrefix(c.Name, "$") && c.Name != "_watermark" && !isWindowColumn(c.Name) {
			parts = append(parts, c.Name+" "+c.Type().String())
		}
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
