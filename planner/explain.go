package planner

import (
	"fmt"
	"math"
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
			lines = append(lines, "     "+step.describe())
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
		grouping := []string{"fields(" + list(exchange.Keys) + ")", "shuffle", "global", "broadcast"}[exchange.Grouping]
		inputs = append(inputs, strings.Join(numbers, ", ")+" by "+grouping)
	}
	return strings.Join(inputs, " and ")
}

func (s Step) describe() string {
	switch s.Phase {
	case AssignWindows:
		return "assign windows"
	case Combine:
		return "pre-aggregate"
	case DropBehind:
		return "leave out behind rows"
	}
	switch n := s.Node.(type) {
	case *Aggregate:
		if n.Window == nil {
			return "aggregate; keeps each key until the input ends"
		}
		return "window; keeps each key's panes " + until(n.Window.Of, "reaches the end of their last window")
	case *Join:
		if n.Left.Time == nil {
			return "join; keeps each side's rows until the other side ends (no time bound)"
		}
		return "join; keeps left rows " + until(n.Right.EventTime, "is "+calendar.Span(n.Left.Reach)+" past them") +
			", and right rows " + until(n.Left.EventTime, "is "+calendar.Span(n.Right.Reach)+" past them")
	case *Sort:
		if n.Needed > 0 {
			return "sort; keeps the first " + diag.Count(n.Needed, "row")
		} else if n.ByTime == nil {
			return "sort; keeps all rows until the input ends"
		}
		return "sort; keeps rows " + until(*n.ByTime, "is past them")
	case *Limit:
		return "limit"
	case *Filter:
		return "filter"
	}
	return "project"
}

func until(t EventTime, event string) string {
	if !t.Watermarked {
		return "until the input ends (no watermark)"
	}
	return "until the watermark of " + t.Named.String() + " " + event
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
	return text
}

func (n *Join) describe() string {
	text := "Join " + strings.ToLower(n.Kind.String())
	if n.Left.Time != nil {
		text += fmt.Sprintf(" within (%s, %s) of %s and %s", calendar.Span(n.Right.Reach), calendar.Span(n.Left.Reach), n.Left.Named, n.Right.Named)
	}
	var conditions []string
	for i, key := range n.Left.Keys {
		conditions = append(conditions, fmt.Sprintf("%s = %s", key, n.Right.Keys[i]))
	}
	if conditions = append(conditions, operands(n.Conditions, len(conditions) > 0)...); len(conditions) > 0 {
		text += " on " + strings.Join(conditions, " AND ")
	}
	return text
}

func (n *Sort) describe() string {
	var keys []string
	for _, key := range n.Keys {
		text := key.Column.String()
		if key.Descending {
			text += " DESC"
		}
		if key.NullsFirst && !key.Descending {
			text += " NULLS FIRST"
		} else if key.Descending && !key.NullsFirst {
			text += " NULLS LAST"
		}
		keys = append(keys, text)
	}
	return "Sort " + strings.Join(keys, ", ")
}

func (n *Limit) describe() string {
	text := fmt.Sprint("Limit ", n.End-n.Start)
	if n.End == math.MaxInt64 {
		text = "Limit all"
	}
	if n.Start > 0 {
		text += fmt.Sprint(" offset ", n.Start)
	}
	return text
}
