package file

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

// trickle delivers at most size bytes at a time, like a pipe.
type trickle struct {
	io.Reader
	size int
}

func (t trickle) Read(into []byte) (int, error) { return t.Reader.Read(into[:min(len(into), t.size)]) }

// piped returns an input whose sample does not depend on how busy the machine is.
func piped(content string, size int) *Input {
	in := NewInput(trickle{strings.NewReader(content), size})
	in.patience = time.Minute
	return in
}

// readEveryWay reads the columns a, b and c with several sizes of block, which must all agree.
func readEveryWay(t *testing.T, given optionMap, content string) []row {
	t.Helper()
	request := requestOf("a VARCHAR, b VARCHAR, c VARCHAR")
	var first []row
	for i, way := range []struct{ rows, bytes int }{{4096, 1 << 20}, {1, 1 << 20}, {7, 100}, {4096, 1}} {
		request.BatchRows = way.rows
		rows := must(readAll(must(NewStdin(given, piped(content, way.bytes))), request))
		if i == 0 {
			first = rows
		} else if showRows(rows) != showRows(first) {
			t.Fatalf("%q in blocks of %v gives\n%s\nand not\n%s", content, way, showRows(rows), showRows(first))
		}
	}
	return first
}

func checkFile(t *testing.T, name, content string, want []row) {
	t.Helper()
	given := optionMap{"path": name}
	if strings.HasSuffix(name, ".csv") {
		maps.Copy(given, plainCSV)
	}
	source := must(New(given, folder(t, name, content)))
	request := requestOf("a VARCHAR, b VARCHAR, c VARCHAR")
	for _, request.BatchRows = range []int{3, 100, 1 << 20} {
		if showRows(must(readAll(source, request))) != showRows(want) {
			t.Errorf("a file in blocks of %d rows differs from a pipe", request.BatchRows)
		}
	}
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// standardJSON decodes a line with encoding/json. It returns nil for a malformed one.
func standardJSON(line string) []string {
	var object map[string]json.RawMessage
	if json.Unmarshal([]byte(line), &object) != nil || object == nil {
		return nil
	}
	var values []string
	for _, name := range []string{"a", "b", "c"} {
		raw, found := object[name]
		if !found {
			raw = object[strings.ToUpper(name)]
		}
		text := string(raw)
		if raw == nil || text == "null" {
			text = "NULL"
		} else if raw[0] == '"' {
			_ = json.Unmarshal(raw, &text)
		}
		values = append(values, text)
	}
	return values
}

func checkJSON(t *testing.T, content string) []row {
	t.Helper()
	all := readEveryWay(t, optionMap{"format": "json"}, content)
	rows := all
	for i, line := range strings.Split(content, "\n") {
		if strings.Trim(line, " \t\r") == "" {
			continue
		}
		got, want := rows[0], standardJSON(line)
		// Unlike the decoder, encoding/json repairs invalid UTF-8.
		differs := utf8.ValidString(line) && (got.fault != nil || !slices.Equal(got.values, want))
		if got.line != int64(i+1) || want == nil && got.fault == nil || want != nil && differs {
			t.Fatalf("line %d, %q: got %v, want %q", i+1, line, got, want)
		}
		if got.record != strings.TrimSuffix(line, "\r") {
			t.Fatalf("line %d, %q: the record is %q", i+1, line, got.record)
		}
		rows = rows[1:]
	}
	if len(rows) > 0 {
		t.Fatalf("got extra rows: %v", rows)
	}
	return all
}

func randomJSONValue(r *rand.Rand) string {
	if long := strings.Repeat("9", 200+r.IntN(80)); r.IntN(50) == 0 {
		return pick(r, long, long+".5", `"`+long+`"`)
	}
	switch r.IntN(8) {
	case 0:
		return "[" + randomJSONValue(r) + " ,{\"k\": " + randomJSONValue(r) + "}]"
	case 1, 2, 3:
		return pick(r, "0", "-0", "7", "1234567890123", "-1.5", "0.25", "12.75", "1e5", "2.5E-3", "true", "false", "null", "{}", "[ ]")
	}
	text := `"`
	for range r.IntN(5) {
		text += pick(r, "x", "longer than a word", "北京", " !", `\"`, `\\`, `\n`, `\/`, `\u00e9`, `\ud83d\ude00`, `\ud83d`, `\ude00`, `},`)
	}
	return text + `"`
}

func TestJSONAgainstStandardLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	// A few templates, so that lines often have the shape of a recent one.
	templates := make([][]string, 6)
	lines := []string{"{}"}
	for range 8000 {
		k := r.IntN(len(templates))
		if templates[k] == nil || r.IntN(20) == 0 {
			templates[k] = []string{}
			for range r.IntN(6) {
				key := pick(r, "a", "b", "c", "A", "B", `\u0061`, "", "other", "a name that is too long to compare as words")
				templates[k] = append(templates[k], pick(r, "", " ")+`"`+key+`"`+pick(r, ":", ": ", "\t:"))
			}
		}
		var members []string
		for _, key := range templates[k] {
			members = append(members, key+randomJSONValue(r))
		}
		line := "{" + strings.Join(members, ",") + "}"
		if at := r.IntN(len(line)); r.IntN(4) == 0 {
			line = line[:at] + pick(r, "", `"`, `\`, "\n", "\r", "\x01", ",", "0", ".", "e", "}", " ") + line[at+r.IntN(2):]
		}
		lines = append(lines, line)
	}
	content := strings.Join(lines, "\n")
	checkFile(t, "a.jsonl", content, checkJSON(t, content))
}

func TestDeepJSON(t *testing.T) {
	rows := readEveryWay(t, nil, `{"x":`+strings.Repeat("[", 100_000)+"\n{}")
	if wantError(t, rows[0].fault, "nested too deeply"); rows[1].fault != nil {
		t.Error(rows[1].fault)
	}
}

func FuzzJSON(f *testing.F) {
	f.Add(`{"a":1.5,"b":"x\u00e9"}` + "\n" + `{"a":2e1,"b":"\ud83d\ude00"}` + "\r\n" + `{"C":[{"a":null},true]}`)
	f.Fuzz(func(t *testing.T, content string) {
		if strings.Count(content, "[")+strings.Count(content, "{") < 1000 && !strings.Contains(content, "NaN") && !strings.Contains(content, "Infinity") {
			// The fastest path is taken only well before the end of a block.
			checkJSON(t, "{  }\n"+content+"\n"+strings.Repeat(" ", 300))
		}
	})
}

// plainCSV leaves nothing to be guessed.
var plainCSV = optionMap{"delimiter": ",", "header": "true", "skip_lines": "0", "keep_empty_rows": "true", "encoding": "utf-8"}

// checkCSV compares with encoding/csv, up to the first record that it finds malformed.
func checkCSV(t *testing.T, content string) []row {
	t.Helper()
	rows := readEveryWay(t, plainCSV, content)
	standard := csv.NewReader(strings.NewReader(content))
	must(standard.Read())
	for i := 0; utf8.ValidString(content); i++ {
		want, err := standard.Read()
		if err != nil {
			if err == io.EOF && i != len(rows) {
				t.Fatalf("%q: got %d rows, want %d", content, len(rows), i)
			}
			break
		}
		// encoding/csv has no NULL and drops the carriage return of a quoted CRLF.
		same := func(got, want string) bool {
			return got == "NULL" && want == "" || strings.ReplaceAll(got, "\r\n", "\n") == want
		}
		if line, _ := standard.FieldPos(0); rows[i].fault != nil || rows[i].line != int64(line) || !slices.EqualFunc(rows[i].values, want, same) {
			t.Fatalf("line %d: got %q, want %q", line, rows[i], want)
		}
	}
	return rows
}

func TestCSVAgainstStandardLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	content := bytes.NewBufferString("a,b,c\n")
	w := csv.NewWriter(content)
	for range 8000 {
		fields := make([]string, 3)
		for i := range fields {
			for range r.IntN(4) {
				fields[i] += pick(r, "x", "longer than a word", "北京", " ", `"`, ",", "\n", "12")
			}
		}
		w.UseCRLF = r.IntN(4) == 0
		if err := w.Write(fields); err != nil {
			t.Fatal(err)
		}
	}
	w.Flush()
	checkFile(t, "a.csv", content.String(), checkCSV(t, content.String()))
}

func TestMalformedCSVIsCutLikeItIsRead(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		content := "a,b,c\n"
		for range r.IntN(60) {
			content += pick(r, "x", `"`, `"`, ",", ",", "\n", "\r")
		}
		checkCSV(t, content)
	}
}

func FuzzCSV(f *testing.F) {
	f.Add("1,\"x\"\"\n\",z\r\n\n5\" nail,,\"\"\n\"a\"b,\"")
	f.Fuzz(func(t *testing.T, content string) {
		if !strings.Contains(content, "a,b,c") { // which is the header again
			checkCSV(t, "a,b,c\n"+content)
		}
	})
}

// FuzzInfer checks that a sample's own values fit the types inferred from it.
func FuzzInfer(f *testing.F) {
	f.Add("a;b\n1;2026-01-01\n1e3;2026-01-01 10:00\n")
	f.Add(`{"a":1,"b":true}` + "\n" + `{"a":99999999999999999999}`)
	f.Add("Title\n\nday;sum\n31.01.2026 1:30 PM;(1.234,5)\n1 Feb 26;n/a\n")
	f.Add(`[{"a":{"b":[1,2.5]}},` + "\n" + `{"a":{"B":null,"c":"2026-01-01"}}]`)
	f.Fuzz(func(t *testing.T, content string) {
		source := must(NewStdin(nil, piped(content, blockSize)))
		fields, err := source.Infer(nil)
		if err != nil || len(content) > sampleRecords {
			return
		}
		request := requestOf("")
		request.Fields, request.Inferred = fields, true
		rows, _ := readAll(source, request)
		for _, r := range rows {
			if r.fault != nil && strings.Contains(r.fault.Error(), ": cannot read") {
				t.Errorf("%s: %v", showFields(fields), r)
			}
		}
	})
}
