package oracle

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	lastTurn = math.MaxInt
	// maxLiveRows is less than maxRows, since a result is compared after every statement.
	maxLiveRows = 1500
)

func generateLive(r recipe) *liveCase {
	random := rand.New(rand.NewPCG(r.seed, 1))
	for {
		if c := newGenerator(r, random, true).liveCase(); c != nil {
			return c
		}
	}
}

// liveCase returns nil if the query would give nothing that can be checked, or too much.
func (g *generator) liveCase() *liveCase {
	c := &liveCase{testCase: g.testCase}
	m, fileChance := pick(g, prompt, prompt, final, early, early, paced), pick(g, 0, 0, 0, 0, 0, 40, 100)
	if g.onlyQuery == nil && g.chance(15) {
		c.ttl, fileChance = g.ticks(1, 25), 0
	}
	for _, s := range g.streams {
		if s.storage = local; g.chance(fileChance) {
			s.storage = g.storage(jsonLines, csv)
		}
	}
	switch {
	case c.ttl > 0:
		g.query = g.expiringQuery()
	case g.ordered:
		g.query = g.orderBy(g.topQuery())
	default:
		g.query = g.topQuery()
	}
	g.note(string(m))
	f := &feeder{generator: g, c: c, mode: m, traits: resultTraits(g.query, m), result: g.stored(g.query, m).source.(nested)}
	f.sql = f.printer.statement(g.query)
	f.printer.startJob(f.result, f.sql)
	if f.needsEnd && (len(f.printer.tables)+len(f.printer.targets) > 0 || slices.ContainsFunc(f.printer.streams, isLocal)) {
		return nil
	}
	if f.feed(); f.tooLarge {
		return nil
	}
	return c
}

func isLocal(s *stream) bool { return s.storage == local }

// feeder writes the statements of a liveCase. Streams and tables hold what it has written so far.
type feeder struct {
	*generator
	traits
	c       *liveCase
	printer printer
	mode    mode
	result  nested
	sql     string // of the result's query

	unsent   map[*stream][]record
	started  bool
	paused   string // a job, if any
	tooLarge bool
	latest   []row // the last answer
}

func (f *feeder) feed() {
	f.declare()
	for round := 0; len(f.unsent) > 0 || round < f.few(12)*len(f.printer.tables); round++ {
		if !f.started && f.chance(30) {
			f.start()
		}
		f.noteIf(!f.started, "created midway")
		f.pauseOrResume()
		f.change()
		f.look()
	}
	if !f.started {
		f.start()
	}
	f.closeAll()
	f.finish()
}

// closeAll moves every watermark far ahead.
func (f *feeder) closeAll() {
	// A row that is ahead may lie past the end of the span, and so past a gap there.
	far, locals := f.timeline.at(f.timeline.span+1)+1000*minute, keep(f.printer.streams, isLocal)
	for _, s := range locals {
		f.advance(s, far)
	}
	f.resume()
	// A stream stays open after the job that copies files into it has finished.
	for _, target := range f.printer.targets {
		if target.how == throughStream && len(locals) < len(f.printer.streams) {
			f.advance(&stream{name: target.name, lag: new(int64(0))}, far)
		}
	}
}

func (f *feeder) declare() {
	if f.c.ttl > 0 {
		f.do("SET state_ttl = '" + durationSQL(f.c.ttl) + "'")
	}
	f.unsent = map[*stream][]record{}
	for _, s := range f.printer.streams {
		if isLocal(s) && len(s.records) > 0 {
			f.unsent[s], s.records = s.records, nil
		}
		declared := *s
		f.c.streams = append(f.c.streams, &declared)
	}
	for _, k := range f.printer.tables {
		f.do(k.create())
	}
}

func (f *feeder) do(statements ...string) { f.c.statements = append(f.c.statements, statements...) }

func (f *feeder) start() {
	f.started = true
	f.do(f.printer.views...)
	f.markRead()
}

// markRead notes that the jobs have read all there is, if they are running.
func (f *feeder) markRead() {
	for _, s := range f.printer.streams {
		for i, r := range s.records {
			if r.read == 0 && f.started && f.paused == "" {
				s.records[i].read = f.now()
			}
		}
	}
}

func (f *feeder) pauseOrResume() {
	// One time of reading for each row cannot tell that some jobs have read it and others have not.
	mayPause := f.started && (!f.looksUp || len(f.printer.jobs) == 1)
	if f.paused != "" && f.chance(35) {
		f.resume()
	} else if f.paused == "" && mayPause && f.sometimes(8, "PAUSE") {
		f.paused = pick(f.generator, f.printer.jobs...)
		f.do("PAUSE JOB " + f.paused)
	}
}

func (f *feeder) resume() {
	if f.paused != "" {
		f.do("RESUME JOB " + f.paused)
		f.paused = ""
		f.markRead()
	}
}

// now orders the reading of rows and the changes of tables.
func (f *feeder) now() int { return len(f.c.statements) }

// change writes to one stream or table.
func (f *feeder) change() {
	defer f.markRead()
	streams := keep(f.printer.streams, func(s *stream) bool { return f.unsent[s] != nil })
	if len(f.printer.tables) > 0 && (len(streams) == 0 || f.chance(45)) {
		f.changeTable(pick(f.generator, f.printer.tables...))
		return
	}
	s := pick(f.generator, streams...)
	unsent := f.unsent[s]
	if f.sometimes(5, "ADVANCE WATERMARK midway") {
		f.advance(s, unsent[0].values[streamTime].(stamp).at+f.ticks(-4, 4))
		return
	}
	n := min(f.number(1, pick(f.generator, 3, 15, 40)), len(unsent))
	f.do(s.insert(unsent[:n])...)
	if s.records, f.unsent[s] = append(s.records, unsent[:n]...), unsent[n:]; n == len(unsent) {
		delete(f.unsent, s)
	}
}

func (f *feeder) advance(s *stream, watermark int64) {
	if s.lag == nil {
		return
	}
	f.do("ADVANCE WATERMARK FOR " + s.name + " TO " + literalSQL(show(onTime(watermark))))
	s.records = append(s.records, record{watermark: watermark})
}

func (f *feeder) changeTable(k *keyedTable) {
	if f.sometimes(25, "DELETE") {
		f.do(k.delete(f.now()+1, f.condition(table{k, streamFields}.columns(k.name, 0), 1)))
		return
	}
	rows := each(f.makeStream(f.number(1, 8), false, false).records, func(r record) row {
		r.values[0] = int64(f.number(0, 9))
		return r.values
	})
	f.do(k.upsert(f.now()+1, rows))
}

// answer returns the naive answer on the rows so far.
func (f *feeder) answer() []string {
	if f.tooLarge {
		return nil
	}
	f.tally = tally{}
	rows := f.query.eval(&f.tally)
	f.latest = rows
	if f.tooLarge = f.tally.tooLarge || len(rows) > maxLiveRows; len(rows) > 0 {
		f.rows = rows
	}
	return f.lines(each(rows, row.texts))
}

// look checks what can be checked before the input is complete.
func (f *feeder) look() {
	if !f.started {
		return
	}
	isCurrent := f.paused == ""
	if isCurrent && !traitsOf(f.query, early).waits && f.chance(8) {
		f.foreground()
	}
	if f.mode == paced {
		isCurrent = isCurrent && f.chance(50)
		f.do(map[bool]string{true: "ADVANCE CLOCK BY 5 SECONDS", false: "ADVANCE CLOCK BY 1 SECOND"}[isCurrent])
	}
	switch w, last := lastShown(f.query, f.mode); {
	case f.noteIf(isCurrent && w != nil, "closed windows midway"):
		w.shownUpTo = &last
		f.expectRows()
		w.shownUpTo = nil
	case f.noteIf(isCurrent && !f.waits && !f.needsEnd, "exact midway"):
		f.expectRows()
	case f.noteIf(!f.updates, "append-only midway"):
		f.expect("SELECT * FROM "+f.result.name, f.c.isPartOfAnswer)
	}
}

func (f *feeder) finish() {
	if f.mode == paced {
		f.do("ADVANCE CLOCK BY 5 SECONDS")
	}
	f.expectRows()
	f.expect(lateRowsSQL, f.c.hasLateRows)
	f.foreground()
	f.c.answer = f.answer()
}

func (f *feeder) expectRows() {
	want := f.answer()
	f.expect("SELECT * FROM "+f.result.name, func(rows [][]string) error { return f.sameRowsByKey(f.lines(rows), want) })
	f.c.expectations[len(f.c.expectations)-1].rows = asExpected(each(f.latest, row.texts))
}

func (f *feeder) foreground() {
	if f.looksUp {
		return // it would look all rows up in the table as it is now
	}
	f.note("EMIT CHANGES in the foreground")
	want := f.answer()
	f.expect(f.sql+early.clause(), func(changes [][]string) error { return f.c.addsUpTo(changes, want) })
}

func (f *feeder) expect(query string, check func(rows [][]string) error) {
	f.do(query)
	f.c.expectations = append(f.c.expectations, expectation{len(f.c.streams) + len(f.c.statements), query, check, nil})
}
