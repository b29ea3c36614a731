package exec

import (
	"slices"

	"stsql/internal/source"
	"stsql/join"
	"stsql/planner"
)

// figures is the counts that last through a restart. Times, peaks and samples start afresh.
type figures struct {
	RowsOut int64
	Bad     source.Tally
	// Late has the rows, and how far behind they were, of each counter.
	Late [][2]int64
	// Duplicates has the rows that each DEDUP and RESEQUENCE has dropped.
	Duplicates []int64 `json:",omitempty"`
	// Rows has, for each stage, the rows that have come into each step and then out of the last.
	Rows    [][]int64
	Matches [][2]join.Fates `json:",omitempty"`
}

func (j *Job) figures() figures {
	f := figures{RowsOut: j.sink.rows}
	f.Bad.Rows, f.Bad.Example = j.skipped.Total()
	for _, l := range j.late {
		rows, behind := l.Total()
		f.Late = append(f.Late, [2]int64{rows, behind})
	}
	for _, d := range j.duplicates {
		f.Duplicates = append(f.Duplicates, d.Load())
	}
	for _, s := range j.stages {
		rows := make([]int64, len(s.Steps)+1)
		for _, p := range s.partitions {
			for step, meters := range p.meters {
				for _, m := range meters {
					rows[step] += m.rows
				}
			}
		}
		for step := range s.earlierRows {
			rows[step] += s.earlierRows[step]
		}
		f.Rows = append(f.Rows, rows)
	}
	for _, m := range j.allMatches() {
		left, right := m.Counts()
		f.Matches = append(f.Matches, [2]join.Fates{left, right})
	}
	return f
}

func (j *Job) allMatches() (all []*join.Matches) {
	for _, s := range j.stages {
		if len(s.Inputs) == 2 && j.Diagnoses {
			all = append(all, j.matches[s.Steps[0].Node.(*planner.Join)])
		}
	}
	return all
}

// restoreFigures leaves out those that no longer fit, since the query may have been replaced.
func (j *Job) restoreFigures(f figures) {
	if j.sink.rows = f.RowsOut; f.Bad.Rows > 0 {
		j.skipped.Add(int(f.Bad.Rows), f.Bad.Example)
	}
	for i, l := range j.late {
		if l.Reset(0, 0); len(f.Late) == len(j.late) {
			l.Reset(f.Late[i][0], f.Late[i][1])
		}
	}
	for i, d := range j.duplicates {
		if d.Store(0); len(f.Duplicates) == len(j.duplicates) {
			d.Store(f.Duplicates[i])
		}
	}
	if slices.EqualFunc(f.Rows, j.stages, func(rows []int64, s *stage) bool { return len(rows) == len(s.Steps)+1 }) {
		for i, s := range j.stages {
			s.earlierRows = f.Rows[i]
		}
	}
	if all := j.allMatches(); len(all) == len(f.Matches) {
		for i, m := range all {
			m.Reset(f.Matches[i][0], f.Matches[i][1])
		}
	}
}
