package produce

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/connector/kafka/kafkatest"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/sink"
	"stsql/internal/store"
	"stsql/internal/vfs"
)

var pairFields = []column.Field{{Name: "k", Type: column.Varchar}, {Name: "v", Type: column.Varchar}}

// job writes the topic out. Its rows are pairs, as CSV, unless a test changes the request and the options.
type job struct {
	*testing.T
	cluster *kafkatest.Cluster
	options map[string]string
	request sink.Request
	clock   *clock.Manual
	disk    *vfs.Mem
	sink    *topicSink // the last one opened
}

func newJob(t *testing.T, cluster *kafkatest.Cluster, options ...string) *job {
	j := &job{
		T: t, cluster: cluster, options: cluster.Options("out", append([]string{"format", "csv"}, options...)...),
		clock: clock.NewManual(time.Unix(1e9, 0)),
	}
	j.request = sink.Request{ID: "id", Name: "j", Prefix: "job/", Fields: pairFields, Zone: time.UTC, Clock: j.clock}
	j.boot(vfs.NewMem())
	return j
}

// start returns a job on a cluster of its own.
func start(t *testing.T, partitions int, options ...string) *job {
	cluster := kafkatest.Start(t)
	cluster.Create("out", partitions)
	return newJob(t, cluster, options...)
}

func (j *job) must(err error) {
	j.Helper()
	if err != nil {
		j.Fatal(err)
	}
}

func (j *job) boot(disk *vfs.Mem) {
	s, err := store.Open(disk, "data")
	j.must(err)
	j.disk, j.request.Store = disk, s
}

func (j *job) kill() { j.boot(j.disk.Crash(nil)) }

func (j *job) tryOpen() (sink.Writer, error) {
	s, err := New(j.options)
	j.must(err)
	j.sink = s.(*topicSink)
	w, err := s.Open(j.Context(), j.request)
	if err == nil {
		j.Cleanup(w.Close)
	}
	return w, err
}

func (j *job) open() sink.Writer {
	j.Helper()
	w, err := j.tryOpen()
	j.must(err)
	return w
}

// batch reads rows such as "a|1", in which NULL is NULL and a leading ~ is a retraction.
func (j *job) batch(rows ...string) *column.Batch {
	b := column.NewBatch(column.Types(j.request.Fields))
	b.Rows = len(rows)
	var data []byte
	spans := make([][]convert.Span, len(b.Columns))
	for _, row := range rows {
		row, retracted := strings.CutPrefix(row, "~")
		b.Weights = append(b.Weights, map[bool]int64{false: 1, true: -1}[retracted])
		for i, cell := range strings.Split(row, "|") {
			span := convert.Span{Start: int32(len(data)), End: int32(len(data) + len(cell))}
			if data = append(data, cell...); cell == "NULL" {
				span = convert.Missing
			}
			spans[i] = append(spans[i], span)
		}
	}
	for i, v := range b.Columns {
		for _, fault := range convert.NewParser(time.UTC).Column(v, data, spans[i], nil) {
			j.Fatal(fault.Err)
		}
	}
	return b
}

func (j *job) commit(w sink.Writer, rows ...string) sink.Part {
	j.Helper()
	if len(rows) > 0 {
		j.must(w.Write(j.batch(rows...)))
	}
	part, err := w.Prepare(false)
	j.must(err)
	txn := j.request.Store.Begin()
	j.must(part.Store(txn))
	j.must(txn.Commit())
	return part
}

func (j *job) publish(w sink.Writer, rows ...string) {
	j.Helper()
	j.must(j.commit(w, rows...).Publish(j.Context()))
}

// records returns the committed records as "key=value", with NULL for none.
func (j *job) records() (records []string) {
	show := func(b []byte) string { return map[bool]string{false: string(b), true: "NULL"}[b == nil] }
	for _, r := range j.cluster.Read("out") {
		records = append(records, fmt.Sprintf("%s=%s", show(r.Key), show(r.Value)))
	}
	return records
}

func (j *job) expect(want ...string) {
	j.Helper()
	if got := j.records(); !slices.Equal(got, want) {
		j.Fatalf("the topic has\n%q, want\n%q", got, want)
	}
}

func (j *job) expectError(err error, passing bool, text string) {
	j.Helper()
	if err == nil || diag.IsPassing(err) != passing || !strings.Contains(err.Error(), text) {
		j.Fatalf("got %v (passing: %t), want an error with %q (passing: %t)", err, diag.IsPassing(err), text, passing)
	}
}

// The kinds of error.
const lasting, passing = false, true
