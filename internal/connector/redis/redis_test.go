package redis

import (
	"slices"
	"strings"
	"testing"
	"time"

	"stsql/internal/column"
	"stsql/internal/connector/external"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/sink"
)

var (
	layout = external.Layout{Key: []int{0}, Fields: []column.Field{{Name: "id", Type: column.Varchar}, {Name: "tier", Type: column.Varchar}}}
	// claimed is the progress of a writer that has published nothing.
	claimed = external.Progress{Writer: "w"}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fake) options() map[string]string {
	return map[string]string{"url": f.url, "key": "user:{id}"}
}

func (f *fake) claim(t *testing.T) external.Connection {
	target, err := NewSink(f.options(), layout)
	must(t, err)
	w := target.(*external.Sink).Connect(sink.Request{ID: "1", Name: "j"})
	t.Cleanup(w.Close)
	must(t, w.Claim(t.Context(), claimed.Writer))
	return w
}

// publish writes rows as the first part.
func publish(t *testing.T, w external.Connection, rows ...[]any) error {
	builder := convert.NewBuilder(layout.Fields, time.UTC)
	for _, row := range rows {
		must(t, builder.AddRow(row...))
	}
	batch, err := builder.Batch()
	must(t, err)
	applied, err := w.Apply(t.Context(), claimed, 1, external.Changes{Rows: batch, Upserts: column.Sequence(nil, 0, batch.Rows)})
	if err == nil && !applied {
		t.Error("the part is not applied")
	}
	return err
}

// scan returns the rows as id=tier, or just id for NULL.
func (f *fake) scan(t *testing.T) (rows []string, err error) {
	table, err := New(f.options(), layout)
	must(t, err)
	defer table.Close()
	err = table.Scan(t.Context(), func(b *column.Batch) error {
		for row := range b.Rows {
			text := external.Text(b.Columns[0], row)
			if !b.Columns[1].IsNull(row) {
				text += "=" + external.Text(b.Columns[1], row)
			}
			rows = append(rows, text)
		}
		return nil
	})
	return rows, err
}

func (f *fake) expect(t *testing.T, want ...string) {
	t.Helper()
	if got, err := f.scan(t); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestWhichRefusalsPass(t *testing.T) {
	f := startFake(t)
	w := f.claim(t)
	for code, passes := range map[string]bool{
		"LOADING": true, "BUSY": true, "OOM": true, "READONLY": true, "MASTERDOWN": true, "MISCONF": true, "NOREPLICAS": true,
		"NOPERM": false, "NOAUTH": false, "MOVED": false, "ASK": false, "TRYAGAIN": false, "ERR": false,
	} {
		// A fault that begins once all commands are queued is given as the reason for discarding them.
		for command, prefix := range map[string]string{"hgetall": "-", "exec": "-EXECABORT Transaction discarded because of: "} {
			f.on(command, func() string { return prefix + code + " reason\r\n" })
			if err := publish(t, w, []any{"1", "gold"}); err == nil || diag.IsPassing(err) != passes {
				t.Errorf("%s for %s: %v", code, command, err)
			}
		}
	}
}

func TestATransactionWithNoAnswerIsNotRepeated(t *testing.T) {
	f := startFake(t)
	w, attempts := f.claim(t), 0
	f.on("exec", func() string {
		attempts++
		return hangUp
	})
	err := publish(t, w, []any{"1", "gold"})
	f.locked(func() {
		if !diag.IsPassing(err) || attempts != 1 {
			t.Errorf("%v after %d attempts", err, attempts)
		}
	})
}

func TestANameOfAnotherTypeStopsAllRows(t *testing.T) {
	f := startFake(t)
	f.locked(func() { f.keys["user:2"] = nil })
	if err := publish(t, f.claim(t), []any{"1", "gold"}, []any{"2", "tin"}); err == nil || !strings.Contains(err.Error(), "'user:2' is not a hash") {
		t.Error(err)
	}
	f.locked(func() { delete(f.keys, "user:2") })
	f.expect(t)
}

func TestAPartThatFailsHalfwayIsWrittenAgain(t *testing.T) {
	f := startFake(t)
	w, rows := f.claim(t), [][]any{{"1", "gold"}, {"2", "tin"}}
	f.on("exec", func() string {
		f.keys["user:2"], f.intercept = nil, nil
		return ""
	})
	if err := publish(t, w, rows...); !diag.IsPassing(err) {
		t.Error(err)
	}
	if progress, err := w.Progress(t.Context()); progress != claimed || err != nil {
		t.Fatalf("the record is %v, %v", progress, err)
	}
	f.locked(func() { delete(f.keys, "user:2") })
	must(t, publish(t, w, rows...))
	f.expect(t, "1=gold", "2=tin")
}

func TestNullRemovesAFieldInAnyCase(t *testing.T) {
	f := startFake(t)
	f.locked(func() { f.keys["user:1"] = map[string]string{"Tier": "gold", "note": "kept"} })
	f.expect(t, "1=gold")
	must(t, publish(t, f.claim(t), []any{"1", nil}))
	f.expect(t, "1")
	f.locked(func() {
		if hash := f.keys["user:1"]; hash["note"] != "kept" {
			t.Error(hash)
		}
	})
}

func TestOneNodeOfAClusterIsNotTakenForTheTable(t *testing.T) {
	f := startFake(t)
	f.locked(func() { f.keys["user:1"] = map[string]string{"tier": "gold"} })
	f.on("hello", func() string { return list("mode", "cluster") })
	if rows, err := f.scan(t); err == nil || diag.IsPassing(err) || !strings.Contains(err.Error(), "Cluster is not supported") {
		t.Error(rows, err)
	}
	f.on("hello", func() string { return "-ERR unknown command 'hello'\r\n" })
	f.expect(t, "1=gold")
}

func TestGlobCharactersInTheKeyStandForThemselves(t *testing.T) {
	p, err := parsePattern(`a*[b]?\:{id}`, layout)
	if must(t, err); p.glob() != `a\*\[b\]\?\\:*` {
		t.Error(p.glob())
	}
}
