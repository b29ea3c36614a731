package file

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"time"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/format/csv"
	"stsql/internal/format/jsonl"
	"stsql/internal/format/record"
)

// scan is what the splits of one request share.
type scan struct {
	source    *Source
	declared  []string
	blockRows int
	// requested is the request's fields, of which stored are those that are not hidden.
	requested []column.Field
	isHidden  []bool
	stored    []column.Field
	decoders  sync.Pool
	zone      *time.Location
}

// decoder is the memory that decoding a block needs.
type decoder struct {
	table   *record.Table
	json    *jsonl.Decoder
	csv     csv.Decoder
	vectors []*column.Vector
}

func newScan(source *Source, request connector.Request) *scan {
	s := &scan{source: source, declared: source.declared(), blockRows: max(request.BatchRows, 1), requested: slices.Clone(request.Fields)}
	hidden := source.Hidden()
	s.zone = request.Zone
	for _, field := range request.Fields {
		isHidden := slices.Contains(hidden, field)
		if s.isHidden = append(s.isHidden, isHidden); !isHidden {
			s.stored = append(s.stored, field)
		}
	}
	parser := convert.NewParser(cmp.Or(request.Zone, time.UTC))
	parser.EpochUnit, parser.Layout = source.options.epochUnit, source.options.layout
	s.decoders.New = func() any {
		return &decoder{table: record.NewTable(s.stored, *parser, request.Inferred), json: jsonl.NewDecoder(s.stored)}
	}
	return s
}

type split struct {
	scan *scan
	entry
	// These are for a regular file only.
	content digest
	start   position
	encoded encodedFile

	// A live split's input is found once, so that opening the split again fails.
	findInput sync.Once
	input     *Input
}

func (s *split) Name() string { return s.name }
func (s *split) Live() bool   { return s.isLive() }

func (s *split) Size() (int64, string) {
	if s.isLive() {
		return 0, "byte"
	}
	return s.content.Size, "byte"
}

// Open leaves all reading to Next, since that of a live split may wait.
func (s *split) Open(func()) (connector.Cursor, error) {
	if format := s.scan.source.options.binaryFormatOf(s.entry); format != nil {
		return &binaryCursor{split: s, format: format}, nil
	}
	if !s.isLive() {
		return &cursor{scan: s.scan, name: s.name, feed: newFileFeed(s.entry, s.content.Size, &s.scan.source.options), at: s.start}, nil
	}
	s.findInput.Do(func() { s.input = s.scan.source.input(s.entry, false) })
	f, err := s.input.claim()
	if err != nil {
		return nil, err
	}
	return &cursor{scan: s.scan, name: s.name, feed: f}, nil
}

type cursor struct {
	scan   *scan
	name   string
	feed   feed
	reader *reader
	plan   *csv.Plan // nil for JSON
	// at is where the next block starts. It may be set until there is a reader.
	at position
}

func (c *cursor) Next() (connector.Block, connector.Status, error) {
	b, last, err := c.nextBlock()
	status := connector.Status{Bookmark: c.at}
	// A scan that does not follow a growing file ends before its half-written record.
	if last || errors.Is(err, errStarved) {
		status.State = connector.Ended
		status.Position, _ = c.feed.progress()
		return b, status, nil
	}
	status.Position, status.Backlog = c.feed.progress()
	return b, status, err
}

func (c *cursor) nextBlock() (_ connector.Block, last bool, _ error) {
	if err := c.start(); err != nil {
		return nil, false, err
	}
	records, err := c.nextChunk(c.scan.blockRows)
	if err != nil {
		return nil, false, err
	}
	return &block{scan: c.scan, name: c.name, header: c.reader.header, plan: c.plan, records: records}, records.last, nil
}

func (c *cursor) nextChunk(limit int) (chunk, error) {
	records, err := c.reader.next(limit)
	if err == nil {
		c.at.Offset, _ = c.feed.progress()
		c.at.Line, c.at.AfterRows = c.reader.line, true
	}
	return records, err
}

// backOff forgets what has been seen of an unfinished record, so that waiting takes no memory.
func (c *cursor) backOff() {
	if c.feed.park(); c.reader != nil {
		c.reader.resetCutter()
	}
}

// start reads the header and moves to the first row that is wanted, unless that has been done.
func (c *cursor) start() error {
	if c.reader != nil {
		return nil
	}
	r, err := newReader(c.name, c.feed, c.at.settle(c.scan.source.options), c.scan.declared)
	if err != nil {
		return err
	}
	if r.header != nil {
		c.at.Delimiter = r.header.Delimiter
		c.plan, err = r.header.Plan(c.scan.stored)
		if err = cmp.Or(err, r.header.CheckAgainst(c.scan.declared)); err != nil {
			located := diag.From(err)
			located.Message = c.name + ": " + located.Message
			return located
		}
	}
	if file, isFile := c.feed.(*fileFeed); isFile && c.at.Offset > file.offset {
		file.seek(c.at.Offset)
		r.line = c.at.Line
		r.resetCutter()
	}
	c.at.Offset, _ = c.feed.progress()
	c.reader, c.at.Line = r, r.line
	return nil
}

func (c *cursor) Park()  { c.feed.park() }
func (c *cursor) Close() { c.feed.close() }
