package write

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"testing"
	"time"

	"stsql/internal/column"
	"stsql/internal/format/binaryfile"
)

// asCSV returns the text that a job's file would have had.
func asCSV(format *binaryfile.Format, content string) string {
	r := must(format.Open(strings.NewReader(content), int64(len(content))))
	r.Select([]int{0}, time.UTC)
	rows := column.NewBatch([]column.Type{column.BigInt})
	must(r.Read(rows, totalRows))
	text := "n,k\n"
	for _, n := range rows.Columns[0].Ints {
		text += line(int(n))
	}
	return text
}

// storedDraft is version 1 of a draft, with the row 5.
const storedDraft = `stsql rows 1 avro [{"Name":"n","Type":"BIGINT"}]` + "\n\x09\x00\x00\x00\xa3\x95\x75\x2b\x01\x80\x00\x00\x00\x00\x00\x00\x05"

func convertDraft(draft string, to io.Writer) error {
	return convertRows(bufio.NewReader(strings.NewReader(draft)), int64(len(draft)), to, binaryfile.Named("avro"))
}

func TestStoredDraftIsConverted(t *testing.T) {
	var converted bytes.Buffer
	must(0, convertDraft(storedDraft, &converted))
	if got := asCSV(binaryfile.Named("avro"), converted.String()); got != "n,k\n5,1\n" {
		t.Errorf("got %q", got)
	}
}

// FuzzDraft checks that no row is taken from a draft whose first row has changed.
func FuzzDraft(f *testing.F) {
	f.Add(storedDraft)
	f.Add(strings.Replace(storedDraft, "BIGINT", "VARCHAR", 1))
	f.Add(storedDraft[:len(storedDraft)-1])
	f.Fuzz(func(t *testing.T, draft string) {
		_, rows, _ := strings.Cut(draft, "\n")
		if err := convertDraft(draft, io.Discard); err == nil && rows != "" && !strings.HasPrefix(draft, storedDraft) {
			t.Errorf("%q is accepted", draft)
		}
	})
}
