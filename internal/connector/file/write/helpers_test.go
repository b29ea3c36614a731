package write

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/sink"
	"stsql/internal/store"
	"stsql/internal/vfs"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

// job plays the engine. Its rows are a number n and its last bit k, as CSV.
type job struct {
	*testing.T
	fs      *vfs.Mem
	clock   *clock.Manual
	sink    Sink
	request sink.Request
	writer  sink.Writer
}

func newJob(t *testing.T, path string, layout Layout) *job {
	j := &job{T: t, clock: clock.NewManual(time.Unix(0, 0))}
	j.sink = Sink{Name: path, Path: path, OneFile: strings.HasSuffix(path, ".csv"), Suffix: "csv", Delimiter: ',', Layout: layout}
	j.request = sink.Request{
		ID: "first", Prefix: "job/", Zone: time.UTC, Clock: j.clock,
		Fields: []column.Field{{Name: "n", Type: column.BigInt}, {Name: "k", Type: column.BigInt}},
	}
	j.boot(vfs.NewMem())
	return j
}

func (j *job) boot(fs *vfs.Mem) {
	j.fs, j.sink.FS, j.request.Store, j.writer = fs, fs, must(store.Open(fs, "data")), nil
}

// another returns a job with another ID that writes to the same place.
func (j *job) another(id string) *job {
	other := *j
	other.request.ID, other.request.Prefix, other.writer = id, id+"/", nil
	return &other
}

func (j *job) open() (err error) {
	j.close()
	j.writer, err = j.sink.Open(j.Context(), j.request)
	return err
}

func (j *job) close() {
	if j.writer != nil {
		j.writer.Close()
		j.writer = nil
	}
}

func (j *job) write(from, to int) error {
	b := column.NewBatch(column.Types(j.request.Fields))
	for n := from; n < to; n++ {
		b.Columns[0].Ints, b.Columns[1].Ints = append(b.Columns[0].Ints, int64(n)), append(b.Columns[1].Ints, int64(n%2))
		b.Rows++
	}
	return j.writer.Write(b)
}

// commit stores a Part with the number of rows that have been written up to it.
func (j *job) commit(part sink.Part, rows int) error {
	txn := j.request.Store.Begin()
	defer txn.Abort()
	if err := part.Store(txn); err != nil {
		return err
	}
	txn.Put("rows", rows)
	return txn.Commit()
}

func (j *job) committed() (rows int) {
	must(j.request.Store.Get("rows", &rows))
	return rows
}

// step writes, commits and publishes.
func (j *job) step(from, to int, final bool) {
	must(0, j.write(from, to))
	part := must(j.writer.Prepare(final))
	must(0, j.commit(part, to))
	must(0, part.Publish(j.Context()))
}

// files returns the paths under a folder in name order.
func (j *job) files(folder string) (visible, hidden []string) {
	children, _ := j.fs.ReadDir(folder)
	for _, child := range children {
		switch path := filepath.Join(folder, child.Name()); {
		case child.Name()[0] == '.':
			hidden = append(hidden, path)
		case child.IsDir():
			v, h := j.files(path)
			visible, hidden = append(visible, v...), append(hidden, h...)
		default:
			visible = append(visible, path)
		}
	}
	return visible, hidden
}

func (j *job) content(path string) string { return string(must(vfs.ReadFile(j.fs, path))) }

// expect compares the files under out, in which it shows each row as its n, and a bar between files.
func (j *job) expect(want string) {
	j.Helper()
	visible, _ := j.files("out")
	var shown []string
	for _, path := range visible {
		rows := strings.TrimPrefix(strings.NewReplacer(",0\n", " ", ",1\n", " ").Replace(j.content(path)), "n,k\n")
		if !strings.HasPrefix(j.content(path), "n,k\n") && rows != "" {
			j.Errorf("%s has no header", path)
		}
		shown = append(shown, strings.TrimSpace(rows))
	}
	if got := strings.Join(shown, "|"); got != want {
		j.Fatalf("got %q, want %q", got, want)
	}
}

func line(n int) string { return strconv.Itoa(n) + "," + strconv.Itoa(n%2) + "\n" }
