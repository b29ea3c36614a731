package kafka

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/connector/kafka/batch"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/format/record"
)

// keyReader takes the key columns that a record's value lacks from its key. See config.KeyEncoder.
type keyReader struct {
	// fields are the key's columns that are wanted, and columns their places among all that are.
	fields   []column.Field
	columns  []int
	required bool
	// json and table are for keys of several columns.
	json  *objects
	table *record.Table
	rows  []int
}

// newKeyReader returns nil if none of the wanted fields is part of the key.
func newKeyReader(declared schema, wanted []column.Field) *keyReader {
	k := &keyReader{required: declared.isTable}
	for c, field := range wanted {
		if slices.ContainsFunc(declared.key, func(i int) bool { return declared.fields[i].Name == field.Name }) {
			k.fields, k.columns = append(k.fields, field), append(k.columns, c)
		}
	}
	if len(k.fields) == 0 {
		return nil
	}
	if len(declared.key) > 1 {
		k.json, k.table = newObjects(k.fields), record.NewTable(k.fields, convert.Parser{}, false)
	}
	return k
}

// complete fills in the values, which have a row for each record, and appends the faults that it finds.
func (k *keyReader) complete(values *record.Table, records []batch.Record, faults []column.Fault) []column.Fault {
	// A malformed value lacks every column, which is not what is wrong with it.
	faults = k.fill(values, records, append(faults, values.Malformed()...))
	for _, row := range k.rows {
		if i := k.missing(values, row); i >= 0 && k.required {
			faults = append(faults, column.Fault{Row: row, Err: noPrimaryKey(k.fields[i])})
		}
	}
	return faults
}

func noPrimaryKey(field column.Field) error {
	return diag.Errorf("column %s: the primary key is in neither the record's value nor its key", field.Name)
}

// inKey starts the error of a record's key.
const inKey = "the record's key: "

// fill is complete for a key that is not required.
func (k *keyReader) fill(values *record.Table, records []batch.Record, faults []column.Fault) []column.Fault {
	k.rows = k.rows[:0]
	for row := range records {
		if k.missing(values, row) >= 0 {
			k.rows = append(k.rows, row)
		}
	}
	if k.json != nil {
		return k.readObjects(values, records, faults)
	}
	k.readPlain(values, records)
	return faults
}

// missing returns the first of fields that a row lacks, or -1.
func (k *keyReader) missing(values *record.Table, row int) int {
	for i, c := range k.columns {
		if values.Spans[c][row] == convert.Missing {
			return i
		}
	}
	return -1
}

func (k *keyReader) readPlain(values *record.Table, records []batch.Record) {
	for _, row := range k.rows {
		key, start := records[row].Key, len(values.Text)
		switch {
		case key == nil:
			continue
		case k.fields[0].Type == column.Bytes:
			values.Text = appendSpelled(values.Text, key)
		default:
			values.Text = append(values.Text, key...)
		}
		values.Spans[k.columns[0]][row] = convert.Span{Start: int32(start), End: int32(len(values.Text))}
	}
}

func (k *keyReader) readObjects(values *record.Table, records []batch.Record, faults []column.Fault) []column.Fault {
	k.json.reset()
	for _, row := range k.rows {
		k.json.add(records[row].Key)
	}
	k.json.decode(k.table)
	shift := int32(len(values.Text))
	values.Text = append(values.Text, k.table.Text...)
	for i, c := range k.columns {
		for n, row := range k.rows {
			if span := k.table.Spans[i][n]; span != convert.Missing && values.Spans[c][row] == convert.Missing {
				values.Spans[c][row] = convert.Span{Start: span.Start + shift, End: span.End + shift}
			}
		}
	}
	for _, fault := range k.table.Malformed() {
		err := diag.Errorf(inKey+"%s", diag.From(fault.Err).Message).Hintf("a key of several columns is a JSON object")
		faults = append(faults, column.Fault{Row: k.rows[fault.Row], Err: err})
	}
	return faults
}
