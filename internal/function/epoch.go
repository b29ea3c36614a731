package function

import (
	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/decimal"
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
		name: "to_timestamp",
		forms: []form{
			takes("seconds NUMBER", fromEpoch(secondPlaces)),
			takes("text VARCHAR", func(c call) (expr.Expr, error) { return expr.Cast(c.env, c.args[0], column.Timestamp) }),
		},
		summary: "The time that many seconds after 1970 began. Text is read as by CAST.",
		example: "to_timestamp(1767225600)", result: "2026-01-01 00:00:00",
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
