package file

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/format/debezium"
)

// decodeChanges is decode for files of Debezium's events, one on each line. A deletion has the weight -1.
func (r *tableReader) decodeChanges(ctx context.Context, files []entry, emit func(*column.Batch) error) error {
	s := newScan(r.source, r.request)
	decoder := debezium.NewDecoder(s.stored, r.key, r.source.options.typedParser(r.request.Zone).Parser, r.source.options.decimals)
	out := column.NewBatch(column.Types(s.requested))
	for _, e := range files {
		flush := func() error {
			out.Reset()
			out.Origin.Split, out.Origin.Unit = e.name, "line"
			faults := decoder.Fill(out, s.storedVectors(out))
			if s.fillHidden(out); len(faults) > 0 {
				// What is wrong is often an option, which the fault's own hint names.
				err := diag.From(badTableRow(out, faults[0]))
				return err.Hintf("%s", cmp.Or(diag.From(faults[0].Err).Hint, err.Hint))
			} else if ctx.Err() != nil {
				return ctx.Err()
			}
			return emit(out)
		}
		if err := readChanges(e, decoder, s.blockRows, flush); err != nil {
			return err
		}
	}
	return nil
}

// readChanges gives a file's events to decoder, and calls flush after every so many and at the end.
func readChanges(e entry, decoder *debezium.Decoder, every int, flush func() error) error {
	file, err := os.Open(e.path)
	if err != nil {
		return readError(e.name, err)
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxRecordSize)
	line, size := int64(1), 0
	for ; lines.Scan(); line++ {
		decoder.Add(line, bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF"))), nil)
		if size += len(lines.Bytes()); line%int64(every) == 0 || size >= maxRecordSize {
			if size, err = 0, flush(); err != nil {
				return err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return diag.Errorf("%s, line %d: an event is longer than %d MiB", e.name, line, maxRecordSize>>20)
	} else if lines.Err() != nil {
		return readError(e.name, lines.Err())
	}
	return flush()
}

// storedVectors returns those of a batch of the requested columns that are not hidden.
func (s *scan) storedVectors(out *column.Batch) (stored []*column.Vector) {
	for i, v := range out.Columns {
		if !s.isHidden[i] {
			stored = append(stored, v)
		}
	}
	return stored
}

// fillHidden fills the other vectors from the batch's origin.
func (s *scan) fillHidden(out *column.Batch) {
	for i, v := range out.Columns {
		if s.isHidden[i] {
			fillHidden(v, s.requested[i], out.Origin)
		}
	}
}
