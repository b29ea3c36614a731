// Package file is the connector of files, folders, globs, pipes and standard input.
package file

import (
	"slices"
	"strings"
	"sync"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/diag"
)

var (
	fileField = column.Field{Name: "_file", Type: column.Varchar}
	lineField = column.Field{Name: "_line", Type: column.BigInt}
)

// Source reads JSON, CSV, TSV, raw lines, Parquet or Avro. It is safe for concurrent use.
type Source struct {
	// Clock times the polling and the rotation of followed files. It may be replaced before List.
	Clock clock.Clock
	// Allow, if set, refuses the paths that must not be read. It may be set before the source is used.
	Allow func(path string) error

	options options
	dir     string
	stdin   *Input // nil for a path

	mutex sync.Mutex
	// columns are all those that the stream stores, once declared or inferred.
	columns []column.Field
	// doubts has, by column, why its inferred type may not be the one that is wanted.
	doubts map[string]string
	// settled has the options without which a stream that declares the inferred columns would be read otherwise.
	settled map[string]string
	// sampled has, by path, the pipes that inference has begun to read.
	sampled map[string]*Input
}

// New returns the source of the option path, which is relative to dir. It does not touch the disk.
func New(options map[string]string, dir string) (*Source, error) {
	o, err := parseOptions(options)
	if err != nil {
		return nil, err
	}
	if o.path == "" {
		return nil, diag.Errorf("the connector file needs the option path").Hintf("add path = 'orders.jsonl', which may also be a folder or a glob")
	}
	if scheme := o.scheme(); scheme != "" {
		return nil, diag.Errorf("reading from %s:// is not supported yet", scheme).Hintf("pipe the rows into a query FROM stdin")
	}
	if err := refuseBinary(o.path, nil); err != nil {
		return nil, err
	}
	return &Source{Clock: clock.System{}, options: o, dir: dir, sampled: map[string]*Input{}}, nil
}

// NewStdin returns the source of standard input. In is nil if the SQL script is read from there.
func NewStdin(options map[string]string, in *Input) (*Source, error) {
	o, err := parseOptions(options)
	switch {
	case err != nil:
		return nil, err
	case o.path != "":
		return nil, diag.Errorf("the connector stdin has no option path").Hintf("to read a file, use connector = 'file'")
	case o.follow:
		return nil, diag.Errorf("the connector stdin has no option follow").Hintf("leave it out: standard input is always read until it ends")
	case o.files.Option() != "":
		return nil, diag.Errorf("the connector stdin has no option %s", o.files.Option()).Hintf("it is for writing, with connector = 'file'")
	case in == nil:
		return nil, diag.Errorf("cannot read rows from standard input, because the SQL is read from it").
			Hintf("give the SQL as an argument or in a file")
	}
	return &Source{Clock: clock.System{}, options: o, stdin: in}, nil
}

// Declare gives all the columns that the stream stores, in order; Infer does so itself.
// Records that have no header are matched with them by position.
func (s *Source) Declare(fields []column.Field) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.columns = fields
}

func (s *Source) declared() []column.Field {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.columns
}

// doubtsOf returns what there is to say against the inferred types of some columns.
func (s *Source) doubtsOf(fields []column.Field) (doubts []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, field := range fields {
		if doubt, ok := s.doubts[field.Name]; ok {
			doubts = append(doubts, doubt)
		}
	}
	return doubts
}

// Inference returns what Infer has found besides the columns: the options to declare with them, and its doubts.
func (s *Source) Inference() (options map[string]string, doubts []string) {
	doubts = s.doubtsOf(s.declared())
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.settled, doubts
}

// Describe implements connector.Source.
func (s *Source) Describe() string {
	place := "file '" + s.options.path + "'"
	if s.stdin != nil {
		place = "standard input"
	}
	return strings.TrimSpace(string(s.options.namedFormat(s.options.path)) + " " + place)
}

// Hidden returns _file and _line, but for one whose name a stored column has.
func (s *Source) Hidden() []column.Field {
	columns := s.declared()
	return slices.DeleteFunc([]column.Field{fileField, lineField}, func(hidden column.Field) bool {
		return column.FindField(columns, hidden.Name) >= 0
	})
}

// Endless reports whether the source is followed, is standard input or has a pipe.
func (s *Source) Endless() bool {
	if s.options.follow {
		return true
	}
	entries, _ := s.entries() // List reports the error
	return slices.ContainsFunc(entries, entry.isLive)
}

// MayEnd implements connector.Ender: a pipe ends when its writer closes it.
func (s *Source) MayEnd() bool { return !s.options.follow }

// List returns a split for each file. The listing is a connector.Saver unless it has a pipe.
func (s *Source) List(request connector.Request) (connector.Listing, error) {
	shared := newScan(s, request)
	switch {
	case request.Follow && s.options.follow:
		return newFollower(shared, request.Wake, request.Resume)
	case request.Resume != nil:
		return resumeFixedListing(shared, request.Resume)
	}
	entries, err := s.entries()
	if err != nil {
		return nil, err
	}
	return newFixedListing(shared, entries), nil
}

func (s *Source) entries() ([]entry, error) {
	if s.stdin != nil {
		return []entry{{name: stdinName}}, nil
	}
	l := s.lister(nil)
	err := l.find(s.options.path)
	return l.entries, err
}

// input returns the Input of a live entry. A pipe's is kept, if asked, for the next call: what has
// been read of a pipe cannot be read from it again.
func (s *Source) input(e entry, keep bool) *Input {
	if s.stdin != nil {
		return s.stdin
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	in := s.sampled[e.path]
	if in == nil {
		in = newPipeInput(e)
	}
	if delete(s.sampled, e.path); keep {
		s.sampled[e.path] = in
	}
	return in
}
