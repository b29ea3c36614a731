package function

import (
	"slices"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/decimal"
	"stsql/internal/diag"
	"stsql/internal/expr"
)

// The decimal places between a unit and a microsecond.
const (
	secondPlaces      = 6
	millisecondPlaces = 3
)

var epochFunctions = []definition{
	{
		name: "epoch", forms: one("time TIMESTAMP", epoch),
		summary: "The seconds since 1970-01-01 00:00:00 UTC, as a DOUBLE.",
		example: "epoch(TIMESTAMP '2026-01-01 00:00:00.5')", result: "1767225600.5",
	},
	{
		name: "epoch_ms",
		forms: []form{
			takes("milliseconds BIGINT", fromEpoch(millisecondPlaces)),
			takes("time TIMESTAMP", toEpoch(calendar.Millisecond)),
		},
		summary: "The time that many milliseconds after 1970 began, or the reverse.",
		example: "epoch_ms(1767225600500)", result: "2026-01-01 00:00:00.500",
	},
	{
		name: "epoch_us", forms: one("time TIMESTAMP", toEpoch(1)),
		summary: "The microseconds since 1970 began.",
		example: "epoch_us(TIMESTAMP '2026-01-01 00:00:00.5')", result: "1767225600500000",
	},
	{
		name: "epoch_ns", forms: one("time TIMESTAMP", epochNanoseconds),
		summary: "The nanoseconds since 1970 began, for the years 1678 to 2261.",
		example: "epoch_ns(TIMESTAMP '2026-01-01 00:00:00.5')", result: "1767225600500000000",
	},
	{
		name: "to_timestamp",
		forms: []form{
			takes("seconds NUMBER", fromEpoch(secondPlaces)),
			takes("text VARCHAR", func(c call) (expr.Expr, error) { return expr.Cast(c.env, c.args[0], column.Timestamp) }),
			takes("text VARCHAR, pattern VARCHAR", tryReadTime(calendar.ParseJavaLayout)),
		},
		summary: "The time that many seconds after 1970 began. Text is read as by CAST, or in a Java pattern, with NULL if it does not fit that.",
		example: "to_timestamp(1767225600)", result: "2026-01-01 00:00:00",
	},
	{
		name: "to_timestamp_ltz", forms: one("epoch NUMBER [, precision BIGINT]", toTimestampLTZ),
		summary: "The time that long after 1970 began. The precision is 0 for seconds, 3 (the default) for milliseconds, 6 or 9.",
		example: "to_timestamp_ltz(1767225600500, 3)", result: "2026-01-01 00:00:00.500",
	},
}

func epoch(c call) (expr.Expr, error) {
	return c.total(column.Double, func(f *expr.Frame, row int) {
		f.Out.Floats[row] = float64(f.Args[0].Ints[row]) / float64(calendar.Second)
	})
}

func toEpoch(unit int64) binder {
	return func(c call) (expr.Expr, error) {
		return c.total(column.BigInt, func(f *expr.Frame, row int) { f.Out.Ints[row] = f.Args[0].Ints[row] / unit })
	}
}

func epochNanoseconds(c call) (expr.Expr, error) {
	return c.partial(column.BigInt, func(f *expr.Frame, row int) {
		micros := f.Args[0].Ints[row]
		if f.Out.Ints[row] = micros * 1000; f.Out.Ints[row]/1000 != micros {
			c.overflow(f, row)
		}
	})
}

func toTimestampLTZ(c call) (expr.Expr, error) {
	if len(c.args) == 1 {
		c.args = append(c.args, expr.Integer(column.BigInt, 3))
	}
	precision, ok := c.args[1].(*expr.Const)
	if !ok || precision.IsNull() || !slices.Contains([]int64{0, 3, 6, 9}, precision.Value.Ints[0]) {
		return nil, diag.Errorf("the precision of %s must be 0, 3, 6 or 9, not %s", c.name, diag.Shorten(c.args[1].String(), 60)).
			Hintf("write 0 for seconds and 3 for milliseconds")
	}
	return fromEpoch(secondPlaces - int(precision.Value.Ints[0]))(c)
}

func fromEpoch(places int) binder {
	return func(c call) (expr.Expr, error) {
		return c.partial(column.Timestamp, func(f *expr.Frame, row int) {
			var micros decimal.Int128
			var fits bool
			if number := f.Args[0]; number.Type == column.Double {
				micros, fits = decimal.FromFloat(number.Floats[row], places)
			} else {
				micros, fits = number.Exact(row).Shift(places - number.Type.Scale)
			}
			if instant, narrow := micros.Int64(); fits && narrow {
				c.setInstant(f, row, instant)
			} else {
				c.fail(f, row, outsideYears)
			}
		})
	}
}
