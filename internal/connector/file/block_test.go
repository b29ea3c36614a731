package file

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"stsql/internal/column"
	"stsql/internal/connector"
)

func TestRecordsAndNamesOutliveDecoding(t *testing.T) {
	for _, test := range []struct{ file, content, records, names string }{
		{"a.jsonl", "{\"a\":\"x\\ty\"}\r\n\nbad\n{\"\\u0062\":1}", `["{\"a\":\"x\\ty\"}" "bad" "{\"\\u0062\":1}"]`, "[a b]"},
		{"a.csv", "a,b\n\"x\"\"\n\",1\r\n\n2\n\"open,\n3", `["\"x\"\"\n\",1" "2" "\"open,\n3"]`, "[a b]"},
		{"a.csv", "a\n\n1\n", `["" "1"]`, "[a]"},
	} {
		request := requestOf("a VARCHAR")
		c := must(must(splitsOf(must(New(optionMap{"path": test.file}, folder(t, test.file, test.content))), request))[0].Open(nil))
		var records, names []string
		for last := false; !last; {
			b, isLast, err := next(c)
			batch := column.NewBatch(column.Types(request.Fields))
			must(b, err).Decode(batch)
			for _, line := range batch.Origin.Lines {
				records = append(records, b.Record(line))
			}
			names, last = append(names, b.(connector.Named).FieldNames()...), isLast
			b.Release()
		}
		c.Close()
		if got := fmt.Sprintf("%q", records); got != test.records {
			t.Errorf("%q has the records %s", test.content, got)
		}
		if slices.Sort(names); fmt.Sprint(slices.Compact(names)) != test.names {
			t.Errorf("%q has the names %s", test.content, names)
		}
	}
}

func TestProgressInBytes(t *testing.T) {
	const content = "\xEF\xBB\xBFa\n1\n22\n333"
	request := requestOf("a INT")
	request.BatchRows = 1
	file := must(New(optionMap{"path": "a.csv"}, folder(t, "a.csv", content)))
	for source, wantSize := range map[*Source]int64{file: 13, must(NewStdin(nil, NewInput(strings.NewReader(content)))): 0} {
		split := must(splitsOf(source, request))[0]
		if size, unit := split.Size(); size != wantSize || unit != "byte" || source.Endless() != (source != file) {
			t.Errorf("%s: the size is %d %s, and Endless is %v", split.Name(), size, unit, source.Endless())
		}
		c := must(split.Open(nil))
		for _, want := range [][2]int64{{7, 6}, {10, 3}, {13, 0}} {
			if _, status, err := c.Next(); err != nil || [2]int64{status.Position, status.Backlog} != want {
				t.Errorf("%s: got %+v, %v; want %v", split.Name(), status, err, want)
			}
		}
		c.Close()
	}
}
