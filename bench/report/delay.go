package report

import (
	"fmt"
	"io"
	"time"

	"stsql/bench/delay"
)

// Delays prints the delays of a continuous filter beside those of a bare consumer.
func Delays(w io.Writer, results []delay.Result) {
	fmt.Fprintln(w, "| records a second | records timed | stsql p50 | consumer p50 | p50 ratio | stsql p99 | consumer p99 | p99 ratio |")
	fmt.Fprintln(w, "| ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |")
	for _, r := range results {
		fmt.Fprintf(w, "| %d | %d | %s | %s |\n", r.Rate, r.Records, delays(r.Stsql.P50, r.Consumer.P50), delays(r.Stsql.P99, r.Consumer.P99))
	}
}

func delays(stsql, consumer time.Duration) string {
	return fmt.Sprintf("%.2f ms | %.2f ms | %s", stsql.Seconds()*1000, consumer.Seconds()*1000, ratio(stsql, consumer))
}
