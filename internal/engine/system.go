package engine

import (
	"maps"
	"slices"

	"stsql/catalog"
	"stsql/exec"
	"stsql/internal/background"
	"stsql/internal/column"
	"stsql/internal/connector/local"
	"stsql/internal/diag"
	"stsql/internal/diagnose"
	"stsql/planner"
)

const (
	jobsName     = planner.SystemPrefix + "jobs"
	rejectedName = planner.SystemPrefix + "rejected"
)

type systemTable struct {
	fields []column.Field
	// rows gives those of one job. It is nil for a stream.
	rows func(j *job) [][]any
}

var systemTables = map[string]systemTable{
	jobsName: {
		slices.Concat(
			texts("name", "state", "target"), counts("rows_in", "rows_out", "late_rows", "bad_rows", "backlog"),
			fieldsOf(column.Timestamp, "watermark"), counts("state_rows", "state_bytes"), texts("error")),
		jobRows,
	},
	planner.SystemPrefix + "operators": {
		slices.Concat(
			texts("job"), counts("stage"), texts("operator", "detail"), counts("rows_in", "rows_out"), fieldsOf(column.Double, "seconds"),
			counts("state_rows", "state_bytes"), texts("bound", "partition_rows", "hot_keys"),
			fieldsOf(column.Double, "match_rate", "lateness_p50", "lateness_p99", "lateness_max")),
		operatorRows,
	},
	planner.SystemPrefix + "splits": {
		slices.Concat(texts("job", "stream", "split", "state"), counts("position", "backlog"), texts("unit"), counts("rows_in"), fieldsOf(column.Timestamp, "watermark")),
		splitRows,
	},
	rejectedName: {fields: background.RejectedFields},
}

func counts(names ...string) []column.Field { return fieldsOf(column.BigInt, names...) }

func (t systemTable) rowsOfAll(all jobs) (rows [][]any) {
	for _, j := range all.byName() {
		rows = append(rows, t.rows(j)...)
	}
	return rows
}

func (s *sources) System(name string) (*catalog.Stream, error) {
	table, known := systemTables[name]
	if names := slices.Sorted(maps.Keys(systemTables)); !known {
		return nil, diag.Errorf("unknown system table %s", name).OfKind(diag.UnknownObject).Hintf("they are %s", diag.List(names)).Suggest(name, names)
	}
	stream := catalog.NewStream(name, catalog.Origin{})
	stream.Store(table.fields)
	if s.kept[stream] = s.rejected; table.rows != nil {
		s.kept[stream] = local.Constant(table.fields, newRows(table.fields, table.rowsOfAll(s.jobs)))
	}
	return stream, nil
}

func jobRows(j *job) [][]any {
	state, err := j.State()
	var reason any
	if err != nil {
		reason = diag.From(err).Message
	}
	s := j.snapshot()
	t := s.Totals()
	return [][]any{{j.name, string(state), j.target, t.RowsIn, s.RowsOut, t.Late, s.Bad.Rows, t.Backlog, t.Watermark, t.State.Rows, t.State.Bytes, reason}}
}

func operatorRows(j *job) (rows [][]any) {
	s := j.snapshot()
	for _, o := range s.Operators {
		var matchRate any
		if o.Matches != nil {
			if left, _ := o.Matches.Counts(); left.Known > 0 {
				matchRate = float64(left.Matched) / float64(left.Known)
			}
		}
		rows = append(rows, append([]any{
			j.name, o.Stage, o.Name(), o.Detail(), o.RowsIn, o.RowsOut, o.Time.Seconds(), o.State.Rows, o.State.Bytes,
			orNull(o.Bound()), orNull(diagnose.PartitionRows(o)), orNull(diagnose.HotKeys(o)), matchRate,
		}, latenessSeconds(s, o)...))
	}
	return rows
}

func latenessSeconds(s *exec.Snapshot, o exec.Operator) []any {
	seconds := make([]any, 3)
	for _, scan := range s.Scans {
		if scan.Scan == o.Node && scan.Lateness.Count() > 0 {
			for i, share := range []float64{0.5, 0.99, 1} {
				seconds[i] = float64(scan.Lateness.Quantile(share)) / 1e6
			}
		}
	}
	return seconds
}

func splitRows(j *job) (rows [][]any) {
	for _, scan := range j.snapshot().Scans {
		for _, s := range scan.Splits {
			rows = append(rows, []any{j.name, orNull(scan.Stream), s.Name, string(s.State), s.Position, s.Backlog, s.Unit, s.Rows, s.Watermark})
		}
	}
	return rows
}
