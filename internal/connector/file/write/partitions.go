package write

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/state"
)

const (
	// nullValue is what Hive and its kin write for NULL.
	nullValue = "__HIVE_DEFAULT_PARTITION__"
	// Together these keep a path within what file systems take.
	maxPartitionColumns = 16
	maxNameBytes        = 100 // for a column's name, and again for its value
	// maxKeyBytes bounds the memory of the values whose folders are remembered.
	maxKeyBytes = 4 << 20
)

// partition is a folder, and the last draft for it or nil.
type partition struct {
	folder string
	draft  *draft
}

// partitions tells which folder each row belongs in.
type partitions struct {
	columns  []int
	names    []string // escaped
	zone     *time.Location
	byFolder map[string]*partition
	// keys numbers the values seen lately, and byKey has their partitions.
	keys  *state.KeyTable
	byKey []*partition

	vectors []*column.Vector
	rows    []*partition
}

func newPartitions(names []string, fields []column.Field, zone *time.Location) (*partitions, error) {
	if len(names) > maxPartitionColumns {
		return nil, diag.Errorf("partition_by names %d columns, and may name at most %d", len(names), maxPartitionColumns)
	}
	p := &partitions{zone: zone, byFolder: map[string]*partition{}}
	var types []column.Type
	for _, name := range names {
		i := column.FindField(fields, name)
		if all := column.Names(fields); i < 0 {
			return nil, diag.Errorf("partition_by names %s, which is not a stored column", diag.Quote(name)).
				Hintf("the columns are %s", diag.List(all)).Suggest(name, all)
		} else if slices.Contains(p.columns, i) {
			return nil, diag.Errorf("partition_by names %s twice", diag.Quote(name))
		}
		p.columns, p.names, types = append(p.columns, i), append(p.names, escapeName(fields[i].Name)), append(types, fields[i].Type)
	}
	p.keys = state.NewKeyTable(types)
	return p, nil
}

// of returns the partition of each row. The result is borrowed until the next call.
func (p *partitions) of(b *column.Batch) []*partition {
	if p.keys.Bytes() > maxKeyBytes {
		p.forgetKeys()
	}
	p.vectors, p.rows = column.Pick(p.vectors, b.Columns, p.columns), p.rows[:0]
	ids := p.keys.Insert(p.vectors, b.Rows)
	for id := len(p.byKey); id < p.keys.Len(); id++ {
		p.byKey = append(p.byKey, p.at(p.folderOf(id)))
	}
	for _, id := range ids {
		p.rows = append(p.rows, p.byKey[id])
	}
	return p.rows
}

func (p *partitions) at(folder string) *partition {
	if p.byFolder[folder] == nil {
		p.byFolder[folder] = &partition{folder: folder}
	}
	return p.byFolder[folder]
}

func (p *partitions) forgetKeys() {
	p.keys.Reset()
	p.byKey = nil
}

// prune forgets the partitions that have no unfinished draft.
func (p *partitions) prune() {
	p.forgetKeys()
	maps.DeleteFunc(p.byFolder, func(_ string, each *partition) bool { return each.draft == nil || each.draft.Finished })
}

func (p *partitions) folderOf(id int) string {
	parts := make([]string, len(p.names))
	for i, v := range p.keys.Keys.Columns {
		value := nullValue
		if !v.IsNull(id) {
			value = escape(convert.String(v, id, p.zone))
		}
		parts[i] = p.names[i] + "=" + value
	}
	return strings.Join(parts, "/")
}

// escapeName also keeps a folder from being one that readers pass over.
func escapeName(name string) string {
	if name = escape(name); strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") {
		return fmt.Sprintf("%%%02X%s", name[0], name[1:])
	}
	return name
}

// escape writes as %2F and so on the bytes that a file system, a glob or a terminal would take for
// more than text. What is too long then ends in a hash of the whole.
func escape(text string) string {
	const hashBytes = 17
	var escaped []byte
	short := 0 // where it can be cut
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		droppedByWindows := i+size == len(text) && (r == '.' || r == ' ')
		if r == utf8.RuneError || !unicode.IsPrint(r) || strings.ContainsRune(`"#%'*/:<=>?[\]^{|}~`, r) || droppedByWindows {
			for _, c := range []byte(text[i : i+size]) {
				escaped = fmt.Appendf(escaped, "%%%02X", c)
			}
		} else {
			escaped = append(escaped, text[i:i+size]...)
		}
		if i += size; len(escaped) > maxNameBytes {
			return fmt.Sprintf("%s~%016x", escaped[:short], xxh3.HashString(text))
		} else if len(escaped) <= maxNameBytes-hashBytes {
			short = len(escaped)
		}
	}
	return string(escaped)
}
