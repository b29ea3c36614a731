package exec

import (
	"time"

	"stsql/internal/operator"
	"stsql/internal/source"
	"stsql/internal/stats"
	"stsql/join"
	"stsql/planner"
)

// Snapshot is a job's figures at a moment between two steps. It does not change.
type Snapshot struct {
	Plan *planner.Plan
	Zone *time.Location
	// Now is the clock's time.
	Now     int64
	RowsOut int64
	// MemoryLimit is that of the Config.
	MemoryLimit int64
	Bad         source.Tally
	Late        []Lateness
	Scans       []Scan
	// Operators has the steps of each stage in turn, starting with its scan if it has one.
	Operators []Operator
}

// Scan is one scan of a Snapshot.
type Scan struct {
	*planner.Scan
	source.Report
}

// Operator is one step of a stage, with all its partitions.
type Operator struct {
	planner.Step
	Stage           int // counted from 1
	RowsIn, RowsOut int64
	// Duplicates is how many rows a DEDUP or a RESEQUENCE has dropped.
	Duplicates int64
	// Partitions has the rows that came into each. It is empty for a scan, which has none of its own.
	Partitions []int64
	Time       time.Duration
	// Peak is the sum of each partition's greatest State.
	State, Peak stats.Size
	// Due is the least watermark at which a result will come, or operator.End.
	// Input is the number of the input that it is for, and Watermark how far that has come.
	Due, Watermark int64
	Input          int
	HotKeys        []stats.HotKey
	Matches        *join.Matches
	Fetches        *join.FetchCounts
}

// Snapshot returns the job's figures. If a step does not end within patience, they are earlier ones.
func (j *Job) Snapshot(patience time.Duration) *Snapshot {
	j.wanted.Store(true)
	select {
	case j.busy <- struct{}{}:
		defer j.unlock()
		if j.wanted.Store(false); j.stages != nil {
			j.latest.Store(j.snapshot())
		}
	case <-time.After(patience):
	}
	return j.latest.Load()
}

func (j *Job) snapshot() *Snapshot {
	s := &Snapshot{Plan: j.plan, Zone: j.Zone, Now: j.Clock.Now().UnixMicro(), RowsOut: j.sink.rows, MemoryLimit: j.MemoryLimit}
	s.Bad.Rows, s.Bad.Example = j.skipped.Total()
	for _, l := range j.late {
		if rows, behind := l.Total(); rows > 0 {
			s.Late = append(s.Late, Lateness{Of: l.time, Operator: l.operator, Rows: rows, Behind: behind})
		}
	}
	for i, stage := range j.stages {
		if stage.scan != nil {
			report := stage.scan.Report()
			s.Scans = append(s.Scans, Scan{stage.Scan, report})
			s.Operators = append(s.Operators, Operator{
				Step: planner.Step{Node: stage.Scan}, Stage: i + 1, RowsIn: report.Rows, RowsOut: report.Passed, Time: report.Decoding, Due: operator.End,
			})
		}
		for step := range stage.Steps {
			o := stage.measure(step)
			if n, ok := o.Node.(*planner.Join); ok {
				o.Matches = j.matches[n]
			}
			if _, ok := o.Node.(*planner.Fetch); ok {
				o.Fetches = stage.fetchCounts(step)
			}
			if dropped := j.duplicatesOf(o.Node); dropped != nil {
				o.Duplicates = dropped.Load()
			}
			o.Stage = i + 1
			s.Operators = append(s.Operators, o)
		}
	}
	return s
}

func (s *stage) measure(step int) Operator {
	const hotKeys = 3
	o := Operator{Step: s.Steps[step], Due: operator.End, Partitions: make([]int64, len(s.partitions))}
	if len(s.earlierRows) > 0 {
		o.RowsIn, o.RowsOut = s.earlierRows[step], s.earlierRows[step+1]
	}
	var samples []*stats.KeySample
	for i, p := range s.partitions {
		next := p.meters[step+1][0]
		o.RowsOut, o.Time = o.RowsOut+next.rows, o.Time-next.elapsed
		for input, m := range p.meters[step] {
			o.RowsIn, o.Partitions[i], o.Time = o.RowsIn+m.rows, o.Partitions[i]+m.rows, o.Time+m.elapsed
			if samples = append(samples, &m.sample); m.holder != nil {
				o.State, o.Peak = o.State.Plus(m.holder.Size()), o.Peak.Plus(m.peak)
				if due := m.holder.Due(); due < o.Due {
					o.Due, o.Watermark, o.Input = due, m.watermark, input
				}
			}
		}
	}
	o.HotKeys = stats.Hottest(samples, hotKeys)
	return o
}

// Totals is a Snapshot in a few numbers.
type Totals struct {
	RowsIn, Late int64
	// Read and Backlog are the splits' positions and backlogs, each in its own unit.
	Read, Backlog int64
	// Watermark is the least among the streams that have one, or operator.Start.
	Watermark int64
	State     stats.Size
}

// Totals sums the snapshot up.
func (s *Snapshot) Totals() Totals {
	t := Totals{Watermark: operator.End}
	for _, scan := range s.Scans {
		if t.RowsIn += scan.Rows; scan.Watermark != nil {
			t.Watermark = min(t.Watermark, scan.Progress)
		}
		for _, split := range scan.Splits {
			t.Read, t.Backlog = t.Read+split.Position, t.Backlog+split.Backlog
		}
	}
	if t.Watermark == operator.End {
		t.Watermark = operator.Start
	}
	for _, l := range s.Late {
		t.Late += l.Rows
	}
	for _, o := range s.Operators {
		t.State = t.State.Plus(o.State)
	}
	return t
}

// HoldsResults reports whether the operator has a result that waits for the watermark.
func (o Operator) HoldsResults() bool {
	n, isAggregate := o.Node.(*planner.Aggregate)
	return o.Due != operator.End && (!isAggregate || n.Window != nil)
}
