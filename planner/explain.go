package planner

import (
	"fmt"
	"strings"

	"stsql/internal/calendar"
	"stsql/internal/diag"
	"stsql/internal/expr"
)

// Explain describes the plan for a parallelism: its nodes, then its stages and what bounds their state.
func (p *Plan) Explain(parallelism int) string {
	lines := appendTree([]string{"Logical plan"}, p.Root, "  ")
	lines = append(lines, "Stages")
	for i, stage := range p.Stages {
		partitions := parallelism
		if stage.Single {
			partitions = 1
		}
		lines = append(lines, fmt.Sprintf("  %d. %s, reading %s", i+1, diag.Count(partitions, "partition"), p.inputsOf(stage)))
		for _, step := range stage.Steps {
			lines = append(lines, strings.TrimSuffix("     "+step.Name()+"; "+step.Bound(), "; "))
		}
	}
	for i, line := range lines {
		lines[i] = diag.Printable(line)
	}
	return strings.Join(lines, "\n")
}

func appendTree(lines []string, node Node, indent string) []string {
	lines = append(lines, indent+node.describe())
	for _, input := range node.inputs() {
		lines = appendTree(lines, input, indent+"  ")
	}
	return lines
}

func (p *Plan) inputsOf(stage *Stage) string {
	if scan := stage.Scan; scan != nil && scan.Stream == "" {
		return "VALUES by shuffle"
	} else if scan != nil {
		return scan.Source.Describe() + " by shuffle"
	}
	var inputs []string
	for _, exchange := range stage.Inputs {
		var numbers []string
		for i, other := range p.Stages {
			if other.Output == exchange {
				numbers = append(numbers, fmt.Sprint("stage ", i+1))
			}
		}
		grouping := exchange.String()
		inputs = append(inputs, strings.Join(numbers, ", ")+" by "+grouping)
	}
	return strings.Join(inputs, " and ")
}

func list[E expr.Expr](exprs []E) string { return strings.Join(expr.Strings(exprs), ", ") }

func allOf(conditions []expr.Expr) string { return strings.Join(operands(conditions, false), " AND ") }

// operands writes conditions so that AND can join them, to others too.
func operands(conditions []expr.Expr, withOthers bool) []string {
	texts := expr.Strings(conditions)
	for i, c := range conditions {
		if call, ok := c.(*expr.Call); ok && call.Name == "OR" && (withOthers || len(conditions) > 1) {
			texts[i] = "(" + texts[i] + ")"
		}
	}
	return texts
}

func (n *Scan) describe() string {
	names := make([]string, len(n.Fields))
	for i, field := range n.Fields {
		names[i] = field.Name + " " + field.Type().String()
	}
	text := "Scan " + n.Stream
	if n.Stream == "" {
		text = "Values"
	}
	text += " (" + strings.Join(names, ", ") + ")"
	if len(n.Filter) > 0 {
		text += " where " + allOf(n.Filter)
	}
	if w := n.Watermark; w != nil {
		text += fmt.Sprintf(" watermark %s lag %s", w.Of, calendar.Span(w.Lag))
	}
	return text
}

func (n *Filter) describe() string { return "Filter " + allOf(n.Conditions) }
func (n *Union) describe() string  { return "Union all" }

func (n *Project) describe() string {
	texts := expr.Strings(n.Exprs)
	for i, c := range n.Output {
		if n.Exprs[i] == expr.Expr(neverBehind) {
			texts[i] = "none"
		}
		if texts[i] != c.String() {
			texts[i] += " AS " + c.Name
		}
	}
	return strings.TrimSpace("Project " + strings.Join(texts, ", "))
}

func (n *Aggregate) describe() string {
	text, keys := "Aggregate", expr.Strings(n.Keys)
	if len(n.Calls) > 0 {
		columns := n.Columns()
		text += " " + list(columns[len(columns)-len(n.Calls):])
	}
	if n.Window != nil {
		keys = append(keys, n.Window.Text)
	}
	if len(keys) > 0 {
		text += " by " + strings.Join(keys, ", ")
	}
	if n.Window != nil && n.Window.Lateness > 0 {
		text += " allowed lateness " + calendar.Span(n.Window.Lateness)
	}
	return text + []string{"", ", shown at its end and corrected", ", shown as it changes"}[n.Shows]
}

func (n *Join) describe() string {
	text := "Join " + strings.ToLower(n.Kind.String())
	if n.Lookup {
		text += " lookup"
	}
	if n.InWindow {
		text += " inside each window"
	} else if n.Last != nil {
		text += n.describeLast()
	} else if n.Left.Time != nil {
		text += n.describeBound()
	}
	var conditions []string
	for i, key := range n.Left.Keys {
		conditions = append(conditions, fmt.Sprintf("%s = %s", key, n.Right.Keys[i]))
	}
	if conditions = append(conditions, operands(n.Conditions, len(conditions) > 0)...); len(conditions) > 0 {
		text += " on " + strings.Join(conditions, " AND ")
	}
	if n.Early {
		text += ", unmatched rows shown at once"
	}
	return text
}

func (n *Join) describeBound() string {
	return fmt.Sprintf(" within (%s, %s) of %s and %s", calendar.Span(n.Right.Reach), calendar.Span(n.Left.Reach), n.Left.Named, n.Right.Named)
}

func (n *Sort) describe() string {
	text := strings.TrimSpace("Sort " + describeKeys(n.Keys))
	if n.EachStep {
		text += " in each step"
	}
	return text
}

func (n *Top) describe() string {
	return (&Limit{Start: n.Start, End: n.End}).describe() + " by " + describeKeys(n.Keys) + ", shown as it changes"
}

func (n *Changes) describe() string {
	if n.Every > 0 {
		return "Changes every " + calendar.Span(n.Every)
	}
	return "Changes"
}

func describeKeys(sortKeys []SortKey) string {
	var keys []string
	for _, key := range sortKeys {
		keys = append(keys, key.Column.String()+key.direction().String())
	}
	return strings.Join(keys, ", ")
}

func (n *Limit) describe() string {
	text := fmt.Sprint("Limit ", n.End-n.Start)
	if n.End == unlimited {
		text = "Limit all"
	}
	if n.Start > 0 {
		text += fmt.Sprint(" offset ", n.Start)
	}
	return text
}

// String names the exchange's grouping.
func (e *Exchange) String() string {
	return []string{"fields(" + list(e.Keys) + ")", "shuffle", "global", "broadcast"}[e.Grouping]
}
