package spill

import "stsql/internal/column"

// Pile is a queue of batches on disk.
type Pile struct {
	space   *Space
	extents []extent
	bytes   int64
}

// NewPile returns an empty pile.
func (s *Space) NewPile() *Pile { return &Pile{space: s} }

// Len returns the number of batches.
func (p *Pile) Len() int { return len(p.extents) }

// Bytes returns how much of the disk the batches take.
func (p *Pile) Bytes() int { return int(p.bytes) }

// Add writes a batch to the end. A failure shows in the space's Err.
func (p *Pile) Add(b *column.Batch) { p.add(0, b) }

func (p *Pile) add(input int, b *column.Batch) {
	s := p.space
	s.frame = column.AppendBatch(s.frame[:0], b)
	from, to := s.write(s.frame)
	p.put(extent{from, to, input})
}

func (p *Pile) put(at extent) {
	p.space.piles[p] = struct{}{}
	p.extents, p.bytes, p.space.live = append(p.extents, at), p.bytes+at.to-at.from, p.space.live+at.to-at.from
}

// Read decodes batch number i.
func (p *Pile) Read(i int, into *column.Batch) error { return p.space.read(p.extents[i], into) }

// Drop removes the first n batches.
func (p *Pile) Drop(n int) {
	for _, at := range p.extents[:n] {
		p.bytes, p.space.live = p.bytes-(at.to-at.from), p.space.live-(at.to-at.from)
	}
	if p.extents = p.extents[n:]; len(p.extents) == 0 {
		p.extents = nil
		delete(p.space.piles, p)
	}
}

// Clear removes all batches.
func (p *Pile) Clear() { p.Drop(p.Len()) }
