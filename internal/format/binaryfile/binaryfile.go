// Package binaryfile lists the formats of files that have a schema: Parquet and Avro.
package binaryfile

import (
	"bytes"
	"io"

	"stsql/internal/column"
	"stsql/internal/format"
	"stsql/internal/format/avro"
	"stsql/internal/format/parquet"
	"stsql/internal/format/typed"
)

// Format is one of them.
type Format struct {
	// Name is also the suffix of its files.
	Name      string
	Open      func(file io.ReaderAt, size int64) (typed.Reader, error)
	NewWriter func(to io.Writer, fields []column.Field) (format.Writer, error)
	// start is how its files begin, and no text does.
	start string
}

// HeadSize is how many bytes Sniff needs.
const HeadSize = 5

var formats = []*Format{
	// After the magic number comes the header of a page or, in a file with no rows, the footer.
	{"parquet", parquet.Open, parquet.NewWriter, parquet.Magic + "\x15"},
	{"avro", avro.Open, avro.NewWriter, avro.Magic},
}

// Named returns the format with a name in lower case, or nil.
func Named(name string) *Format {
	for _, f := range formats {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// Sniff returns the format of a file that starts with head, or nil.
func Sniff(head []byte) *Format {
	for _, f := range formats {
		if bytes.HasPrefix(head, []byte(f.start)) {
			return f
		}
	}
	return nil
}
