package web

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"stsql/internal/background"
	"stsql/internal/engine"
)

// jobMetrics each have one value for a job, or none if that is not known.
var jobMetrics = []struct {
	name, kind, help string
	value            func(summary) *float64
}{
	{"rows_in_total", "counter", "Rows that the job has read.", func(j summary) *float64 { return new(float64(j.RowsIn)) }},
	{"rows_out_total", "counter", "Rows and retractions that the job has given.", func(j summary) *float64 { return new(float64(j.RowsOut)) }},
	{"late_rows_total", "counter", "Rows that were left out as late.", func(j summary) *float64 { return new(float64(j.Late)) }},
	{"bad_rows_total", "counter", "Rows that were left out as malformed, or failed in an expression.", func(j summary) *float64 { return new(float64(j.Bad)) }},
	{"state_rows", "gauge", "Rows in the job's state.", func(j summary) *float64 { return new(float64(j.StateRows)) }},
	{"state_bytes", "gauge", "Size of the job's state, in memory and on disk.", func(j summary) *float64 { return new(float64(j.StateBytes)) }},
	{"watermark_delay_seconds", "gauge", "How far the job's watermark is behind the clock.", func(j summary) *float64 { return j.WatermarkDelay }},
	{"checkpoint_age_seconds", "gauge", "Time since the job's last checkpoint. A job with no new rows takes none.", func(j summary) *float64 { return j.CheckpointAge }},
}

var states = []background.State{background.Running, background.Paused, background.Retrying, background.Failed, background.Finished}

// metrics writes Prometheus's text format.
func (s *Site) metrics(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	var jobs []summary
	for _, job := range s.Attach(engine.Client{}).Jobs() {
		jobs = append(jobs, summarise(job, job.Snapshot()))
	}
	sample := family(w, "stsql_job_state", "gauge", "1 for the state that the job is in.")
	for _, job := range jobs {
		for _, state := range states {
			sample(map[bool]float64{true: 1}[job.State == state], "name", job.Name, "state", string(state))
		}
	}
	for _, metric := range jobMetrics {
		sample := family(w, "stsql_job_"+metric.name, metric.kind, metric.help)
		for _, job := range jobs {
			if value := metric.value(job); value != nil {
				sample(*value, "name", job.Name)
			}
		}
	}
	sample = family(w, "stsql_job_backlog", "gauge", "What the job's sources hold that it has not read, in each source's own unit.")
	for _, job := range jobs {
		for _, unit := range slices.Sorted(maps.Keys(job.Backlog)) {
			sample(float64(job.Backlog[unit]), "name", job.Name, "unit", unit)
		}
	}
	family(w, "stsql_clients", "gauge", "Shells and SQL clients that are connected.")(float64(s.Clients()))
	family(w, "go_goroutines", "gauge", "Goroutines in the process.")(float64(runtime.NumGoroutine()))
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// family starts a metric, and returns what writes each of its samples. Labels are names and values in turn.
func family(w io.Writer, name, kind, help string) (sample func(value float64, labels ...string)) {
	fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
	return func(value float64, labels ...string) {
		var pairs []string
		for pair := range slices.Chunk(labels, 2) {
			pairs = append(pairs, pair[0]+`="`+labelEscapes.Replace(strings.ToValidUTF8(pair[1], "?"))+`"`)
		}
		series := name
		if pairs != nil {
			series += "{" + strings.Join(pairs, ",") + "}"
		}
		fmt.Fprintln(w, series, strconv.FormatFloat(value, 'f', -1, 64))
	}
}
