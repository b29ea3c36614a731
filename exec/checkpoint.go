package exec

import (
	"fmt"
	"slices"

	"stsql/internal/diag"
	"stsql/internal/source"
	"stsql/internal/store"
	"stsql/planner"
)

const checkpointVersion = 1

// ResetAdvice is the remedy for state that does not fit a job's query.
const ResetAdvice = "to drop the state and start again from the first row, use CREATE OR REPLACE … WITH (reset = true); rows that it has written to a stream or table stay there"

// Checkpoint is a job between two steps, in a form to store as JSON.
type Checkpoint struct {
	Version int
	Now     int64
	Scans   []SavedScan
	// Operators has those that keep state, in the plan's order, if HasState is set.
	HasState  bool
	Operators []SavedOperator `json:",omitempty"`
	// Unstarted says that no step has run. New operators are then not the same as ones that are
	// restored as empty: an aggregate with no keys has yet to give its first row.
	Unstarted bool `json:",omitempty"`
	Figures   figures
}

// SavedScan is one scan of a Checkpoint.
type SavedScan struct {
	// Key tells it from the job's other scans. Object is that of planner.Scan.
	Key, Object string
	source.Saved
}

// ScanKeys returns the Key of each of a plan's scans, and those.
func ScanKeys(plan *planner.Plan) (keys []string, scans []*planner.Scan) {
	seen := map[string]int{}
	for _, stage := range plan.Stages {
		if scan := stage.Scan; scan != nil {
			seen[scan.Object]++
			keys, scans = append(keys, fmt.Sprintf("%s#%d", scan.Object, seen[scan.Object])), append(scans, scan)
		}
	}
	return keys, scans
}

// Changed reports whether the job has read anything since its last checkpoint.
func (j *Job) Changed() bool { return j.reader.Changed() }

// CanCheckpoint reports whether Checkpoint may be called. If not, Prepare(true) makes the next steps lead there.
func (j *Job) CanCheckpoint() bool { return j.reader.CanSave() && !j.Deferred() }

// Prepare says whether a checkpoint is waiting.
func (j *Job) Prepare(waiting bool) {
	j.reader.Finish(waiting)
	j.Hurry(waiting)
}

// Unrepeatable names the streams whose rows could not be read again after a restart.
func (j *Job) Unrepeatable() (names []string) {
	for _, s := range j.stages {
		if s.scan != nil && !s.scan.Resumable() && s.Scan.Stream != "" {
			names = append(names, s.Scan.Stream)
		}
	}
	return names
}

// Checkpoint returns the job's positions and, if asked, adds its state to txn. If that is not
// committed, the job must be closed. The next call must wait until it is.
func (j *Job) Checkpoint(txn *store.Txn, withState bool) (*Checkpoint, error) {
	defer j.lock()()
	scans, err := j.reader.Save()
	if err != nil {
		return nil, err
	}
	c := &Checkpoint{Version: checkpointVersion, Now: j.now(), HasState: withState, Unstarted: !j.started, Figures: j.figures()}
	keys, planned := ScanKeys(j.plan)
	for i, saved := range scans {
		c.Scans = append(c.Scans, SavedScan{keys[i], planned[i].Object, saved})
	}
	for _, k := range j.keepers() {
		n := j.journalOf(k.Step)
		if !withState {
			n.drop(txn)
			continue
		}
		saved, err := n.checkpoint(k, txn, func() (*store.File, error) { return j.Store.Create(j.Prefix) })
		if err != nil {
			return nil, err
		}
		c.Operators = append(c.Operators, saved)
	}
	return c, nil
}

func (j *Job) journalOf(step planner.Step) *journal {
	if j.journals[step] == nil {
		j.journals[step] = &journal{always: j.AlwaysJournals}
	}
	return j.journals[step]
}

// Check returns an error if the checkpoint is of a format that this version does not know.
func (c *Checkpoint) Check() error {
	if c.Version != checkpointVersion {
		return diag.Errorf("the job's checkpoint has version %d, and this stsql reads version %d", c.Version, checkpointVersion).Hintf("use a later stsql")
	}
	return nil
}

// restorePositions gives the scans that have not started their saved places.
func (j *Job) restorePositions(c *Checkpoint) {
	j.plan.StepTime.Store(max(j.now(), c.Now))
	keys, _ := ScanKeys(j.plan)
	for i, scan := range j.scans {
		if at := slices.IndexFunc(c.Scans, func(saved SavedScan) bool { return saved.Key == keys[i] }); at >= 0 {
			scan.Restore(c.Scans[at].Saved)
		}
	}
}

func (j *Job) restoreState(c *Checkpoint) error {
	if j.started = !c.Unstarted; c.Unstarted {
		return nil
	}
	keepers := j.keepers()
	if len(keepers) != len(c.Operators) {
		return diag.Errorf("the job has the state of %s, and its query has %d", diag.Count(len(c.Operators), "operator"), len(keepers)).Hintf("%s", ResetAdvice)
	}
	return j.replay(func() error {
		for i, k := range keepers {
			if err := j.journalOf(k.Step).recover(k, c.Operators[i], j.Store); err != nil {
				return err
			}
		}
		return j.remindSources()
	})
}

// Inspect returns the figures of a job that is not running, as of config.From.
func Inspect(plan *planner.Plan, config Config) *Snapshot {
	j := newJob(plan, config)
	if config.From != nil {
		j.restorePositions(config.From)
		j.restoreFigures(config.From.Figures)
	}
	return j.snapshot()
}
