package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"stsql/internal/column"
	"stsql/internal/format/typed/typedtest"
)

// write has the library write a file, with a page for every few rows and a row group for every 25.
func write[T any](rows []T, options ...library.WriterOption) []byte {
	var file bytes.Buffer
	w := library.NewGenericWriter[T](&file, append(options, library.PageBufferSize(40), library.MaxRowsPerRowGroup(25))...)
	for i := range rows {
		if _, err := w.Write(rows[i : i+1]); err != nil {
			panic(err)
		}
	}
	if err := w.Close(); err != nil {
		panic(err)
	}
	return file.Bytes()
}

type encoded struct {
	Delta    int64   `parquet:",delta"`
	Wrapping int32   `parquet:",delta"`
	Prefixed string  `parquet:",delta"`
	Lengths  *string `parquet:",optional"`
	Word     *string `parquet:",dict"`
	Split    float64 `parquet:",split"`
	Flag     bool
	Grid     [][]int32 `parquet:",list"`
	Bare     []point
}

type point struct{ X, Y int32 }

func encodedRows(n int) (rows []encoded, want []string) {
	for i := range n {
		text, shown := new(fmt.Sprint("w", i%4)), fmt.Sprint("w", i%4)
		if i%3 == 0 {
			text, shown = nil, "NULL"
		}
		row := encoded{int64(i) << 57, int32(i%2)*2147483647 - int32(1-i%2)*2147483647, fmt.Sprint("prefix", i), text, text, float64(i) / 2, i%5 == 0, nil, nil}
		grid, bare := "[]", "[]"
		if i%2 == 1 {
			row.Grid, grid = [][]int32{{int32(i), 2}, {}, {3}}, fmt.Sprintf("[[%d,2],[],[3]]", i)
			row.Bare, bare = []point{{1, int32(i)}, {3, 4}}, fmt.Sprintf(`[{"X":1,"Y":%d},{"X":3,"Y":4}]`, i)
		}
		rows = append(rows, row)
		want = append(want, fmt.Sprintf("%d|%d|%s|%s|%s|%v|%t|%s|%s", row.Delta, row.Wrapping, row.Prefixed, shown, shown, row.Split, row.Flag, grid, bare))
	}
	return rows, want
}

func TestEncodingsPagesAndCodecs(t *testing.T) {
	rows, want := encodedRows(60)
	for i, codec := range []format.CompressionCodec{format.Uncompressed, format.Snappy, format.Gzip, format.Brotli, format.Zstd, format.Lz4Raw, format.Snappy} {
		file := write(rows, library.DataPageVersion(1+i%2), library.Compression(library.LookupCompressionCodec(codec)))
		typedtest.Expect(t, Open, file, "[BIGINT INT VARCHAR VARCHAR VARCHAR DOUBLE BOOLEAN ARRAY<ARRAY<INT>> ARRAY<ROW<X INT, Y INT>>]", want...)
	}
}

type annotated struct {
	Old      deprecated.Int96
	Millis   int64 `parquet:",timestamp(millisecond)"`
	Local    int64 `parquet:",timestamp(nanosecond:local)"`
	Unsigned uint64
	Price    int32    `parquet:",decimal(2:4)"`
	ID       [16]byte `parquet:",uuid"`
	Counts   map[string]int32
}

var annotatedRows = []annotated{
	{deprecated.Int96{1500, 0, 2_440_587}, -1, -1, 1 << 63, -5, [16]byte{0: 1, 15: 255}, map[string]int32{"a": 1}},
	{Old: deprecated.Int96{2: 2_440_588}, Millis: 1 << 62},
	{Old: deprecated.Int96{2: 2_440_588}, Price: 10_000},
}

func TestLogicalTypes(t *testing.T) {
	typedtest.Expect(t, Open, write(annotatedRows), "[TIMESTAMP TIMESTAMP TIMESTAMP DECIMAL(20,0) DECIMAL(4,2) VARCHAR JSON]",
		`1969-12-31 00:00:00.000001|1969-12-31 23:59:59.999|1969-12-31 22:59:59.999999|9223372036854775808|-0.05|01000000-0000-0000-0000-0000000000ff|{"a":1}`,
		"column Millis: the time 4611686018427387904 is outside the years 1 to 9999",
		"column Price: 100.00 is out of range for DECIMAL(4,2)")
}

// edit returns a file with another footer.
func edit(file []byte, change func(*format.FileMetaData)) []byte {
	start := len(file) - 8 - int(binary.LittleEndian.Uint32(file[len(file)-8:]))
	var meta format.FileMetaData
	_, _ = unmarshal(file[start:], &meta)
	change(&meta)
	footer, _ := thrift.Marshal(new(thrift.CompactProtocol), &meta)
	return append(binary.LittleEndian.AppendUint32(append(bytes.Clone(file[:start]), footer...), uint32(len(footer))), Magic...)
}

func TestListsOfOldWriters(t *testing.T) {
	type holder struct {
		Tags []int32 `parquet:",list"`
	}
	file := write([]holder{{[]int32{1, 2}}, {}})
	twoLevels := edit(file, func(meta *format.FileMetaData) {
		meta.Schema[3].RepetitionType = thrift.New(format.Repeated)
		meta.Schema = append(meta.Schema[:2], meta.Schema[3])
	})
	typedtest.Expect(t, Open, twoLevels, "[ARRAY<INT>]", "[1,2]", "[]")
	ofRecords := edit(file, func(meta *format.FileMetaData) { meta.Schema[2].Name = "array" })
	typedtest.Expect(t, Open, ofRecords, "[ARRAY<ROW<element INT>>]", `[{"element":1},{"element":2}]`, "[]")
}

func TestDamageIsNamed(t *testing.T) {
	rows, _ := encodedRows(5)
	file := write(rows)
	flipped := bytes.Clone(file)
	flipped[bytes.Index(file, []byte("w1w2"))] ^= 1
	deep := bytes.Repeat([]byte{0x1c}, 1<<20)
	for want, damaged := range map[string][]byte{
		"too short":                  nil,
		"cut short":                  file[:len(file)-1],
		"not a Parquet file":         []byte("id,name\n1,north\n"),
		"wrong checksum":             flipped,
		"footer is unreadable":       append(binary.LittleEndian.AppendUint32(append([]byte(Magic), deep...), uint32(len(deep))), Magic...),
		"do not add up":              edit(file, func(meta *format.FileMetaData) { meta.RowGroups[0].NumRows-- }),
		"outside the file":           edit(file, func(meta *format.FileMetaData) { meta.RowGroups[0].Columns[0].MetaData.DataPageOffset = 1 << 40 }),
		"codec LZO is not supported": edit(file, func(meta *format.FileMetaData) { meta.RowGroups[0].Columns[0].MetaData.Codec = format.LZO }),
	} {
		if _, err := typedtest.Read(Open, damaged, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOnlySelectedColumnsAreRead(t *testing.T) {
	rows, _ := encodedRows(5)
	file := edit(write(rows), func(meta *format.FileMetaData) { meta.RowGroups[0].Columns[0].MetaData.DataPageOffset = 1 << 40 })
	r, err := Open(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	r.Select([]int{1}, nil)
	out := column.NewBatch([]column.Type{column.Int})
	if _, err := r.Read(out, 10); err != nil || out.Rows != 5 {
		t.Errorf("got %d rows and %v", out.Rows, err)
	}
}

// withoutChecksums clears those of the pages, which would otherwise turn every change that the fuzzer makes away.
func withoutChecksums(file []byte) []byte {
	var bare []byte
	original := file
	file = edit(file, func(meta *format.FileMetaData) {
		for _, group := range meta.RowGroups {
			for i := range group.Columns {
				chunk, r := &group.Columns[i], pages{}
				_ = r.start(bytes.NewReader(original), int64(len(original)), chunk)
				chunk.MetaData.DictionaryPageOffset, chunk.MetaData.DataPageOffset = 0, int64(len(Magic)+len(bare))
				for p, err := r.next(); err == nil; p, err = r.next() {
					p.CRC = 0
					header, _ := thrift.Marshal(new(thrift.CompactProtocol), &p.PageHeader)
					bare = append(append(bare, header...), original[p.offset:r.offset]...)
				}
			}
		}
	})
	footer := file[len(file)-8-int(binary.LittleEndian.Uint32(file[len(file)-8:])):]
	return append(append([]byte(Magic), bare...), footer...)
}

func FuzzFile(f *testing.F) {
	rows, _ := encodedRows(4)
	for _, file := range [][]byte{write(rows, library.DataPageVersion(1)), write(rows, library.DataPageVersion(2)), write(annotatedRows)} {
		file = withoutChecksums(file)
		if _, err := typedtest.Read(Open, file, 0); err != nil {
			f.Fatal(err)
		}
		f.Add(file)
	}
	typedtest.Fuzz(f, Open)
}

// FuzzValues checks that a page gives as many values as it says, or an error.
func FuzzValues(f *testing.F) {
	for encoding := range uint8(10) {
		f.Add(uint8(format.Int32), encoding, uint8(2), []byte("\x80\x01\x04\x02\x02\x02\x00\x00\x00\x00abc"))
		f.Add(uint8(format.ByteArray), encoding, uint8(1), []byte("\x80\x01\x04\x01\x00\x80\x01\x04\x01\x02a"))
	}
	f.Fuzz(func(t *testing.T, kind, encoding, count uint8, data []byte) {
		l, _ := newLeaf(&element{SchemaElement: &format.SchemaElement{Type: thrift.New(format.Type(kind % 8)), TypeLength: thrift.New(int32(3))}}, 0)
		if err := l.decode(&l.own, data, format.Encoding(encoding), int(count)); err == nil && l.stored.Len() != int(count) {
			t.Errorf("got %d values", l.stored.Len())
		}
	})
}
