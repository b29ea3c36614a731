package oracle

import "slices"

// keyedTable has a stream's columns, of which the first is its key. It keeps all that it has ever held.
type keyedTable struct {
	name     string
	versions []version
}

type version struct {
	turn int
	rows []row
}

func (k *keyedTable) create() string {
	return "CREATE TABLE " + k.name + " (" + streamColumnsSQL + ", PRIMARY KEY (k))"
}

func (k *keyedTable) from(p *printer) string {
	if !slices.Contains(p.tables, k) {
		p.tables = append(p.tables, k)
	}
	return k.name
}

func (k *keyedTable) eval(*tally) []row { return slices.Clone(k.at(lastTurn)) }

func (k *keyedTable) at(turn int) []row {
	for _, v := range slices.Backward(k.versions) {
		if v.turn <= turn {
			return v.rows
		}
	}
	return nil
}

func (k *keyedTable) upsert(turn int, added []row) (sql string) {
	rows := k.at(turn)
	for _, r := range added {
		rows = append(keep(rows, func(old row) bool { return old[0] != r[0] }), r)
	}
	k.versions = append(k.versions, version{turn, rows})
	return "INSERT INTO " + k.name + " " + valuesSQL(added)
}

func (k *keyedTable) delete(turn int, where expr) (sql string) {
	k.versions = append(k.versions, version{turn, keep(k.at(turn), func(r row) bool { return !where.holds(r) })})
	return "DELETE FROM " + k.name + " WHERE " + where.sql
}

// lookup joins each left row with the table as it was when that row was read.
type lookup struct {
	*join
	table *keyedTable
	time  expr // of the left rows
	// tableFirst writes the sides the other way round.
	tableFirst bool
}

func (l lookup) from(p *printer) string {
	written := *l.join
	if l.tableFirst {
		written.left, written.right = l.right, l.left
		if l.kind == leftJoin {
			written.kind = rightJoin
		}
	}
	return written.from(p)
}

func (l lookup) eval(t *tally) (rows []row) {
	for _, r := range l.left.source.eval(t) {
		one := *l.join
		one.left.source, one.right.source = givenRows{rows: []row{r}}, givenRows{rows: l.table.at(l.time.eval(r).(stamp).read)}
		rows = append(rows, one.eval(t)...)
	}
	return rows
}

// givenRows is a source that is only ever evaluated.
type givenRows struct {
	source
	rows []row
}

func (g givenRows) eval(*tally) []row { return g.rows }
