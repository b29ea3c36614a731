package workload

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"unicode/utf8"
)

// A Spelling is how the rows of the order workload are written. The values are the same in all.
type Spelling string

// The spellings.
const (
	// Plain is JSON Lines with the keys in one order and no spaces.
	Plain Spelling = "plain"
	// Messy is JSON Lines in which each row has its keys in a random order, random spaces, escapes and nested fields that no query reads.
	Messy Spelling = "messy"
	CSV   Spelling = "csv"
)

// Spellings lists them.
var Spellings = []string{string(Plain), string(Messy), string(CSV)}

// A member is one field of a row.
type member struct {
	key, value string
	isText     bool
}

func (s Spelling) suffix() string {
	if s == CSV {
		return "csv"
	}
	return "jsonl"
}

// header returns the first line of a file of such rows, if it has one.
func (s Spelling) header(row []member) (line []byte) {
	if s != CSV {
		return nil
	}
	for i, m := range row {
		row[i].value = m.key
	}
	return s.appendRow(nil, row, nil)
}

func (s Spelling) appendRow(b []byte, row []member, r *rand.Rand) []byte {
	if s == CSV {
		for _, m := range row {
			b = append(append(b, m.value...), ',')
		}
		return append(b[:len(b)-1], '\n')
	}
	space := func() string { return "" }
	if s == Messy {
		row, space = mess(row, r), func() string { return "  "[r.IntN(3):] }
	}
	for i, m := range row {
		b = append(append(b, "{,"[min(i, 1)]), space()...)
		b = append(append(append(append(b, '"'), m.key...), `":`...), space()...)
		if m.isText {
			b = append(append(append(b, '"'), m.value...), '"')
		} else {
			b = append(b, m.value...)
		}
	}
	return append(b, "}\n"...)
}

// mess escapes what is not ASCII, as Python does, adds fields and shuffles them all.
func mess(row []member, r *rand.Rand) []member {
	for i, m := range row {
		var escaped strings.Builder
		for _, c := range m.value {
			if c < utf8.RuneSelf {
				escaped.WriteRune(c)
			} else {
				fmt.Fprintf(&escaped, `\u%04x`, c)
			}
		}
		row[i].value = escaped.String()
	}
	row = append(row, member{key: "client", value: fmt.Sprintf(`{"app": "web\/%d", "tags": [%s], "geo": {"lat": %.3f, "seen": null}}`,
		r.IntN(20), []string{"", `"new"`, `"gift", "{late}"`}[r.IntN(3)], 180*r.Float64()-90)})
	if r.IntN(4) == 0 {
		row = append(row, member{key: "note", value: `leave at the \"back\" door\n`, isText: true})
	}
	r.Shuffle(len(row), func(i, j int) { row[i], row[j] = row[j], row[i] })
	return row
}
