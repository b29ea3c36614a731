package function

import (
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
)

// duration returns an argument that must be known while planning; what names it for the error.
func (c call) duration(arg int, what string) (calendar.Duration, error) {
	d, ok := expr.ConstDuration(c.args[arg])
	if !ok {
		return d, diag.Errorf("the %s of %s must be a constant duration of at most 10000 years", what, c.name)
	}
	return d, nil
}

func dateBucket(c call) (e expr.Expr, err error) {
	if c.args[1], err = expr.Cast(c.env, c.args[1], column.Timestamp); err != nil {
		return nil, err
	}
	if e, err = timeBucket(c); err != nil {
		return nil, err
	}
	return expr.Cast(c.env, e, column.Date)
}

func timeBucket(c call) (expr.Expr, error) {
	width, err := c.duration(0, "width")
	if err != nil {
		return nil, err
	}
	if width.Longest() <= 0 || width.Months != 0 && (width.Days != 0 || width.Micros != 0) {
		return nil, diag.Errorf("a bucket cannot be %s wide", width).Hintf("give a positive width, either in months or in smaller units")
	}
	args, template := c.args[1:], "time_bucket("+width.String()+", %s"
	var offset calendar.Duration
	if len(args) > 1 && args[1].Type() == column.Interval {
		if offset, err = c.duration(2, "offset"); err != nil {
			return nil, err
		}
		args, template = args[:1], template+", "+offset.String()
	} else if len(args) > 1 {
		template += ", %s"
	}
	zone := c.env.Zone
	usualOrigin := calendar.FromWall(monday, zone)
	fn := c.function(column.Timestamp, true, func(f *expr.Frame, row int) {
		origin := usualOrigin
		if len(f.Args) > 1 {
			origin = f.Args[1].Ints[row]
		}
		instant := calendar.Add(f.Args[0].Ints[row], offset.Negate(), zone)
		c.setInstant(f, row, calendar.Add(bucketStart(width, instant, origin, zone), offset, zone))
	})
	fn.Template = template + ")"
	return expr.Apply(fn, args...)
}

// bucketStart follows the calendar of zone if the width is whole days or months.
func bucketStart(width calendar.Duration, instant, origin int64, zone *time.Location) int64 {
	if width.Micros != 0 {
		return instant - floorMod(instant-origin, width.Longest())
	}
	return calendar.FromWall(floorWall(width, calendar.ToWall(instant, zone), calendar.ToWall(origin, zone)), zone)
}
