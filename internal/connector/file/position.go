package file

import "stsql/internal/format/csv"

// position is a place between two records, with what it takes to go on from there. It is the
// Bookmark of a cursor, and part of a stored format. The zero position is the top of a file.
type position struct {
	// Offset counts the bytes under any layers, such as compression.
	Offset int64 `json:"offset,omitempty"`
	Line   int64 `json:"line,omitempty"`
	// Dialect is zero for JSON and raw lines. It is kept because a file that has grown might be sniffed otherwise.
	csv.Dialect
	IsRaw bool `json:"raw,omitempty"`
	// AfterRows says that more than a header lies before Offset.
	AfterRows bool `json:"after_rows,omitempty"`
}

// format returns that in which the file has been read so far, if it has.
func (p position) format() format {
	switch {
	case p.Offset == 0:
		return ""
	case p.IsRaw:
		return rawFormat
	case p.Delimiter == 0:
		return jsonFormat
	}
	return csvFormat
}

func later(a, b position) position {
	if b.Offset > a.Offset {
		return b
	}
	return a
}
