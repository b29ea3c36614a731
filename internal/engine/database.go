package engine

import (
	"context"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"stsql/catalog"
	"stsql/internal/connector/local"
	"stsql/internal/diag"
	"stsql/internal/store"
)

// database is what sessions share.
//
// Each statement works on its session's own copy of the objects, so a query takes no lock and waits for no other
// client. Statements that change the objects take turns, and publish their copy.
type database struct {
	config Config
	// atStart is the settings of the Config.
	atStart settings
	// store is nil once the database is closed, or a RESTART has failed.
	store    *store.Store
	rejected *local.Stream
	latest   atomic.Pointer[definitions]

	// turn is a lock, which a statement holds while it changes objects. It guards tidyAt too.
	turn chan struct{}
	// untidy says that tidy has work to do, which is not worth trying before tidyAt.
	untidy atomic.Bool
	tidyAt time.Time
	// reshaping is held while an object goes or gets other columns, and for reading while a statement adds rows.
	reshaping sync.RWMutex

	// queries has each *foreground that is running, and inserts the ID of each INSERT to a place outside.
	queries, inserts sync.Map
}

// definitions is one version of a database's objects. It never changes.
type definitions struct {
	catalog *catalog.Catalog
	records map[string]*record
	kept    keptSources
	jobs    jobs
}

// refresh brings the session's copy of the objects up to date.
func (s *Session) refresh() {
	latest := s.latest.Load()
	if latest == s.seen {
		return
	}
	known := s.jobs
	s.seen, s.catalog, s.records, s.jobs = latest, latest.catalog.Clone(), maps.Clone(latest.records), latest.jobs.clone()
	for name, j := range s.jobs {
		if same := known[name]; same != nil && same.Job == j.Job {
			s.jobs[name] = same
		}
	}
	s.sources = s.newSources(maps.Clone(latest.kept))
}

// publish makes the session's copy the latest, and ends the queries that read what is gone. The caller has the turn.
func (s *Session) publish() {
	next := &definitions{catalog: s.catalog.Clone(), records: maps.Clone(s.records), kept: maps.Clone(s.sources.kept), jobs: s.jobs.clone()}
	next.kept.keepOnly(next.catalog)
	s.latest.Store(next)
	s.seen = next
	s.queries.Range(func(query, _ any) bool {
		query.(*foreground).check(next)
		return true
	})
}

// changing runs change with the latest objects, while no other session changes them.
func (s *Session) changing(ctx context.Context, change func() error) error {
	select {
	case s.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-s.turn }()
	s.refresh()
	defer s.publish()
	return change()
}

// reshape runs a change to objects that other sessions may be about to add rows to.
func (s *Session) reshape(change func() error) error {
	s.reshaping.Lock()
	defer s.reshaping.Unlock()
	defer s.publish()
	return change()
}

// commitRows runs a transaction that adds to a local object, unless that has been reshaped since the statement began.
func (s *Session) commitRows(name string, change func(*store.Txn) error) error {
	s.reshaping.RLock()
	defer s.reshaping.RUnlock()
	if latest := s.latest.Load(); latest != s.seen {
		was, is := rowsOf(s.catalog.Lookup(name)), rowsOf(latest.catalog.Lookup(name))
		if s.sources.kept[was] != latest.kept[is] || len(was.Stored()) != len(is.Stored()) {
			return diag.Errorf("%s was dropped or given other columns while this statement ran, so nothing was written", name).
				Hintf("run the statement again").OfKind(diag.Changed)
		}
	}
	return s.commit(change)
}

// spread waits until the jobs downstream of an object have published the effect of what it holds.
func (s *Session) spread(ctx context.Context, out Output, name string) error {
	s.refresh() // a job may have been created or replaced meanwhile
	return s.jobs.catchUp(ctx, out, waitForLocal, readersOf(strings.ToLower(name)))
}
