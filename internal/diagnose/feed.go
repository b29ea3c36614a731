package diagnose

import (
	"slices"

	"stsql/exec"
	"stsql/internal/operator"
	"stsql/planner"
)

// feed says that a watermark is at most that of a scan, or the clock if scan is nil, plus an offset.
type feed struct {
	scan   *planner.Scan
	offset int64
}

// feeds returns all that holds the watermark of an exchange back.
func feeds(plan *planner.Plan, exchange *planner.Exchange) (all []feed) {
	for _, stage := range plan.Stages {
		switch {
		case stage.Output != exchange || stage.Clock.Stopped:
		case stage.Clock.Processing:
			all = append(all, feed{nil, stage.Clock.Offset})
		default:
			all = append(all, shifted(stageFeeds(plan, stage), stage.Clock.Offset)...)
		}
	}
	return all
}

func stageFeeds(plan *planner.Plan, stage *planner.Stage) []feed {
	if stage.Scan != nil {
		if stage.Scan.Watermark == nil {
			return nil
		}
		return []feed{{scan: stage.Scan}}
	}
	all := feeds(plan, stage.Inputs[0])
	for _, step := range stage.Steps {
		switch n := step.Node.(type) {
		case *planner.Aggregate:
			if n.Window != nil && step.Phase == planner.Main {
				all = shifted(all, -n.Window.Delay())
			}
		case *planner.Windows:
			if step.Phase == planner.Main {
				all = shifted(all, -n.Window.Delay())
			}
		case *planner.Join:
			if n.Lookup {
				break
			}
			left, right := int64(0), -n.Left.Reach
			if n.Kind.KeepsRight() {
				left, right = min(left, -n.Right.Reach), min(right, 0)
			}
			all = append(shifted(all, left), shifted(feeds(plan, stage.Inputs[1]), right)...)
		}
	}
	return all
}

func shifted(all []feed, by int64) []feed {
	for i := range all {
		all[i].offset += by
	}
	return all
}

// slowestOf returns the feed that holds the watermark. An idle one does so only if all are idle.
func slowestOf(s *exec.Snapshot, all []feed) (slowest feed, found bool) {
	least, leastIsIdle := operator.End, true
	for _, f := range all {
		watermark, isIdle := s.Now, false
		if f.scan != nil {
			watermark, isIdle = scanOf(s, f.scan).Progress, scanOf(s, f.scan).Idle
		}
		watermark = operator.Shift(watermark, f.offset)
		if watermark != operator.End && (leastIsIdle && !isIdle || leastIsIdle == isIdle && watermark < least) {
			slowest, found, least, leastIsIdle = f, true, watermark, isIdle
		}
	}
	return slowest, found
}

func scanOf(s *exec.Snapshot, scan *planner.Scan) exec.Scan {
	return s.Scans[slices.IndexFunc(s.Scans, func(each exec.Scan) bool { return each.Scan == scan })]
}
