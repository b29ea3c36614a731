package crash

import (
	"fmt"
	"strings"
	"time"
)

const eventStreams = `
CREATE STREAM events (id INT, k VARCHAR, n INT, d DECIMAL(10,2), x DOUBLE, ts TIMESTAMP, WATERMARK FOR ts LAG 1 HOUR) WITH (partitions = 2, idle_timeout = 'off');
CREATE STREAM replies (id INT, k VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 1 HOUR) WITH (idle_timeout = 'off');
CREATE TABLE latest (id INT PRIMARY KEY, k VARCHAR, n INT, d DECIMAL(10,2), x DOUBLE);`

const everyAggregate = `COUNT(*) AS c, COUNT(DISTINCT n) AS cd, SUM(n) AS sn, SUM(d) AS sd, SUM(x) AS sx, SUM(DISTINCT n) AS sdn,
	AVG(n) AS an, AVG(x) AS ax, MIN(n) AS least, MAX(k) AS greatest`

// statefulQueries has one for each way in which an operator keeps state, and the name of that operator.
var statefulQueries = []struct{ name, operator, sql string }{
	{"tumbling", "window", "SELECT id % 1000 AS g, window_start, " + everyAggregate + " FROM events GROUP BY id % 1000, TUMBLE(ts, 1 HOUR)"},
	{"hopping", "window", "SELECT id, window_start, SUM(n) AS total FROM events GROUP BY id, HOP(ts, 30 MINUTES, 1 HOUR)"},
	{"early", "window", "SELECT id, window_start, SUM(n) AS total FROM events GROUP BY id, TUMBLE(ts, 1 HOUR) EMIT CHANGES"},
	{"cumulating", "window", "SELECT id, window_end, SUM(n) AS total FROM events GROUP BY id, CUMULATE(ts, 30 MINUTES, 1 HOUR)"},
	{"sessions", "window", "SELECT id, window_start, SUM(n) AS total FROM events GROUP BY id, SESSION(ts, 1 MINUTE)"},
	{"visits", "window rows", "SELECT id, k, window_end FROM SESSION(events PARTITION BY k, ts, 1 MINUTE)"},
	{"grouped", "aggregate", "SELECT id % 1000 AS g, " + everyAggregate + " FROM events GROUP BY id % 1000"},
	{"retracting", "aggregate", "SELECT id % 1000 AS g, " + everyAggregate + " FROM latest GROUP BY id % 1000"},
	{"expiring", "aggregate", "WITH (state_ttl = '2 hours') SELECT id, SUM(n) AS total FROM events GROUP BY id"},
	{"once", "aggregate", "SELECT DISTINCT id, k FROM events"},
	{"within", "join", "SELECT e.id, r.k FROM events e LEFT JOIN replies r WITHIN (0 SECONDS, 1 HOUR) USING (id)"},
	{"boundless", "join", "SELECT e.id, r.k FROM events e FULL JOIN replies r ON e.id = r.id"},
	{"looking", "lookup", "SELECT r.id, l.k FROM replies r JOIN latest l USING (id)"},
	{"ranked", "top", "SELECT id, n FROM latest ORDER BY n DESC, id LIMIT 5"},
	{"ordered", "sort", "SELECT id, k, ts FROM events ORDER BY ts"},
	{"limited", "", "SELECT 1 AS one FROM events LIMIT 150"},
	{"paced", "", "SELECT k, SUM(n) AS total FROM events GROUP BY k EMIT CHANGES EVERY 5 SECONDS"},
}

func createView(name, sql string) string {
	options := ""
	if strings.HasPrefix(sql, "WITH (") {
		end := strings.Index(sql, ")") + 1
		options, sql = sql[:end], sql[end:]
	}
	return fmt.Sprintf("CREATE MATERIALIZED VIEW %s %s AS %s;", name, options, sql)
}

// addEvents returns statements that add rows with ids from first up to end to all eventStreams. Some ids come twice.
func addEvents(first, end int) string {
	var events, replies, latest []string
	for i := first; i < end; i++ {
		id, ts := i, epoch.Add(time.Duration(i%1500)*time.Second).Format(time.DateTime)
		if i%5 == 4 {
			id = i / 2
		}
		values := fmt.Sprintf("%d, 'key %d', %d, %d.25, %d.5", id, i%37, i*7%101, i%13, i%11)
		events, latest = append(events, fmt.Sprintf("(%s, '%s', %d)", values, ts, i%2)), append(latest, "("+values+")")
		replies = append(replies, fmt.Sprintf("(%d, 'reply %d', '%s')", i*2/3, i, ts))
	}
	return fmt.Sprintf("INSERT INTO latest VALUES %s; INSERT INTO events (id, k, n, d, x, ts, _partition) VALUES %s; INSERT INTO replies VALUES %s;",
		strings.Join(latest, ", "), strings.Join(events, ", "), strings.Join(replies, ", "))
}

const endEvents = `ADVANCE WATERMARK FOR events TO '2026-01-01 01:45:00'; ADVANCE WATERMARK FOR replies TO '2026-01-01 01:45:00'; ADVANCE CLOCK BY 1 MINUTE;`
