package file

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"stsql/internal/connector/file/write"
	"stsql/internal/diag"
	"stsql/internal/format/output"
	"stsql/internal/sink"
	"stsql/internal/vfs"
)

// NewSink returns the sink of the option path, which is relative to dir. It takes the options of New,
// and does not touch the disk.
func NewSink(given map[string]string, dir string, fsys vfs.FS) (sink.Sink, error) {
	o, err := parseOptions(given)
	if err == nil {
		err = o.checkWritable()
	}
	if err != nil {
		return nil, err
	}
	_, hasSuffix := formats[strings.TrimPrefix(suffix(o.path), ".")]
	s := &write.Sink{
		FS: fsys, Name: o.path, Path: filepath.Clean(resolve(dir, o.path)), NoHeader: o.given.NoHeader, Layout: o.files,
		OneFile: hasSuffix && !os.IsPathSeparator(o.path[len(o.path)-1]),
	}
	if s.Binary = o.binaryFormat(o.path); s.Binary != nil {
		return binarySink(s)
	}
	f := o.namedFormat(o.path)
	switch {
	case f == rawFormat:
		s.Suffix, s.IsRaw = "raw", true
	case f == jsonFormat || f == "" && o.csvOption == "":
		s.Suffix = "jsonl"
	case f == tsvFormat:
		s.Suffix, s.Delimiter = "tsv", cmp.Or(o.given.Delimiter, '\t')
	default:
		s.Suffix, s.Delimiter = "csv", cmp.Or(o.given.Delimiter, ',')
	}
	s.Suffix += output.Compressions[o.files.Compression]
	return s, o.checkFormat(f)
}

func (o *options) checkWritable() error {
	const isoOnly = "times are written in ISO 8601; leave the option out, or declare a VARCHAR or BIGINT column and convert the time in the query"
	switch scheme := o.scheme(); {
	case o.path == "":
		return diag.Errorf("the connector file needs the option path").Hintf("add path = 'orders', which may be a folder or one file")
	case scheme != "":
		return diag.Errorf("writing to %s:// is not supported yet", scheme).Hintf("write to a local folder, and copy its files")
	case isGlob(o.path):
		return diag.Errorf("cannot write to the glob '%s'", o.path).Hintf("give the folder that its files should go in")
	case o.epochUnit != nil:
		return diag.Errorf("the option timestamp_unit is not supported for writing").Hintf(isoOnly)
	case o.layout != nil:
		return diag.Errorf("the option timestamp_format is not supported for writing").Hintf(isoOnly)
	case o.readingOption != "":
		return diag.Errorf("the option %s is not supported for writing", o.readingOption).Hintf("declare another stream to read the files with it")
	case uncompressed(o.path) != o.path:
		return diag.Errorf("cannot append to the compressed file '%s'", o.path).Hintf("write to a folder with the option compression = 'gzip' or 'zstd', or use COPY")
	}
	for _, kind := range unsupported {
		if kind.suffix != "" && suffix(o.path) == kind.suffix {
			return diag.Errorf("cannot write to '%s': %s is not supported yet", o.path, kind.name).Hintf("the formats are json, csv, tsv and raw")
		}
	}
	return nil
}
