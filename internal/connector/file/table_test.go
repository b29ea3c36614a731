package file

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"stsql/internal/column"
	"stsql/internal/connector"
)

func TestTableTakesOnlyCompleteFiles(t *testing.T) {
	path, woken := filepath.Join(t.TempDir(), "t.jsonl"), make(chan struct{}, 1)
	write := func(text string) {
		t.Helper()
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)); err != nil { // so that it need not settle
			t.Fatal(err)
		}
	}
	write(`{"id": 1}`)
	source, _ := New(map[string]string{"path": path}, "")
	origin, _ := source.AsTable(nil)
	reader, err := origin.Open(connector.Request{Fields: []column.Field{{Name: "id", Type: column.Int}}, BatchRows: 1, Follow: true, Wake: func() {
		select {
		case woken <- struct{}{}:
		default:
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	meanwhile := func() {}
	expect := func(failure string, wantSame bool, want ...int64) {
		t.Helper()
		var ids []int64
		same, err := reader.Read(t.Context(), func(b *column.Batch) error {
			ids = append(ids, b.Columns[0].Ints...)
			meanwhile()
			return nil
		})
		if (err != nil) != (failure != "") || err != nil && !strings.Contains(err.Error(), failure) || err == nil && (same != wantSame || !slices.Equal(ids, want)) {
			t.Fatalf("got %v, %v and the error %v", ids, same, err)
		}
	}
	expect("", false, 1)
	expect("", true)
	write("")
	<-woken
	expect("is empty", false)
	write("{\"id\": 2}\n{\"id\":")
	expect("line 2", false)
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	expect("there is no file", false)
	write("{\"id\": 2}\n")
	meanwhile = func() { write("{\"id\": 2}\n{\"id\": 3}\n") }
	expect("is being written", false)
	meanwhile = func() {}
	expect("", false, 2, 3)
	write("\n")
	expect("", false)
}
