package csv

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"stsql/internal/diag"
	"stsql/internal/format/record"
)

// maxFields is the most fields that the first record of an input may have.
const maxFields = 1 << 20

// Header says how the records of one input are laid out.
type Header struct {
	Delimiter byte
	// Names has a name for each field of a record.
	Names []string
}

// ReadHeader reads the first record of data, which it does not change. If named is false the
// record only tells the number of fields. Fields with no name are called column1, column2 and so
// on. The header has no names if data is blank.
func ReadHeader(data []byte, delimiter byte, named bool) (Header, error) {
	header := Header{Delimiter: delimiter}
	s := scanner{data: record.Terminate(slices.Clip(data)), delimiter: delimiter, most: maxFields}
	if !s.next() {
		return header, nil
	}
	if s.count > maxFields {
		return header, diag.Errorf("the first record has more than %d fields", maxFields)
	}
	if err := s.check(s.count); err != nil && named {
		return header, err
	}
	for i := range s.fields {
		name := strings.ToValidUTF8(string(bytes.TrimSpace(s.fields[i].text(s.data))), "\uFFFD")
		if name == "" || !named {
			name = "column" + strconv.Itoa(i+1)
		}
		header.Names = append(header.Names, name)
	}
	return header, nil
}

// CheckAgainst refuses a header that has none of a stream's columns, since every row would be all NULL.
func (h Header) CheckAgainst(columns []string) error {
	isColumn := func(name string) bool {
		return slices.ContainsFunc(columns, func(c string) bool { return record.Fold(c) == record.Fold(name) })
	}
	if len(h.Names) == 0 || len(columns) == 0 || slices.ContainsFunc(h.Names, isColumn) {
		return nil
	}
	return diag.Errorf("the header (%s) names none of the stream's columns (%s)", diag.Shorten(diag.List(h.Names), 200), diag.List(columns)).
		Hintf("if the first line is data, add header = false; else check the names and the delimiter")
}

// Fits reports whether a delimiter splits the first record of head into so many fields.
func Fits(head []byte, delimiter byte, fields int) bool {
	s := scanner{data: record.Terminate(slices.Clip(head)), delimiter: delimiter}
	return s.next() && s.count == fields
}

// SniffDelimiter picks the delimiter that splits the first record of head and gives the most
// records as many fields; among equals, the one that gives the most fields. The default is a comma.
func SniffDelimiter(head []byte) byte {
	head = record.Terminate(slices.Clip(head))
	best, bestRecords, bestWidth := byte(','), 0, 1
	for _, delimiter := range []byte("\t;,|") {
		s := scanner{data: head, delimiter: delimiter}
		if !s.next() || s.count == 1 {
			continue
		}
		width, records := s.count, 0
		for more := true; more; more = s.next() {
			if s.count == width && s.problem == "" {
				records++
			}
		}
		if records > bestRecords || records == bestRecords && width > bestWidth {
			best, bestRecords, bestWidth = delimiter, records, width
		}
	}
	return best
}
