package file

import (
	"bytes"
	"cmp"
	"context"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/format/debezium"
)

// decodeChanges is decode for files of Debezium's events. A deletion has the weight -1.
func (r *tableReader) decodeChanges(ctx context.Context, files []entry, emit func(*column.Batch) error) error {
	o := r.source.options
	o.format = jsonFormat
	decoder := debezium.NewDecoder(r.request.Fields, r.key, o.parser(r.request.Zone), o.decimals)
	for _, e := range files {
		events := &reader{name: e.name, feed: newFileFeed(e, e.info.Size(), &o), options: &o}
		err := r.readChanges(ctx, events, decoder, emit)
		if events.feed.close(); err != nil {
			return err
		}
	}
	return nil
}

func (r *tableReader) readChanges(ctx context.Context, events *reader, decoder *debezium.Decoder, emit func(*column.Batch) error) error {
	if err := events.open(position{}); err != nil {
		return err
	}
	out := column.NewBatch(column.Types(r.request.Fields))
	out.Origin.Split, out.Origin.Unit = events.name, events.unit()
	for ctx.Err() == nil {
		c, err := events.next(max(r.request.BatchRows, 1))
		if err != nil {
			return err
		}
		for event := range bytes.Lines(c.data) {
			decoder.Add(c.line, bytes.TrimSpace(event), nil)
			c.line++
		}
		c.release()
		out.Reset()
		if faults := decoder.Fill(out, out.Columns); len(faults) > 0 {
			// What is wrong is often an option, which the fault's own hint names.
			err := diag.From(badTableRow(out, faults[0]))
			return err.Hintf("%s", cmp.Or(diag.From(faults[0].Err).Hint, err.Hint))
		}
		if err := emit(out); err != nil || c.last {
			return err
		}
	}
	return ctx.Err()
}
