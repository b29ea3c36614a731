package parquet

import (
	"errors"
	"math/bits"
	"slices"
	"time"

	"github.com/parquet-go/parquet-go/format"

	"stsql/internal/column"
	"stsql/internal/format/typed"
)

var errLevels = errors.New("its values do not add up to its rows")

// leaf is a column of stored values, and the place in it that has been read up to.
type leaf struct {
	physical
	index                        int
	maxDefinition, maxRepetition uint8
	t                            column.Type
	interpret                    interpreter
	leafState
}

// leafState is what a leaf has while a row group is being read.
type leafState struct {
	pages pages
	zone  *time.Location

	dictionary, own values
	stored          *column.Vector
	// The current page has, for each of its entries, a row of values and the levels that the schema calls for.
	values                   *values
	entries                  []int32
	definitions, repetitions []uint8
	at                       int
}

// values are those of a page or a dictionary, and then one NULL.
type values struct {
	*column.Vector
	faults map[int32]error
}

func (l *leaf) definition() uint8 {
	if l.maxDefinition == 0 {
		return 0
	}
	return l.definitions[l.at]
}

func (l *leaf) repetition() uint8 {
	if l.maxRepetition == 0 {
		return 0
	}
	return l.repetitions[l.at]
}

// hasMore reports whether the row group has a further entry.
func (l *leaf) hasMore() bool { return l.at < len(l.entries) || l.pages.left > 0 }

// need reads pages until there is a next entry.
func (l *leaf) need() error {
	for l.at == len(l.entries) {
		if _, err := l.nextPage(0); err != nil {
			return err
		}
	}
	return nil
}

// skip moves from the start of a row group to that of one of its rows.
func (l *leaf) skip(rows int64) error {
	for l.maxRepetition == 0 && l.at == len(l.entries) {
		passed, err := l.nextPage(rows)
		if rows -= passed; err != nil {
			return err
		}
	}
	for ; ; l.at++ {
		if err := l.need(); err != nil {
			return err
		} else if l.repetition() > 0 {
			continue
		}
		if rows--; rows < 0 {
			return nil
		}
	}
}

// nextPage reads a page or, if it has no more entries than are unwanted, passes it and returns their number.
func (l *leaf) nextPage(unwanted int64) (passed int64, _ error) {
	p, err := l.pages.next()
	switch {
	case err != nil:
		return 0, err
	case p.Type == format.DictionaryPage:
		_, _, data, err := l.pages.body(p, 0, 0)
		if err != nil {
			return 0, err
		}
		return 0, l.decode(&l.dictionary, data, format.Plain, p.count)
	case int64(p.count) <= unwanted:
		return int64(p.count), nil
	}
	return 0, l.load(p)
}

func (l *leaf) load(p page) error {
	repetitions, definitions, data, err := l.pages.body(p, l.maxRepetition, l.maxDefinition)
	if err != nil {
		return err
	}
	if l.repetitions, err = readLevels(l.repetitions[:0], repetitions, l.maxRepetition, p.count); err != nil {
		return err
	}
	if l.definitions, err = readLevels(l.definitions[:0], definitions, l.maxDefinition, p.count); err != nil {
		return err
	}
	present := p.count
	for _, level := range l.definitions {
		if level < l.maxDefinition {
			present--
		}
	}
	if p.encoding == format.RLEDictionary || p.encoding == format.PlainDictionary { //nolint:staticcheck // deprecated, but many files have it
		l.values, err = &l.dictionary, l.readIndexes(data, present)
	} else {
		l.values, l.entries, err = &l.own, column.Sequence(l.entries, 0, present), l.decode(&l.own, data, p.encoding, present)
	}
	if l.at = 0; err != nil || present == p.count {
		return err
	}
	// Spread the entries out, from the back, to make room for the NULLs.
	l.entries = append(l.entries, make([]int32, p.count-present)...)
	for i, level := range slices.Backward(l.definitions) {
		if level < l.maxDefinition {
			l.entries[i] = int32(l.values.Len() - 1)
		} else {
			present--
			l.entries[i] = l.entries[present]
		}
	}
	return nil
}

func readLevels(dst, data []uint8, most uint8, count int) ([]uint8, error) {
	if most == 0 {
		return dst, nil
	}
	in := &input{data: data}
	if dst = appendRuns(dst, in, uint64(bits.Len8(most)), count); in.err == nil && slices.Max(dst) > most {
		return dst, errLevels
	}
	return dst, in.err
}

func (l *leaf) readIndexes(data []byte, count int) error {
	if l.entries = l.entries[:0]; l.dictionary.Vector == nil {
		_ = l.decode(&l.dictionary, nil, format.Plain, 0) // a column of NULLs may have none, and an empty one cannot fail
	}
	if count == 0 {
		return nil
	}
	in := &input{data: data}
	l.entries = appendRuns(l.entries, in, in.word(1), count)
	if in.err == nil && (slices.Min(l.entries) < 0 || int(slices.Max(l.entries)) >= l.dictionary.Len()-1) {
		return errors.New("it refers to a value that its dictionary lacks")
	}
	return in.err
}

func (l *leaf) decode(into *values, data []byte, encoding format.Encoding, count int) error {
	if l.stored == nil && l.isBytes() {
		l.stored = column.NewVector(column.Bytes)
	} else if l.stored == nil {
		l.stored = column.NewVector(column.BigInt)
	}
	if into.Vector == nil {
		*into = values{column.NewVector(l.t), map[int32]error{}}
	}
	if err := l.physical.decode(l.stored, data, encoding, count); err != nil {
		return err
	}
	into.Reset()
	clear(into.faults)
	for i := range count {
		if err := l.interpret(into.Vector, l.stored, i, l.zone); err != nil {
			into.faults[int32(i)] = err
		}
	}
	into.AppendNulls(1)
	return nil
}

// available returns how many of the page's next entries, from 1 up to limit, can go in one batch.
func (l *leaf) available(limit int) int {
	next := l.entries[l.at:min(l.at+limit, len(l.entries))]
	if l.t.Layout() == column.Texts {
		size := 0
		for i, entry := range next {
			if size += len(l.values.Text(int(entry))); size > typed.BatchBytes {
				return i + 1
			}
		}
	}
	return len(next)
}

// read appends the next n entries of the page to out, and their faults to faults.
func (l *leaf) read(out *column.Vector, n int, faults []column.Fault) []column.Fault {
	next := l.entries[l.at : l.at+n]
	for i := 0; i < n && len(l.values.faults) > 0; i++ {
		if err := l.values.faults[next[i]]; err != nil {
			faults = append(faults, column.Fault{Row: out.Len() + i, Err: err})
		}
	}
	out.AppendRows(l.values.Vector, next)
	l.at += n
	return faults
}
