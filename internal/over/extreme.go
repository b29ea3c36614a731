package over

import "stsql/internal/column"

// extreme is MIN or MAX over a sliding frame. Each run has a queue of the rows that no later one
// beats, so its head is the result. A row enters and leaves that once, however long the frame is.
type extreme struct {
	frames
	values *column.Vector
	better int // what column.Compare gives when its first value wins
	queues []queue
	places []place // for each row
	picked []int32
}

type queue struct{ head, tail int32 }

type place struct{ before, after int32 }

func newExtreme(h *history, call Call) *extreme {
	e := &extreme{frames: frames{history: h, Frame: call.Frame}, values: h.rows.Columns[call.Arg], better: -1}
	if call.Kind == Max {
		e.better = 1
	}
	return e
}

func (e *extreme) compute(rows []int32, out *column.Vector) []column.Fault {
	e.restore(rows, nil)
	out.AppendRows(e.values, e.picked)
	return nil
}

func (e *extreme) restore(rows []int32, _ []*column.Vector) {
	e.grow()
	e.queues, e.places, e.picked = column.Extend(e.queues, len(e.runs)), column.Extend(e.places, len(e.links)), e.picked[:0]
	for i, row := range rows {
		q := &e.queues[e.slide(row)]
		if !e.values.IsNull(int(row)) {
			e.push(q, row)
		}
		for _, left := range e.left {
			if q.head == left {
				e.dropHead(q)
			}
		}
		for e.isComplete(row) && len(e.picked) <= i {
			e.picked = append(e.picked, q.head)
		}
	}
}

func (e *extreme) push(q *queue, row int32) {
	for q.tail != 0 && column.Compare(e.values, int(q.tail), e.values, int(row)) != e.better {
		q.tail = e.places[q.tail].before
	}
	if q.tail == 0 {
		q.head = row
	} else {
		e.places[q.tail].after = row
	}
	e.places[row], q.tail = place{before: q.tail}, row
}

func (e *extreme) dropHead(q *queue) {
	if q.head = e.places[q.head].after; q.head == 0 {
		q.tail = 0
	} else {
		e.places[q.head].before = 0
	}
}

func (e *extreme) reset() { e.spans, e.queues, e.places = e.spans[:0], e.queues[:0], e.places[:0] }

func (e *extreme) bytes() int { return e.frames.bytes() + 8*(len(e.queues)+len(e.places)) }
