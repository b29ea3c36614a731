package source

import (
	"encoding/json"
	"slices"

	"stsql/internal/connector"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

// Saved is a scan between two steps, in a form to store as JSON.
type Saved struct {
	// Listing is the connector's own. It is nil if the source cannot be read again.
	Listing json.RawMessage `json:",omitempty"`
	Splits  []SavedSplit
	Count   int

	Watermark, Greatest, ActiveAt, Distance int64
	Idle, Drifts                            bool

	Rows, Passed, Overtaken int64
	Future                  Tally
	Lateness                stats.Histogram
	Columns                 []FieldReport
	FieldNames              []string `json:",omitempty"`
}

// SavedSplit is what a reader knows of a split beside its position.
type SavedSplit struct {
	SplitReport
	ID                 string
	Number, BadRun     int
	Latest, QuietSince int64
}

// maxSavedEnded is how many splits that have ended are still reported on after a restart.
const maxSavedEnded = 100

// Changed reports whether Save would give anything new.
func (r *Reader) Changed() bool { return r.changed }

// CanSave reports whether no split is midway. After Finish(true), steps lead there.
func (r *Reader) CanSave() bool { return r.midway() == nil }

// Finish makes steps read only the splits that are midway, or all again.
func (r *Reader) Finish(only bool) { r.finishing = only }

// midway returns such a split. It is the only one of its scan, and so on top of its heap.
func (r *Reader) midway() *split {
	for _, scan := range r.scans {
		if scan.isReady() && scan.ready[0].status.Midway {
			return scan.ready[0]
		}
	}
	return nil
}

// Save returns each scan as it is after the last step.
func (r *Reader) Save() ([]Saved, error) {
	all := make([]Saved, len(r.scans))
	for i, scan := range r.scans {
		var err error
		if all[i], err = scan.save(); err != nil {
			return nil, err
		}
	}
	r.changed = false
	return all, nil
}

func (s *Scan) save() (Saved, error) {
	report := s.Report()
	saved := Saved{
		Listing: s.resume, Count: s.count, Watermark: s.watermark, Greatest: s.greatest, ActiveAt: s.activeAt, Distance: s.distance, Idle: s.idle, Drifts: s.drifts,
		Rows: s.rows, Passed: s.passed, Overtaken: s.overtaken, Future: report.Future, Lateness: report.Lateness, Columns: report.Columns, FieldNames: report.FieldNames,
	}
	all := slices.Clone(s.remembered)
	for i, each := range s.listed {
		all = append(all, SavedSplit{report.Splits[len(s.remembered)+i], each.id(), each.number, each.badRun, each.latest, each.quietSince})
	}
	ended := 0
	for _, each := range slices.Backward(all) {
		if each.State == Finished {
			ended++
		}
		if each.State != Finished || ended <= maxSavedEnded {
			saved.Splits = append(saved.Splits, each)
		}
	}
	slices.Reverse(saved.Splits)
	var err error
	if saver, ok := s.listing.(connector.Saver); ok {
		saved.Listing, err = saver.Save(s.places())
		s.resume = saved.Listing
	}
	s.unsaved = slices.DeleteFunc(s.unsaved, func(each *split) bool { return each.status.State == connector.Ended })
	return saved, err
}

func (s *Scan) places() []connector.Place {
	places := make([]connector.Place, len(s.unsaved))
	for i, each := range s.unsaved {
		if places[i].Split = each.Split; each.hasStatus {
			places[i].Status = new(each.status)
		}
	}
	return places
}

// Restore makes a scan that has not started go on from where another was saved.
func (s *Scan) Restore(saved Saved) {
	s.resume, s.remembered, s.count = saved.Listing, slices.Clone(saved.Splits), saved.Count
	s.progress = progress{saved.Watermark, saved.Greatest, saved.ActiveAt, saved.Idle, saved.Drifts, saved.Distance}
	s.rows, s.passed, s.overtaken = saved.Rows, saved.Passed, saved.Overtaken
	s.survey.lateness, s.survey.fields, s.survey.names = saved.Lateness.Clone(), slices.Clone(saved.Columns), saved.FieldNames
	if saved.Future.Rows > 0 {
		s.Future.Add(int(saved.Future.Rows), saved.Future.Example)
	}
	if s.Watermark == nil && s.watermark != operator.End {
		s.watermark = operator.Start // the query has been replaced by one that needs none
	}
}

// Resumable reports whether a scan that has started could go on after a restart.
func (s *Scan) Resumable() bool {
	_, saves := s.listing.(connector.Saver)
	return saves || s.listing == nil
}

func (s *split) id() string {
	if identified, ok := s.Split.(connector.Identified); ok {
		return identified.ID()
	}
	return s.Name()
}

// recall gives a new split what was saved of it, and reports whether there was anything.
func (s *split) recall() bool {
	if len(s.scan.remembered) == 0 {
		return false
	}
	id := s.id()
	i := slices.IndexFunc(s.scan.remembered, func(saved SavedSplit) bool { return saved.ID == id })
	if i < 0 {
		return false
	}
	saved := s.scan.remembered[i]
	s.scan.remembered = slices.Delete(s.scan.remembered, i, i+1)
	s.number, s.badRun, s.latest, s.quietSince, s.rows = saved.Number, saved.BadRun, saved.Latest, saved.QuietSince, saved.Rows
	s.status.Position, s.idle = saved.Position, saved.State == Idle
	return true
}
