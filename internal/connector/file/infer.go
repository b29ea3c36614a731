package file

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/format/jsonl"
	"stsql/internal/format/record"
)

// The bounds of a sample. Its files share the bytes and the records equally.
const (
	sampleBytes   = 1 << 20
	sampleRecords = 10_000
	sampleFiles   = 8
)

// Infer returns the columns that a sample of the first files has.
func (s *Source) Infer(zone *time.Location) ([]column.Field, error) {
	entries, err := s.entries()
	if err != nil {
		if located := diag.From(err); s.options.follow {
			return nil, located.Hintf("%s", strings.TrimPrefix(located.Hint+"; to wait for a file, declare the stream's columns", "; "))
		}
		return nil, err
	}
	if fields, err := s.inferBinary(entries); fields != nil || err != nil {
		return fields, err
	}
	in := inference{source: s, sample: record.NewSample(s.options.parser(zone)), settled: map[string]string{}, shares: min(len(entries), sampleFiles)}
	for used := 0; used < sampleFiles && len(entries) > 0; entries = entries[1:] {
		before := in.seen()
		if err := in.read(entries[0]); err != nil {
			return nil, err
		}
		if in.seen() > before {
			used++
		}
	}
	fields := in.sample.Fields()
	if err := in.check(fields); err != nil {
		return nil, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.columns, s.doubts, s.settled = fields, in.sample.Doubts(), in.settled
	return fields, nil
}

type inference struct {
	source  *Source
	sample  *record.Sample
	shares  int
	settled map[string]string
	// first is the name of the first file that had columns.
	first string
	// malformed is the sample's first error, with its file and line.
	malformed *diag.Error
}

func (in *inference) seen() int { return in.sample.Records + in.sample.Malformed }

// read adds one file's share to the sample.
func (in *inference) read(e entry) error {
	if !e.isLive() {
		if err := in.readFeed(e.name, newFileFeed(e, e.info.Size(), &in.source.options), func() {}); !errors.Is(err, errStarved) {
			return err
		}
		return nil
	}
	f, err := in.source.input(e, true).borrow()
	if err != nil {
		return err
	}
	err = in.readFeed(e.name, f, func() { f.deadline = f.in.deadline() })
	if errors.Is(err, errDeadline) {
		return nil
	}
	return err
}

// readFeed calls hurry whenever the sample would do as it is.
func (in *inference) readFeed(name string, f feed, hurry func()) error {
	r := &reader{name: name, feed: f, options: &in.source.options}
	defer func() { r.feed.close() }()
	if err := r.open(position{}); err != nil {
		return err
	} else if err := in.admit(r); err != nil || r.format == rawFormat {
		return err
	}
	enough := in.seen() + sampleRecords/in.shares
	for size, last := 0, false; !last && in.seen() < enough && (size < sampleBytes/in.shares || in.seen() == 0); {
		c, err := r.next(enough - in.seen())
		if err != nil {
			return err
		}
		if r.header != nil {
			r.header.Observe(in.sample, c.data, c.line)
		} else {
			in.sample.Parser.Spelling = convert.Spelling{Orders: r.options.given.Orders}
			jsonl.Observe(in.sample, c.data, c.line)
		}
		size, last = size+len(c.data), c.last
		c.release()
		if in.malformed == nil && in.sample.FirstError != nil {
			in.malformed = r.locate(in.sample.FirstError, in.sample.FirstErrorLine)
		}
		if in.sample.Records > 0 {
			hurry()
		}
	}
	return nil
}

// admit takes note of a file's format, and refuses one that has nothing in common with those before it.
func (in *inference) admit(r *reader) error {
	var names []string
	if r.format == rawFormat {
		names = []string{record.RawColumn}
	} else if r.header != nil {
		names = r.header.Names
	}
	if len(in.sample.Fields()) == 0 {
		in.first = r.name
	} else if len(names) > 0 && !slices.ContainsFunc(names, in.sample.Has) {
		return diag.Errorf("%s has none of the columns of %s", quoteName(r.name), quoteName(in.first)).
			Hintf("name only the files that belong together, with a glob such as 'folder/*.csv'")
	}
	if r.format == rawFormat {
		in.sample.Column([]byte(record.RawColumn))
		in.sample.Records++
	} else if r.header != nil && r.header.NoHeader {
		if in.settled["header"] = "false"; r.header.Skip > 0 {
			in.settled["skip_lines"] = strconv.Itoa(r.header.Skip)
		}
	}
	return nil
}

func (in *inference) check(fields []column.Field) error {
	const declare = "declare the columns with CREATE STREAM"
	place := quoteName(cmp.Or(in.source.options.path, stdinName))
	switch {
	case in.sample.TooWide:
		return diag.Errorf("cannot infer the columns of %s: there are more than %d", place, record.MaxColumns).
			Hintf("declare those you need with CREATE STREAM")
	case in.malformed != nil && (in.sample.Records == 0 || len(fields) == 0):
		in.malformed.Message = "cannot infer columns, since no record is readable: " + in.malformed.Message
		if in.malformed.Hint == "" && len(fields) > 0 {
			return in.malformed.Hintf("if the header is not the first line, set the option skip_lines; if it is split wrongly, delimiter; to read whole lines, format = 'raw'")
		}
		return in.malformed
	case len(fields) > 0:
		return nil
	case in.sample.Records > 0:
		return diag.Errorf("cannot infer the columns of %s: its objects have no fields", place).Hintf(declare)
	}
	return diag.Errorf("cannot infer the columns of %s: it is empty", place).Hintf(declare)
}
