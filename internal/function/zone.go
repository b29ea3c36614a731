package function

import (
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/expr"
)

var zoneFunctions = []definition{
	{
		name: "timezone", forms: one("zone VARCHAR, time TIMESTAMP", timezone),
		summary: "What a clock in the zone shows at the time. `time AT TIME ZONE zone` means the same.",
		example: "timezone('Asia/Tokyo', TIMESTAMP '2026-03-05 10:00:00')", result: "2026-03-05 19:00:00",
	},
	{
		name: "convert_tz",
		forms: []form{
			takes("time TIMESTAMP, source VARCHAR, target VARCHAR", convertZone),
			takes("text VARCHAR, source VARCHAR, target VARCHAR", convertZoneOfText),
		},
		summary: "What a clock in the target zone shows when one in the source zone shows the time. Text is read as by CAST.",
		example: "convert_tz('2026-03-05 19:00:00', 'Asia/Tokyo', 'Europe/Berlin')", result: "2026-03-05 11:00:00",
	},
}

// sameReading returns the instant at which a clock in to shows what one in from shows at instant.
func sameReading(instant int64, from, to *time.Location) int64 {
	return calendar.FromWall(calendar.ToWall(instant, from), to)
}

func timezone(c call) (expr.Expr, error) {
	return withPattern(c, 0, column.Timestamp, true, calendar.LoadZone, func(zone *time.Location, f *expr.Frame, row int) {
		c.setInstant(f, row, sameReading(f.Args[1].Ints[row], zone, c.env.Zone))
	})
}

func convertZone(c call) (expr.Expr, error) {
	source := c.inner(c.name, c.args[:2]...)
	instant, err := withPattern(source, 1, column.Timestamp, true, calendar.LoadZone, func(zone *time.Location, f *expr.Frame, row int) {
		source.setInstant(f, row, sameReading(f.Args[0].Ints[row], c.env.Zone, zone))
	})
	if err != nil {
		return nil, err
	}
	return timezone(c.inner("timezone", c.args[2], instant))
}

func convertZoneOfText(c call) (_ expr.Expr, err error) {
	_, isLiteral := expr.ConstText(c.args[0])
	if c.args[0], err = expr.Cast(c.env, c.args[0], column.Timestamp); err == nil && isLiteral {
		_, err = expr.Value(c.args[0]) // a mistake in a literal is the query's, not a row's
	}
	if err != nil {
		return nil, err
	}
	return convertZone(c)
}
