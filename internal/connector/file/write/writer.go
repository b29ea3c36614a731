package write

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"time"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/format/output"
	"stsql/internal/sink"
)

const (
	// A draft is written to when it has draftBuffer bytes waiting, and all are when their buffers take allBuffers.
	draftBuffer = 256 << 10
	allBuffers  = 8 << 20
	// maxUnfinished is how many drafts may outlast a checkpoint. The oldest make way.
	maxUnfinished = 1000
)

// draft is a file that is being written. Its entry's Size leaves the buffer out.
type draft struct {
	entry
	buffer []byte
}

type writer struct {
	stage       *stage
	ledger      *ledger
	destination destination
	clock       clock.Clock
	records     output.Records
	shape       string
	header      []byte // of each draft
	partitions  *partitions
	// compressor, if set, makes each write a stream of its own, so that a draft can be cut back to any of them.
	compressor output.Compressor
	compressed bytes.Buffer

	drafts   []*draft // those of the next Part, oldest first
	unsynced unsynced // those that have grown since the last Part
	last     *part
	stamp    int64
	buffered int   // the capacity of all buffers
	added    int64 // bytes since the last Part
	// reshaped says that a recovered draft has to be finished.
	reshaped bool
}

func newWriter(s *Sink, request sink.Request) (*writer, error) {
	w := &writer{
		ledger: &ledger{store: request.Store, prefix: request.Prefix}, clock: request.Clock, unsynced: unsynced{},
		records: output.NewRecords(s.Delimiter, request.Fields, request.Zone),
	}
	if s.Binary != nil {
		if _, err := s.Binary.NewWriter(io.Discard, request.Fields); err != nil {
			return nil, err // now, and not once the rows are bound to be published
		}
		w.records = draftRecords(s.Binary, request.Fields)
	}
	w.shape = fmt.Sprintf("%q %t %q", s.Delimiter, s.NoHeader, w.records.Header)
	if s.IsRaw || s.Compression != "" {
		w.shape += " " + s.Suffix
	}
	var err error
	if w.compressor = output.NewCompressor(output.Compressions[s.Compression]); s.IsRaw {
		if w.records = output.RawRecords(request.Zone); len(request.Fields) > 1 {
			return nil, diag.Errorf("the format raw takes one column, not %d", len(request.Fields)).Hintf("join them with concat_ws, or use csv")
		}
	} else if s.NoHeader {
		w.records.Header = nil
	}
	w.partitions, err = newPartitions(s.PartitionBy, request.Fields, request.Zone)
	return w, err
}

// recover takes up the committed drafts, and drops all else that an earlier writer has left.
func (w *writer) recover() error {
	if err := w.ledger.take(); err != nil {
		return err
	}
	if err := w.stage.sweep(w.ledger.Drafts); err != nil {
		return err
	}
	w.stamp = w.ledger.Stamp
	for _, e := range w.ledger.Drafts {
		if e.Finished {
			continue
		}
		if err := w.stage.cutBack(e); err != nil {
			return err
		}
		d := &draft{entry: e}
		d.Finished = w.ledger.Shape != w.shape || !w.stage.rolls() || w.isFull(d)
		w.drafts, w.reshaped = append(w.drafts, d), w.reshaped || d.Finished
		w.partitions.at(d.Folder).draft = d
	}
	return w.destination.recover()
}

func (l *Layout) rolls() bool { return l.RollSize > 0 || l.RollInterval > 0 }

func (w *writer) isFull(d *draft) bool {
	return w.stage.RollSize > 0 && d.Size+int64(len(d.buffer)) >= w.stage.RollSize
}

func (w *writer) Write(b *column.Batch) error {
	for row, p := range w.partitions.of(b) {
		if p.draft == nil || p.draft.Finished {
			p.draft = w.start(p.folder)
		}
		d := p.draft
		size, room := len(d.buffer), cap(d.buffer)
		d.buffer = w.records.Append(d.buffer, b.Columns, row)
		w.added, w.buffered = w.added+int64(len(d.buffer)-size), w.buffered+cap(d.buffer)-room
		var err error
		switch d.Finished = w.isFull(d); {
		case w.buffered > allBuffers:
			err = w.flushAll()
		case len(d.buffer) >= draftBuffer:
			err = w.flush(d)
		}
		if err != nil {
			return w.stage.explain(err)
		}
	}
	return nil
}

// start names a draft by the real time, so that the files of successive writers sort in their order too.
func (w *writer) start(folder string) *draft {
	w.stamp = stampAfter(w.stamp)
	d := &draft{entry: entry{Name: w.stage.newName(w.stamp), Folder: folder, Started: w.clock.Now()}, buffer: slices.Clone(w.header)}
	w.drafts, w.buffered = append(w.drafts, d), w.buffered+cap(d.buffer)
	return d
}

func (w *writer) flush(d *draft) error {
	if len(d.buffer) == 0 {
		return nil
	}
	if err := w.ledger.checkOwner(); err != nil {
		return err
	}
	data := w.compress(d.buffer)
	if err := w.unsynced.write(w.stage, d.entry, data); err != nil {
		return err
	}
	d.Size, d.buffer = d.Size+int64(len(data)), d.buffer[:0]
	return nil
}

func (w *writer) compress(rows []byte) []byte {
	if w.compressor == nil {
		return rows
	}
	w.compressed.Reset()
	w.compressor.Reset(&w.compressed)
	_, _ = w.compressor.Write(rows) // a buffer takes everything
	_ = w.compressor.Close()
	return w.compressed.Bytes()
}

// flushAll also frees the buffers.
func (w *writer) flushAll() error {
	for _, d := range w.drafts {
		if err := w.flush(d); err != nil {
			return err
		}
		w.buffered, d.buffer = w.buffered-cap(d.buffer), nil
	}
	return nil
}

func (w *writer) EndStep(int64, bool) {}

func (w *writer) Waiting() (some bool, bytes int64, alarm time.Time) {
	some = w.added > 0 || w.reshaped
	if len(w.drafts) > 0 && w.stage.RollInterval > 0 {
		alarm = w.drafts[0].Started.Add(w.stage.RollInterval)
		some = some || !w.clock.Now().Before(alarm)
	}
	return some, w.added, alarm
}

func (w *writer) Prepare(final bool) (sink.Part, error) {
	if some, _, _ := w.Waiting(); !some && (!final || len(w.drafts) == 0) {
		return emptyPart{}, nil
	}
	if err := w.flushAll(); err != nil {
		return nil, w.stage.explain(err)
	}
	w.finishDue(final)
	p := &part{stage: w.stage, ledger: w.ledger, destination: w.destination, entries: entries{Shape: w.shape, Stamp: w.stamp}, unsynced: w.unsynced}
	for _, d := range w.drafts {
		p.Drafts = append(p.Drafts, d.entry)
	}
	w.last, w.unsynced = p, unsynced{}
	w.drafts = slices.DeleteFunc(w.drafts, func(d *draft) bool { return d.Finished })
	w.added, w.reshaped = 0, false
	w.partitions.prune()
	return p, nil
}

func (w *writer) finishDue(final bool) {
	now, interval, unfinished := w.clock.Now(), w.stage.RollInterval, 0
	for _, d := range slices.Backward(w.drafts) {
		if final || !w.stage.rolls() || unfinished == maxUnfinished || interval > 0 && now.Sub(d.Started) >= interval {
			d.Finished = true
		} else if !d.Finished {
			unfinished++
		}
	}
}

// Close leaves to the next Open what it cannot remove.
func (w *writer) Close() {
	if w.destination == nil {
		return
	}
	w.unsynced.close()
	if w.last != nil {
		w.last.unsynced.close() // unless it was stored
	}
	if w.ledger.checkOwner() == nil && (!w.ledger.inDoubt || w.ledger.settle() == nil) {
		_ = w.stage.sweep(w.ledger.Drafts)
	}
	w.destination.close()
	w.destination = nil
}
