package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"stsql/catalog"
	"stsql/internal/background"
	"stsql/internal/clock"
	"stsql/internal/connector/local"
	"stsql/internal/diag"
	"stsql/internal/store"
	"stsql/internal/vfs"
)

// maxRejected is how many of its latest rows sys.rejected keeps, at least.
const maxRejected = 100_000

// Open returns the first session of a database that has all that config.Data holds, and its jobs running again. It must be closed.
func Open(config Config) (*Session, error) {
	if config.Clock == nil {
		config.Clock = clock.System{}
	}
	if config.DataFS == nil {
		config.DataFS = vfs.OS
	}
	if config.OutputFS == nil {
		config.OutputFS = vfs.OS
	}
	s := &Session{database: &database{config: config, turn: make(chan struct{}, 1)}, settings: defaultSettings(), scripts: Scripts{Dir: config.Dir}, stdin: newStdin(config.Stdin)}
	for name, value := range config.Settings {
		if err := s.Set(name, value); err != nil {
			return nil, err
		}
	}
	s.atStart = s.settings
	if err := s.load(); err != nil {
		return nil, err
	}
	return s, nil
}

// load opens the store and all its objects.
func (s *Session) load() (err error) {
	s.store, s.catalog, s.records, s.jobs = store.NewVolatile(), catalog.New(), map[string]*record{}, jobs{}
	if s.config.Data != "" {
		if s.store, err = store.Open(s.config.DataFS, s.config.Data); err != nil {
			return err
		}
	}
	defer func() {
		if err != nil {
			_ = s.store.Close() // the first error says more
			s.store = nil
		}
	}()
	s.rejected, err = local.OpenStream(s.store, rejectedPrefix, local.StreamSpec{
		Name: rejectedName, Fields: background.RejectedFields, MaxRows: maxRejected, Clock: s.config.Clock,
	})
	if err != nil {
		return err
	}
	s.sources = s.newSources(keptSources{})
	defer s.publish()
	var jobs []*record
	for _, key := range s.store.Keys(definitionsPrefix) {
		r, err := loadRecord(s.store, key)
		if err == nil && !r.Dropped {
			s.register(r)
			err = s.openRows(r)
		}
		if err != nil {
			return err
		}
		if r.Job != nil {
			jobs = append(jobs, r)
		}
	}
	s.recoverJobs(jobs)
	return nil
}

func (s *Session) register(r *record) {
	s.catalog.Put(r.object)
	s.records[strings.ToLower(r.object.ObjectName())] = r
}

// openRows gives an object that stsql keeps the rows of its own.
func (s *Session) openRows(r *record) (err error) {
	stream := rowsOf(r.object)
	if stream == nil || stream.Options["connector"] != "" {
		return nil
	}
	table := local.TableSpec{Name: stream.Name, Fields: stream.Stored()}
	switch o := r.object.(type) {
	case *catalog.Table:
		table.Key, table.KeepsHistory, table.Clock = o.KeyPlaces(), o.Watermark != nil, s.config.Clock
	case *catalog.MaterializedView:
		table.Relays = stream.Watermark != nil
	}
	if view, isView := r.object.(*catalog.MaterializedView); table.Key != nil || isView && view.Updates {
		s.sources.kept[stream], err = local.OpenTable(s.store, r.rowsPrefix(), table)
	} else {
		s.sources.kept[stream], err = local.OpenStream(s.store, r.rowsPrefix(), s.streamSpec(stream))
	}
	return err
}

func (s *Session) streamSpec(stream *catalog.Stream) local.StreamSpec {
	return local.StreamSpec{
		Name: stream.Name, Fields: stream.Stored(), Partitions: stream.Partitions, Retention: time.Duration(stream.Retention) * time.Microsecond, Clock: s.config.Clock,
	}
}

func (s *Session) recoverJobs(records []*record) {
	ctx := context.Background()
	defer s.sources.endStatement(s.catalog)
	// Before any job writes, each source must know which of its rows are still needed.
	for _, r := range records {
		if !r.Dropped {
			s.track(r, s.positionsOf(r), true)
		}
	}
	s.tidy(ctx, func(string) {}) // nobody is there to tell
	for _, r := range records {
		if !r.Dropped {
			s.recoverJob(ctx, r)
		}
	}
}

// Restart drops all that is in memory but the settings, as a crash would, and recovers from what is stored.
func (s *Session) Restart(ctx context.Context) error {
	if s.isAttached {
		return diag.Errorf("RESTART is for tests, and would disturb the other sessions").Hintf("run the file with stsql test").OfKind(diag.Unsupported)
	}
	if s.config.Data == "" {
		return diag.Errorf("RESTART would lose everything, since nothing is stored").Hintf("start stsql with --data DIR, or run the file with stsql test")
	}
	for _, j := range s.jobs {
		j.Kill()
	}
	if s.store != nil {
		if err := s.store.Close(); err != nil {
			return err
		}
	}
	if err := s.load(); err != nil {
		return err
	}
	return s.jobs.catchUp(ctx, nil, waitForLocal, everyJob)
}

// Close is Shut, with its error among the notices.
func (s *Session) Close() []string {
	notices, err := s.Shut()
	if err != nil {
		notices = append(notices, strings.Split(err.Error(), "\n")...)
	}
	return notices
}

// Shut closes the database: it stops all jobs, after a last checkpoint. It returns a notice for each that had work left,
// had failed, or had left rows out.
func (s *Session) Shut() (notices []string, failure error) {
	if s.store == nil {
		return nil, nil
	}
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var stopping sync.WaitGroup
	s.refresh()
	for _, j := range s.jobs {
		stopping.Go(func() { j.Stop(ctx, false) })
	}
	stopping.Wait()
	if s.untidy.Load() {
		s.tidy(ctx, func(warning string) { notices = append(notices, warning) })
	}
	for _, j := range s.jobs.inOrder() {
		notices = slices.Concat(notices, j.lastNotice(s.Durable()), j.warnings())
		if state, _ := j.State(); !s.Durable() && !j.Target.IsLocal && state != background.Finished {
			// Nothing will take the job up again, so its files in progress are complete.
			if err := j.Target.WriteOnce(ctx, nil); err != nil {
				failure = errors.Join(failure, diag.Errorf("job %s could not complete its output: %s", j.name, diag.From(err).Message))
			}
		}
	}
	if err := s.store.Close(); err != nil {
		failure = errors.Join(failure, errors.New(diag.From(err).Message))
	}
	clear(s.jobs)
	s.store = nil
	return notices, failure
}

// Durable reports whether objects and jobs outlast the session.
func (s *Session) Durable() bool { return s.config.Data != "" }
