package flink

import (
	"net/url"
	"path/filepath"
	"strings"

	"stsql/catalog"
	"stsql/internal/column"
	"stsql/internal/flink/dialect"
)

// sinkTable is a table to write.
type sinkTable struct {
	name   string
	fields []column.Field
	types  []string
}

// sink declares the table for a target or, if that is nil, for a result with some fields.
func (t *translator) sink(target *catalog.Stream, fields []column.Field, updates bool) (s sinkTable, err error) {
	var c connection
	var key []string
	name := t.name
	if target == nil {
		c = t.resultConnection(updates)
	} else if c, err = t.connect(target, true); err != nil {
		return s, aboutObject{err, target.Name}
	} else if fields, name, key = target.Stored(), target.Name, primaryKey(target); updates && key == nil {
		return s, dialect.Refuse("writing this result to a stream, since in Flink its rows may change,", "write it to a table with a primary key", "GROUP", "LIMIT", "OVER", "JOIN")
	}
	var lines []string
	names := uniqueNames{}
	for _, field := range fields {
		stored, err := t.storedType(c, field.Type)
		if err != nil {
			return s, err
		}
		s.types, lines = append(s.types, stored), append(lines, dialect.Name(names.take(field.Name))+" "+stored)
	}
	s.name, s.fields = t.createTable(plainName(name)+"_sink", append(lines, key...), c.options), fields
	return s, nil
}

// resultConnection is where a result goes that stsql would keep or print.
func (t *translator) resultConnection(updates bool) (c connection) {
	if t.Results == "" {
		t.warnf("%s has no target, so Flink prints its rows on the task managers' standard output; --results DIR writes them to files", t.name)
		c.set("connector", "print")
		c.set("print-identifier", t.name)
		c.isPrinted = true
		return c
	}
	c.set("connector", "filesystem")
	c.set("path", strings.TrimSuffix(fileURL("", t.Results), "/")+"/"+plainName(t.name))
	c.setRolling("", "")
	if updates {
		c.setJSON("format", "debezium-json")
	} else {
		c.setJSON("format", "json")
	}
	return c
}

// fileURL leaves a URL, such as that of a bucket, as it is.
func fileURL(dir, path string) string {
	if address, err := url.Parse(path); err == nil && len(address.Scheme) > 1 && strings.Contains(path, "://") {
		return path
	}
	if !filepath.IsAbs(path) {
		path, _ = filepath.Abs(filepath.Join(dir, path)) // the files of the script have been read from there
	}
	return "file:///" + strings.TrimPrefix(filepath.ToSlash(path), "/")
}
