package report

import (
	"fmt"
	"io"
	"strings"

	"stsql/bench/engine"
)

// A Spill is the runs of one job with no memory limit and with one.
type Spill struct {
	Query         string
	Parallelism   int
	Free, Limited engine.JobRun
}

// Spills prints what a memory limit saves and what it costs.
func Spills(w io.Writer, limit int64, spills []Spill) {
	figures := []string{"parallelism", "state", "state ÷ limit", "peak, no limit", "peak at " + mebibytes(limit), "peak ÷ limit", "wall, no limit", "wall", "slowdown"}
	fmt.Fprintf(w, "| job | %s |\n| --- |%s\n", strings.Join(figures, " | "), strings.Repeat(" ---: |", len(figures)))
	for _, s := range spills {
		fmt.Fprintf(w, "| %s |\n", strings.Join([]string{
			s.Query, fmt.Sprint(s.Parallelism), mebibytes(s.Free.StateBytes), ratio(s.Free.StateBytes, limit),
			mebibytes(s.Free.PeakBytes), mebibytes(s.Limited.PeakBytes), ratio(s.Limited.PeakBytes, limit),
			seconds(s.Free.Wall), seconds(s.Limited.Wall), ratio(s.Limited.Wall, s.Free.Wall),
		}, " | "))
	}
}
