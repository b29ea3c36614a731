package exec

import (
	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/state"
	"stsql/planner"
)

// exchange is one input of a stage. Each partition upstream has a sender that holds its rows
// until the stage runs. They are then delivered sender by sender, so runs repeat exactly.
type exchange struct {
	*planner.Exchange
	to      *stage
	port    int
	senders []*sender
}

func (e *exchange) watermark() int64 {
	least := operator.End
	for _, s := range e.senders {
		least = min(least, s.watermark)
	}
	return least
}

func (e *exchange) holdsRowsFor(partition int) bool {
	for _, s := range e.senders {
		if s.outboxes[partition].used > 0 {
			return true
		}
	}
	return false
}

func (e *exchange) deliver(partition int, to operator.Operator) error {
	for _, s := range e.senders {
		if err := s.outboxes[partition].deliver(to); err != nil {
			return err
		}
	}
	return nil
}

// router divides batches among partitions by a grouping.
type router struct {
	*planner.Exchange
	shares [][]int32
	keys   []*column.Vector
	hashes []uint64
	turn   int
}

func newRouter(e *planner.Exchange, partitions int) router {
	return router{Exchange: e, shares: make([][]int32, partitions)}
}

// route returns the rows of b for each partition, borrowed until the next call.
func (r *router) route(b *column.Batch) [][]int32 {
	n := len(r.shares)
	r.turn = (r.turn + 1) % n
	for i := range r.shares {
		r.shares[i] = r.shares[i][:0]
		if n == 1 || r.Grouping == planner.Broadcast || r.Grouping == planner.Shuffle && i == r.turn {
			r.shares[i] = column.Sequence(r.shares[i], 0, b.Rows)
		}
	}
	if n > 1 && r.Grouping == planner.Fields {
		r.keys = column.Pick(r.keys, b.Columns, r.KeyIndexes)
		r.hashes = state.Hash(r.hashes, r.keys, b.Rows)
		r.shareByHash()
	}
	return r.shares
}

func (r *router) shareByHash() {
	if len(r.shares) > 2 {
		for row, hash := range r.hashes {
			share := &r.shares[state.Partition(hash, len(r.shares))]
			*share = append(*share, int32(row))
		}
		return
	}
	// With few partitions each append would wait for the one before. Writing a row to both and keeping it in one does not.
	low, high, highs := column.Resize(r.shares[0], len(r.hashes)), column.Resize(r.shares[1], len(r.hashes)), 0
	for row, hash := range r.hashes {
		low[row-highs], high[highs] = int32(row), int32(row)
		highs += state.Partition(hash, 2)
	}
	r.shares[0], r.shares[1] = low[:len(low)-highs], high[:highs]
}

// sender is the last operator of a partition.
type sender struct {
	router
	exchange  *exchange
	clock     planner.Clock
	now       func() int64
	batchRows int
	outboxes  []outbox
	held      int // rows in the outboxes
	// deliversEarly is set where a step's output has no bound, as after a join. It then holds back mostHeld rows.
	deliversEarly bool
	mostHeld      int
	watermark     int64
}

func (s *sender) Push(b *column.Batch) error {
	for i, rows := range s.route(b) {
		s.outboxes[i].add(b, rows, s.batchRows)
		s.held += len(rows)
	}
	if s.deliversEarly && s.held >= s.mostHeld {
		return s.deliverNow()
	}
	return nil
}

// deliverNow runs the next stage's operators in this goroutine. Locks are only ever taken
// downstream, so senders cannot deadlock.
func (s *sender) deliverNow() error {
	s.held = 0
	for i, p := range s.exchange.to.partitions {
		if err := s.deliverTo(p, &s.outboxes[i]); err != nil {
			return err
		}
	}
	return nil
}

func (s *sender) deliverTo(p *partition, box *outbox) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return box.deliver(p.inputs[s.exchange.port])
}

func (s *sender) Advance(watermark int64) error {
	s.watermark, s.held = s.clock.Apply(watermark, s.now()), 0
	return nil
}

func (s *sender) discard() {
	for i := range s.outboxes {
		s.outboxes[i].used = 0
	}
}

// outbox is the rows that one sender has for one partition. Its batches are reused.
type outbox struct {
	batches []*column.Batch
	used    int
}

func (o *outbox) add(b *column.Batch, rows []int32, batchRows int) {
	if len(rows) == 0 {
		return
	}
	if o.used == 0 || o.batches[o.used-1].Rows+len(rows) > batchRows {
		if o.used == len(o.batches) {
			o.batches = append(o.batches, column.NewBatch(b.Types()))
		}
		o.batches[o.used].Reset()
		o.used++
	}
	if last := o.batches[o.used-1]; len(rows) == b.Rows {
		last.Append(b)
	} else {
		last.AppendRows(b, rows)
	}
}

func (o *outbox) deliver(to operator.Operator) error {
	batches := o.batches[:o.used]
	o.used = 0
	for _, b := range batches {
		if err := to.Push(b); err != nil {
			return err
		}
	}
	return nil
}
