package file

import (
	"bytes"
	"cmp"
	"path/filepath"
	"strings"

	"stsql/internal/diag"
	"stsql/internal/format/csv"
	"stsql/internal/format/jsonl"
)

// format is the name of an input format, or empty while it is unknown.
type format string

const (
	jsonFormat format = "json"
	csvFormat  format = "csv"
	tsvFormat  format = "tsv"
)

const (
	byteOrderMark = "\xEF\xBB\xBF"
	gzipMagic     = "\x1F\x8B"
)

// formats is by name, which is also the suffix of files.
var formats = map[string]format{"json": jsonFormat, "jsonl": jsonFormat, "ndjson": jsonFormat, "csv": csvFormat, "tsv": tsvFormat}

// unsupported lists kinds of file that are refused by name, lest they be misread as text.
var unsupported = []struct{ name, suffix, magic, remedy string }{
	{"gzip", ".gz", gzipMagic, "pipe gzip -dc into a query FROM stdin"},
	{"zstd", ".zst", "\x28\xB5\x2F\xFD", "pipe zstd -dc into a query FROM stdin"},
}

func parseFormat(name string) (format, error) {
	const known = "the formats are json, csv, tsv, parquet, avro and debezium-json"
	if f, ok := formats[name]; ok {
		return f, nil
	}
	switch name {
	case "parquet", "avro", "debezium-json":
		return format(name), nil
	case "raw", "gzip", "zstd":
		return "", diag.Errorf("the format %s is not supported yet", name).Hintf(known)
	}
	return "", diag.Errorf("unknown format %s", diag.Quote(name)).Hintf(known).Suggest(name, []string{"json", "csv", "tsv", "parquet", "avro", "debezium-json"})
}

// formatOf returns the format that the options or a file's suffix give.
func (o *options) formatOf(path string) format {
	if o.format != "" {
		return o.format
	}
	return formats[strings.TrimPrefix(suffix(path), ".")]
}

func suffix(path string) string { return strings.ToLower(filepath.Ext(path)) }

// refuseUnsupported tells by a file's suffix or its first bytes, if known, that it cannot be read.
func refuseUnsupported(name string, head []byte) error {
	for _, kind := range unsupported {
		if suffix(name) == kind.suffix || bytes.HasPrefix(head, []byte(kind.magic)) {
			return diag.Errorf("cannot read %s: %s is not supported yet", quoteName(name), kind.name).Hintf("%s", kind.remedy)
		}
	}
	if isUTF16(head) {
		return diag.Errorf("cannot read %s: it is UTF-16, and only UTF-8 is supported", quoteName(name)).
			Hintf("convert it with iconv -f UTF-16 -t UTF-8")
	}
	return nil
}

// isUTF16 looks for a byte order mark, or the zero halves of two ASCII characters.
func isUTF16(head []byte) bool {
	if bytes.HasPrefix(head, []byte("\xFF\xFE")) || bytes.HasPrefix(head, []byte("\xFE\xFF")) {
		return true
	}
	return len(head) >= 4 && (head[0] == 0) != (head[1] == 0) && (head[0]|head[2] == 0 || head[1]|head[3] == 0)
}

// tellsFormat reports whether the start of an input that may go on is enough to tell its format
// from: it has a whole line that is not blank, or is as long as a head gets.
func tellsFormat(head []byte) bool {
	text := bytes.TrimLeft(bytes.TrimPrefix(head, []byte(byteOrderMark)), " \t\r\n")
	return bytes.IndexByte(text, '\n') >= 0 || len(head) == firstBlockSize
}

// dialect is how one split is written.
type dialect struct {
	isJSON    bool
	delimiter byte
}

// dialectOf decides how to read a split that starts with head. Columns is how many are declared, or 0.
func (o *options) dialectOf(name string, head []byte, columns int) (dialect, error) {
	if err := cmp.Or(o.refuseAsText(name, head), refuseUnsupported(name, head)); err != nil {
		return dialect{}, err
	}
	f := o.formatOf(name)
	if f == "" && !o.isDelimited() && (jsonl.IsArray(head) || jsonl.Sniff(head)) {
		f = jsonFormat
	}
	switch {
	case f == jsonFormat && jsonl.IsArray(head):
		return dialect{}, diag.Errorf("cannot read %s: a file that is one JSON array is not supported yet", quoteName(name)).
			Hintf("write one object on each line, as jq -c '.[]' does")
	case f == jsonFormat:
		return dialect{isJSON: true}, nil
	case !bytes.Contains(head, []byte{'\n'}) && bytes.Contains(bytes.TrimSpace(head), []byte{'\r'}):
		return dialect{}, diag.Errorf("cannot read %s: its lines end with a carriage return alone", quoteName(name)).
			Hintf(`convert it with tr '\r' '\n'`)
	case o.delimiter != 0:
		return dialect{delimiter: o.delimiter}, nil
	case f == tsvFormat:
		return dialect{delimiter: '\t'}, nil
	case o.noHeader && csv.Fits(head, ',', columns):
		// With no header to go by, what is in the values could outvote the delimiter.
		return dialect{delimiter: ','}, nil
	}
	return dialect{delimiter: csv.SniffDelimiter(head)}, nil
}
