package over

import "stsql/internal/column"

// ranks is ROW_NUMBER, RANK or DENSE_RANK.
type ranks struct {
	*history
	kind      Kind
	standings []standing // for each run
}

// standing is how many rows a run has had, and the result of the last.
type standing struct{ rows, rank int64 }

func (r *ranks) compute(rows []int32, out *column.Vector) []column.Fault {
	r.standings = column.Extend(r.standings, len(r.runs))
	for _, row := range rows {
		link := r.links[row]
		s := &r.standings[link.run]
		switch s.rows++; {
		case link.isPeer && r.kind != RowNumber:
		case r.kind == DenseRank:
			s.rank++
		default:
			s.rank = s.rows
		}
		out.Ints = append(out.Ints, s.rank)
	}
	return nil
}

func (r *ranks) oldest(int32) int32        { return 0 }
func (r *ranks) stateTypes() []column.Type { return []column.Type{column.BigInt, column.BigInt} }
func (r *ranks) reset()                    { r.standings = r.standings[:0] }
func (r *ranks) bytes() int                { return 16 * len(r.standings) }

func (r *ranks) save(runs []int32, state []*column.Vector) {
	r.standings = column.Extend(r.standings, len(r.runs))
	for _, run := range runs {
		s := r.standings[run]
		state[0].Ints, state[1].Ints = append(state[0].Ints, s.rows), append(state[1].Ints, s.rank)
	}
}

func (r *ranks) restore(rows []int32, state []*column.Vector) {
	r.standings = column.Extend(r.standings, len(r.runs))
	for i, row := range rows {
		r.standings[r.links[row].run] = standing{state[0].Ints[i], state[1].Ints[i]}
	}
}
