package web

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"stsql/exec"
	"stsql/internal/background"
	"stsql/internal/calendar"
	"stsql/internal/diag"
	"stsql/internal/diagnose"
	"stsql/internal/engine"
	"stsql/internal/operator"
	"stsql/planner"
)

// status is what the page asks for every second. Its JSON is the page's own, and may change with it.
type status struct {
	Jobs []summary
	// Detail is of the job that was asked for, or else of the first. It is nil if there are none.
	Detail *detail
	// Views has the names of the materialized views that have something to draw.
	Views []string
}

type summary struct {
	Name, Target string
	State        background.State
	// At is when the counts were taken, in seconds.
	At                         float64
	RowsIn, RowsOut, Late, Bad int64
	StateRows, StateBytes      int
	// Backlog is by unit.
	Backlog map[string]int64
	// These are in seconds, or nil.
	WatermarkDelay, CheckpointAge *float64
}

type detail struct {
	Name      string
	At        float64
	Findings  []string
	Operators []node
	Splits    []split
	// MoreSplits counts those that are left out.
	MoreSplits int
}

// node is an operator. The nodes that feed it come before it.
type node struct {
	Name, Detail, HotKeys string
	RowsOut               int64
	// StateRows is nil if the operator keeps nothing.
	StateRows *int
	// Partitions has the rows of each, for the first operator after an exchange.
	Partitions []int64
	Inputs     []edge
}

type edge struct {
	From int
	// Grouping is empty within a stage.
	Grouping string
}

type split struct {
	Stream, Name, State, Unit, Watermark string
	Backlog, Rows                        int64
	WatermarkDelay                       *float64
	watermark                            int64
}

func (s *Site) status(w http.ResponseWriter, r *http.Request) {
	session := s.Attach(engine.Client{})
	answer := status{Jobs: []summary{}, Views: []string{}}
	jobs := session.Jobs()
	chosen := max(slices.IndexFunc(jobs, func(job engine.JobStatus) bool { return job.Name == r.FormValue("job") }), 0)
	for i, job := range jobs {
		figures := job.Snapshot()
		if answer.Jobs = append(answer.Jobs, summarise(job, figures)); i == chosen {
			answer.Detail = describe(job, figures)
		}
	}
	for _, object := range session.Objects() {
		if isChartable(object) {
			answer.Views = append(answer.Views, object.Name)
		}
	}
	writeJSON(w, answer)
}

func summarise(job engine.JobStatus, figures *exec.Snapshot) summary {
	totals := figures.Totals()
	j := summary{
		Name: job.Name, Target: job.Target, State: job.State, At: float64(figures.Now) / 1e6, RowsIn: totals.RowsIn, RowsOut: figures.RowsOut,
		Late: totals.Late, Bad: figures.Bad.Rows, StateRows: totals.State.Rows, StateBytes: totals.State.Bytes, Backlog: map[string]int64{},
		WatermarkDelay: delayOf(totals.Watermark),
	}
	for _, scan := range figures.Scans {
		for _, each := range scan.Splits {
			j.Backlog[each.Unit] += each.Backlog
		}
	}
	if !job.Checkpointed.IsZero() {
		j.CheckpointAge = new(time.Since(job.Checkpointed).Seconds())
	}
	return j
}

// delayOf returns nil for a watermark that tells no time.
func delayOf(watermark int64) *float64 {
	if watermark == operator.Start || watermark == operator.End {
		return nil
	}
	return new(float64(time.Now().UnixMicro()-watermark) / 1e6)
}

func describe(job engine.JobStatus, figures *exec.Snapshot) *detail {
	const maxSplits = 32
	d := &detail{Name: job.Name, At: float64(figures.Now) / 1e6, Findings: []string{}, Operators: graphOf(figures), Splits: []split{}}
	for _, finding := range job.Findings(figures) {
		d.Findings = append(d.Findings, diag.Mask(finding))
	}
	for _, scan := range figures.Scans {
		for _, each := range scan.Splits {
			shown := split{scan.Stream, each.Name, string(each.State), each.Unit, "", each.Backlog, each.Rows, delayOf(each.Watermark), each.Watermark}
			if shown.WatermarkDelay != nil {
				shown.Watermark = string(calendar.AppendInstant(nil, each.Watermark, figures.Zone))
			}
			d.Splits = append(d.Splits, shown)
		}
	}
	if d.MoreSplits = max(len(d.Splits)-maxSplits, 0); d.MoreSplits > 0 { // those furthest back matter most
		slices.SortStableFunc(d.Splits, func(a, b split) int { return cmp.Compare(a.watermark, b.watermark) })
		d.Splits = d.Splits[:maxSplits]
	}
	return d
}

func graphOf(figures *exec.Snapshot) []node {
	nodes := []node{}
	// ends has the nodes that lead into each exchange. A stage with no steps only passes its inputs on.
	ends := map[*planner.Exchange][]edge{}
	for i, stage := range figures.Plan.Stages {
		var inputs []edge
		for _, exchange := range stage.Inputs {
			for _, end := range ends[exchange] {
				inputs = append(inputs, edge{end.From, exchange.String()})
			}
		}
		for _, o := range figures.Operators {
			if o.Stage != i+1 {
				continue
			}
			n := node{Name: diagnose.OperatorName(o), Detail: diag.Mask(o.Detail()), HotKeys: diagnose.HotKeys(o), RowsOut: o.RowsOut, Inputs: append([]edge{}, inputs...)}
			if o.Bound() != "" {
				n.StateRows = &o.State.Rows
			}
			if len(inputs) > 0 && inputs[0].Grouping != "" && len(o.Partitions) > 1 {
				n.Partitions = o.Partitions
			}
			nodes, inputs = append(nodes, n), []edge{{From: len(nodes)}}
		}
		ends[stage.Output] = append(ends[stage.Output], inputs...)
	}
	return nodes
}
