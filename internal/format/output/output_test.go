package output

import (
	"errors"
	"io"
	"math"
	"strings"
	"testing"
	"time"

	"stsql/internal/column"
	"stsql/internal/format"
)

var sampleFields = []column.Field{
	{Name: "shop_name", Type: column.Varchar},
	{Name: "n", Type: column.Double},
	{Name: "N", Type: column.Bytes},
}

func sample() *column.Batch {
	b := column.NewBatch(column.Types(sampleFields))
	for _, text := range []string{" 上海", "", "a,\"b\"\n\x1b\xff"} {
		b.Columns[0].AppendText([]byte(text))
	}
	b.Columns[0].AppendNulls(1)
	b.Columns[1].Floats = []float64{1.5, -20, math.NaN(), math.Inf(1)}
	b.Columns[2].AppendText([]byte{1})
	b.Columns[2].AppendNulls(3)
	b.Rows = 4
	return b
}

func open(t *testing.T, name string, w io.Writer, fields []column.Field) format.Writer {
	t.Helper()
	writer, err := New(name, w, fields, time.UTC)
	if err != nil {
		t.Fatal(err)
	}
	return writer
}

func render(t *testing.T, name string, fields []column.Field, batches ...*column.Batch) string {
	t.Helper()
	var out strings.Builder
	writer := open(t, name, &out, fields)
	for _, b := range batches {
		if err := writer.Write(b); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestFormats(t *testing.T) {
	for name, want := range map[string]string{
		"csv": "shop_name,n,N\n 上海,1.5,\\x01\n\"\",-20,\n\"a,\"\"b\"\"\n\x1b\xff\",NaN,\n,Infinity,\n",
		"tsv": "shop_name\tn\tN\n 上海\t1.5\t\\x01\n\"\"\t-20\t\n\"a,\"\"b\"\"\n\x1b\xff\"\tNaN\t\n\tInfinity\t\n",
		"jsonl": `{"shop_name":" 上海","n":1.5,"N_2":"\\x01"}
{"shop_name":"","n":-20,"N_2":null}
{"shop_name":"a,\"b\"\n\u001b\ufffd","n":"NaN","N_2":null}
{"shop_name":null,"n":"Infinity","N_2":null}
`,
		"table": `┌─────────────────┬──────────┬──────┐
│ shop_name       │        n │ N    │
├─────────────────┼──────────┼──────┤
│  上海           │      1.5 │ \x01 │
│                 │      -20 │ NULL │
│ a,"b"\n\x1b\xff │      NaN │ NULL │
│ NULL            │ Infinity │ NULL │
└─────────────────┴──────────┴──────┘
(4 rows)
`,
	} {
		if got := render(t, name, sampleFields, sample()); got != want {
			t.Errorf("%s gave\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestNothingIsWrittenBeforeTheFirstRow(t *testing.T) {
	for _, name := range Names() {
		var out strings.Builder
		writer := open(t, name, &out, sampleFields)
		err := errors.Join(writer.Write(column.NewBatch(column.Types(sampleFields))), writer.Flush())
		if err != nil || out.Len() > 0 {
			t.Errorf("%s wrote %q, error %v", name, out.String(), err)
		}
		if got := render(t, name, sampleFields); strings.Contains(got, "shop_name") == (name == "jsonl" || name == "raw") {
			t.Errorf("%s wrote %q for an empty result", name, got)
		}
	}
}

func TestWriteErrorsAreReturned(t *testing.T) {
	r, closed := io.Pipe()
	r.Close()
	for _, name := range Names() {
		writer := open(t, name, closed, sampleFields)
		if err := errors.Join(writer.Write(sample()), writer.Close()); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s returned %v", name, err)
		}
	}
}

func TestRowsDoNotAllocate(t *testing.T) {
	for _, name := range []string{"csv", "jsonl"} {
		writer, b := open(t, name, io.Discard, sampleFields), sample()
		allocations := testing.AllocsPerRun(10, func() {
			if writer.Write(b) != nil || writer.Flush() != nil {
				t.Fail()
			}
		})
		if allocations > 0 {
			t.Errorf("%s allocates %v times for a batch", name, allocations)
		}
	}
}

func TestTableKeepsEveryRowWhole(t *testing.T) {
	fields, long := sampleFields[:1], strings.Repeat("long  value ", 100)
	b := column.NewBatch(column.Types(fields))
	for range pageRows {
		b.Columns[0].AppendText(nil)
	}
	b.Columns[0].AppendText([]byte(long))
	b.Rows = pageRows + 1
	got := render(t, "table", fields, b)
	const pages, frameLines = 2, 4
	if lines := strings.Count(got, "\n"); lines != b.Rows+pages*frameLines+1 {
		t.Errorf("%d rows took %d lines", b.Rows, lines)
	}
	if !strings.Contains(got, long) {
		t.Error("the long value was altered")
	}
}

func TestRefusedNames(t *testing.T) {
	for name, want := range map[string]string{"tabel": "did you mean table"} {
		if _, err := New(name, io.Discard, nil, time.UTC); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}
