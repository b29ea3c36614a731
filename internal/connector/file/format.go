package file

import (
	"bytes"
	"path/filepath"
	"strings"

	"stsql/internal/diag"
	"stsql/internal/format/binaryfile"
	"stsql/internal/format/jsonl"
)

// format is the name of an input format, or empty while it is unknown.
type format string

const (
	jsonFormat format = "json"
	csvFormat  format = "csv"
	tsvFormat  format = "tsv"
	rawFormat  format = "raw"
)

func (f format) isDelimited() bool { return f == csvFormat || f == tsvFormat }

// formats is by name, which is also the suffix of files.
var formats = map[string]format{"json": jsonFormat, "jsonl": jsonFormat, "ndjson": jsonFormat, "csv": csvFormat, "tsv": tsvFormat, "raw": rawFormat}

// unsupported lists kinds of file that are refused by name, lest they be misread as text.
var unsupported = []struct{ name, suffix, magic, remedy string }{
	{"xz", ".xz", "\xFD7zXZ", "pipe xz -dc into a query FROM stdin"},
	{"a workbook", ".xlsx", "\xD0\xCF\x11\xE0", "save the sheet as CSV"},
	{"zip", ".zip", "PK\x03\x04", "unpack it, or pipe unzip -p into a query FROM stdin"},
	{"UTF-32", "", "\xFF\xFE\x00\x00", "convert it with iconv -f UTF-32 -t UTF-8"},
}

func parseFormat(name string) (format, error) {
	const known = "the formats are json, csv, tsv, raw, parquet, avro and debezium-json"
	if f, ok := formats[name]; ok {
		return f, nil
	}
	switch name {
	case "parquet", "avro", "debezium-json":
		return format(name), nil
	case "gzip", "zstd":
		return "", diag.Errorf("%s is no format", name).Hintf("compressed files are recognised unasked; to write them, use the option compression")
	}
	return "", diag.Errorf("unknown format %s", diag.Quote(name)).Hintf(known).Suggest(name, []string{"json", "csv", "tsv", "raw", "parquet", "avro", "debezium-json"})
}

// namedFormat returns the format that the options or a file's suffix give.
func (o *options) namedFormat(path string) format {
	if o.format != "" {
		return o.format
	}
	return formats[strings.TrimPrefix(suffix(uncompressed(path)), ".")]
}

// formatOf decides how to read a split that starts with head.
func (o *options) formatOf(path string, head []byte) format {
	switch named := o.namedFormat(path); {
	case named != "":
		return named
	case o.csvOption != "":
	case o.multiline != nil || jsonl.Sniff(bytes.TrimPrefix(head, []byte(byteOrderMark))):
		return jsonFormat
	case o.mayBeRaw && isLog(path, bytes.TrimPrefix(head, []byte(byteOrderMark))):
		return rawFormat
	}
	return csvFormat
}

func suffix(path string) string { return strings.ToLower(filepath.Ext(path)) }

// uncompressed returns a path without the suffix of its compression.
func uncompressed(path string) string {
	for _, c := range compressions {
		if suffix(path) == c.suffix {
			return path[:len(path)-len(c.suffix)]
		}
	}
	return path
}

// refuseBinary tells by a file's suffix or its first bytes, if known, that it cannot be read.
func refuseBinary(name string, head []byte) error {
	for _, kind := range unsupported {
		if kind.suffix != "" && suffix(name) == kind.suffix || bytes.HasPrefix(head, []byte(kind.magic)) {
			return diag.Errorf("cannot read %s: %s is not supported yet", quoteName(name), kind.name).Hintf("%s", kind.remedy)
		}
	}
	return nil
}

// tellsFormat reports whether the start of an input that may go on is enough to tell its format
// from: it is compressed or binary, has a whole line that is not blank, or is as long as a head gets.
func tellsFormat(head []byte) bool {
	text := bytes.TrimLeft(bytes.TrimPrefix(head, []byte(byteOrderMark)), " \t\r\n")
	return bytes.IndexByte(text, '\n') >= 0 || len(head) >= firstBlockSize || compressionOf(head) != nil || binaryfile.Sniff(head) != nil || lineEndsOf(text) != nil
}
