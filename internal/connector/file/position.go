package file

// position is a place between two records, with what it takes to go on from there. It is the
// Bookmark of a cursor, and part of a stored format. The zero position is the top of a file.
type position struct {
	Offset int64 `json:"offset,omitempty"`
	Line   int64 `json:"line,omitempty"`
	// Delimiter is 0 for JSON. It is kept because a file that has grown might be sniffed otherwise.
	Delimiter byte `json:"delimiter,omitempty"`
	// AfterRows says that more than a header lies before Offset.
	AfterRows bool `json:"after_rows,omitempty"`
}

// settle returns the options with the dialect in which the file has been read so far.
func (p position) settle(o options) *options {
	if p.Offset > 0 {
		if o.format, o.delimiter = csvFormat, p.Delimiter; p.Delimiter == 0 {
			o.format = jsonFormat
		}
	}
	return &o
}

func later(a, b position) position {
	if b.Offset > a.Offset {
		return b
	}
	return a
}
