package exec

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/expr"
	"stsql/internal/operator"
	"stsql/planner"
)

// remindSources tells each source that forgets what it has given which keys the restored operators hold.
func (j *Job) remindSources() error {
	for _, k := range j.keepers() {
		n, ok := k.Node.(*planner.Upsert)
		if !ok {
			continue
		}
		if _, forgets := n.Scan().Source.(connector.Forgetful); !forgets {
			continue
		}
		held, places := column.NewBatch(expr.Types(n.Keys)), operator.Indexes(n.Columns(), n.Keys)
		var keys column.Batch
		err := k.save(func(_ int, b *column.Batch) error {
			keys.View(b, places)
			held.Append(&keys)
			return nil
		})
		if err != nil {
			return err
		}
		j.stages[slices.IndexFunc(j.stages, func(s *stage) bool { return s.Scan == n.Scan() })].scan.Held = held
	}
	return nil
}
