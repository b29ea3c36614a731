package report

import (
	"fmt"
	"io"

	"stsql/bench/race"
)

// Checkpoints prints what checkpoints cost. Each outcome has the results of a job with one-second
// checkpoints, with none between its first and last, and with no --data, in that order.
func Checkpoints(w io.Writer, outcomes []race.Outcome) {
	header(w, "checkpoints", "wall", "wall ÷ no checkpoints", "wall ÷ no --data", "CPU ÷ no checkpoints", "CPU ÷ no --data", "rows")
	for _, o := range outcomes {
		often, never, volatile := o.Results[0].Cost, o.Results[1].Cost, o.Results[2].Cost
		row(w, o.Query, o.Results[0].Entrant, fmt.Sprint(often.Checkpoints), seconds(often.Wall),
			ratio(often.Wall, never.Wall), ratio(often.Wall, volatile.Wall),
			ratio(often.CPU, never.CPU), ratio(often.CPU, volatile.CPU), rowCount(o.Results...))
	}
}
