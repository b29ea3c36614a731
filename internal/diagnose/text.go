package diagnose

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"stsql/exec"
	"stsql/internal/calendar"
	"stsql/internal/diag"
	"stsql/internal/operator"
	"stsql/internal/stats"
	"stsql/planner"
)

// lag rounds a length of time up to one that people would write in a query.
func lag(micros int64) string {
	unit := calendar.Second
	if micros < calendar.Second {
		unit = calendar.Millisecond
	}
	return calendar.Span((micros + unit - 1) / unit * unit)
}

// span shows a length of time that was measured.
func span(micros int64) string {
	if micros >= 2*calendar.Day {
		return diag.Count(micros/calendar.Day, "day")
	}
	d, precision := time.Duration(micros)*time.Microsecond, time.Microsecond
	for d >= 1000*precision {
		precision *= 10
	}
	return d.Round(precision).String()
}

func instant(s *exec.Snapshot, micros int64) string {
	if micros == operator.Start || micros == operator.End {
		return "none"
	}
	return string(calendar.AppendInstant(nil, micros, s.Zone))
}

func percent(share float64) string {
	return strings.TrimSuffix(strconv.FormatFloat(100*share, 'f', 1, 64), ".0") + "%"
}

func size(s stats.Size) string { return diag.Count(s.Rows, "row") + ", " + amount(s.Bytes) }

func amount(bytes int) string {
	n, unit := float64(bytes)/1024, "KiB"
	if n >= 1024 {
		n, unit = n/1024, "MiB"
	}
	return fmt.Sprintf("%.1f %s", n, unit)
}

// sentence makes one of a message.
func sentence(message string) string { return strings.ToUpper(message[:1]) + message[1:] + "." }

func streamName(scan *planner.Scan) string {
	if scan.Stream == "" {
		return "VALUES"
	}
	return scan.Stream
}

// OperatorName says in a few words what an operator is.
func OperatorName(o exec.Operator) string {
	if scan, ok := o.Node.(*planner.Scan); ok {
		return "scan " + streamName(scan)
	}
	return o.Name()
}

func place(o exec.Operator) string { return fmt.Sprintf("%s in stage %d", OperatorName(o), o.Stage) }

// PartitionRows lists the rows that came into each partition of an operator.
func PartitionRows(o exec.Operator) string {
	counts := make([]string, len(o.Partitions))
	for i, rows := range o.Partitions {
		counts[i] = strconv.FormatInt(rows, 10)
	}
	return strings.Join(counts, ", ")
}

// HotKeys lists the commonest keys of an operator with their shares.
func HotKeys(o exec.Operator) string {
	keys := make([]string, len(o.HotKeys))
	for i, key := range o.HotKeys {
		keys[i] = diag.Quote(key.Key) + " " + percent(key.Share)
	}
	return strings.Join(keys, ", ")
}
