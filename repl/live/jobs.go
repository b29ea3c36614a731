package live

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/format/output"
)

// JobsQuery gives the rows that Jobs shows.
const JobsQuery = `SELECT name, state, target, rows_in, rows_out, late_rows, bad_rows, backlog, watermark, state_rows, state_bytes, error
FROM sys.jobs ORDER BY name`

// The columns of JobsQuery.
const (
	jobName = iota
	jobState
	jobTarget
	jobRowsIn
	jobRowsOut
	jobLate
	jobBad
	jobBacklog
	jobWatermark
	jobStateRows
	jobStateBytes
	jobError
)

// jobColumns are shown in this order. A narrow screen loses those of the highest rank first.
var jobColumns = []struct {
	column.Field
	rank int
}{
	{column.Field{Name: "name", Type: column.Varchar}, 0},
	{column.Field{Name: "state", Type: column.Varchar}, 0},
	{column.Field{Name: "target", Type: column.Varchar}, 9},
	{column.Field{Name: "in/s", Type: column.Double}, 0},
	{column.Field{Name: "out/s", Type: column.Double}, 1},
	{column.Field{Name: "rows in", Type: column.Double}, 6},
	{column.Field{Name: "rows out", Type: column.Double}, 7},
	{column.Field{Name: "late", Type: column.Double}, 3},
	{column.Field{Name: "bad", Type: column.Double}, 3},
	{column.Field{Name: "backlog", Type: column.Double}, 4},
	{column.Field{Name: "watermark", Type: column.Varchar}, 2},
	{column.Field{Name: "state rows", Type: column.Double}, 8},
	{column.Field{Name: "memory", Type: column.Double}, 5},
}

// Jobs shows successive looks at the jobs, with the rates between them.
type Jobs struct {
	at     time.Time
	counts map[string][2]float64 // rows in and out, by job
	// widest has the width of each column so far, so that the layout keeps still.
	widest []int
}

// Frame draws a result of JobsQuery.
func (j *Jobs) Frame(jobs *column.Batch, zone *time.Location, now time.Time, width, height int) []string {
	if jobs.Rows == 0 {
		return output.Wrap("No jobs yet. CREATE JOB and CREATE MATERIALIZED VIEW start one.", width)
	}
	var rows [][]string
	var errors []string
	counts := map[string][2]float64{}
	for row := range jobs.Rows {
		job := jobRow{jobs, row, zone}
		name := job.text(jobName)
		counts[name] = [2]float64{job.number(jobRowsIn), job.number(jobRowsOut)}
		var rates [2]string
		for i, count := range counts[name] {
			if before, seen := j.counts[name]; seen && count >= before[i] {
				rates[i] = Figure((count - before[i]) / now.Sub(j.at).Seconds())
			}
		}
		rows = append(rows, []string{
			name, job.text(jobState), job.text(jobTarget), rates[0], rates[1], job.figure(jobRowsIn), job.figure(jobRowsOut),
			job.figure(jobLate), job.figure(jobBad), job.figure(jobBacklog), job.moment(jobWatermark, now),
			job.figure(jobStateRows), size(job.number(jobStateBytes)),
		})
		if problem := job.text(jobError); problem != "" {
			errors = append(errors, output.Wrap(name+": "+problem, width)...)
		}
	}
	j.at, j.counts = now, counts
	if room := max(height/2, 1); len(errors) > room {
		errors = append(errors[:room-1], output.Fit("(more errors in sys.jobs)", width))
	}
	grid, rows := j.narrow(rows, width)
	return append(Fit(grid, rows, int64(jobs.Rows), width, height-len(errors)), errors...)
}

// narrow leaves out columns until each job takes one line.
func (j *Jobs) narrow(rows [][]string, width int) (*output.Grid, [][]string) {
	j.widest = column.Extend(j.widest, len(jobColumns))
	for i, c := range jobColumns {
		for _, cells := range rows {
			j.widest[i] = max(j.widest[i], output.Width(cells[i]), len(c.Name))
		}
	}
	var shown []int
	for rank, room := 0, width-len("|"); ; rank++ {
		next := slices.Clone(shown)
		for i, c := range jobColumns {
			if c.rank == rank {
				next, room = append(next, i), room-j.widest[i]-len(" | ")
			}
		}
		if rank > 0 && room < 0 || len(next) == len(shown) {
			break
		}
		shown = next
	}
	slices.Sort(shown)
	var fields []column.Field
	narrowed := make([][]string, len(rows))
	for _, i := range shown {
		field := jobColumns[i].Field
		if padding := j.widest[i]; field.Type.IsNumber() {
			field.Name = fmt.Sprintf("%*s", padding, field.Name)
		}
		fields = append(fields, field)
		for row, cells := range rows {
			narrowed[row] = append(narrowed[row], cells[i])
		}
	}
	return output.NewGrid(fields), narrowed
}

// jobRow reads a job's values. NULL is shown as nothing.
type jobRow struct {
	jobs *column.Batch
	row  int
	zone *time.Location
}

func (r jobRow) text(i int) string {
	if r.jobs.Columns[i].IsNull(r.row) {
		return ""
	}
	return diag.Printable(convert.String(r.jobs.Columns[i], r.row, r.zone))
}

func (r jobRow) number(i int) float64 {
	n, _ := strconv.ParseFloat(r.text(i), 64) // 0 for NULL
	return n
}

func (r jobRow) figure(i int) string {
	if r.jobs.Columns[i].IsNull(r.row) {
		return ""
	}
	return Figure(r.number(i))
}

func (r jobRow) moment(i int, now time.Time) string {
	if v := r.jobs.Columns[i]; v.Type == column.Timestamp && !v.IsNull(r.row) {
		return Moment(time.UnixMicro(v.Ints[r.row]).In(r.zone), now)
	}
	return r.text(i)
}

func size(bytes float64) string { return Figure(bytes) + "B" }
