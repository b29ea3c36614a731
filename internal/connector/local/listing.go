package local

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"stsql/internal/connector"
	"stsql/internal/diag"
)

// savedStream is how far a scan of a stream has come. Its JSON is a stored format.
type savedStream struct {
	Version int
	// Listed is the id of the first split that the scan has not seen. It has ended the others, but for those in Places.
	Listed int64
	Places []savedPlace
}

type savedPlace struct {
	Split, Row int64
	// Since is the time before which rows had expired for a scan that has yet to find the first that had not.
	Since int64
	// Watermark is the last that was delivered.
	Watermark int64
}

// placeIn returns where the scan goes on in a split, if it does.
func (s savedStream) placeIn(l *log) (place savedPlace, wanted bool) {
	if l.id >= s.Listed {
		return savedPlace{Split: l.id, Since: always, Watermark: noWatermark}, true
	}
	i, found := slices.BinarySearchFunc(s.Places, l.id, func(p savedPlace, id int64) int { return cmp.Compare(p.Split, id) })
	if !found {
		return place, false
	}
	return s.Places[i], true
}

// List implements connector.Source.
func (s *Stream) List(request connector.Request) (connector.Listing, error) {
	l := &listing{stream: s, follows: request.Follow, splits: map[*log]*logSplit{}}
	if request.Resume != nil {
		if err := parseSaved(s.name, request.Resume, &l.start); err != nil {
			return nil, err
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var err error
	if l.selection, err = newSelection(s.layout, hidden, request); err != nil {
		return nil, err
	}
	if request.Resume == nil {
		l.start = s.beginning()
	}
	s.listings[l] = true
	return l, nil
}

// beginning returns where a new scan starts: after the rows that have expired.
func (s *Stream) beginning() savedStream {
	start, since := savedStream{Version: formatVersion, Listed: s.head.Splits}, s.limits.since(s.head, s.clock)
	for _, l := range s.logs {
		place := savedPlace{Split: l.id, Row: l.start(since), Since: since, Watermark: noWatermark}
		if place.Row == l.state.End {
			place.Since = always
		}
		start.Places = append(start.Places, place)
	}
	return start
}

// listing is one scan of a stream, whose mutex guards it. Until it is closed, the rows that it has yet to read stay.
type listing struct {
	*selection
	stream  *Stream
	start   savedStream
	follows bool  // it may get further splits
	listed  int64 // the id of the first split that Splits has not seen
	splits  map[*log]*logSplit
}

func (l *listing) Splits() (splits []connector.Split, more bool, err error) {
	s := l.stream
	s.mutex.Lock()
	defer s.mutex.Unlock()
	wasBehind := l.isBehind()
	for _, each := range s.logs {
		if each.id < l.listed {
			if wasBehind {
				each.wakeCursors()
			}
			continue
		}
		from, wanted := l.start.placeIn(each)
		if !wanted {
			continue
		}
		if s.store == nil {
			from.Row = min(from.Row, each.state.End) // a system table may have fewer rows than it had
		} else if from.Row < each.start(always) || from.Row > each.state.End {
			return nil, false, each.goneError(from.Row)
		}
		l.splits[each] = &logSplit{listing: l, log: each, from: from, listedEnd: each.state.End}
		splits = append(splits, l.splits[each])
	}
	l.listed, l.follows = s.head.Splits, l.follows && s.mayGetSplits()
	return splits, l.follows, nil
}

// mayGetSplits is false for a view whose job has ended.
func (s *Stream) mayGetSplits() bool {
	return s.limits.rows > 0 || s.head.Splits == 0 || slices.ContainsFunc(s.logs, func(l *log) bool { return !l.state.Ended })
}

// isBehind reports whether there is a split that the listing has yet to return.
func (l *listing) isBehind() bool { return l.follows && l.listed < l.stream.head.Splits }

// firstNeeded returns the first row of a split that a cursor which is not open yet would read.
func (l *listing) firstNeeded(each *log) int64 {
	if split := l.splits[each]; split != nil && split.cursors == 0 {
		return split.from.Row
	}
	if place, wanted := l.start.placeIn(each); wanted && each.id >= l.listed && (l.follows || l.listed == 0) {
		return place.Row
	}
	return math.MaxInt64
}

// Save implements connector.Saver.
func (l *listing) Save(places []connector.Place) ([]byte, error) {
	l.stream.mutex.Lock()
	defer l.stream.mutex.Unlock()
	if l.listed == 0 {
		return json.Marshal(l.start)
	}
	saved := savedStream{Version: formatVersion, Listed: l.listed}
	for _, place := range places {
		split, isOwn := place.Split.(*logSplit)
		switch {
		case !isOwn:
			return nil, diag.Errorf("internal error: %s is not a split of %s", place.Split.Name(), l.stream.name)
		case place.Status == nil:
			saved.Places = append(saved.Places, split.from)
		case place.Status.State == connector.Ended:
			delete(l.splits, split.log)
		default:
			watermark, _ := place.Status.Bookmark.(int64)
			saved.Places = append(saved.Places, savedPlace{split.from.Split, place.Status.Position, always, watermark})
		}
	}
	slices.SortFunc(saved.Places, func(a, b savedPlace) int { return cmp.Compare(a.Split, b.Split) })
	return json.Marshal(saved)
}

func (l *listing) Close() {
	l.stream.mutex.Lock()
	defer l.stream.mutex.Unlock()
	l.follows = false
	delete(l.stream.listings, l)
}
