package record

import "bytes"

// Cutter finds where records end without decoding them.
type Cutter interface {
	// Cut returns the size of a run of whole records at the start of data, and the number of line
	// feeds in it. The run has at most limit records. If data holds no whole record the size is 0,
	// and the next call must pass the same bytes and more: the search goes on where it stopped.
	Cut(data []byte, limit int) (size, lines int)
}

// LineCutter cuts input in which every line feed ends a record.
type LineCutter struct{ searched int }

// Cut implements Cutter.
func (c *LineCutter) Cut(data []byte, limit int) (size, lines int) {
	size, lines = CutLines(data[min(c.searched, len(data)):], limit)
	if size == 0 {
		c.searched = len(data)
		return 0, 0
	}
	size, c.searched = size+c.searched, 0
	return size, lines
}

// CutLines returns the size and the number of the first whole lines of data, at most limit.
func CutLines(data []byte, limit int) (size, lines int) {
	// Counting a stretch at once is many times faster than finding each of its line feeds.
	const stretch = 2048
	for start := 0; start < len(data); start += stretch {
		part := data[start:min(start+stretch, len(data))]
		n := bytes.Count(part, []byte{'\n'})
		if lines+n >= limit {
			for size = start; lines < limit; lines++ {
				size += bytes.IndexByte(data[size:], '\n') + 1
			}
			return size, lines
		}
		if n > 0 {
			size, lines = start+len(part), lines+n
		}
	}
	return bytes.LastIndexByte(data[:size], '\n') + 1, lines
}

// Terminate returns data with a final line feed, which saves scanners from testing for its end.
func Terminate(data []byte) []byte {
	if len(data) > 0 && !bytes.HasSuffix(data, []byte{'\n'}) {
		return append(data, '\n')
	}
	return data
}
