package join

import (
	"math/bits"

	"stsql/internal/column"
)

// chains is a hash index of numbered rows. Each bucket is a chain from its newest row.
type chains struct {
	links []link  // one for each row
	heads []int32 // each bucket's newest row, plus one
	// removable keeps the chains in both directions, so that a row can leave without a search.
	removable bool
	newer     []int32 // the bucket's next row, plus one
}

type link struct {
	tag   uint32
	older int32 // the bucket's previous row, plus one
}

// unlinked marks a row that is in no chain: it was taken back, or has a NULL key or time.
const unlinked = -1

func (c *chains) head(tag uint32) *int32 { return &c.heads[tag&uint32(len(c.heads)-1)] }

// chain puts the rows from start on, which have their tags, into their buckets.
func (c *chains) chain(start int) {
	if len(c.links) > len(c.heads) || start == 0 {
		c.heads, start = column.Extend(c.heads[:0], 2<<bits.Len(uint(len(c.links)))), 0
	}
	links, heads, mask := c.links, c.heads, uint32(len(c.heads)-1)
	for row := start; row < len(links); row++ {
		if l := &links[row]; l.older != unlinked {
			l.older, heads[l.tag&mask] = heads[l.tag&mask], int32(row+1)
		}
	}
	if !c.removable {
		return
	}
	c.newer = column.Extend(c.newer[:start], len(links))
	for row := start; row < len(links); row++ {
		if older := links[row].older; older > 0 {
			c.newer[older-1] = int32(row + 1)
		}
	}
}

func (c *chains) unlink(row int32) {
	l, newer := &c.links[row], c.newer[row]
	switch {
	case l.older == unlinked:
		return
	case newer == 0:
		*c.head(l.tag) = l.older
	default:
		c.links[newer-1].older = l.older
	}
	if l.older > 0 {
		c.newer[l.older-1] = newer
	}
	l.older = unlinked
}

// keep follows a sweep, after which row kept[i] is row i.
func (c *chains) keep(kept []int32) {
	c.links = column.Keep(c.links, kept)
	c.chain(0)
}

func (c *chains) bytes() int { return 8*len(c.links) + 4*(len(c.heads)+len(c.newer)) }
