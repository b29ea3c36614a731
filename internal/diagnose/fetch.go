package diagnose

import (
	"fmt"

	"stsql/exec"
	"stsql/internal/diag"
	"stsql/join"
)

func fetchRates(c join.FetchCounts) string {
	return fmt.Sprintf("match rate: %s; fetched %s in %s",
		matchRate("left", join.Fates{Known: c.Rows, Matched: c.Matched}), diag.Count(c.Keys, "key"), diag.Count(c.Calls, "request"))
}

func fetchFindings(s *exec.Snapshot) (found []string) {
	for _, o := range s.Operators {
		if c := o.Fetches; c != nil && c.Rows > 0 && c.Matched == 0 {
			found = append(found, fmt.Sprintf("In the %s, no row has found a partner. Compare some of its keys with those in the server: %s.", place(o), o.Detail()))
		}
	}
	return found
}
