package diagnose

import (
	"fmt"

	"stsql/exec"
	"stsql/planner"
)

func spillFindings(s *exec.Snapshot) (found []string) {
	for _, o := range s.Operators {
		if o.Peak.Spilled > 0 {
			found = append(found, fmt.Sprintf("The %s has had up to %s on disk, to stay within the memory_limit of %s. A higher limit would make it faster. %s",
				place(o), amount(o.Peak.Spilled), amount(int(s.MemoryLimit)), stateRemedy(s, o)))
		}
	}
	for _, warning := range memoryWarnings(s) {
		found = append(found, sentence(warning))
	}
	return found
}

// memoryWarnings tells of state that is beyond the limit and cannot go to disk.
func memoryWarnings(s *exec.Snapshot) (warnings []string) {
	const negligible = 1 << 20
	for _, o := range s.Operators {
		most := o.Peak.Max(o.State)
		warn := func(what string, bytes int, remedy string) {
			if s.MemoryLimit > 0 && bytes > max(int(s.MemoryLimit), negligible) {
				warnings = append(warnings, fmt.Sprintf("the %s has held %s in memory, beyond the memory_limit of %s, since %s; %s",
					place(o), amount(bytes), amount(int(s.MemoryLimit)), what, remedy))
			}
		}
		switch n := o.Node.(type) {
		case *planner.Join:
			warn("the rows of one key cannot be divided", most.Indivisible, "join on a further column, or leave the key out with WHERE if it is a placeholder")
		case *planner.Aggregate:
			warn("the state of one group cannot be divided", most.Indivisible, "group by the value as well in a subquery, and aggregate its rows")
		case *planner.Windows:
			warn("the rows of one key's open sessions cannot be divided", most.Indivisible, "shorten the gap, or move SESSION to GROUP BY, which keeps no rows")
		case *planner.Top:
			warn("a changing ranking does not go to disk", most.Bytes, "filter rows out before it, or leave ORDER BY to the queries that read the result")
		case *planner.Changes:
			if n.Every > 0 {
				warn("the changes that EVERY holds back do not go to disk", most.Bytes, "shorten EVERY")
			}
		}
	}
	return warnings
}
