package file

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/format/jsonl"
	"stsql/internal/format/record"
)

// The bounds of a sample. Its files share the bytes and the records equally.
const (
	sampleBytes   = 1 << 20
	sampleRecords = 10_000
	sampleFiles   = 8
	// samplePatience is how long a pipe has, after its first record, to deliver the rest.
	samplePatience = 300 * time.Millisecond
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
	zone = cmp.Or(zone, time.UTC)
	in := inference{source: s, sample: record.NewSample(zone, s.options.isTime(zone)), shares: min(len(entries), sampleFiles)}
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
	s.Declare(fields)
	return fields, nil
}

// isTime returns the test for text in the timestamp_format, or nil if there is none.
func (o *options) isTime(zone *time.Location) func(text []byte) bool {
	if o.layout == nil {
		return nil
	}
	return func(text []byte) bool {
		_, ok := o.layout.Parse(text, zone)
		return ok
	}
}

type inference struct {
	source *Source
	sample *record.Sample
	shares int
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
	err = in.readFeed(e.name, f, func() {
		if f.deadline == nil {
			f.deadline = time.After(samplePatience)
		}
	})
	if errors.Is(err, errDeadline) {
		return nil
	}
	return err
}

// readFeed calls hurry whenever the sample would do as it is.
func (in *inference) readFeed(name string, f feed, hurry func()) error {
	defer f.close()
	r, err := newReader(name, f, &in.source.options, nil)
	if err != nil {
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

func (in *inference) check(fields []column.Field) error {
	const declare = "declare the columns with CREATE STREAM"
	place := quoteName(cmp.Or(in.source.options.path, stdinName))
	switch {
	case in.sample.TooWide:
		return diag.Errorf("cannot infer the columns of %s: there are more than %d", place, record.MaxColumns).
			Hintf("declare those you need with CREATE STREAM")
	case in.malformed != nil && (in.sample.Records == 0 || len(fields) == 0):
		in.malformed.Message = "cannot infer columns, since no record is readable: " + in.malformed.Message
		return in.malformed
	case len(fields) > 0:
		return nil
	case in.sample.Records > 0:
		return diag.Errorf("cannot infer the columns of %s: its objects have no fields", place).Hintf(declare)
	}
	return diag.Errorf("cannot infer the columns of %s: it is empty", place).Hintf(declare)
}
