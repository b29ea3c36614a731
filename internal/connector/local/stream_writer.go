package local

import (
	"context"
	"slices"
	"sync"
	"time"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/sink"
	"stsql/internal/store"
)

// Open implements sink.Sink. The writer has a split of its own, which appears with its first commit.
// If it has had one that is ended, or that has another trailer, a new split takes over from that.
func (s *Stream) Open(_ context.Context, request sink.Request) (sink.Writer, error) {
	if s.store == nil {
		return nil, diag.Errorf("%s cannot be changed", s.name)
	}
	s.committing.Lock()
	defer s.committing.Unlock()
	layout, err := arrange(s.name, request.Fields, s.head.Columns)
	if err != nil {
		return nil, err
	}
	if added := layout.stored[len(s.head.Columns):]; len(added) > 0 {
		return nil, diag.Errorf("%s has no column %s", s.name, added[0].Name)
	}
	if earlier := s.writers[request.ID]; earlier != nil {
		earlier.fence()
	}
	w := &streamWriter{stream: s, id: request.ID, layout: layout, appearsEmpty: s.limits.rows == 0}
	isOwn := func(l *log) bool {
		return l.partition == noPartition && l.state.Writer == request.ID && l.trailer == trailer{request.BreaksTies, request.Relays} && !l.state.Ended
	}
	if i := slices.IndexFunc(s.logs, isOwn); i >= 0 {
		w.log, w.appeared = s.logs[i], true
	} else {
		w.log = newLog(s, 0, noPartition, logState{
			Name: "job " + request.Name, Writer: request.ID, BreaksTies: request.BreaksTies, Relays: request.Relays, Watermark: noWatermark,
		})
	}
	if w.appender, err = newAppender(w.log); err != nil {
		return nil, err
	}
	w.state, w.prepared, s.writers[request.ID] = w.log.state, w.log.state, w
	return w, nil
}

// streamWriter appends a job's rows to its split's files as they come.
type streamWriter struct {
	stream       *Stream
	id           string
	log          *log
	layout       layout
	appearsEmpty bool

	// state is that of the split with all that has been written, and prepared as of the last part.
	state, prepared logState
	appeared        bool // the split is there once the last part is committed
	bytes           int64

	mutex    sync.Mutex // keeps a fence from coming in the middle of a write
	appender *appender
	fault    error
}

func (w *streamWriter) Write(b *column.Batch) error {
	if b.Rows == 0 {
		return nil
	}
	if err := w.log.trailer.check(w.stream.name, b, w.layout.fields); err != nil {
		return err
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.fault == nil {
		w.fault = w.appender.append(w.layout.toStored(b, w.log.trailer), w.state.Watermark)
		w.state.End, w.bytes = w.state.End+int64(b.Rows), w.bytes+int64(b.Bytes())
	}
	return w.fault
}

func (w *streamWriter) EndStep(watermark int64, idle bool) {
	if w.state.Relays {
		w.state.Watermark, w.state.Idle = max(w.state.Watermark, watermark), idle
	}
}

func (w *streamWriter) Waiting() (bool, int64, time.Time) {
	if !w.appeared {
		return w.appearsEmpty || w.state.End > 0, w.bytes, time.Time{}
	}
	return w.state != w.prepared, w.bytes, time.Time{}
}

func (w *streamWriter) Prepare(final bool) (sink.Part, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.fault != nil {
		return nil, w.fault
	}
	w.state.Ended = final
	some, _, _ := w.Waiting()
	p := &streamPart{writer: w, some: some, isFirst: !w.appeared, from: w.prepared.End, state: w.state, grown: w.appender.take()}
	// The last part is committed by now, and so is each file that this one lacks.
	w.appender.created = slices.DeleteFunc(w.appender.created, func(file *store.File) bool {
		return !slices.ContainsFunc(p.grown, func(s segment) bool { return s.file == file })
	})
	w.prepared, w.appeared, w.bytes = w.state, w.appeared || some, 0
	return p, nil
}

func (w *streamWriter) Close() {
	w.stream.committing.Lock()
	defer w.stream.committing.Unlock()
	if w.stream.writers[w.id] == w {
		w.fence()
	}
}

// fence drops what w has not committed, and all that it may yet try. The caller holds the stream's committing.
func (w *streamWriter) fence() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.fault = errFenced
	w.appender.close()
	delete(w.stream.writers, w.id)
}

type streamPart struct {
	writer        *streamWriter
	some, isFirst bool
	from          int64 // its first row
	state         logState
	grown         []segment
}

func (p *streamPart) Store(txn *store.Txn) error {
	if !p.some {
		return nil
	}
	keep(txn, p.grown)
	return p.writer.stream.change(txn, p.draft)
}

func (p *streamPart) draft(t *streamTurn) error {
	w := p.writer
	if w.stream.writers[w.id] != w || w.log.state.Ended {
		return errFenced
	}
	if w.log.state.End != p.from || slices.Contains(t.logs, w.log) == p.isFirst {
		return diag.Errorf("internal error: the output of %s is stored out of order", w.log.name)
	}
	if p.isFirst {
		if t.endSplitOf(w.id); p.state.Ended && p.state.End == 0 && t.head.Splits > 0 {
			return nil // it would only tell that a view has ended, and another split does that
		}
		t.addLog(w.log)
	}
	d := t.draft(w.log)
	ended := d.state.Ended || p.state.Ended
	d.state, d.grown = p.state, slices.Clone(p.grown)
	d.state.Ended = ended
	return nil
}

// Publish has nothing to do: the commit has shown the rows.
func (*streamPart) Publish(context.Context) error { return nil }
