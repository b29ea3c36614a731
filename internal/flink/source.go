package flink

import (
	"fmt"
	"slices"
	"strings"

	"stsql/catalog"
	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/expr"
	"stsql/internal/flink/dialect"
	"stsql/planner"
)

// metadata has the definitions of the hidden columns of a topic.
var metadata = map[string]string{
	"_partition": "INT METADATA FROM 'partition' VIRTUAL", "_offset": "BIGINT METADATA FROM 'offset' VIRTUAL",
	"_timestamp": dialect.Instant + " METADATA FROM 'timestamp' VIRTUAL",
}

// sourceTable is the definition of a table to read, as it is put together.
type sourceTable struct {
	connection
	lines []string
	names uniqueNames
	// columns has the name of each field's value, and definitions its SQL over the stored columns alone.
	columns, definitions map[*expr.Column]string
}

func (t *translator) scan(n *planner.Scan, wanted []ref) (block, error) {
	if n.Definition == nil {
		return block{}, dialect.Refuse("a query of VALUES, of REJECTED or of nothing", "read the rows from a file, a topic or a table", "VALUES", "REJECTED")
	}
	table, rowtimeName, err := t.defineSource(n)
	if err != nil {
		return block{}, aboutObject{err, n.Definition.Name}
	}
	name := t.createTable(plainName(n.Definition.Name), table.lines, table.options)
	b := block{from: name, sql: map[ref]string{}, updates: n.Definition.PrimaryKey != nil && n.Definition.Options["connector"] == "kafka"}
	for field, sql := range table.columns {
		if sql = name + "." + sql; table.isTyped && field.Type() == column.Timestamp {
			sql = "CAST(" + sql + " AS " + dialect.Instant + ")" // Flink cannot look up a computed column
		}
		b.sql[ref{column: field}] = sql
	}
	for _, r := range wanted {
		isTime := n.Watermark != nil && r.column == n.Watermark.Time
		switch {
		case r.isRowtime && isTime:
			b.sql[r] = name + "." + rowtimeName
		case r.isRowtime:
			err = refuseRowtime(r.column)
		case isTime:
			b.sql[r], err = t.expr(b, n.Watermark.Of)
		case b.sql[r] == "":
			err = dialect.Refuse("reading the rows that are behind, or their place in the stream", "Flink drops late rows; give the watermark a longer lag", "BEHIND")
		}
		if err != nil {
			return b, err
		}
	}
	b.where, err = t.conditions(b, n.Filter)
	return b, err
}

// defineSource declares only the columns that the scan reads, since in Flink any column can make a row fail.
func (t *translator) defineSource(n *planner.Scan) (table sourceTable, rowtimeName string, err error) {
	stream := n.Definition
	table = sourceTable{names: uniqueNames{}, columns: map[*expr.Column]string{}, definitions: map[*expr.Column]string{}}
	if table.connection, err = t.connect(stream, false); err != nil {
		return table, "", err
	}
	if stream.OnError == "skip" && stream.Identity == "" {
		return table, "", dialect.Refuse("on_error = 'skip'", "leave it out; declare doubtful columns as VARCHAR, and TRY_CAST them", "ON_ERROR")
	}
	for _, field := range stream.Stored() {
		table.names.take(field.Name)
	}
	var computed []string
	for _, field := range stream.Stored() {
		i := slices.IndexFunc(n.Fields, func(c *expr.Column) bool { return c.Name == field.Name })
		if i < 0 && !slices.Contains(stream.PrimaryKey, field.Name) {
			if table.isByPosition || len(table.lines) == 0 && len(n.Fields) == 0 {
				table.lines = append(table.lines, dialect.Name(field.Name)+" "+table.typeOfUnread(field.Type))
			}
			continue
		}
		c := expr.NewColumn(field.Name, field.Type)
		if i >= 0 {
			c = n.Fields[i]
		}
		line, err := t.addColumn(&table, c)
		if err != nil {
			return table, "", err
		}
		computed = append(computed, line...)
	}
	for _, field := range n.Fields {
		if table.columns[field] != "" {
			continue
		}
		if metadata[field.Name] == "" || stream.Options["connector"] != "kafka" {
			return table, "", dialect.Refuse("the hidden column "+field.Name, "put what it tells into the rows", strings.ToUpper(field.Name))
		}
		table.columns[field], table.definitions[field] = dialect.Name(field.Name), dialect.Name(field.Name)
		computed = append(computed, dialect.Name(field.Name)+" "+metadata[field.Name])
	}
	if table.lines = append(table.lines, computed...); n.Watermark != nil {
		if rowtimeName, err = t.addWatermark(&table, n); err != nil {
			return table, "", err
		}
	}
	table.lines = append(table.lines, primaryKey(stream)...)
	return table, rowtimeName, t.addStart(&table.connection, n)
}

// addColumn declares a stored column, and returns the computed one that reads it, if any.
func (t *translator) addColumn(table *sourceTable, c *expr.Column) (computed []string, err error) {
	name := dialect.Name(c.Name)
	stored, err := t.storedType(table.connection, c.Type())
	if table.columns[c], table.definitions[c] = name, name; c.Type() == column.Timestamp && !table.isTyped {
		stored, table.definitions[c] = "STRING", dialect.ParseTime(name, table.epochUnit, t.zone)
		table.columns[c] = dialect.Name(table.names.take(c.Name + "_instant"))
		computed = []string{table.columns[c] + " AS " + table.definitions[c]}
	}
	table.lines = append(table.lines, name+" "+stored)
	return computed, err
}

func (t *translator) addWatermark(table *sourceTable, n *planner.Scan) (name string, err error) {
	w := n.Watermark
	if w.AdvancesWhenIdle {
		return "", dialect.Refuse("advance_when_idle", "leave it out, and have the producer send a row now and then", "ADVANCE_WHEN_IDLE")
	}
	// A computed column cannot use another.
	instant, err := dialect.Writer{Zone: t.zone, Column: func(c *expr.Column) (string, error) { return table.definitions[c], nil }}.Expr(w.Of)
	if err != nil {
		return "", err
	}
	if n.Deleted != nil { // a tombstone has no time of its own
		written := dialect.Name(table.names.take("written"))
		table.lines, instant = append(table.lines, written+" "+metadata["_timestamp"]), "COALESCE("+instant+", "+written+")"
	}
	name = dialect.Name(table.names.take("rowtime"))
	// To Flink a row is late already at the watermark, and to stsql only behind it.
	watermark, err := dialect.Shifted(name, -(w.Lag+2*calendar.Millisecond-1)/calendar.Millisecond*calendar.Millisecond)
	if table.isFolder { // a task reads its files one after another, so each but the first would be late
		watermark = "TO_TIMESTAMP_LTZ(CAST(-62135596800000 AS BIGINT), 3)"
	} else if isTopic := n.Definition.Options["connector"] == "kafka"; isTopic && w.IdleTimeout > 0 {
		table.set("scan.watermark.idle-timeout", milliseconds(w.IdleTimeout))
	} else if isTopic && !t.isBounded {
		t.warnf("%s has no idle_timeout, so its watermark stands still in Flink if the parallelism is more than its topic's partitions", n.Definition.Name)
	}
	table.lines = append(table.lines, name+" AS CAST("+instant+" AS TIMESTAMP_LTZ(3))", "WATERMARK FOR "+name+" AS "+watermark)
	return name, err
}

func primaryKey(stream *catalog.Stream) []string {
	var names []string
	for _, name := range stream.PrimaryKey {
		names = append(names, dialect.Name(name))
	}
	if names == nil {
		return nil
	}
	return []string{"PRIMARY KEY (" + strings.Join(names, ", ") + ") NOT ENFORCED"}
}

// createTable adds a table unless there is one like it, and returns its name.
func (t *translator) createTable(wanted string, lines []string, options []option) string {
	var settings []string
	for _, o := range options {
		settings = append(settings, dialect.Text(o.name)+" = "+dialect.Text(o.value))
	}
	definition := fmt.Sprintf("(\n  %s\n) WITH (\n  %s\n)", strings.Join(lines, ",\n  "), strings.Join(settings, ",\n  "))
	if t.tables[definition] == "" {
		t.tables[definition] = dialect.Name(t.names.take(wanted))
		t.add("CREATE TEMPORARY TABLE " + t.tables[definition] + " " + definition)
	}
	return t.tables[definition]
}
