package join

import "stsql/internal/source"

// Versions says that the right rows of a join with Last are the versions of a table's rows, and that its keys
// are the table's. A left row tries only the latest version: no earlier one stands in if the conditions turn it down.
type Versions struct {
	// Deleted and Position are the places of the columns of those names in source.Spec.
	Deleted, Position int
}

// isDeletion reports whether a right row ends its key's version, and starts none.
func (l *lastJoin) isDeletion(row int32) bool {
	return l.Versions != nil && l.sides[1].rows.Columns[l.Versions.Deleted].Ints[row] != 0
}

// isOvertaken reports whether a right row is a deletion that was written before the version which it would end.
// That can be, since a deletion's time is only that which its split had reached.
func (l *lastJoin) isOvertaken(r timedRow) bool {
	if !l.isDeletion(r.row) {
		return false
	}
	at := l.history.latest(l.keyOf[1][r.row], r.time)
	positions := l.sides[1].rows.Columns[l.Versions.Position].Ints
	return at != 0 && source.Precedes(positions[r.row], positions[l.history.entries[at].row])
}
