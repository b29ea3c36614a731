package crash

import (
	"fmt"
	"strings"
	"time"
)

const eventStreams = `
CREATE STREAM events (id INT, k VARCHAR, n INT, d DECIMAL(10,2), x DOUBLE, ts TIMESTAMP, WATERMARK FOR ts LAG 1 HOUR) WITH (partitions = 2, idle_timeout = 'off');
CREATE STREAM replies (id INT, k VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 1 HOUR) WITH (idle_timeout = 'off');
CREATE TABLE latest (id INT PRIMARY KEY, k VARCHAR, n INT, d DECIMAL(10,2), x DOUBLE);
CREATE TABLE versions (id INT PRIMARY KEY, n INT, ts TIMESTAMP, WATERMARK FOR ts LAG 1 HOUR) WITH (idle_timeout = 'off');
CREATE STREAM prompt (id INT, n INT, ts TIMESTAMP, WATERMARK FOR ts LAG 0 SECONDS) WITH (idle_timeout = 'off');`

const everyAggregate = `COUNT(*) AS c, COUNT(DISTINCT n) AS cd, SUM(n) AS sn, SUM(d) AS sd, SUM(x) AS sx, SUM(DISTINCT n) AS sdn,
	AVG(n) AS an, AVG(x) AS ax, MIN(n) AS least, MAX(k) AS greatest`

const collectingAggregates = `STDDEV(n) AS spread, MEDIAN(n) AS middle, ARG_MAX(k, n) AS best, FIRST_VALUE(n) AS earliest, STRING_AGG(k, ',') AS keys,
	BOOL_OR(n > 50) AS high, APPROX_COUNT_DISTINCT(n) AS kinds, APPROX_PERCENTILE(n, 0.9) AS most`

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
	{"partners", "join", "SELECT r.id, e.n FROM replies r JOIN events e LAST 2 USING (id)"},
	{"versioned", "join", "SELECT r.id, v.n FROM replies r JOIN versions FOR SYSTEM_TIME AS OF r.ts v USING (id)"},
	{"looking", "lookup", "SELECT r.id, l.k FROM replies r JOIN latest l USING (id)"},
	{"ranked", "top", "SELECT id, n FROM latest ORDER BY n DESC, id LIMIT 5"},
	{"leading", "rank", "SELECT id, n FROM events QUALIFY ROW_NUMBER() OVER (PARTITION BY id ORDER BY n DESC) <= 2"},
	{"revised", "over", "SELECT id, SUM(n) OVER (PARTITION BY k ORDER BY id ROWS 2 PRECEDING) AS total FROM latest"},
	{"running", "over", "SELECT id, MAX(n) OVER (PARTITION BY id ORDER BY ts ROWS 2 PRECEDING) AS high, SUM(n) OVER (PARTITION BY id ORDER BY ts) AS total FROM prompt"},
	{"deduplicated", "dedup", "SELECT id, n FROM DEDUP(prompt, key => id)"},
	{"resequenced", "resequence", "SELECT id, n, gap FROM RESEQUENCE(prompt, key => id, seq => n % 3, timeout => 1 HOUR)"},
	{"counted", "count window", "SELECT id, SUM(n) AS total FROM prompt GROUP BY id, TUMBLE(2 ROWS)"},
	{"overlapping", "count window", "SELECT id, SUM(n) AS total FROM prompt GROUP BY id, HOP(2 ROWS, 3 ROWS)"},
	{"collected", "aggregate", "SELECT id % 1000 AS g, " + collectingAggregates + " FROM events GROUP BY id % 1000"},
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
	var events, replies, latest, versions, prompt []string
	for i := first; i < end; i++ {
		id, ts := i, epoch.Add(time.Duration(i%1500)*time.Second).Format(time.DateTime)
		if i%5 == 4 {
			id = i / 2
		}
		values := fmt.Sprintf("%d, 'key %d', %d, %d.25, %d.5", id, i%37, i*7%101, i%13, i%11)
		events, latest = append(events, fmt.Sprintf("(%s, '%s', %d)", values, ts, i%2)), append(latest, "("+values+")")
		replies = append(replies, fmt.Sprintf("(%d, 'reply %d', '%s')", i*2/3, i, ts))
		versions = append(versions, fmt.Sprintf("(%d, %d, '%s')", id, i%7, ts))
		prompt = append(prompt, fmt.Sprintf("(%d, %d, '%s')", id, i*7%101, epoch.Add(time.Duration(i)*time.Second).Format(time.DateTime)))
	}
	return insert("latest", latest) + insert("events (id, k, n, d, x, ts, _partition)", events) + insert("replies", replies) +
		insert("versions", versions) + insert("prompt", prompt)
}

func insert(target string, rows []string) string {
	return "INSERT INTO " + target + " VALUES " + strings.Join(rows, ", ") + "; "
}

const endEvents = `ADVANCE WATERMARK FOR events TO '2026-01-01 01:45:00'; ADVANCE WATERMARK FOR replies TO '2026-01-01 01:45:00';
ADVANCE WATERMARK FOR versions TO '2026-01-01 01:45:00'; ADVANCE WATERMARK FOR prompt TO '2026-01-01 01:45:00'; ADVANCE CLOCK BY 1 MINUTE;`
