package file

import (
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/sink"
	"stsql/internal/store"
	"stsql/internal/vfs"
)

func insert(t testing.TB, given optionMap, dir string, fields []column.Field, zone *time.Location, batches ...*column.Batch) error {
	s, err := NewSink(given, dir, vfs.OS)
	if err != nil {
		return err
	}
	request := sink.Request{ID: "id", Store: store.NewVolatile(), Fields: fields, Zone: zone, Clock: clock.System{}}
	w, err := s.Open(t.Context(), request)
	if err != nil {
		return err
	}
	defer w.Close()
	for _, b := range batches {
		must(0, w.Write(b))
	}
	part, txn := must(w.Prepare(true)), request.Store.Begin()
	must(0, part.Store(txn))
	must(0, txn.Commit())
	return part.Publish(t.Context())
}

func randomBatch(r *rand.Rand, fields []column.Field, rows int) *column.Batch {
	b := column.NewBatch(column.Types(fields))
	// In Oslo the hours before and after this have the same times.
	repeatedHour := time.Date(2026, 10, 25, 1, 0, 0, 0, time.UTC).UnixMicro()
	for b.Rows = 0; b.Rows < rows; b.Rows++ {
		for _, v := range b.Columns {
			switch kind := v.Type.Kind; {
			case r.IntN(6) == 0:
				v.AppendNulls(1)
			case kind == column.KindVarchar || kind == column.KindBytes:
				v.AppendText([]byte(pick(r, "", " x ", "a;b;c;d", "a|b", "a\tb", "a,b", "\"", "\r", "x\ny", "{", "[1]", "../é", "null")))
			case kind == column.KindDouble:
				v.Floats = append(v.Floats, pick(r, -0.5, 1e300, r.Float64(), math.Inf(-1), math.NaN()))
			case kind == column.KindTimestamp:
				v.Ints = append(v.Ints, pick(r, repeatedHour-1, repeatedHour+calendar.Minute, -100*365*calendar.Day, 0))
			case kind == column.KindBoolean:
				v.Ints = append(v.Ints, r.Int64N(2))
			default:
				v.Ints = append(v.Ints, r.Int64N(20000)-10000)
			}
		}
	}
	return b
}

func TestWrittenRowsReadBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 13))
	for _, given := range []optionMap{
		{"path": "out"},
		{"path": "out", "format": "csv", "partition_by": "S", "roll_size": "100 B"},
		{"path": "out.csv/", "header": "false", "roll_size": "1B"},
		{"path": "out", "format": "tsv", "header": "false", "follow": "true"},
		{"path": "out", "delimiter": "-"},
		{"path": "new/out.jsonl"},
		{"path": "out.csv", "delimiter": ":", "keep_empty_rows": "true"},
		{"path": "out", "format": "csv", "compression": "gzip", "roll_size": "200 B"},
		{"path": "out", "compression": "zstd"},
		{"path": "out.tsv", "format": "csv", "header": "false", "keep_empty_rows": "true"},
	} {
		for _, list := range []string{"s VARCHAR", "n INT, s VARCHAR", "s VARCHAR, y BYTES, f DOUBLE, t TIMESTAMP, d DATE, b BOOLEAN, n BIGINT"} {
			dir, request := t.TempDir(), requestOf(list)
			request.Zone = must(calendar.LoadZone(pick(r, "UTC", "Europe/Oslo", "America/St_Johns")))
			var want, got []string
			for range 2 {
				b := randomBatch(r, request.Fields, 12)
				must(0, insert(t, given, dir, request.Fields, request.Zone, b))
				for row := range b.Rows {
					var values []string
					for _, v := range b.Columns {
						values = append(values, convert.String(v, row, time.UTC))
					}
					want = append(want, strings.Join(values, "|"))
				}
			}
			source := must(New(given, dir))
			source.Declare(request.Fields)
			for _, each := range must(readAll(source, request)) {
				got = append(got, strings.Join(each.values, "|"))
			}
			if given["partition_by"] != "" {
				slices.Sort(got)
				slices.Sort(want)
			}
			if !slices.Equal(got, want) {
				t.Errorf("%v, %s: got\n%q\nwant\n%q", given, list, got, want)
			}
		}
	}
}

func TestPublishedFilesAreNoCopies(t *testing.T) {
	f := follow(t, optionMap{"path": "out"})
	b := column.NewBatch(column.Types(f.request.Fields))
	b.Columns[0].AppendText([]byte("same"))
	b.Rows = 1
	for range 2 {
		must(0, insert(t, optionMap{"path": "out"}, f.dir, f.request.Fields, time.UTC, b))
		if rows := f.readNow(); len(rows) != 1 {
			t.Fatalf("got %v", rows)
		}
	}
}

func TestSinkRefusals(t *testing.T) {
	dir := folder(t, "app.log", "")
	must(0, os.Symlink(os.DevNull, dir+"/null.csv"))
	for want, given := range map[string]optionMap{
		"needs the option path":             {"path": ""},
		"the glob":                          {"path": "out/*.csv"},
		"s3:// is not supported":            {"path": "s3://bucket/x"},
		"to the compressed file":            {"path": "out.csv.gz"},
		"a pipe or a device":                {"path": "null.csv"},
		"stands for a folder":               {"path": "app.log"},
		"not a directory":                   {"path": "app.log/out"},
		"timestamp_unit is not supported":   {"timestamp_unit": "ms"},
		"timestamp_format is not supported": {"timestamp_format": "%Y"},
		"does not apply to the format json": {"path": "out.jsonl", "header": "false"},
		"roll_size needs a folder":          {"path": "out.csv", "roll_size": "1.5 MiB"},
		"roll_size is a size":               {"roll_size": "64"},
		"roll_interval is a duration":       {"roll_interval": "1 month"},
		"partition_by is a list":            {"partition_by": "a,"},
		"which is not a stored column":      {"partition_by": "_file"},
		"twice":                             {"partition_by": "a, A"},
	} {
		all := optionMap{"path": "out"}
		maps.Copy(all, given)
		err := insert(t, all, dir, columns("a INT"), time.UTC)
		if wantError(t, err, want); diag.IsPassing(err) {
			t.Errorf("%v is passing", err)
		}
	}
	if left := must(os.ReadDir(dir)); len(left) != 2 {
		t.Errorf("the folder now has %v", left)
	}
}
