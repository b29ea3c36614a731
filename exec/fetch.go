package exec

import (
	"sync"

	"stsql/internal/column"
	"stsql/internal/connector/external"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/internal/operator"
	"stsql/join"
	"stsql/planner"
)

// fetcher is the way to the table of a planner.Fetch, which all its partitions share. A job that never runs does not open it.
type fetcher struct {
	once  sync.Once
	table external.Table
	err   error
}

func (j *Job) newFetch(n *planner.Fetch, out operator.Emitter) operator.Operator {
	if j.fetchers[n] == nil {
		j.fetchers[n] = new(fetcher)
	}
	return join.NewFetch(out, join.FetchSpec{
		Keys: operator.Indexes(n.Input.Columns(), n.Keys), Types: expr.Types(n.Fields), Key: operator.Indexes(n.Fields, n.Key),
		CacheRows: n.Table.CacheRows / j.Parallelism, TTL: n.Table.CacheTTL.Microseconds(),
		Fetch: func(keys *column.Batch) (*column.Batch, error) { return j.fetch(n, keys) },
	})
}

func (j *Job) fetch(n *planner.Fetch, keys *column.Batch) (rows *column.Batch, err error) {
	f := j.fetchers[n]
	f.once.Do(func() {
		var fields []column.Field
		for _, c := range n.Fields {
			fields = append(fields, column.Field{Name: c.Name, Type: c.Type()})
		}
		f.table, f.err = n.Table.Origin.(*external.Remote).Table(fields)
	})
	if f.err != nil {
		return nil, f.err
	}
	try := func() (err error) {
		rows, err = f.table.Fetch(j.ctx, keys)
		return err
	}
	if err = try(); diag.IsPassing(err) && j.Outlast != nil {
		err = j.Outlast(try)
	}
	return rows, err
}

// mayStall reports whether the next step may last as long as an outage. No snapshot can be taken meanwhile.
func (j *Job) mayStall() bool { return len(j.fetchers) > 0 && j.Outlast != nil }

func (j *Job) closeFetchers() {
	for _, f := range j.fetchers {
		if f.table != nil && f.err == nil {
			f.table.Close()
		}
	}
}

func (s *stage) fetchCounts(step int) *join.FetchCounts {
	var sum join.FetchCounts
	for _, p := range s.partitions {
		sum = sum.Plus(p.meters[step][0].Operator.(*join.Fetch).Counts())
	}
	return &sum
}
