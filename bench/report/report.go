// Package report prints the benchmark's results as Markdown. It is not public API.
package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"stsql/bench/engine"
	"stsql/bench/race"
	"stsql/bench/workload"
)

// Setting prints what is needed to repeat a benchmark: the data, the engines and the machine.
func Setting(w io.Writer, data []workload.Dataset, engines []engine.Engine, runs int) {
	for _, d := range data {
		fmt.Fprintf(w, "- Data: %s\n", d.Title)
	}
	versions := make([]string, len(engines))
	for i, e := range engines {
		versions[i] = e.Version()
	}
	fmt.Fprintf(w, "- Engines: %s\n", strings.Join(versions, ", "))
	fmt.Fprintf(w, "- Machine: %s\n", machine())
	fmt.Fprintf(w, "- Each figure is the median of %d\n\n", runs)
}

// Speed prints each entrant's cost, and its wall time as a multiple of the first entrant's.
func Speed(w io.Writer, outcomes []race.Outcome) {
	base := outcomes[0].Results[0].Entrant.Engine.Name()
	header(w, "wall", "CPU", "peak memory", "wall ÷ "+base, "rows")
	for _, o := range outcomes {
		for _, r := range o.Results {
			row(w, o.Query, r.Entrant, seconds(r.Cost.Wall), seconds(r.Cost.CPU), mebibytes(r.Cost.PeakBytes),
				ratio(r.Cost.Wall, o.Results[0].Cost.Wall), rowCount(r))
		}
	}
}

// Growth prints each entrant's peak memory at two sizes of the data. The
// outcomes must be of the same queries and entrants.
func Growth(w io.Writer, smallSize int, small []race.Outcome, largeSize int, large []race.Outcome) {
	header(w, fmt.Sprint("peak at ", smallSize), fmt.Sprint("peak at ", largeSize), "ratio")
	for i, o := range small {
		for j, r := range o.Results {
			before, after := r.Cost.PeakBytes, large[i].Results[j].Cost.PeakBytes
			row(w, o.Query, r.Entrant, mebibytes(before), mebibytes(after), ratio(after, before))
		}
	}
}

// Contrast prints the two wall times of each outcome, and the second as a multiple of the first.
func Contrast(w io.Writer, labels [2]string, outcomes []race.Outcome) {
	header(w, labels[0], labels[1], "ratio", "peak memory, "+labels[1])
	for _, o := range outcomes {
		first, second := o.Results[0].Cost, o.Results[1].Cost
		row(w, o.Query, o.Results[0].Entrant, seconds(first.Wall), seconds(second.Wall), ratio(second.Wall, first.Wall), mebibytes(second.PeakBytes))
	}
}

func header(w io.Writer, figures ...string) {
	fmt.Fprintf(w, "| query | engine | parallelism | %s |\n", strings.Join(figures, " | "))
	fmt.Fprintf(w, "| --- | --- | ---: |%s\n", strings.Repeat(" ---: |", len(figures)))
}

func row(w io.Writer, query string, e race.Entrant, figures ...string) {
	fmt.Fprintf(w, "| %s | %s | %d | %s |\n", query, e.Engine.Name(), e.Parallelism, strings.Join(figures, " | "))
}

// rowCount gives the size of an answer that the results should share.
func rowCount(results ...race.Result) string {
	if slices.ContainsFunc(results, func(r race.Result) bool { return r.Mismatch != "" }) {
		return fmt.Sprint(results[0].Rows, " **differ**")
	}
	return fmt.Sprint(results[0].Rows)
}

func seconds(d time.Duration) string {
	if d < 100*time.Millisecond {
		return fmt.Sprintf("%.3f s", d.Seconds())
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func mebibytes(bytes int64) string  { return fmt.Sprintf("%.0f MiB", float64(bytes)/(1<<20)) }
func ratio[T ~int64](a, b T) string { return fmt.Sprintf("%.2f", float64(a)/float64(b)) }
