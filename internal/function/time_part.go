package function

import (
	"slices"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/expr"
)

var partFunctions = []definition{
	{
		name: "date_part", aliases: []string{"datepart"}, forms: one("part VARCHAR, time TIMESTAMP", datePart),
		summary: "A part of the time; also written `EXTRACT(part FROM time)`.",
		example: "date_part('isodow', DATE '2026-03-01')", result: "7",
	},
	partFunction("millennium", "The millennium; the third began with 2001.", "3"),
	partFunction("century", "The century; the 21st began with 2001.", "21"),
	partFunction("decade", "The year without its last digit.", "202"),
	partFunction("year", "The year.", "2026"),
	partFunction("isoyear", "The year that the ISO week belongs to.", "2026"),
	partFunction("quarter", "The quarter, from 1 to 4.", "1"),
	partFunction("month", "The month, from 1 to 12.", "3"),
	partFunction("week", "The ISO week, from 1 to 53.", "10", "weekofyear"),
	partFunction("yearweek", "The ISO year times 100, plus the week.", "202610"),
	partFunction("day", "The day of the month.", "5", "dayofmonth"),
	partFunction("dayofweek", "0 for Sunday up to 6 for Saturday.", "4", "weekday"),
	partFunction("isodow", "1 for Monday up to 7 for Sunday.", "4"),
	partFunction("dayofyear", "The day of the year, from 1 to 366.", "64"),
	partFunction("hour", "The hour, from 0 to 23.", "10"),
	partFunction("minute", "The minute, from 0 to 59.", "20"),
	partFunction("second", "The whole seconds, from 0 to 59.", "30"),
	partFunction("millisecond", "The milliseconds since the minute began.", "30000"),
	partFunction("microsecond", "The microseconds since the minute began.", "30000000"),
	{
		name: "dayname", forms: one("time TIMESTAMP", nameOf(func(wall time.Time) string { return wall.Weekday().String() })),
		summary: "The weekday in English.",
		example: "dayname(DATE '2026-03-05')", result: "Thursday",
	},
	{
		name: "monthname", forms: one("time TIMESTAMP", nameOf(func(wall time.Time) string { return wall.Month().String() })),
		summary: "The month in English.",
		example: "monthname(DATE '2026-03-05')", result: "March",
	},
}

// partFunction makes one of the timeParts a function of its own.
func partFunction(name, summary, result string, aliases ...string) definition {
	bind := func(c call) (expr.Expr, error) {
		i := slices.IndexFunc(timeParts, func(p timePart) bool { return p.names[0] == name })
		return c.extract(timeParts[i])
	}
	return definition{name, aliases, one("time TIMESTAMP", bind), summary, name + "(TIMESTAMP '2026-03-05 10:20:30')", result}
}

func datePart(c call) (expr.Expr, error) {
	part, err := c.timePart(false)
	if err != nil {
		return nil, err
	}
	// With one spelling, EXTRACT(HOUR FROM t) in a result matches hour(t) in GROUP BY.
	return c.inner(part.names[0], c.args[1]).extract(part)
}

func (c call) extract(part timePart) (expr.Expr, error) {
	if part.of == nil {
		return epoch(c)
	}
	return c.total(column.BigInt, func(f *expr.Frame, row int) {
		f.Out.Ints[row] = part.of(calendar.ToWall(f.Args[0].Ints[row], c.env.Zone))
	})
}

func nameOf(name func(wall time.Time) string) binder {
	return func(c call) (expr.Expr, error) {
		return c.total(column.Varchar, func(f *expr.Frame, row int) {
			f.Out.Bytes = append(f.Out.Bytes, name(asTime(calendar.ToWall(f.Args[0].Ints[row], c.env.Zone)))...)
		})
	}
}
