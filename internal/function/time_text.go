package function

import (
	"slices"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
)

var timeTextFunctions = []definition{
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
		name: "strptime", forms: one("text VARCHAR, format VARCHAR", strptime),
		summary: "Reads a time in a format. Text that does not fit is an error.",
		example: "strptime('05/Mar/2026:10:20:30 +0100', '%d/%b/%Y:%H:%M:%S %z')", result: "2026-03-05 09:20:30",
	},
	{
		name: "try_strptime", forms: one("text VARCHAR, format VARCHAR", tryReadTime(calendar.ParseLayout)),
		summary: "Like strptime, with NULL for text that does not fit.",
		example: "try_strptime('2026-02-30', '%Y-%m-%d')", result: "NULL",
	},
	{
		name: "date_format", forms: one("time TIMESTAMP, pattern VARCHAR", dateFormat),
		summary: "Writes a time in a Java pattern.",
		example: "date_format(TIMESTAMP '2026-03-05 10:20:30', 'dd MMM yyyy HH:mm')", result: "05 Mar 2026 10:20",
	},
	{
		name: "to_date", forms: one("text VARCHAR [, pattern VARCHAR]", toDate),
		summary: "Reads a date in a Java pattern, by default yyyy-MM-dd. It is NULL if the text does not fit.",
		example: "to_date('05.03.2026', 'dd.MM.yyyy')", result: "2026-03-05",
	},
	{
		name: "from_unixtime", forms: one("seconds NUMBER [, pattern VARCHAR]", fromUnixTime),
		summary: "Writes the time that many seconds after 1970 began in a Java pattern, by default yyyy-MM-dd HH:mm:ss.",
		example: "from_unixtime(1767225600, 'yyyy/MM/dd')", result: "2026/01/01",
	},
	{
		name: "unix_timestamp",
		forms: []form{
			takes("", unixNow),
			takes("text VARCHAR [, pattern VARCHAR]", unixTimeOfText),
			takes("time TIMESTAMP", unixTime),
		},
		summary: "The whole seconds from the start of 1970 to now() or to a time. Text is read in a Java pattern, by default yyyy-MM-dd HH:mm:ss, and gives NULL if it does not fit.",
		example: "unix_timestamp('2026-01-01 00:00:00')", result: "1767225600",
	},
}

// The Java patterns of Flink's functions that are given none.
const (
	usualDatePattern = "yyyy-MM-dd"
	usualTimePattern = "yyyy-MM-dd HH:mm:ss"
)

// layoutSyntax reads either a format of strftime or a Java pattern.
type layoutSyntax = func(string) (*calendar.Layout, error)

func writeTime(c call, syntax layoutSyntax) (expr.Expr, error) {
	_, isConstant := c.args[1].(*expr.Const)
	return withPattern(c, 1, column.Varchar, true, syntax, func(layout *calendar.Layout, f *expr.Frame, row int) {
		// The rows of a stream mostly share their second with the row before.
		if times, out := f.Args[0].Ints, f.Out; isConstant && row > 0 && !out.IsNull(row-1) && layout.WritesAlike(times[row-1], times[row]) {
			out.Bytes = append(out.Bytes, out.Text(row-1)...)
		} else {
			out.Bytes = layout.Append(out.Bytes, times[row], c.env.Zone)
		}
	})
}

func strftime(c call) (expr.Expr, error) { return writeTime(c, calendar.ParseLayout) }

func dateFormat(c call) (expr.Expr, error) { return writeTime(c, calendar.ParseJavaLayout) }

func strptime(c call) (expr.Expr, error) {
	return withPattern(c, 1, column.Timestamp, true, calendar.ParseLayout, func(layout *calendar.Layout, f *expr.Frame, row int) {
		text, ok := f.Args[0].Text(row), false
		if f.Out.Ints[row], ok = layout.Parse(text, c.env.Zone); !ok {
			f.Fail(row, diag.Errorf("cannot read %s as a time in the format %s", diag.Quote(text), diag.Quote(f.Args[1].Text(row))).
				Hintf("try_strptime gives NULL instead"))
		}
	})
}

func tryReadTime(syntax layoutSyntax) binder {
	return func(c call) (expr.Expr, error) {
		return withPattern(c, 1, column.Timestamp, false, syntax, func(layout *calendar.Layout, f *expr.Frame, row int) {
			var ok bool
			if f.Out.Ints[row], ok = layout.Parse(f.Args[0].Text(row), c.env.Zone); !ok {
				f.Out.SetNull(row)
			}
		})
	}
}

// pattern returns the second argument, or usual if the call has none.
func (c call) pattern(usual string) expr.Expr {
	if len(c.args) > 1 {
		return c.args[1]
	}
	return expr.Text(usual)
}

// javaTime reads the first argument as to_timestamp does with a pattern.
func (c call) javaTime(usualPattern string) (expr.Expr, error) {
	return tryReadTime(calendar.ParseJavaLayout)(c.inner("to_timestamp", c.args[0], c.pattern(usualPattern)))
}

func toDate(c call) (expr.Expr, error) {
	instant, err := c.javaTime(usualDatePattern)
	if err != nil {
		return nil, err
	}
	return expr.Cast(c.env, instant, column.Date)
}

func fromUnixTime(c call) (expr.Expr, error) {
	instant, err := fromEpoch(secondPlaces)(c.inner("to_timestamp", c.args[0]))
	if err != nil {
		return nil, err
	}
	return dateFormat(c.inner("date_format", instant, c.pattern(usualTimePattern)))
}

func unixTime(c call) (expr.Expr, error) {
	return c.total(column.BigInt, func(f *expr.Frame, row int) {
		f.Out.Ints[row] = calendar.FloorDiv(f.Args[0].Ints[row], calendar.Second)
	})
}

func unixNow(c call) (expr.Expr, error) {
	instant, err := now(c)
	if err != nil {
		return nil, err
	}
	return unixTime(c.inner(c.name, instant))
}

func unixTimeOfText(c call) (expr.Expr, error) {
	instant, err := c.javaTime(usualTimePattern)
	if err != nil {
		return nil, err
	}
	return unixTime(c.inner(c.name, instant))
}
