package flink

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"stsql/exec"
	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/connector/kafka"
	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/flink/dialect"
	"stsql/internal/operator"
	"stsql/parser"
	"stsql/parser/ast"
	"stsql/planner"
)

// handover is how a job goes on from a stopped one, whose state Flink cannot take.
//
// The topmost operator that waits for the watermark gets a cut: a time before which the stopped job has given all its results.
// Flink leaves those out, and reads the topics again from far enough back to rebuild all the rest.
type handover struct {
	saved   map[*planner.Scan]exec.SavedScan
	offsets map[*planner.Scan][]int64
	cuts    map[planner.Node]int64
}

// These stand for times from which to read.
const (
	fromPosition = math.MaxInt64
	fromOrigin   = operator.Start
)

func (h *handover) offsetsOf(n *planner.Scan) []int64 {
	if h == nil {
		return nil
	}
	return h.offsets[n]
}

func (t *translator) planHandover(plan *planner.Plan) (*handover, error) {
	if t.FromData == "" {
		return nil, nil
	}
	stopped, found := t.stopped[strings.ToLower(t.name)]
	if !found || t.text == "" {
		t.warnf("%s has no job %s, so that one starts as a new job would", t.FromData, t.name)
		return nil, nil
	}
	if !slices.Equal(strings.Fields(stopped.Text), strings.Fields(t.text)) {
		return nil, diag.Errorf("job %s in %s has another query", t.name, t.FromData).Hintf("hand it over as it is, or first apply this file to the folder with CREATE OR REPLACE")
	}
	h := &handover{saved: map[*planner.Scan]exec.SavedScan{}, offsets: map[*planner.Scan][]int64{}, cuts: map[planner.Node]int64{}}
	keys, scans := exec.ScanKeys(plan)
	for i, scan := range scans {
		at := slices.IndexFunc(stopped.Scans, func(saved exec.SavedScan) bool { return saved.Key == keys[i] })
		switch {
		case isDatabase(scan.Definition) && scan.LoadsFirst:
		case scan.Definition == nil || scan.Definition.Options["connector"] != "kafka":
			return nil, dialect.Refuse("going on from a position in "+scan.Stream, "--from-data takes over only those in Kafka; leave it out to start afresh")
		case at < 0:
			return nil, dialect.Refuse("going on from a job that reads "+scan.Stream+" through a materialized view", "leave --from-data out to start afresh")
		default:
			h.saved[scan] = stopped.Scans[at]
		}
	}
	return h, t.rewind(h, plan.Root, fromPosition)
}

// reach says how a node's results depend on its input. Those from some time on need the rows from span earlier, and come when the
// watermark is delay past them. A span of forever is all rows. Waits is false if the node's results come at once.
func reach(node planner.Node) (span, delay int64, waits bool) {
	var w *planner.Window
	switch n := node.(type) {
	case *planner.Aggregate:
		if w = n.Window; w == nil {
			return forever, 0, false
		}
	case *planner.Windows:
		w = n.Window
	case *planner.Join:
		if n.Lookup || n.IsAsOf() {
			return 0, 0, n.IsAsOf()
		} else if !isInterval(n) || n.InWindow || n.Left.ByClock {
			return forever, 0, false
		}
		both := max(n.Left.Reach, 0) + max(n.Right.Reach, 0)
		return both, both, true
	case *planner.Over:
		span, known := n.Memory()
		if waits = n.Time.Time != nil && !n.Time.ByClock; !known || !waits {
			span = forever
		}
		return span, 0, waits
	case *planner.Rank:
		if !n.Closes {
			return forever, 0, false
		}
	case *planner.Dedup, *planner.Top, *planner.Limit, *planner.Upsert:
		return forever, 0, false
	}
	switch {
	case w == nil || isEarlierWindow(w):
		return 0, 0, false
	case w.Of.ByClock:
		return forever, 0, false
	case w.Gap > 0:
		return forever, calendar.Millisecond, true
	}
	return w.Grid.Longest(), 0, true
}

const forever = math.MaxInt64

// done returns a time before which the stopped job has given all of a node's results, or operator.Start.
func (h *handover) done(node planner.Node) int64 {
	if scan, ok := node.(*planner.Scan); ok {
		if saved, isRead := h.saved[scan]; !isRead {
			return operator.End // a table to look rows up in holds nothing back
		} else if scan.Watermark != nil {
			return saved.Watermark
		}
		return operator.Start
	}
	least, inputs := operator.End, planner.Inputs(node)
	for _, input := range inputs {
		least = min(least, h.done(input))
	}
	_, delay, _ := reach(node)
	return operator.Shift(least, -delay)
}

// rewind finds where the scans under a node start, so that its results from some time on are whole.
func (t *translator) rewind(h *handover, node planner.Node, since int64) error {
	if scan, ok := node.(*planner.Scan); ok {
		return t.rewindScan(h, scan, since)
	}
	span, _, waits := reach(node)
	if done := h.done(node); since == fromPosition && waits && done != operator.Start {
		since = done - (done%calendar.Millisecond+calendar.Millisecond)%calendar.Millisecond
		h.cuts[node] = since
		t.warnf("job %s goes on with the results from %s on; of those, any that stsql has written already are written again", t.name, t.clockText(since))
	} else if since == fromPosition && (waits || span == forever) {
		since = fromOrigin
		t.warnf("job %s needs all its rows to rebuild its state, so it reads them again, and writes all its results again", t.name)
	}
	if span == forever {
		since = fromOrigin
	} else if since != fromPosition {
		since = operator.Shift(since, -span)
	}
	for _, input := range planner.Inputs(node) {
		if err := t.rewind(h, input, since); err != nil {
			return err
		}
	}
	return nil
}

func (t *translator) clockText(instant int64) string {
	return string(calendar.AppendInstant(nil, instant, t.zone))
}

func (t *translator) rewindScan(h *handover, scan *planner.Scan, since int64) error {
	saved, isRead := h.saved[scan]
	if !isRead || scan.Definition.PrimaryKey != nil {
		return nil
	}
	options, err := t.session.ConnectorOptions(scan.Definition)
	if err != nil {
		return err
	}
	origins, next, err := kafka.SavedOffsets(saved.Listing, options["topic"])
	create := t.streams[scan.Object]
	switch h.offsets[scan] = next; {
	case err != nil || since == fromPosition:
		return err
	case since == fromOrigin || create == nil || scan.Watermark == nil || !scan.Watermark.IsDeclared:
		h.offsets[scan] = origins
		return nil
	}
	return t.firstOffsets(*create, since, func(partition, offset int64) {
		if partition < int64(len(next)) {
			next[partition] = max(min(next[partition], offset), origins[partition])
		}
	})
}

// firstOffsets reads a topic, to find each partition's first record whose event time is not before some time.
// Kafka's own index cannot tell, since it goes by the time of writing.
func (t *translator) firstOffsets(create ast.CreateStream, since int64, found func(partition, offset int64)) error {
	sql := fmt.Sprintf(`SELECT _partition, MIN(_offset) FROM "%s" WHERE CAST(%s AS TIMESTAMP) >= $1 GROUP BY _partition`,
		wholeTopic, parser.QuoteName(create.Watermark.Column.Name))
	create.Name.Text, create.OrReplace, create.IfNotExists, create.Watermark = wholeTopic, true, false, nil
	create.Options = slices.DeleteFunc(slices.Clone(create.Options), func(o ast.Option) bool { return o.Name.Text == "start" || o.Name.Text == "on_error" })
	create.Options = append(create.Options, ast.Option{Name: ast.Name{Text: "on_error"}, Value: "skip"})
	query, err := parser.Parse(parser.Text{Source: &diag.Source{Text: sql}, End: len(sql)},
		&ast.Argument{Type: column.Timestamp, Text: string(calendar.AppendInstant(nil, since, time.UTC)) + "Z"})
	if err = cmp.Or(err, t.declare(&create)); err != nil {
		return err
	}
	cursor := engine.Start(t.ctx, func(ctx context.Context, out engine.Output) error { return t.session.Execute(ctx, query, out) })
	for event := range cursor.Events {
		for row := 0; event.Kind == engine.RowsArrive && row < event.Rows.Rows; row++ {
			found(event.Rows.Columns[0].Ints[row], event.Rows.Columns[1].Ints[row])
		}
	}
	return cursor.Close()
}

const wholeTopic = "the whole topic"

// cutRefs returns the columns of a node by which its results are cut, if they are.
func (t *translator) cutRefs(node planner.Node) []ref {
	if t.handover == nil {
		return nil
	} else if _, isCut := t.handover.cuts[node]; !isCut {
		return nil
	}
	switch n := node.(type) {
	case *planner.Aggregate:
		return values(n.Window.Time)
	case *planner.Windows:
		return values(n.Window.Time)
	case *planner.Over:
		return values(n.Time.Time)
	}
	if n := node.(*planner.Join); n.Kind.KeepsRight() {
		return values(n.Left.Time, n.Right.Time)
	}
	return values(node.(*planner.Join).Left.Time)
}

// afterCut leaves out the results of a node that the stopped job has given, and that Flink could rebuild only in part.
func (t *translator) afterCut(node planner.Node, b block) (block, error) {
	times := b.list(t.cutRefs(node))
	if len(times) == 0 {
		return b, nil
	}
	cut, err := dialect.InstantAt(t.handover.cuts[node], t.zone)
	if len(times) > 1 {
		times[0] = "COALESCE(" + strings.Join(times, ", ") + ")"
	}
	b.where = append(b.where, times[0]+" >= "+cut)
	return b, err
}
