package function

import (
	"math"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/expr"
)

var timeFunctions = []definition{
	{
		name: "now", aliases: []string{"current_timestamp", "localtimestamp"}, forms: one("", now),
		summary: "The time at which the statement started. In a job or a query with EMIT, it is proctime().",
		example: "now() > TIMESTAMP '2020-01-01 00:00:00'", result: "true",
	},
	{
		name: "proctime", forms: one("", proctime),
		summary: "The time at which the row is processed. A window of it follows the clock.",
		example: "proctime() >= now()", result: "true",
	},
	{
		name: "current_date", aliases: []string{"today"}, forms: one("", today),
		summary: "The date of now().",
		example: "current_date = CAST(now() AS DATE)", result: "true",
	},
	{
		name: "date_trunc", aliases: []string{"datetrunc"}, forms: one("unit VARCHAR, time TIMESTAMP", dateTrunc),
		summary: "The start of the unit that the time lies in. Weeks start on Monday.",
		example: "date_trunc('hour', TIMESTAMP '2026-03-05 10:20:30')", result: "2026-03-05 10:00:00",
	},
	{
		name: "time_bucket",
		forms: []form{
			takes("width DURATION, date DATE", dateBucket),
			takes("width DURATION, time TIMESTAMP [, offset DURATION]", timeBucket),
			takes("width DURATION, time TIMESTAMP, origin TIMESTAMP", timeBucket),
		},
		summary: "The start of the bucket that the time lies in. Buckets count from Monday 2000-01-03, and those of months from 2000-01-01.",
		example: "time_bucket(INTERVAL 15 MINUTE, TIMESTAMP '2026-03-05 10:20:30')", result: "2026-03-05 10:15:00",
	},
	{
		name: "date_add",
		forms: []form{
			takes("time TIMESTAMP, length DURATION", dateAdd),
			takes("date DATE, days BIGINT", dateAdd),
		},
		summary: "The same as `+`.",
		example: "date_add(DATE '2026-01-31', INTERVAL 1 MONTH)", result: "2026-02-28 00:00:00",
	},
	{
		name: "timestampadd", forms: one("unit VARCHAR, count BIGINT, time TIMESTAMP", timestampAdd),
		summary: "Adds a number of units. The unit needs no quotes.",
		example: "timestampadd(MINUTE, 90, TIMESTAMP '2026-03-05 10:00:00')", result: "2026-03-05 11:30:00",
	},
	{
		name: "date_diff", aliases: []string{"datediff"}, forms: one("unit VARCHAR, start TIMESTAMP, end TIMESTAMP", difference(boundaries)),
		summary: "The number of the unit's boundaries between the times. For weeks it is the days divided by 7.",
		example: "date_diff('month', DATE '2026-01-31', DATE '2026-02-01')", result: "1",
	},
	{
		name: "date_sub", aliases: []string{"datesub"}, forms: one("unit VARCHAR, start TIMESTAMP, end TIMESTAMP", difference(wholeUnits)),
		summary: "The number of whole units between the times.",
		example: "date_sub('month', DATE '2026-01-31', DATE '2026-02-01')", result: "0",
	},
	{
		name: "timestampdiff", forms: one("unit VARCHAR, start TIMESTAMP, end TIMESTAMP", difference(wholeUnits)),
		summary: "The same as date_sub. The unit needs no quotes.",
		example: "timestampdiff(HOUR, TIMESTAMP '2026-03-05 10:30:00', TIMESTAMP '2026-03-05 13:00:00')", result: "2",
	},
	{
		name: "make_date", forms: one("year BIGINT, month BIGINT, day BIGINT", makeDate),
		summary: "The date with those parts.",
		example: "make_date(2026, 3, 5)", result: "2026-03-05",
	},
	{
		name: "make_timestamp",
		forms: []form{
			takes("year BIGINT, month BIGINT, day BIGINT, hour BIGINT, minute BIGINT, seconds DOUBLE", makeTimestamp),
			takes("microseconds BIGINT", fromEpoch(0)),
		},
		summary: "The time with those parts, or that many microseconds after 1970 began.",
		example: "make_timestamp(2026, 3, 5, 10, 20, 30.5)", result: "2026-03-05 10:20:30.500",
	},
	{
		name: "last_day", forms: one("time TIMESTAMP", lastDay),
		summary: "The last date of the month.",
		example: "last_day(DATE '2028-02-05')", result: "2028-02-29",
	},
}

func proctime(c call) (expr.Expr, error) { return expr.ProcessingTime(c.env), nil }

func now(c call) (expr.Expr, error) {
	if c.env.Continuous {
		return proctime(c)
	}
	return expr.Integer(column.Timestamp, c.env.Now), nil
}

func today(c call) (expr.Expr, error) {
	instant, err := now(c)
	if err != nil {
		return nil, err
	}
	return expr.Cast(c.env, instant, column.Date)
}

const outsideYears = "is outside the years 1 to 9999"

func (c call) setInstant(f *expr.Frame, row int, instant int64) {
	if f.Out.Ints[row] = instant; !calendar.InRange(instant) {
		c.fail(f, row, outsideYears)
	}
}

func dateTrunc(c call) (expr.Expr, error) {
	unit, err := c.timePart(true)
	if err != nil {
		return nil, err
	}
	c.args[0] = expr.Text(unit.names[0])
	return c.partial(column.Timestamp, func(f *expr.Frame, row int) {
		c.setInstant(f, row, truncate(unit.length, f.Args[1].Ints[row], c.env.Zone))
	})
}

func difference(between func(unit calendar.Duration, start, end int64, zone *time.Location) int64) binder {
	return func(c call) (expr.Expr, error) {
		unit, err := c.timePart(true)
		if err != nil {
			return nil, err
		}
		c.args[0] = expr.Text(unit.names[0])
		return c.total(column.BigInt, func(f *expr.Frame, row int) {
			f.Out.Ints[row] = between(unit.length, f.Args[1].Ints[row], f.Args[2].Ints[row], c.env.Zone)
		})
	}
}

func dateAdd(c call) (expr.Expr, error) { return expr.Arithmetic(c.env, "+", c.args[0], c.args[1]) }

func timestampAdd(c call) (expr.Expr, error) {
	unit, err := c.timePart(true)
	if err != nil {
		return nil, err
	}
	return expr.Arithmetic(c.env, "+", c.args[2], &expr.Interval{Length: unit.length, Count: c.args[1]})
}

// dateFromParts reads the first three arguments. If they are no date, it fails the row.
func (c call) dateFromParts(f *expr.Frame, row int) (date int64, ok bool) {
	switch year, month, day := f.Args[0].Ints[row], f.Args[1].Ints[row], f.Args[2].Ints[row]; {
	case year < 1 || year > 9999:
		c.fail(f, row, outsideYears)
	case month < 1 || month > 12 || day < 1 || day > calendar.DaysInMonth(year, month):
		c.fail(f, row, "is not a date")
	default:
		return calendar.Date(year, month, day), true
	}
	return 0, false
}

func makeDate(c call) (expr.Expr, error) {
	return c.partial(column.Date, func(f *expr.Frame, row int) { f.Out.Ints[row], _ = c.dateFromParts(f, row) })
}

func makeTimestamp(c call) (expr.Expr, error) {
	return c.partial(column.Timestamp, func(f *expr.Frame, row int) {
		date, ok := c.dateFromParts(f, row)
		if !ok {
			return
		}
		hour, minute, seconds := f.Args[3].Ints[row], f.Args[4].Ints[row], f.Args[5].Floats[row]
		micros := hour*calendar.Hour + minute*calendar.Minute + int64(math.Round(seconds*float64(calendar.Second)))
		// 24:00:00 and a leap second run over into what follows.
		inRange := 0 <= hour && hour <= 24 && 0 <= minute && minute < 60 && 0 <= seconds && seconds < 61
		if !inRange || micros > calendar.Day {
			c.fail(f, row, "is not a time of day")
			return
		}
		c.setInstant(f, row, calendar.FromWall(date*calendar.Day+micros, c.env.Zone))
	})
}

func lastDay(c call) (expr.Expr, error) {
	return c.partial(column.Date, func(f *expr.Frame, row int) {
		year, month, _ := calendar.Civil(dateOf(calendar.ToWall(f.Args[0].Ints[row], c.env.Zone)))
		if f.Out.Ints[row] = calendar.Date(year, month, calendar.DaysInMonth(year, month)); year < 1 || year > 9999 {
			c.fail(f, row, outsideYears)
		}
	})
}
