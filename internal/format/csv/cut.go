package csv

import (
	"bytes"

	"stsql/internal/format/record"
)

// Cutter finds the line feeds that are not inside quotes. It agrees with the decoder on every
// input, well formed or not: a quote opens a field only as the field's first byte.
type Cutter struct {
	Syntax

	// How far the search for the first record has come.
	position int
	inQuotes bool
	closedAt int // the position after the last closing quote
}

// Cut implements record.Cutter.
func (c *Cutter) Cut(data []byte, limit int) (size, lines int) {
	for records := 0; c.position < len(data) && records < limit; {
		quote := c.nextQuote(data)
		// Nothing but a delimiter lies between most quoted fields, and that is not worth a search.
		if between := data[c.position:quote]; !c.inQuotes && (len(between) != 1 || between[0] == '\n') {
			if n, count := record.CutLines(between, limit-records); count > 0 {
				size, records = c.position+n, records+count
			}
		}
		if c.position = quote; quote < len(data) {
			c.pass(data, quote)
		}
	}
	if size > 0 {
		*c = Cutter{Syntax: c.Syntax}
	}
	return size, bytes.Count(data[:size], []byte{'\n'})
}

// pass steps over a quote. A doubled quote is taken to close the field and open it again.
func (c *Cutter) pass(data []byte, quote int) {
	if c.position = quote + 1; c.inQuotes {
		c.inQuotes, c.closedAt = false, quote+1
		return
	}
	start := quote
	for c.Padded && start > 0 && data[start-1] == ' ' {
		start--
	}
	c.inQuotes = quote == c.closedAt || start == 0 || data[start-1] == c.Delimiter || data[start-1] == '\n'
}

func (c *Cutter) nextQuote(data []byte) int {
	if n := bytes.IndexByte(data[c.position:], '"'); n >= 0 && !c.Unquoted {
		return c.position + n
	}
	return len(data)
}
