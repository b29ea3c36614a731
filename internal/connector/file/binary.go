package file

import (
	"cmp"
	"strings"
	"time"

	"stsql/internal/column"
	"stsql/internal/connector/file/write"
	"stsql/internal/diag"
	"stsql/internal/format/binaryfile"
	"stsql/internal/format/debezium"
	"stsql/internal/format/typed"
	"stsql/internal/sink"
)

// binaryFormat returns the format that the options or a path's suffix give, if that is Parquet or Avro.
func (o *options) binaryFormat(path string) *binaryfile.Format {
	return binaryfile.Named(cmp.Or(string(o.format), strings.TrimPrefix(suffix(path), ".")))
}

// binaryFormatOf also looks into a regular file whose format is not given.
func (o *options) binaryFormatOf(e entry) *binaryfile.Format {
	if f := o.binaryFormat(e.name); f != nil || e.isLive() || o.namedFormat(e.name) != "" {
		return f
	}
	file, head := fixedFile{entry: e}, make([]byte, binaryfile.HeadSize)
	defer file.park()
	_ = file.read(head, 0) // a failure comes again when it is read as text
	return binaryfile.Sniff(head)
}

// checkBinary refuses the options that make no sense for Parquet or Avro, or only for Debezium's events.
func (o *options) checkBinary() error {
	switch f := o.binaryFormat(o.path); {
	case o.decimals != "" && o.format != debezium.Name:
		return diag.Errorf("the option decimal_handling goes with format = '%s'", debezium.Name)
	case f == nil:
	case o.follow:
		return notWhole(f, "the option follow does not apply to the format "+f.Name)
	case o.csvOption != "" || o.readingOption != "" || o.files.Compression != "":
		return diag.Errorf("the option %s does not apply to the format %s", cmp.Or(o.csvOption, o.readingOption, "compression"), f.Name)
	}
	return nil
}

// refuseAsText tells by the name or the first bytes of what is about to be read as text that it is Parquet or Avro.
func (o *options) refuseAsText(name string, head []byte) error {
	switch f := cmp.Or(o.binaryFormat(name), binaryfile.Sniff(head)); {
	case f == nil:
		return nil
	case o.binaryFormat(name) == nil && o.namedFormat(name) != "":
		return diag.Errorf("cannot read %s as %s: it is %s", quoteName(name), o.namedFormat(name), f.Name).Hintf("give format = '%s'", f.Name)
	default:
		return notWhole(f, "cannot read "+quoteName(name)+": "+f.Name+" cannot be followed or piped")
	}
}

func notWhole(f *binaryfile.Format, message string) error {
	return diag.Errorf("%s", message).Hintf("%s is read only from regular files that are complete; save it to one, and read that without follow", f.Name)
}

// typedParser returns the parser of values that a schema has as another type than the stream.
func (o *options) typedParser(zone *time.Location) typed.Parser {
	return typed.Parser{Parser: o.parser(zone), Zone: cmp.Or(zone, time.UTC)}
}

// binaryFile is a Parquet or Avro file whose handle is opened whenever it is needed.
type binaryFile struct {
	fixedFile
	typed.Reader
}

func (f *binaryFile) ReadAt(into []byte, offset int64) (int, error) {
	if err := f.read(into, offset); err != nil {
		return 0, err
	}
	return len(into), nil
}

func openBinary(format *binaryfile.Format, e entry, size int64) (_ *binaryFile, err error) {
	if e.isLive() {
		return nil, notWhole(format, "cannot read "+quoteName(e.name)+": "+format.Name+" cannot be followed or piped")
	}
	f := &binaryFile{fixedFile: fixedFile{entry: e}}
	if f.Reader, err = format.Open(f, size); err != nil {
		f.park()
		return nil, f.explain(err)
	}
	return f, nil
}

// explain names the file in an error, unless that does.
func (f *binaryFile) explain(cause error) error {
	err := diag.From(cause)
	if !strings.Contains(err.Message, quoteName(f.name)) {
		err.Message = "cannot read " + quoteName(f.name) + ": " + err.Message
	}
	return err
}

// inferBinary returns the columns that the schemas of all Parquet and Avro files have, or none if there is no such file.
// A sample would not do: a later file's decimals would be rounded to the scale of an earlier one's.
func (s *Source) inferBinary(entries []entry) (fields []column.Field, _ error) {
	for _, e := range entries {
		format := s.options.binaryFormatOf(e)
		if format == nil {
			continue
		}
		var size int64
		if !e.isLive() {
			size = e.info.Size()
		}
		f, err := openBinary(format, e, size)
		if err != nil {
			return nil, err
		}
		f.park()
		fields = typed.Merge(fields, f.Fields())
	}
	if fields != nil {
		fields = typed.Declarable(fields)
		s.Declare(fields)
	}
	return fields, nil
}

// binarySink completes the sink of Parquet or Avro, which is always a folder.
func binarySink(s *write.Sink) (sink.Sink, error) {
	if s.Suffix = s.Binary.Name; s.OneFile || suffix(s.Name) == "."+s.Suffix {
		return nil, diag.Errorf("cannot write to '%s': %s cannot be appended to one file", s.Name, s.Suffix).
			Hintf("give a folder, such as 'name/', and format = '%s'; or write one file whole with COPY", s.Suffix)
	}
	return s, nil
}
