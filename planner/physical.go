package planner

import (
	"slices"

	"stsql/internal/expr"
)

// Stage is operators that run in one goroutine for each partition, with no exchange between them.
type Stage struct {
	// Scan is what the stage reads, unless it has Inputs: one, or a join's two.
	Scan   *Scan
	Inputs []*Exchange
	Steps  []Step
	// Output is nil for the last stage. Clock turns the stage's watermark on the way out.
	Output *Exchange
	Clock  Clock
	// Single says that the stage has one partition.
	Single      bool
	SkipsErrors bool
}

// Step is one operator: a node, or for a node that takes several, a phase of it.
type Step struct {
	Node  Node
	Phase Phase
}

// Phase is a part of a node's work.
type Phase int

// The phases. All but Main run before the exchange.
const (
	Main          Phase = iota
	AssignWindows       // of a window
	Combine             // of an Aggregate
	DropBehind          // of a Sort or a session
)

// Grouping is how an exchange shares out rows.
type Grouping int

// The groupings.
const (
	Fields    Grouping = iota // by the key group of some columns
	Shuffle                   // evenly, to any partition
	Global                    // all to one partition
	Broadcast                 // all to every partition
)

// Exchange carries rows from the partitions of one or more stages to those of another.
type Exchange struct {
	Grouping Grouping
	// Keys are the columns of a Fields grouping, and KeyIndexes their places in a batch.
	Keys       []*expr.Column
	KeyIndexes []int
}

// stager cuts a logical plan into stages. It works on open stages, whose output has no place
// yet. A union has several, so that it needs no exchange of its own.
type stager struct {
	stages      []*Stage
	skipsErrors bool
}

func cutIntoStages(root Node, skipsErrors bool) []*Stage {
	s := &stager{skipsErrors: skipsErrors}
	s.gather(s.open(root))
	return s.stages
}

func (s *stager) open(node Node) []*Stage {
	switch n := node.(type) {
	case *Scan:
		return s.add(&Stage{Scan: n, SkipsErrors: n.SkipsErrors})
	case *Union:
		var open []*Stage
		for _, branch := range n.Branches {
			open = append(open, turn(s.open(branch.Project), branch.Clock)...)
		}
		return open
	case *Aggregate:
		return s.aggregate(n)
	case *Windows:
		return s.windows(n)
	case *Join:
		return s.join(n)
	case *Upsert:
		return extend(s.reading([]*Exchange{byKeys(n.Keys, n.Columns())}, s.open(n.Input)), n, Main)
	case Keyed:
		return s.keyed(n)
	case *Sort:
		open := s.open(n.Input)
		if n.ByTime != nil {
			if turn(open, n.ByTime.clock()); n.ByTime.Arrival != nil {
				extend(open, n, DropBehind)
			}
		}
		if n.ByKey {
			return extend(s.reading([]*Exchange{byKeys(n.Within, n.Columns())}, open), n, Main)
		}
		return extend(s.gather(open), n, Main)
	case *Limit, *Top, *Changes:
		return extend(s.gather(s.open(n.inputs()[0])), n, Main)
	}
	return extend(s.open(node.inputs()[0]), node, Main)
}

func (s *stager) add(stage *Stage) []*Stage {
	s.stages = append(s.stages, stage)
	return []*Stage{stage}
}

func extend(open []*Stage, node Node, phase Phase) []*Stage {
	for _, stage := range open {
		stage.Steps = append(stage.Steps, Step{node, phase})
	}
	return open
}

func turn(open []*Stage, clock Clock) []*Stage {
	for _, stage := range open {
		stage.Clock = stage.Clock.then(clock)
	}
	return open
}

// reading starts the stage that reads each list of open stages through its exchange.
// It skips bad rows if all its sources do.
func (s *stager) reading(exchanges []*Exchange, inputs ...[]*Stage) []*Stage {
	allSkip := true
	for i, open := range inputs {
		for _, stage := range open {
			stage.Output, allSkip = exchanges[i], allSkip && stage.SkipsErrors
		}
	}
	return s.add(&Stage{Inputs: exchanges, Single: exchanges[0].Grouping == Global, SkipsErrors: s.skipsErrors || allSkip})
}

// gather brings all rows to one partition.
func (s *stager) gather(open []*Stage) []*Stage {
	if len(open) == 1 && open[0].Single && open[0].Clock == (Clock{}) {
		return open
	}
	return s.reading([]*Exchange{{Grouping: Global}}, open)
}

// byKeys returns the exchange that brings equal keys together.
func byKeys(keys, layout []*expr.Column) *Exchange {
	if len(keys) == 0 {
		return &Exchange{Grouping: Global}
	}
	exchange := &Exchange{Grouping: Fields, Keys: keys}
	for _, key := range keys {
		exchange.KeyIndexes = append(exchange.KeyIndexes, slices.Index(layout, key))
	}
	return exchange
}

// beforeWindow adds what the node of a window does to each row before any exchange.
func beforeWindow(open []*Stage, n Node, w *Window) {
	if turn(open, w.Of.clock()); w.Gap == 0 {
		extend(open, n, AssignWindows)
	} else if w.Of.Arrival != nil {
		extend(open, n, DropBehind)
	}
}

func (s *stager) aggregate(n *Aggregate) []*Stage {
	open := s.open(n.Input)
	if n.Window != nil {
		beforeWindow(open, n, n.Window)
	} else if n.TTL > 0 {
		turn(open, n.Expiry.clock())
	}
	extend(open, n, Combine)
	return extend(s.reading([]*Exchange{byKeys(n.Keys, n.Keys)}, open), n, Main)
}

func (s *stager) join(n *Join) []*Stage {
	var left, right []*Stage
	if n.Left.Watermarked || n.Right.Watermarked {
		left, right = s.open(n.Left.Node), s.open(n.Right.Node)
	} else {
		// Scans with no watermark are read in the order of their stages. Once the right side,
		// usually the smaller, has ended, no left row has to be kept.
		right, left = s.open(n.Right.Node), s.open(n.Left.Node)
	}
	exchanges := []*Exchange{byKeys(n.Left.Keys, n.Left.Columns()), byKeys(n.Right.Keys, n.Right.Columns())}
	// A copy of a right row cannot tell whether another copy was matched, so this is only for joins
	// in which unmatched right rows are neither kept nor late. Nor would a left retraction find its row.
	if len(n.Left.Keys) == 0 && !n.Kind.KeepsRight() && n.Right.Arrival == nil && !Updates(n.Left.Node) {
		exchanges = []*Exchange{{Grouping: Shuffle}, {Grouping: Broadcast}}
	}
	if !n.Lookup {
		left, right = turn(left, n.Left.clock()), turn(right, n.Right.clock())
	}
	return extend(s.reading(exchanges, left, right), n, Main)
}
