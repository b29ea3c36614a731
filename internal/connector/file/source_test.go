package file

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestRead(t *testing.T) {
	tests := []struct {
		name, file, content, columns string
		options                      optionMap
		want                         string
	}{
		{"names and quoting", "a.jsonl", `{"ID":"10023","s":10023}` + "\n" + `{"s":{"a": [1]},"id":1,"Id":2}` + "\n" + `{"s":null}`,
			"id BIGINT, s VARCHAR", nil, "1: 10023|10023\n2: 1|{\"a\": [1]}\n3: NULL|NULL"},
		{"one key in two columns", "a.json", `{"a":"\\n\ud83d\ude00"}`, "a VARCHAR, A VARCHAR", nil, `1: \n😀|\n😀`},
		{"mark, CRLF, blank lines", "a", "\xEF\xBB\xBF\r\n{\"a\":1}\r\n \r\n{\"a\":2}", "a INT, _line BIGINT, _file VARCHAR", nil, "2: 1|2|a\n4: 2|4|a"},
		{"bad JSON rows", "a.jsonl", "{\"a\" 1}\n{\"a\":\"x\",\"b\":2}\n{\"b\":3}\n", "a INT, b INT", nil,
			"1: NULL|NULL ! malformed JSON at byte 6: expected a colon: '{\"a\" 1}'\n2: NULL|2 ! column a: cannot read 'x' as INT\n3: NULL|3"},
		{"no columns", "a.jsonl", "{}\n{\"a\":1}\n", "", nil, "1: \n2: "},
		{"empty JSON", "a.jsonl", "", "a INT", nil, ""},
		{"empty CSV", "a.csv", "", "a INT", nil, ""},
		{"header alone", "a.csv", "a", "a INT", nil, ""},
		{"CSV", "a.csv", "\xEF\xBB\xBF\r\n B ,\"a\"\r\n\"x\n\"\"y\",1\r\n\r\n\"\",\"\"\n,\n5\" nail,2", "a INT, b VARCHAR, c INT", nil,
			"3: 1|x\n\"y|NULL\n6: NULL||NULL\n8: 2|5\" nail|NULL"},
		{"wrong width", "a.csv", "a,b\n1\n1,2\n", "a INT", nil, "2: NULL ! malformed CSV: expected 2 fields but found 1: '1'\n3: 1"},
		{"repeated name that is not wanted", "a.csv", "a,b,B\n1,2,3\n", "a INT", nil, "2: 1"},
		{"TSV", "a.tsv", "a,b\tc\n1,2\t3\n", "c INT", nil, "2: 3"},
		{"sniffed delimiter", "a.csv", "1,5;2,5\n3;4,5\n", "column1 VARCHAR", optionMap{"header": "false"}, "1: 1,5\n2: 3"},
		{"given delimiter", "a", "a:b,c\n1:2,3\n", "a INT", optionMap{"delimiter": ":"}, "2: 1"},
		{"epoch unit", "a.csv", "t\n1000\n", "t TIMESTAMP", optionMap{"timestamp_unit": "ms"}, "2: 1970-01-01 00:00:01"},
		{"time format", "a.csv", "t\n20260131\n20261399\n", "t TIMESTAMP", optionMap{"timestamp_format": "%Y%m%d"},
			"2: 2026-01-31 00:00:00\n3: NULL ! column t: cannot read '20261399' as TIMESTAMP: it does not match the timestamp_format"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			given := optionMap{"path": test.file}
			for name, value := range test.options {
				given[name] = value
			}
			source := must(New(given, folder(t, test.file, test.content)))
			if got := showRows(must(readAll(source, requestOf(test.columns)))); got != test.want {
				t.Errorf("got\n%s\nwant\n%s", got, test.want)
			}
		})
	}
}

func TestDeclaredColumns(t *testing.T) {
	source := must(New(optionMap{"path": "a.csv", "header": "false"}, folder(t, "a.csv", "7,8,9\n")))
	source.Declare(columns("a INT, _line BIGINT, c INT"))
	if got := showRows(must(readAll(source, requestOf("c INT, _line BIGINT")))); got != "1: 9|8" {
		t.Errorf("got %s", got)
	}
}

func TestRefusedOptions(t *testing.T) {
	for _, test := range []struct{ name, value, want string }{
		{"formt", "csv", "did you mean format?"},
		{"format", "jsno", "did you mean json?"},
		{"decimal_handling", "string", "goes with format = 'debezium-json'"},
		{"follow", "yes", "follow is true or false"},
		{"start", "now", "'earliest' or 'latest', not 'now'"},
		{"start", "latest", "add follow = true"},
		{"path", "", "needs the option path"},
		{"path", "kafka://broker/topic", "kafka:// is not supported yet"},
		{"path", "a.xlsx", "save the sheet as CSV"},
		{"encoding", "klingon", "unknown encoding"},
		{"skip_lines", "-1", "a number of lines"},
		{"date_order", "dm", "'dmy', 'mdy' or 'ymd'"},
		{"decimal_separator", ";", "'.' or ','"},
		{"delimiter", "||", "cannot use '||'"},
		{"header", "maybe", "true or false"},
		{"timestamp_unit", "days", "not 'days'"},
	} {
		given := optionMap{"path": "a", "connector": "file", "on_error": "skip"}
		given[test.name] = test.value
		_, err := New(given, "")
		wantError(t, err, test.want)
	}
}

func TestRefusedContent(t *testing.T) {
	for content, want := range map[string]string{
		"\x1F\x8B\x08":     "it is compressed with gzip, and has been cut short",
		"\xFF\xFE\x00\x00": "UTF-32",
		"PK\x03\x04":       "unpack it",
		"[\n {\"a\":1}":    "it ends inside its JSON array",
		"a,A\n1,2\n":       "data: the header names the column a more than once",
		"\n\"a,b\n1,2":     "data, line 2: malformed CSV: a quote is never closed",
	} {
		_, err := readAll(must(New(optionMap{"path": "data"}, folder(t, "data", content))), requestOf("a INT"))
		wantError(t, err, want)
	}
}

func TestListing(t *testing.T) {
	dir := folder(t, "d[1]/logs/b.csv", "", "d[1]/logs/a/c.csv", "", "d[1]/logs/_SUCCESS", "", "d[1]/logs/.b.csv", "", "d[1]/x[1].csv", "")
	dir = filepath.Join(dir, "d[1]")
	_ = os.Symlink("..", filepath.Join(dir, "logs", "a", "loop")) // not every system has links
	for path, want := range map[string]string{
		"logs":          "logs/a/c.csv logs/b.csv",
		"logs/*.csv":    "logs/b.csv",
		"*/*/c.csv":     "logs/a/c.csv",
		"logs/_*":       "logs/_SUCCESS",
		"x[1].csv":      "x[1].csv",
		"logs/*.json":   "no file matches 'logs/*.json'",
		"lgos/b.csv":    "there is no file 'lgos/b.csv'\nhint: did you mean 'logs/b.csv'?",
		"logs/[unended": "there is no file 'logs/[unended', and it is not a valid glob",
	} {
		l := lister{dir: dir}
		err := l.find(path)
		var names []string
		for _, e := range l.entries {
			names = append(names, filepath.ToSlash(e.name))
		}
		if err != nil {
			names = []string{filepath.ToSlash(err.Error())}
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestFileThatChanges(t *testing.T) {
	dir := folder(t, "a.csv", "a\n1\n")
	request := requestOf("a INT")
	split := must(splitsOf(must(New(optionMap{"path": "a.csv"}, dir)), request))[0]
	read := func(content string) (string, error) {
		if err := os.WriteFile(filepath.Join(dir, "a.csv"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		c := must(split.Open(nil))
		defer c.Close()
		b, last, err := next(c)
		if err != nil {
			return "", err
		}
		return fmt.Sprint(decode(b, request.Fields), last), nil
	}
	if got := must(read("a\n1\n2\n")); got != "[2: 1] true" {
		t.Errorf("after growing, got %s", got)
	}
	_, err := read("a")
	wantError(t, err, "became shorter")
}

func TestParkingKeepsBoundaries(t *testing.T) {
	var content strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&content, "{\"a\":%q}\n", strings.Repeat("x", i*i%1000+i/2999*blockSize))
	}
	split := must(splitsOf(must(New(optionMap{"path": "a"}, folder(t, "a", content.String()))), requestOf("")))[0]
	sizes := func(park bool) (rows []int) {
		c := must(split.Open(nil))
		defer c.Close()
		for {
			b, last, err := next(c)
			if rows = append(rows, len(decode(must(b, err), nil))); last {
				return rows
			}
			if park {
				c.Park()
			}
		}
	}
	if parked, busy := sizes(true), sizes(false); !slices.Equal(parked, busy) || len(busy) < 5 {
		t.Errorf("got blocks of %v rows with parking and %v without", parked, busy)
	}
}

func TestInfer(t *testing.T) {
	tests := []struct {
		files []string
		want  string
	}{
		{[]string{"a.jsonl", `{"b":true,"i":1,"w":1,"f":1,"d":"2026-01-01","t":"2026-01-01","s":"12","n":null,"m":1,"o":{}}` + "\nnonsense\n" +
			`{"W":99999999999999999999,"f":0.5,"t":"2026-01-01T10:00:00Z","m":"x","late":1}`},
			"b BOOLEAN, i BIGINT, w DECIMAL(38,0), f DOUBLE, d DATE, t TIMESTAMP, s VARCHAR, n VARCHAR, m VARCHAR, o JSON, late BIGINT"},
		{[]string{"a", "zip|n||f|b\n01234|\"1\"||0.5|TRUE\n12345|\"\"||1e3|false\n"}, "zip VARCHAR, n BIGINT, column3 VARCHAR, f DOUBLE, b BOOLEAN"},
		{[]string{"a.csv", "", "b.csv", "a\n" + strings.Repeat("1\n", 20_000) + "x\n", "c.json", `{"b":1}`}, "a BIGINT, b BIGINT"},
		{[]string{"a.csv", "a,b\n"}, "a VARCHAR, b VARCHAR"},
		{[]string{"a.json", "\n"}, "cannot infer the columns of '.': it is empty"},
		{[]string{"a.json", "{}\n"}, "its objects have no fields"},
		{[]string{"a.json", "\n{\n\"a\" 1\n}\n"}, "a.json, record 1: malformed JSON"},
		{[]string{"a.csv", "a,b\n1,2\n", "README.md", "# Data\n"}, "a BIGINT, b BIGINT"},
		{[]string{"a.csv", "a,b\n1,2\n", "notes.txt", "Some notes\n"}, "'notes.txt' has none of the columns of 'a.csv'"},
		{[]string{"a.csv", strings.Repeat("a,", 10_000) + "b"}, "there are more than 10000"},
	}
	for _, test := range tests {
		fields, err := must(New(optionMap{"path": "."}, folder(t, test.files...))).Infer(time.UTC)
		if err != nil {
			wantError(t, err, test.want)
		} else if got := showFields(fields); got != test.want {
			t.Errorf("got %s\nwant %s", got, test.want)
		}
	}
}

func TestFaultOfInferredType(t *testing.T) {
	request := requestOf("a BIGINT")
	request.Inferred = true
	rows := must(readAll(must(New(optionMap{"path": "a.csv"}, folder(t, "a.csv", "a\nx\n"))), request))
	wantError(t, rows[0].fault, "inferred from a sample")
}
