package over

import (
	"math/bits"

	"stsql/internal/column"
)

// pages is numbered rows in batches of one size. Unlike one batch it grows without being copied,
// which for wide rows would take most of the time and leave as much garbage as there is state.
type pages struct {
	all   []*column.Batch
	bits  int
	spare *column.Batch
	// places has rows of one page, as that numbers them.
	places []int32
}

// newPages returns pages of up to two batches each, which have row 0, of NULLs.
func newPages(types []column.Type, batchRows int) pages {
	return pages{all: []*column.Batch{column.NullRow(types)}, bits: bits.Len(uint(batchRows)), spare: column.NewBatch(types)}
}

func (p *pages) size() int { return 1 << p.bits }

// at returns the page of a row, and its place there.
func (p *pages) at(row int32) (*column.Batch, int) {
	return p.all[row>>(p.bits&31)], int(row) & (p.size() - 1)
}

// add appends the selected rows of b, which may have further columns.
func (p *pages) add(b *column.Batch, rows []int32) {
	for len(rows) > 0 {
		last := p.all[len(p.all)-1]
		if last.Rows == p.size() {
			last = column.NewBatchLike(last)
			p.all = append(p.all, last)
		}
		n := min(len(rows), p.size()-last.Rows)
		last.AppendRows(&column.Batch{Columns: b.Columns}, rows[:n])
		rows = rows[n:]
	}
}

// selectRows makes out start with some rows. Its further columns are left empty.
func (p *pages) selectRows(out *column.Batch, rows []int32) {
	out.Reset()
	for out.Rows = len(rows); len(rows) > 0; rows = rows[len(p.places):] {
		first := rows[0] &^ int32(p.size()-1)
		p.places = p.places[:0]
		for _, row := range rows {
			if uint32(row-first) >= uint32(p.size()) {
				break
			}
			p.places = append(p.places, row-first)
		}
		page, _ := p.at(first)
		for i, v := range page.Columns {
			out.Columns[i].AppendRows(v, p.places)
		}
	}
}

// keep drops all but the selected rows, which ascend.
func (p *pages) keep(rows []int32) {
	count := 0
	for ; len(rows) > 0; count++ {
		n := min(len(rows), p.size())
		if isUnchanged := int(rows[n-1]) == (count+1)*p.size()-1 && n == p.size(); !isUnchanged {
			p.selectRows(p.spare, rows[:n])
			p.all[count], p.spare = p.spare, p.all[count]
		}
		rows = rows[n:]
	}
	clear(p.all[count:])
	p.all = p.all[:count]
}

func (p *pages) bytes() (size int) {
	for _, page := range p.all {
		size += page.Bytes()
	}
	return size
}
