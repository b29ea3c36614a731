package function

import (
	"slices"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/diag"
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
		name: "strftime",
		forms: []form{
			takes("time TIMESTAMP, format VARCHAR", strftime),
			takes("format VARCHAR, time TIMESTAMP", func(c call) (expr.Expr, error) { slices.Reverse(c.args); return strftime(c) }),
		},
		summary: "Writes a time in a format.",
		example: "strftime(TIMESTAMP '2026-03-05 10:20:30', '%d %b %Y %H:%M')", result: "05 Mar 2026 10:20",
	},
	{
		name: "strptime", forms: one("text VARCHAR, format VARCHAR", strptime(true)),
		summary: "Reads a time in a format. Text that does not fit is an error.",
		example: "strptime('05/Mar/2026:10:20:30 +0100', '%d/%b/%Y:%H:%M:%S %z')", result: "2026-03-05 09:20:30",
	},
	{
		name: "try_strptime", forms: one("text VARCHAR, format VARCHAR", strptime(false)),
		summary: "Like strptime, with NULL for text that does not fit.",
		example: "try_strptime('2026-02-30', '%Y-%m-%d')", result: "NULL",
	},
	{
		name: "date_part", aliases: []string{"datepart"}, forms: one("part VARCHAR, time TIMESTAMP", datePart),
		summary: "A part of the time; also written `EXTRACT(part FROM time)`.",
		example: "date_part('isodow', DATE '2026-03-01')", result: "7",
	},
}

// partFunctions returns the parts of a time that are functions of their own.
func partFunctions() []definition {
	part := func(name, summary, result string, aliases ...string) definition {
		bind := func(c call) (expr.Expr, error) {
			i := slices.IndexFunc(timeParts, func(p timePart) bool { return p.names[0] == name })
			return c.extract(timeParts[i])
		}
		return definition{name, aliases, one("time TIMESTAMP", bind), summary, name + "(TIMESTAMP '2026-03-05 10:20:30')", result}
	}
	return []definition{
		part("year", "The year.", "2026"),
		part("quarter", "The quarter, from 1 to 4.", "1"),
		part("month", "The month, from 1 to 12.", "3"),
		part("week", "The ISO week, from 1 to 53.", "10", "weekofyear"),
		part("day", "The day of the month.", "5", "dayofmonth"),
		part("dayofweek", "0 for Sunday up to 6 for Saturday.", "4", "weekday"),
		part("dayofyear", "The day of the year, from 1 to 366.", "64"),
		part("hour", "The hour, from 0 to 23.", "10"),
		part("minute", "The minute, from 0 to 59.", "20"),
		part("second", "The whole seconds, from 0 to 59.", "30"),
	}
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

func datePart(c call) (expr.Expr, error) {
	part, err := c.timePart(false)
	if err != nil {
		return nil, err
	}
	// With one spelling, EXTRACT(HOUR FROM t) in a result matches hour(t) in GROUP BY.
	return call{c.env, part.names[0], c.args[1:]}.extract(part)
}

func (c call) extract(part timePart) (expr.Expr, error) {
	if part.of == nil {
		return epoch(c)
	}
	return c.total(column.BigInt, func(f *expr.Frame, row int) {
		f.Out.Ints[row] = part.of(calendar.ToWall(f.Args[0].Ints[row], c.env.Zone))
	})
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

func makeDate(c call) (expr.Expr, error) {
	return c.partial(column.Date, func(f *expr.Frame, row int) {
		switch year, month, day := f.Args[0].Ints[row], f.Args[1].Ints[row], f.Args[2].Ints[row]; {
		case year < 1 || year > 9999:
			c.fail(f, row, outsideYears)
		case month < 1 || month > 12 || day < 1 || day > calendar.DaysInMonth(year, month):
			c.fail(f, row, "is not a date")
		default:
			f.Out.Ints[row] = calendar.Date(year, month, day)
		}
	})
}

func strftime(c call) (expr.Expr, error) {
	return withPattern(c, column.Varchar, true, calendar.ParseLayout, func(layout *calendar.Layout, f *expr.Frame, row int) {
		f.Out.Bytes = layout.Append(f.Out.Bytes, f.Args[0].Ints[row], c.env.Zone)
	})
}

func strptime(strict bool) binder {
	return func(c call) (expr.Expr, error) {
		return withPattern(c, column.Timestamp, strict, calendar.ParseLayout, func(layout *calendar.Layout, f *expr.Frame, row int) {
			text := f.Args[0].Text(row)
			switch instant, ok := layout.Parse(text, c.env.Zone); {
			case ok:
				f.Out.Ints[row] = instant
			case strict:
				f.Fail(row, diag.Errorf("cannot read %s as a time in the format %s", diag.Quote(text), diag.Quote(f.Args[1].Text(row))).
					Hintf("try_strptime gives NULL instead"))
			default:
				f.Out.SetNull(row)
			}
		})
	}
}
