package flink

import (
	"fmt"
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/flink/dialect"
	"stsql/planner"
)

// over writes a view for each frame, since Flink takes only one in a SELECT.
func (t *translator) over(n *planner.Over, wanted []ref) (block, error) {
	if err := checkOver(n); err != nil {
		return block{}, err
	}
	wanted = slices.Concat(wanted, t.cutRefs(n))
	kept := slices.Concat(among(wanted, n.Input.Columns()), values(n.Keys...))
	var frames []string
	calls := map[string][]planner.OverCall{}
	for _, call := range n.Calls {
		frame, err := frameOf(call, n)
		if err != nil {
			return block{}, err
		}
		if kept = append(kept, values(call.Arg)...); calls[frame] == nil {
			frames = append(frames, frame)
		}
		calls[frame] = append(calls[frame], call)
	}
	turn, order := t.turnOf(n.Time)
	b, err := t.sharingTurn(n.Input, kept, turn)
	if err != nil {
		return b, err
	}
	if b.updates {
		return b, dialect.Refuse("OVER of rows that may be taken back", "apply it to the stream before that is grouped or joined", "OVER")
	}
	kept = append(kept, turn...)
	for i, frame := range frames {
		over := overClause(b.list(values(n.Keys...)), order) + frame + ")"
		for _, call := range calls[frame] {
			output := ref{column: call.Output}
			b.sql[output], kept = overSQL(b, call, over), append(kept, output)
		}
		if i == len(frames)-1 {
			kept = wanted
		}
		b = t.view(b, kept)
	}
	return t.afterCut(n, b)
}

func checkOver(n *planner.Over) error {
	isInTimeOrder := len(n.Order) == 0 || len(n.Order) == 1 && !n.Order[0].Descending && n.Time.Time != nil
	switch {
	case n.TTL > 0:
		return refuseTTL()
	case n.Updates || n.Closes || !isInTimeOrder:
		return dialect.Refuse("OVER in any order but that of the event time alone, and LEAD", "ORDER BY the WATERMARK column; rank by other keys with QUALIFY ROW_NUMBER() OVER (…) <= n", "OVER")
	}
	return nil
}

func frameOf(call planner.OverCall, n *planner.Over) (string, error) {
	f := call.Frame
	switch name := strings.ToUpper(call.Name); name {
	case "RANK", "DENSE_RANK":
		return "", dialect.Refuse(name, "use ROW_NUMBER", name)
	case "LAG":
		return "", nil
	case "ROW_NUMBER":
	default:
		if err := checkAggregate(call.AggregateCall); err != nil {
			return "", err
		}
	}
	unit, start := " ROWS", fmt.Sprint(f.Rows)
	if f.Range && !n.ByArrival || f.Edge != nil {
		unit = " RANGE"
	}
	var err error
	if f.Unbounded {
		start = "UNBOUNDED"
	} else if f.Edge != nil && f.Of.Column.Type() != column.Timestamp {
		err = dialect.Refuse("a RANGE over numbers", "order by a TIMESTAMP", "RANGE")
	} else if unit == " RANGE" {
		start, err = dialect.Interval(f.Span)
	}
	return unit + " BETWEEN " + start + " PRECEDING AND CURRENT ROW", err
}

func overSQL(b block, call planner.OverCall, over string) string {
	switch call.Name {
	case "row_number": // Flink takes that name only for a top-N
		return "COUNT(*)" + over
	case "lag":
		return fmt.Sprintf("LAG(%s, %d)%s", b.sql[ref{column: call.Arg}], call.Frame.Rows, over)
	}
	return aggregateSQL(b, call.AggregateCall, over)
}
