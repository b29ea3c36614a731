package flink

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/expr"
	"stsql/internal/flink/dialect"
	"stsql/planner"
)

// ranking is the first rows of each key.
type ranking struct {
	keys  []string
	order string
	limit int64
	// sortedBy has the keys of the order, unless that is by time or within a window.
	sortedBy []planner.SortKey
	// output, if set, takes the numbers.
	output *expr.Column
}

func overClause(keys []string, order string) string {
	if len(keys) == 0 {
		return " OVER (ORDER BY " + order
	}
	return " OVER (PARTITION BY " + strings.Join(keys, ", ") + " ORDER BY " + order
}

// numbered writes a ranking in the one form that Flink recognises: ROW_NUMBER in a subquery, and a bound on it outside.
func (t *translator) numbered(b block, wanted []ref, r ranking) block {
	number := ref{column: r.output}
	if r.output == nil {
		number.column = expr.NewColumn("place", column.BigInt)
	}
	b.sql[number], b.isView = "ROW_NUMBER()"+overClause(r.keys, r.order)+")", false
	listed, limit := append(slices.Clone(wanted), number), fmt.Sprint(r.limit)
	if r.limit == 1 && r.sortedBy != nil {
		// With a constant 1, Flink 2.2 takes this for keeping the first row, and does not take the earlier leaders back.
		one := ref{column: expr.NewColumn("one", column.BigInt)}
		b.sql[one] = "CAST(GREATEST(1, CAST(" + b.sql[ref{column: r.sortedBy[0].Column}] + " IS NULL AS INT)) AS BIGINT)"
		listed, limit = append(listed, one), t.alias(one)
	}
	inner := b.query(t.items(b, listed))
	outer := t.reading("(\n  "+strings.ReplaceAll(inner, "\n", "\n  ")+"\n)", wanted, b.updates)
	outer.where = []string{t.alias(number) + " <= " + limit}
	return t.view(outer, wanted)
}

func orderBy(b block, keys []planner.SortKey) string {
	var parts []string
	for _, key := range keys {
		direction, nulls := " ASC", " NULLS LAST"
		if key.Descending {
			direction = " DESC"
		}
		if key.NullsFirst {
			nulls = " NULLS FIRST"
		}
		parts = append(parts, b.sql[ref{column: key.Column}]+direction+nulls)
	}
	return strings.Join(parts, ", ")
}

func keyValues(keys []planner.SortKey) (refs []ref) {
	for _, key := range keys {
		refs = append(refs, ref{column: key.Column})
	}
	return refs
}

// turnOf returns what is needed of an input to take its rows in turn, and the SQL of that order over a view of it.
func (t *translator) turnOf(at planner.EventTime) (needed []ref, order string) {
	if at.Time == nil || at.ByClock {
		return nil, "PROCTIME()"
	}
	return []ref{rowtime(at.Time)}, t.alias(rowtime(at.Time))
}

// sharingTurn is viewOf for a node that takes rows in turn. A row's turn and its time are one rowtime to Flink.
func (t *translator) sharingTurn(input planner.Node, wanted, turn []ref) (block, error) {
	b, err := t.build(input, slices.Concat(wanted, turn))
	if err != nil {
		return b, err
	}
	isTurn := func(r ref) bool { return r.isRowtime && len(turn) > 0 && b.sql[r] == b.sql[turn[0]] }
	view := t.view(b, append(slices.DeleteFunc(slices.Clone(wanted), isTurn), turn...))
	for _, r := range wanted {
		if isTurn(r) {
			view.sql[r] = view.sql[turn[0]]
		}
	}
	return view, nil
}

func (t *translator) dedup(n *planner.Dedup, wanted []ref) (block, error) {
	if n.Within > 0 {
		return block{}, dialect.Refuse("DEDUP with within", ttlAlternative, "DEDUP")
	} else if n.TTL > 0 {
		return block{}, refuseTTL()
	}
	turn, order := t.turnOf(n.Turn)
	b, err := t.sharingTurn(n.Input, slices.Concat(wanted, values(n.Keys...)), turn)
	if err != nil {
		return b, err
	}
	return t.numbered(b, wanted, ranking{keys: b.list(values(n.Keys...)), order: order + " ASC", limit: 1}), nil
}

func (t *translator) rank(n *planner.Rank, wanted []ref) (b block, err error) {
	keys := ownKeys(n.Sequence)
	switch name := strings.ToUpper(n.Name); {
	case name != "ROW_NUMBER":
		return b, dialect.Refuse(name, "use ROW_NUMBER, with keys that leave no ties", name)
	case n.Limit == math.MaxInt64 || len(keys) == 0:
		return b, dialect.Refuse("ROW_NUMBER with no limit or no order", "give it an ORDER BY, and bound it with QUALIFY … <= n", name)
	case n.TTL > 0:
		return b, refuseTTL()
	case n.Closes && n.Updates:
		return b, dialect.Refuse("EMIT CHANGES of the ranks in a window", "leave it out, so that they come when the window closes", "EMIT")
	}
	passed := among(wanted, n.Input.Columns())
	inputs := slices.Concat(slices.DeleteFunc(slices.Clone(passed), func(r ref) bool { return r.isRowtime }), values(n.Keys...), keyValues(keys))
	r := ranking{limit: n.Limit, output: n.Output}
	if n.Closes {
		w := &planner.Window{Of: n.Time, Grid: calendar.Grid{Slide: 1, Size: 1, Zone: time.UTC}}
		if b, err = t.windowInput(n.Input, w, nil, inputs); err == nil {
			r.keys, err = []string{"window_start", "window_end"}, t.addWindowTimes(b, w, passed)
		}
	} else if err = withoutRowtimes(passed); err == nil {
		b, err = t.viewOf(n.Input, inputs)
		b.updates, r.sortedBy = true, keys
	}
	if err != nil {
		return b, err
	}
	r.keys, r.order = append(r.keys, b.list(values(n.Keys...))...), orderBy(b, keys)
	return t.numbered(b, wanted, r), nil
}

func (t *translator) limit(n *planner.Limit, wanted []ref) (block, error) {
	input := n.Input
	if pruning, ok := input.(*planner.Project); ok && len(among(wanted, pruning.Input.Columns())) == len(wanted) {
		input = pruning.Input
	}
	var keys []planner.SortKey
	if sort, ok := input.(*planner.Sort); ok {
		keys = sort.Keys
	}
	return t.top(input, keys, n.Start, n.End, wanted)
}

func (t *translator) top(input planner.Node, keys []planner.SortKey, start, end int64, wanted []ref) (block, error) {
	if keys = ownKeys(keys); len(keys) == 0 {
		return block{}, dialect.Refuse("LIMIT with no ORDER BY", "say which rows come first", "LIMIT", "FETCH")
	} else if start > 0 || end == math.MaxInt64 { // Flink's would take back rows that it has never given
		return block{}, dialect.Refuse("OFFSET", "number the rows with QUALIFY ROW_NUMBER() OVER (…) <= n, and skip the first where they are read", "OFFSET")
	}
	if err := withoutRowtimes(wanted); err != nil {
		return block{}, err
	}
	b, err := t.viewOf(input, slices.Concat(wanted, keyValues(keys)))
	if err != nil {
		return b, err
	}
	b.updates = true
	return t.numbered(b, wanted, ranking{order: orderBy(b, keys), sortedBy: keys, limit: end}), nil
}
