package file

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

func TestSlowPipe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		source := must(NewStdin(nil, NewInput(r)))
		go func() { _, _ = io.WriteString(w, "a;b\n1;x\n2;\"y") }()
		for range 2 {
			if got := showFields(must(source.Infer(time.UTC))); got != "a BIGINT, b VARCHAR" {
				t.Fatalf("inferred %s", got)
			}
		}
		request := requestOf("a BIGINT, b VARCHAR")
		split := must(splitsOf(source, request))[0]
		c := must(split.Open(nil))
		defer c.Close()
		expect := func(want string, wantLast bool) {
			t.Helper()
			b, last, err := next(c)
			if got := showRows(decode(must(b, err), request.Fields)); got != want || last != wantLast {
				t.Errorf("got %q, %v; want %q, %v", got, last, want, wantLast)
			}
		}
		expect("2: 1|x", false)
		must(io.WriteString(w, "\nz\"\n3;"))
		expect("3: 2|y\nz", false)
		w.Close()
		expect("5: 3|NULL", true)

		_, err := split.Open(nil)
		wantError(t, err, "standard input can be read only once")
		_, err = source.Infer(time.UTC)
		wantError(t, err, "standard input can be read only once")
	})
}

func TestStdinErrors(t *testing.T) {
	_, err := NewStdin(nil, nil)
	wantError(t, err, "the SQL is read from it")

	broken := io.MultiReader(strings.NewReader("a\n1\n"), iotest.ErrReader(errors.New("broken")))
	_, err = readAll(must(NewStdin(nil, NewInput(broken))), requestOf("a INT"))
	wantError(t, err, "cannot read standard input: broken")
}

// endless is an input of one byte, repeated.
type endless byte

func (e endless) Read(into []byte) (int, error) {
	into = into[:min(len(into), 64<<10)]
	for i := range into {
		into[i] = byte(e)
	}
	return len(into), nil
}

func TestEndlessRecord(t *testing.T) {
	for start, filler := range map[string]endless{"{}\n{": ' ', "a\n\"": '\n'} {
		in := NewInput(io.MultiReader(strings.NewReader(start), filler))
		_, err := readAll(must(NewStdin(nil, in)), requestOf(""))
		wantError(t, err, "stdin, line 2: a record is longer than 64 MiB")
	}
}
