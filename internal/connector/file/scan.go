package file

import (
	"errors"
	"slices"
	"sync"
	"time"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/diag"
	"stsql/internal/format/csv"
	"stsql/internal/format/jsonl"
	"stsql/internal/format/record"
)

// scan is what the splits of one request share.
type scan struct {
	source    *Source
	columns   schema
	notices   *diag.Notices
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
	s := &scan{source: source, columns: schema{source.declared(), request.Inferred}, notices: request.Notices, blockRows: max(request.BatchRows, 1), requested: slices.Clone(request.Fields)}
	hidden := source.Hidden()
	s.zone = request.Zone
	for _, field := range request.Fields {
		isHidden := slices.Contains(hidden, field)
		if s.isHidden = append(s.isHidden, isHidden); !isHidden {
			s.stored = append(s.stored, field)
		}
	}
	for _, doubt := range source.doubtsOf(s.stored) {
		s.notices.Addf("%s", doubt)
	}
	s.decoders.New = func() any {
		d := &decoder{table: record.NewTable(s.stored, source.options.parser(request.Zone), request.Inferred), json: jsonl.NewDecoder(s.stored)}
		if d.table.WarnOfUnsampled(s.notices); request.Inferred && len(s.stored) == len(s.columns.fields) {
			d.json.Unknown = record.Unsampled(s.notices)
		}
		return d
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
	plan   *csv.Plan // nil unless the text is delimited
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
	return &block{scan: c.scan, name: c.name, unit: c.reader.unit(), format: c.reader.format, plan: c.plan, records: records}, records.last, nil
}

func (c *cursor) nextChunk(limit int) (chunk, error) {
	records, err := c.reader.next(limit)
	if err != nil {
		return records, err
	}
	if c.plan != nil && !c.at.AfterRows {
		c.plan.Spelling, c.at.Spelling = c.reader.header.Spelling, c.reader.header.Spelling
	}
	c.at.Offset, c.at.Line, c.at.AfterRows = c.feed.taken(), c.reader.line, true
	return records, nil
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
	r := &reader{name: c.name, feed: c.feed, options: &c.scan.source.options, columns: c.scan.columns, notices: c.scan.notices}
	err := r.open(c.at)
	if c.feed = r.feed; err != nil {
		return err
	}
	if r.tellGuesses(); r.header != nil {
		c.at.Dialect = r.header.Dialect
		if c.plan, err = r.plan(c.scan.stored); err != nil {
			return err
		}
	}
	if c.at.Offset > c.feed.taken() {
		if err := c.feed.seek(c.at.Offset); err != nil {
			return err
		}
		r.line = c.at.Line
		r.resetCutter()
	}
	c.reader, c.at.Offset, c.at.Line, c.at.IsRaw = r, c.feed.taken(), r.line, r.format == rawFormat
	return nil
}

func (c *cursor) Park()  { c.feed.park() }
func (c *cursor) Close() { c.feed.close() }
