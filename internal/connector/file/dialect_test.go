package file

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"stsql/internal/connector"
	"stsql/internal/diag"
	"stsql/internal/format/output"
)

// outcome reads all columns of a source, which are inferred unless some are declared. It returns the
// columns, the rows and the warnings, with a slash between them.
func outcome(source *Source, declared string) string {
	request := requestOf(declared)
	if request.Notices = new(diag.Notices); declared != "" {
		source.Declare(request.Fields)
	} else if fields, err := source.Infer(time.UTC); err != nil {
		return err.Error()
	} else {
		request.Fields, request.Inferred = fields, true
	}
	rows, err := readAll(source, request)
	if err != nil {
		return err.Error()
	}
	parts := []string{showFields(request.Fields)}
	for _, r := range rows {
		if parts = append(parts, strings.Join(r.values, "|")); r.fault != nil {
			parts[len(parts)-1] += " ! " + r.fault.Error()
		}
	}
	for _, notice := range request.Notices.All() {
		parts = append(parts, "warning: "+notice)
	}
	return strings.Join(parts, " / ")
}

// expectRead compares the outcome of a file, and of the same bytes in a pipe, with want, in which … stands for any text.
func expectRead(t *testing.T, content, declared string, given optionMap, want string) {
	t.Helper()
	withPath := optionMap{"path": "data"}
	maps.Copy(withPath, given)
	got := outcome(must(New(withPath, folder(t, "data", content))), declared)
	rest, parts := got, strings.Split(want, "…")
	matches := strings.HasPrefix(got, parts[0]) && strings.HasSuffix(got, parts[len(parts)-1]) && (len(parts) > 1 || got == want)
	for _, part := range parts {
		_, after, found := strings.Cut(rest, part)
		rest, matches = after, matches && found
	}
	if !matches || strings.Count(got, "warning:") != strings.Count(want, "warning:") {
		t.Errorf("%.200q gave\n%.900s\nwant\n%s", content, got, want)
	}
	inPipe := outcome(must(NewStdin(given, piped(content, max(len(content)/20, 1)))), declared)
	if inPipe = strings.NewReplacer("standard input", "'data'", "stdin", "data").Replace(inPipe); inPipe != got {
		t.Errorf("%.200q in a pipe gave\n%.900s\nand not\n%.900s", content, inPipe, got)
	}
}

func encoded(to encoding.Encoding, text string) string { return must(to.NewEncoder().String(text)) }

func compressed(suffix string, texts ...string) string {
	var all bytes.Buffer
	for _, text := range texts {
		c := output.NewCompressor(suffix)
		c.Reset(&all)
		must(c.Write([]byte(text)))
		must(0, c.Close())
	}
	return all.String()
}

const (
	cleanCSV    = "id,shop,amount,day\n1,Café,1234.5,2026-01-31\n2,\"a, b\",-7.25,2026-02-01\n"
	shopColumns = "id BIGINT, shop VARCHAR, amount DOUBLE, day DATE"
	shopRows    = shopColumns + " / 1|Café|1234.5|2026-01-31 / 2|a, b|-7.25|2026-02-01"
)

func TestAnOrdinaryFileReadsLikeACleanOne(t *testing.T) {
	change := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanCSV) }
	german := "id;shop;amount;day\r\n1;Café;1.234,5;31.01.2026\r\n2;a, b;-7,25;01.02.2026\r\n"
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	const titles = " / warning: left out … above the header…"
	for content, warning := range map[string]string{
		cleanCSV:             "",
		german:               "",
		"sep=;\r\n" + german: titles,
		change("\n", "\r"):   "", change("\n", "\r\r\n"): "", change("\n", "\n  \n"): "", change("\n", ",\n"): "",
		change("1\n", "1,\n"): "", change("a, b", "a, b", ",", ", "): "", change("a, b", "a, b", ",", "\t"): "", change("a, b", "a, b", ",", " | "): "",
		change("1234.5", `"1,234.50"`, "-7.25", "(7.25)"):                      "",
		change("1234.5", "1'234.5", "-7.25", "−7.25"):                          "",
		change("1234.5", "1.2345E+03", "-7.25", "7.25-"):                       "",
		strings.Replace(german, "1.234", "1\u00a0234", 1):                      "",
		change("2026-01-31", "1/31/2026", "2026-02-01", "2/1/26"):              "",
		change("2026-01-31", "31-Jan-26", "2026-02-01", `"Feb 1, 2026"`):       "",
		change("\n2,", "\n\uFEFFid,shop,amount,day\r\n2,"):                     "",
		cleanCSV + ",,,\n,,,\n":                                                " / warning: left out rows…keep_empty_rows…",
		"Sales, by shop\n\n" + cleanCSV:                                        titles,
		"Sales,,,\nExported,2026-03-01,,\n,,,\n" + cleanCSV:                    titles,
		"Order,,Payment,\n" + cleanCSV:                                         titles,
		encoded(utf16, german):                                                 "",
		encoded(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), cleanCSV): "",
		encoded(charmap.Windows1252, german):                                   " / warning: …Windows-1252…",
		compressed(".gz", cleanCSV[:30], cleanCSV[30:]):                        "",
		compressed(".zst", encoded(utf16, change("\n", "\r"))):                 "",
	} {
		expectRead(t, content, "", nil, shopRows+warning)
		expectRead(t, content, shopColumns, nil, shopRows+warning)
	}
}

func TestWhatIsAmbiguousIsNotGuessed(t *testing.T) {
	for _, test := range []struct {
		content, declared string
		given             optionMap
		want              string
	}{
		{"d\n01/02/2026\n03/03/2026\n", "", nil, "d VARCHAR / 01/02/2026 / 03/03/2026 / warning: …'01/02/2026'…date_order…"},
		{"d\n01/02/2026\n03/03/2026\n", "d DATE", nil, "d DATE / NULL ! …date_order… / 2026-03-03"},
		{"d\n01/02/2026\n", "", optionMap{"date_order": "dmy"}, "d DATE / 2026-02-01"},
		{"v\n10.15.17\n", "", nil, "v VARCHAR / 10.15.17 / warning: …as the header…"},
		{"d\n13/02/2026\n02/13/2026\n", "", nil, "d VARCHAR / 13/02/2026 / 02/13/2026 / warning: …date_order…"},
		{"d\n" + strings.Repeat("01/02/2026\n", 3000) + "13/02/2026\n", "d DATE", nil, "d DATE / 2026-02-01 / … / 2026-02-13"},
		{"n\n\"1,234\"\n5\n", "", nil, "n VARCHAR / 1,234 / 5 / warning: …decimal_separator…"},
		{"k;n\na;1.234\n", "n DOUBLE", nil, "n DOUBLE / NULL ! …decimal_separator…"},
		{"k;n\na;1.234\n", "", optionMap{"decimal_separator": ","}, "k VARCHAR, n BIGINT / a|1234"},
		{"k;n\n0,5;12.000\n", "", nil, "k DOUBLE, n BIGINT / 0.5|12000"},
		{"k\tn\n1,2\t1.250\n", "", nil, "k DOUBLE, n BIGINT / 1.2|1250 / warning: …'1.250'…decimal_separator…"},
		{"k;n\n" + strings.Repeat("a;999\n", 4000) + "a;1.000\n", "n INT", nil, "n INT / 999 / … / NULL ! …decimal_separator…"},
		{"k;n\n" + strings.Repeat("a;999\n", 4000) + "a;1.000\na;0,5\n", "", nil, "k VARCHAR, n DOUBLE / … / a|1000 / a|0.5"},
		{"a,b,c,v\nN,Y,t,2024.1.3\nT,F,f,2024.2.1\n", "", nil, "a VARCHAR, b VARCHAR, c BOOLEAN, v VARCHAR / N|Y|true|2024.1.3 / T|F|false|2024.2.1"},
		{`{"t":1,"T":"x"}`, "", nil, "t BIGINT / 1 / warning: …the key 'T'…'raw'…"},
		{`{"k":[{"t":1,"T":"x"}]}`, "", nil, `k ARRAY<ROW<t BIGINT>> / [{"t":1}] / warning: …the key 'T'…as JSON…`},
		{`{"t":1}` + "\n" + `{"T":0.5}`, "", nil, "t DOUBLE / 1 / 0.5"},
		{"k,n\n0.5,\"12,000\"\n", "", nil, "k DOUBLE, n BIGINT / 0.5|12000"},
		{"k,n\na,1.234\n", "", nil, "k VARCHAR, n DOUBLE / a|1.234"},
		{"n\n12,5\n3\n", "", nil, "n DOUBLE / 12.5 / 3"},
		{"k,ids\n0.5,\"1,2\"\n", "", nil, "k DOUBLE, ids VARCHAR / 0.5|1,2 / warning: …"},
		{"n;ip;tel;note;v\n0,5;192.168.100.200;555 123 456;(1);1.2.10\n", "", nil, "n DOUBLE, ip VARCHAR, tel VARCHAR, note VARCHAR, v VARCHAR / …"},
		{"n\n\"$1,200.50\"\n-$3\n", "", nil, "n VARCHAR / $1,200.50 / -$3 / warning: …declared as DECIMAL…"},
		{"n\n\"$1,200.50\"\n-$3\n5%\n", "n DOUBLE", nil, "n DOUBLE / 1200.5 / -3 / NULL ! …'5%'…"},
		{"n\n1\n2\n#DIV/0!\n", "", nil, "n VARCHAR / … / warning: …'#DIV/0!'…"},
		{"n,country\n1,NO\nNA,NA\n", "", nil, "n BIGINT, country VARCHAR / 1|NO / NULL|NA"},
		{"a,b\n\\N,\"\\N\"\n", "", optionMap{"null_string": `\N`}, `a VARCHAR, b VARCHAR / NULL|\N`},
		{"a,b,c\nYes,N,WAHR\nno,N,FALSCH\n", "", nil, "a BOOLEAN, b VARCHAR, c BOOLEAN / true|N|true / false|N|false"},
		{"t\n46053.5\n", "t TIMESTAMP", nil, "t TIMESTAMP / 1970-… / warning: …'spreadsheet'"},
		{"t\n46053.5\n", "t TIMESTAMP", optionMap{"timestamp_unit": "spreadsheet"}, "t TIMESTAMP / 2026-01-31 12:00:00"},
		{"t\n1/31/2026 12:05 AM\n\"Sun, 01 Feb 2026 13:00:00 GMT\"\n02/Feb/2026:10:00:00 +0100\n", "", nil,
			"t TIMESTAMP / 2026-01-31 00:05:00 / 2026-02-01 13:00:00 / 2026-02-02 09:00:00"},
		{"n\n9007199254740993\n0.5\n", "", nil, "n DECIMAL(38,1) / 9007199254740993.0 / 0.5"},

		{"1,a\n2,b\n", "", nil, "column1 BIGINT, column2 VARCHAR / 1|a / 2|b / warning: …no header…"},
		{"1,a\n2,b\n", "", optionMap{"header": "true"}, "1 BIGINT, a VARCHAR / 2|b"},
		{"land,2025,2026\nNO,1,2\n", "", nil, "land VARCHAR, 2025 BIGINT, 2026 BIGINT / NO|1|2"},
		{"land,2000,2010,2020\nNO,1,2,3\n", "", nil, "land VARCHAR, 2000 BIGINT, 2010 BIGINT, 2020 BIGINT / NO|1|2|3"},
		{"Ann,1950,1951\nBob,1960,1990\n", "", nil, "column1 VARCHAR, … / Ann|1950|1951 / Bob|1960|1990 / warning: …no header…"},
		{"state,1/22/20\nNY,1\n", "", nil, "state VARCHAR, 1/22/20 BIGINT / NY|1"},
		{"1,NaN\n2,0.5\n", "", nil, "column1 BIGINT, column2 DOUBLE / 1|NaN / 2|0.5 / warning: …no header…"},
		{"1,n.a.\n2,3\n", "", nil, "1 BIGINT, n.a. BIGINT / 2|3 / warning: …header to false"},
		{"id,2025\n2,3\n", "", nil, "id BIGINT, 2025 BIGINT / 2|3"},
		{"k,n\n\na,absent\n\nb,1\n", "", nil, "k VARCHAR, n VARCHAR / a|absent / b|1"},
		{"# made by x\n# today, by me\nk,n\na,1\n", "", nil, "k VARCHAR, n BIGINT / a|1 / warning: left out 2 lines…"},
		{"Account,A\nOpening,2026-01-01,5\n\nk,n,m,o\na,1,2,3\n", "", nil, "k VARCHAR, … / a|1|2|3 / warning: left out 3 lines…"},
		{"Made by,Ann\n\nk,l,m\na,b,c\n", "", nil, "k VARCHAR, l VARCHAR, m VARCHAR / a|b|c / warning: left out 2 lines…"},
		{"k,note\na,\"x;y;z\nu;v;w\np;q;r\"\n", "", nil, "k VARCHAR, note VARCHAR / a|x;y;z\nu;v;w\np;q;r"},
		{"1,5;x\n2,5;y\n", "n DOUBLE, k VARCHAR", optionMap{"header": "false"}, "… / 1|5;x / 2|5;y / warning: …the option delimiter…"},
		{"1,5;x\n2;y\n", "n DOUBLE, k VARCHAR", optionMap{"header": "false"}, "… / 1.5|x / 2|y"},
		{"x\ta, b\n", "k VARCHAR, l VARCHAR", optionMap{"header": "false"}, "… / x|a, b"},
		{"apple\npear\n", "", nil, "apple VARCHAR / pear / warning: …format to 'raw'"},
		{"it was a dark night, they say\nand cold, too\n", "", nil, "… / and cold|too / warning: …format to 'raw'"},
		{"apple\npear\n", "", optionMap{"format": "csv"}, "apple VARCHAR / pear"},
		{"1 - - [31/Jan/2026:10:00:00 +0100] \"GET /a,b\" 200\nb\n", "", nil, "line VARCHAR / 1 - - …200 / b"},
		{"Jan 31 10:00:00 host sshd: no, thanks\nb\n", "", nil, "line VARCHAR / Jan…thanks / b"},
		{"2026-01-31T10:00:00.5Z INFO up, at last\nb\n", "", nil, "line VARCHAR / 2026…last / b"},
		{"2026-01-31 10:00:00,123 INFO up\nb\n", "", nil, "line VARCHAR / 2026…up / b"},
		{"time=2026-01-31T10:00:00+01:00 level=info\nb\n", "", nil, "line VARCHAR / time=…info / b"},
		{"2026-01-31 10:00:00,123,a\n", "", nil, "column1 TIMESTAMP, column2 BIGINT, column3 VARCHAR / … / warning: …no header…"},
		{"1,\"31 Jan 2026 10:00:00 GMT\",a\n", "", nil, "column1 BIGINT, column2 TIMESTAMP, column3 VARCHAR / … / warning: …no header…"},
		{"Made at 10:00:00 by Ann\n\nk,n\na,1\n", "", nil, "k VARCHAR, n BIGINT / a|1 / warning: left out 2 lines…"},
		{",name\nx,y\nz,w\n", "", nil, "column1 VARCHAR, name VARCHAR / x|y / z|w"},
		{"a,b\na,b\n", "", nil, "a VARCHAR, b VARCHAR / a|b"},
		{"id,ID,id\n1,2,3\n", "", nil, "id BIGINT, ID_2 BIGINT, id_3 BIGINT / 1|2|3"},
		{"Order  ID,qty\n1,2\n", "order_id INT, price INT", nil, "order_id INT, price INT / 1|NULL / warning: …lacks price…"},
		{"x,y\nb,c\na,d\n", "", optionMap{"skip_lines": "1"}, "b VARCHAR, c VARCHAR / a|d"},
		{"k,n\na,1\nTotal,1\n", "n INT", nil, "n INT / 1 / 1 / warning: …_line < 3…"},
		{"a,b\n1,x,\n2,y\n", "", nil, "a BIGINT, b VARCHAR / NULL|NULL ! …found 3… / 2|y"},
		{"a\tb\n\"5\t6\n", "", optionMap{"quoted": "false"}, "a VARCHAR, b BIGINT / \"5|6"},
		{encoded(charmap.Windows1251, "k\nМосква\n"), "", nil, "k VARCHAR / NULL ! …the option encoding… / warning: …"},
		{encoded(japanese.ShiftJIS, "k|n\nポ表|1\n"), "", optionMap{"encoding": "shift_jis"}, "k VARCHAR, n BIGINT / ポ表|1"},
		{"a,\"b\n\n{c}\r\n", "", optionMap{"format": "raw"}, "line VARCHAR / a,\"b /  / {c}"},
	} {
		expectRead(t, test.content, test.declared, test.given, test.want)
	}
}

func TestALaterRowThatDoesNotFitIsNotCutToFit(t *testing.T) {
	for _, test := range []struct{ usual, later, want string }{
		{`{"a":1}`, `{"a":1.5}`, "NULL ! …not a whole number…declare a as…"},
		{`{"a":1}`, `{"a":"007"}`, "NULL ! …leading zero…"},
		{`{"a":0.5}`, `{"a":9007199254740993}`, "NULL ! …lose digits…"},
		{`{"a":9007199254740993.5}`, `{"a":0.25}`, "NULL ! …rounded…"},
		{`{"a":"2026-01-01"}`, `{"a":"2026-01-01 10:00"}`, "NULL ! …time of day…declare a as TIMESTAMP…"},
		{`{"a":"2026-01-01 10:00"}`, `{"a":7}`, "NULL ! …"},
		{`{"a":{"b":[1]}}`, `{"a":{"b":["x"]}}`, "NULL ! …at .b[1]…declare a as JSON…"},
		{`{"a":{"b":1}}`, `{"a":{"c":1}}`, `{"b":null} / warning: left out the key 'c'…`},
		{`{"a":1}`, `{"a":2,"z":1}`, "2 / warning: left out the field 'z'…"},
	} {
		expectRead(t, strings.Repeat(test.usual+"\n", sampleRecords)+test.later, "", nil, "a … / "+test.want)
	}
}

func TestJSONInAnyLayout(t *testing.T) {
	const want = `a BIGINT, b ROW<c ARRAY<VARCHAR>> / 1|{"c":["},{","\\"]} / 2|NULL`
	first, second := `{"a":1,"b":{"c":["},{","\\"]}}`, `{"a":2}`
	indented := func(text, indent string) string {
		var out bytes.Buffer
		must(0, json.Indent(&out, []byte(text), "", indent))
		return out.String()
	}
	array := "[" + first + "," + second + "]"
	for _, content := range []string{
		array, "\uFEFF" + indented(array, "\t") + "\n", indented(array, ""), indented(first, "  ") + "\n" + indented(second, "  "), first + second,
		first + ",\n" + second + ",\n", "[" + first + "]\n[" + second + "]\n", first + "\r" + second + "\r", compressed(".gz", array),
	} {
		expectRead(t, content, "", nil, want)
	}
	expectRead(t, `{"a":NaN}`+"\n"+`{"a":1,"":2}`, "a DOUBLE", nil, "a DOUBLE / NaN / 1")
	expectRead(t, `[{"a":1},null,7,{"a":2}]`, "a INT", nil, "a INT / 1 / NULL ! …expected an object… / 2")
}

func TestABrokenRecordOfADocumentCostsOnlyItself(t *testing.T) {
	for _, broken := range []string{
		`{ "a": "open`, "{\n    \"a\": 2,", "{\n    \"a\": [2\n  }", "{\n    \"x\" {\n      \"a\": 9\n    }\n  }", "{\n    \"a\": 2 2\n  }", "\"a\": {\n    \"a\": 9\n  }",
	} {
		expectRead(t, "[\n  {\n    \"a\": 1\n  },\n  "+broken+",\n  {\n    \"a\": 3\n  }\n]\n", "a INT", nil, "a INT / 1 / NULL ! malformed JSON… / 3")
	}
}

// FuzzDocument compares the records of an array with those that encoding/json finds.
func FuzzDocument(f *testing.F) {
	f.Add("{\"a\":[\n{\"b\":\"]\\\"\"}\n],\n\"c\":\n{}\n},\n{ }")
	f.Fuzz(func(t *testing.T, elements string) {
		content := "[" + elements + "]"
		source := must(NewStdin(optionMap{"multiline": "true", "encoding": "utf-8"}, piped(content, blockSize)))
		rows, err := readAll(source, requestOf(""))
		var want []map[string]json.RawMessage
		if json.Unmarshal([]byte(content), &want) != nil || strings.Contains(content, "null") || strings.Count(content, "[")+strings.Count(content, "{") > 1000 {
			return
		}
		if err != nil || len(rows) != len(want) {
			t.Fatalf("got %v and %v, want %d rows", rows, err, len(want))
		}
		for i, r := range rows {
			var got map[string]json.RawMessage
			if r.fault != nil || json.Unmarshal([]byte(r.record), &got) != nil || !bytes.Equal(must(json.Marshal(got)), must(json.Marshal(want[i]))) {
				t.Errorf("got %q, want %s", r.record, want[i])
			}
		}
	})
}

func TestFilesUnderLayersAreResumed(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	var table, document strings.Builder
	for i := range 9000 {
		fmt.Fprintf(&table, "%d;\"x\ry\";%d,5\r", i, r.Int64())
		fmt.Fprintf(&document, "{\n\"a\": %d}", i)
	}
	for _, content := range []string{compressed(".gz", "Title\r\ra;b;c\r"+table.String()), compressed(".zst", document.String())} {
		dir, request := t.TempDir(), requestOf("a INT")
		must(0, os.WriteFile(filepath.Join(dir, "data"), []byte(content), 0o600))
		request.BatchRows = 1700
		seen := 0
		for last := false; !last; {
			source := must(New(optionMap{"path": "data"}, dir))
			source.Declare(request.Fields)
			listing := must(source.List(request))
			splits, _, _ := listing.Splits()
			c := must(splits[0].Open(nil))
			b, status, err := c.Next()
			for _, row := range decode(must(b, err), request.Fields) {
				if row.values[0] != fmt.Sprint(seen) {
					t.Fatalf("got %v in place of %d", row, seen)
				}
				seen++
			}
			c.Close()
			last = status.State == connector.Ended
			request.Resume = must(listing.(connector.Saver).Save([]connector.Place{{Split: splits[0], Status: &status}}))
		}
		if seen != 9000 {
			t.Errorf("got %d rows", seen)
		}
	}
}
