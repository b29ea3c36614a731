package planner

import (
	"fmt"
	"slices"
	"strings"

	"stsql/internal/calendar"
	"stsql/internal/expr"
)

// Partitions is the input of calls with OVER, by their PARTITION BY and ORDER BY.
type Partitions struct {
	Input Node
	Keys  []*expr.Column
	// Order tells which rows are peers, and Sequence is that with its ties broken.
	Order, Sequence []SortKey
	// Time is what the node's watermark speaks of. It is zero if the node needs none.
	Time EventTime
	// Closes says that Time is one of the Keys, and a bound of an earlier window.
	Closes bool
	// Updates says that results are shown before they are final.
	Updates bool
	// TTL, unless it is 0, is how long a key is kept after its last row.
	TTL int64
}

// Over adds a column for each call. Unless it Updates, its input has each key's rows in order.
type Over struct {
	Partitions
	Calls []OverCall
	// ByArrival says that no two rows are peers.
	ByArrival bool
}

// OverCall is an aggregate, LAG or a rank. Only an aggregate has a Function.
type OverCall struct {
	AggregateCall
	Frame Frame
}

// Frame is the rows that a call looks at. It ends at the current row or, if it is a Range, at its last peer.
// Unless it is Unbounded it starts Rows before, or at the first row that Of does not put before the value of Edge,
// or else at the first peer.
type Frame struct {
	Range, Unbounded bool
	Rows             int64
	Of               SortKey
	Edge             *expr.Column
	// Span is how long before Of the Edge lies, if that is a time.
	Span int64
}

// Rank passes the rows of each key whose rank is at most Limit.
type Rank struct {
	Partitions
	Name  string
	Limit int64
	// Output has the ranks. It is nil if nothing needs them.
	Output *expr.Column
}

func (p Partitions) inputs() []Node       { return []Node{p.Input} }
func (p Partitions) keys() []*expr.Column { return p.Keys }
func (p Partitions) clock() Clock         { return p.Time.clock() }
func (p Partitions) updates() bool        { return p.Updates }

func (p Partitions) prunedInput(needed columnSet) Node {
	needed = needed.with(p.Keys...).with(p.Time.Time)
	for _, key := range p.Sequence {
		needed[key.Column] = true
	}
	if sort, ok := p.Input.(*Sort); ok && sort.ByKey {
		return prune(sort, needed)
	}
	input := prune(p.Input, needed.with(p.Time.Arrival)) // without which a scan would have no watermark
	return withExactly(input, needed.among(input.Columns()))
}

func (p Partitions) describe() string {
	var parts []string
	if len(p.Keys) > 0 {
		parts = append(parts, "partition by "+list(p.Keys))
	}
	if len(p.Order) > 0 {
		parts = append(parts, "order by "+describeKeys(p.Order))
	}
	text := "over (" + strings.Join(parts, " ") + ")"
	if p.TTL > 0 {
		text += " with state_ttl " + calendar.Span(p.TTL)
	}
	if p.Updates {
		text += ", shown as it changes"
	}
	return text
}

// lifetime says how long a key is kept.
func (p Partitions) lifetime() string {
	switch {
	case p.Closes:
		return until(p.Time, "is past its window")
	case p.TTL > 0:
		return until(p.Time, "is "+calendar.Span(p.TTL)+" past its last row") + " (state_ttl)"
	case Updates(p.Input):
		return "until they are taken back"
	}
	return "until the input ends"
}

// Columns returns the input's columns and the results.
func (n *Over) Columns() []*expr.Column {
	columns := slices.Clone(n.Input.Columns())
	for _, call := range n.Calls {
		columns = append(columns, call.Output)
	}
	return columns
}

func (n *Over) withInput(input Node) Node {
	over := *n
	over.Input = input
	return &over
}

func (n *Over) pruned(needed columnSet) Node {
	over := *n
	over.Calls = slices.DeleteFunc(slices.Clone(n.Calls), func(call OverCall) bool { return !needed[call.Output] })
	for _, call := range over.Calls {
		needed = needed.with(call.Arg, call.Frame.Of.Column, call.Frame.Edge)
	}
	over.Input = n.prunedInput(needed)
	return &over
}

// Memory returns how far back in Time the frames reach, if that is known. A key can be forgotten that long after its last row.
func (n *Over) Memory() (span int64, known bool) {
	if n.Closes || n.Time.Time == nil {
		return 0, n.Closes
	}
	for _, call := range n.Calls {
		f := call.Frame
		if f.Unbounded || !f.Range || f.Edge != nil && f.Of.Column != n.Time.Time {
			return 0, false
		}
		span = max(span, f.Span)
	}
	return span, true
}

func (n *Over) name() string { return "over" }

func (n *Over) describe() string {
	return "Compute " + list(n.Columns()[len(n.Input.Columns()):]) + " " + n.Partitions.describe()
}

func (n *Over) bound() string {
	if n.Updates {
		return "keeps all of each key's rows " + n.lifetime()
	}
	if span, known := n.Memory(); known && !n.Closes && n.TTL == 0 {
		return "keeps each key's frames " + until(n.Time, "is "+calendar.Span(span)+" past its last row")
	}
	return "keeps each key's frames " + n.lifetime()
}

// Columns returns the input's columns and the rank.
func (n *Rank) Columns() []*expr.Column {
	if n.Output == nil {
		return n.Input.Columns()
	}
	return append(slices.Clip(n.Input.Columns()), n.Output)
}

func (n *Rank) withInput(input Node) Node {
	rank := *n
	rank.Input = input
	return &rank
}

func (n *Rank) pruned(needed columnSet) Node {
	rank := *n
	if rank.Input = n.prunedInput(needed); !needed[n.Output] {
		rank.Output = nil
	}
	return &rank
}

func (n *Rank) name() string { return "rank" }

func (n *Rank) describe() string {
	text := "Rank by " + strings.ToUpper(n.Name) + "()"
	if n.Limit < unlimited {
		text += fmt.Sprint(" <= ", n.Limit)
	}
	return text + " " + n.Partitions.describe()
}

func (n *Rank) keepsAll() bool { return n.Limit == unlimited || Updates(n.Input) }

func (n *Rank) bound() string {
	if n.keepsAll() {
		return "keeps all of each key's rows " + n.lifetime()
	}
	return fmt.Sprintf("keeps each key's rows up to rank %d %s", n.Limit, n.lifetime())
}

const windowAdvice = "put the window_end of a window of time in PARTITION BY"

func (b *binder) overWarning(n *Over) string {
	const grows = "the state of %s can grow without bound, since it keeps %s"
	if sort, ok := n.Input.(*Sort); n.Closes || !b.grows(n.Input) || ok && sort.ByKey && sort.ByTime == nil && !sort.EachStep {
		return ""
	}
	if n.Updates {
		return fmt.Sprintf(grows, "OVER", "every row to correct the results; ORDER BY an event time that has a watermark, or "+windowAdvice)
	}
	for _, call := range n.Calls {
		if call.Frame.Unbounded && call.Function.Collects {
			return fmt.Sprintf(grows, call.Output.Name, "every value; give it a frame, such as ROWS 100 PRECEDING")
		}
	}
	if _, known := n.Memory(); known || n.TTL > 0 || len(n.Keys) == 0 {
		return ""
	}
	return fmt.Sprintf(grows, "OVER (PARTITION BY "+list(n.Keys)+")", "every key; if new keys keep coming, forget quiet ones with "+ttlAdvice)
}

func (b *binder) rankWarning(n *Rank) string {
	const grows = "the state of %s() can grow without bound, since it keeps %s"
	switch name := strings.ToUpper(n.Name); {
	case n.Closes || !b.isEndless(n.Input):
	case !n.Updates && !waitsForEnd(n.Input):
		return "with EMIT FINAL, " + name + "() gives nothing until its input ends, and its state can grow without bound; use EMIT CHANGES, or " + windowAdvice
	case !b.grows(n.Input):
	case Updates(n.Input):
		return fmt.Sprintf(grows, name, "every row of an updating result, as any may move up; "+windowAdvice)
	case n.Limit == unlimited:
		return fmt.Sprintf(grows, name, "every row; add a limit, as in QUALIFY "+name+"() OVER (…) <= 10")
	case len(n.Keys) > 0 && n.TTL == 0:
		return fmt.Sprintf(grows, name, "every key; if new keys keep coming, "+windowAdvice+", or drop quiet keys from the result with "+ttlAdvice)
	}
	return ""
}
