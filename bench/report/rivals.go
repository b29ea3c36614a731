package report

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"stsql/bench/engine"
	"stsql/bench/race"
)

// Rivals prints a row for each query, in which the first entrant stands against each of the others,
// and then sums up each of those contests.
func Rivals(w io.Writer, entrants []race.Entrant, outcomes []race.Outcome) {
	RivalsHeader(w, entrants)
	for _, o := range outcomes {
		RivalsRow(w, o)
	}
	names := shortNames(entrants)
	for rival := 1; rival < len(entrants); rival++ {
		summarize(w, names[0], names[rival], rival, outcomes)
	}
}

// RivalsHeader prints the head of the table of Rivals.
func RivalsHeader(w io.Writer, entrants []race.Entrant) {
	var titles []string
	names := shortNames(entrants)
	for i, name := range names {
		titles = append(titles, name+" time", "CPU", "peak memory")
		if i > 0 {
			titles = append(titles, "time ÷ "+names[0], names[0]+"'s memory ÷ it")
		}
	}
	fmt.Fprintf(w, "| query | %s | rows |\n| --- |%s\n", strings.Join(titles, " | "), strings.Repeat(" ---: |", len(titles)+1))
}

// RivalsRow prints one row of the table of Rivals.
func RivalsRow(w io.Writer, o race.Outcome) {
	cells := []string{o.Query}
	first := o.Results[0]
	for i, r := range o.Results {
		cells = append(cells, costCells(r)...)
		switch {
		case i == 0:
		case first.Err != nil || r.Err != nil:
			cells = append(cells, "", "")
		default:
			cells = append(cells, above(r.Cost.Unfinished)+ratio(r.Cost.Wall, first.Cost.Wall), percent(memoryShare(first, r)))
		}
	}
	rows := "not read"
	if first.Err == nil && !first.Entrant.Discard {
		rows = rowCount(o.Results...)
	}
	fmt.Fprintf(w, "| %s | %s |\n", strings.Join(cells, " | "), rows)
}

func costCells(r race.Result) []string {
	switch {
	case errors.Is(r.Err, engine.ErrUnsupported):
		return []string{"unsupported", "", ""}
	case r.Err != nil:
		return []string{"**failed**", "", ""}
	}
	bound := above(r.Cost.Unfinished)
	return []string{bound + seconds(r.Cost.Wall), bound + seconds(r.Cost.CPU), mebibytes(r.Cost.PeakBytes)}
}

// summarize covers the queries that both the first entrant and the rival ran. One that the rival
// did not finish counts with its time limit, so the mean is then a lower bound.
func summarize(w io.Writer, name, rivalName string, rival int, outcomes []race.Outcome) {
	var count int
	var logs, greatest float64
	var leastQuery, greatestQuery string
	var meanIsBound, leastIsBound bool
	least := math.Inf(1)
	for _, o := range outcomes {
		first, r := o.Results[0], o.Results[rival]
		if first.Err != nil || r.Err != nil {
			continue
		}
		times := float64(r.Cost.Wall) / float64(first.Cost.Wall)
		count, logs, meanIsBound = count+1, logs+math.Log(times), meanIsBound || r.Cost.Unfinished
		if times < least {
			least, leastQuery, leastIsBound = times, o.Query, r.Cost.Unfinished
		}
		if share := memoryShare(first, r); share > greatest {
			greatest, greatestQuery = share, o.Query
		}
	}
	if count == 0 {
		return
	}
	fmt.Fprintf(w, "\n- Time of %s ÷ %s, over %d of %d queries: geometric mean %s%.2f, least %s%.2f (%s)\n", rivalName, name,
		count, len(outcomes), above(meanIsBound), math.Exp(logs/float64(count)), above(leastIsBound), least, leastQuery)
	fmt.Fprintf(w, "- Peak memory of %s ÷ %s: at most %s (%s)\n", name, rivalName, percent(greatest), greatestQuery)
}

// shortNames leaves the parallelism out if all entrants have the same.
func shortNames(entrants []race.Entrant) []string {
	names := make([]string, len(entrants))
	for i, e := range entrants {
		names[i] = e.Engine.Name()
		if entrants[0].Parallelism != entrants[len(entrants)-1].Parallelism {
			names[i] = e.String()
		}
	}
	return names
}

func memoryShare(a, b race.Result) float64 {
	return float64(a.Cost.PeakBytes) / float64(b.Cost.PeakBytes)
}
func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// above marks a figure that is only a lower bound.
func above(bound bool) string {
	if bound {
		return "> "
	}
	return ""
}
