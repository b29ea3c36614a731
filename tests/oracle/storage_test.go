package oracle

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// storage is where a stream's rows are kept. For files it is their suffix.
type storage string

const (
	local     storage = "local"
	jsonLines storage = "jsonl"
	csv       storage = "csv"
)

// store writes the stream's files, if it has any, and returns the statements that make it.
func (s *stream) store(dir string) ([]string, error) {
	columns := s.columns
	if s.lag != nil {
		columns += ", WATERMARK FOR ts LAG " + durationSQL(*s.lag)
	}
	if s.isTable {
		return append([]string{fmt.Sprintf("CREATE TABLE %s (%s, PRIMARY KEY (k)) WITH (idle_timeout = 'off')", s.name, columns)}, s.inserts()...), nil
	}
	create := fmt.Sprintf("CREATE STREAM %s (%s) WITH ", s.name, columns)
	if s.storage == local {
		return append([]string{create + fmt.Sprintf("(partitions = %d, idle_timeout = 'off')", s.splits)}, s.inserts()...), nil
	}
	path := func(split string) string { return filepath.Join(dir, s.name+"-"+split+"."+string(s.storage)) }
	for split := range s.splits {
		if err := os.WriteFile(path(strconv.Itoa(split)), []byte(s.file(split)), 0o600); err != nil {
			return nil, err
		}
	}
	return []string{create + "(connector = 'file', path = " + literalSQL(path("*")) + ")"}, nil
}

// inserts uses several statements, because a split's watermark must carry over from one to the next.
func (s *stream) inserts() []string {
	var statements []string
	for records := range slices.Chunk(s.records, 100) {
		statements = append(statements, s.insert(records)...)
	}
	return statements
}

func (s *stream) insert(records []record) []string {
	if i := slices.IndexFunc(records, func(r record) bool { return r.deletes }); i >= 0 {
		deletion := "DELETE FROM " + s.name + " WHERE k = " + show(records[i].values[0])
		return slices.Concat(s.insert(records[:i]), []string{deletion}, s.insert(records[i+1:]))
	}
	if len(records) == 0 {
		return nil
	}
	columns := append(names(streamFields), "_partition")[:len(streamFields)+rank(!s.isTable)]
	rows := each(records, func(r record) row { return slices.Concat(r.values, row{int64(r.split)})[:len(columns)] })
	return []string{fmt.Sprintf("INSERT INTO %s (%s) %s", s.name, strings.Join(columns, ", "), valuesSQL(rows))}
}

func valuesSQL(rows []row) string {
	tuples := each(rows, func(r row) string { return "(" + strings.Join(each(r, literalSQL), ", ") + ")" })
	return "VALUES\n  " + strings.Join(tuples, ",\n  ")
}

func columnsSQL(fields []field) string {
	return strings.Join(each(fields, func(f field) string { return f.name + " " + typeSQL[f.kind] }), ", ")
}

var spareColumn = regexp.MustCompile(`spare\d+`)

func (s *stream) file(split int) string {
	var text strings.Builder
	line := jsonLine
	if s.storage == csv {
		spares := spareColumn.FindAllString(s.columns, -1)
		line = func(r row) string { return csvLine(append(slices.Clone(r), make(row, len(spares))...)) }
		text.WriteString(strings.Join(append(names(streamFields), spares...), ",") + "\n")
	}
	for _, r := range s.records {
		if r.split == split {
			text.WriteString(line(r.values) + "\n")
		}
	}
	return text.String()
}

func jsonLine(r row) string {
	var members []string
	for i, v := range r {
		text := show(v)
		switch v.(type) {
		case nil:
			if i%2 == 0 {
				continue // a missing field is NULL too
			}
			text = "null"
		case string, stamp:
			text = strconv.Quote(text)
		}
		members = append(members, strconv.Quote(streamFields[i].name)+":"+text)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func csvLine(r row) string {
	return strings.Join(each(r, func(v any) string {
		switch v {
		case nil:
			return ""
		case "":
			return `""`
		}
		return show(v)
	}), ",")
}

func names(fields []field) []string { return each(fields, func(f field) string { return f.name }) }
