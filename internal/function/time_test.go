package function

import (
	"math"
	"testing"

	"stsql/internal/column"
	"stsql/internal/expr"
)

func TestTimeInUTC(t *testing.T) {
	moment, before1970 := instant("2021-01-03 10:20:07.123456"), instant("1969-12-31 23:59:59.5")
	check(t, utc, []example{
		{"week", args{moment}, "53"},
		{"dayofweek", args{before1970}, "3"},
		{"second", args{before1970}, "59"},
		{"date_part", args{literal("yearweek"), moment}, "202053"},
		{"date_part", args{literal("Milliseconds"), moment}, "7123"},
		{"date_part", args{literal("century"), date("2000-12-31")}, "20"},
		{"date_part", args{literal("epoch"), before1970}, "-0.5"},
		{"date_part", args{literal("huor"), moment}, "error: did you mean hour?"},
		{"date_trunc", args{literal("dow"), moment}, "error: date_trunc has no unit 'dow'"},
		{"date_trunc", args{nil, moment}, "error: the unit of date_trunc must be a string literal"},
		{"date_trunc", args{literal("week"), moment}, "2020-12-28 00:00:00"},
		{"date_trunc", args{literal("quarter"), before1970}, "1969-10-01 00:00:00"},
		{"date_trunc", args{literal("decade"), date("0005-01-01")}, "error: outside the years 1 to 9999"},
		{"date_diff", args{literal("hour"), before1970, instant("1970-01-01 00:00:00")}, "1"},
		{"date_diff", args{literal("week"), date("2026-03-01"), date("2026-03-02")}, "0"},
		{"date_sub", args{literal("month"), date("2026-02-28"), date("2026-01-31")}, "-1"},
		{"date_sub", args{literal("month"), instant("2026-01-31 10:00"), instant("2026-02-28 09:00")}, "0"},
		{"date_add", args{date("2026-01-31"), 1}, "2026-02-01"},
		{"timestampadd", args{literal("month"), -11, date("2026-01-31")}, "2025-02-28 00:00:00"},
		{"timestampadd", args{literal("day"), math.MaxInt64, moment}, "error: overflow"},
		{"time_bucket", args{duration("7 minutes"), instant("2026-03-05 10:00:07")}, "2026-03-05 09:54:00"},
		{"time_bucket", args{duration("7 months"), date("2026-03-05")}, "2025-09-01"},
		{"time_bucket", args{duration("1 week"), before1970}, "1969-12-29 00:00:00"},
		{"time_bucket", args{duration("1 hour"), moment, duration("30 minutes")}, "2021-01-03 09:30:00"},
		{"time_bucket", args{duration("2 days"), moment, instant("2021-01-06 12:00")}, "2021-01-02 12:00:00"},
		{"time_bucket", args{duration("0 days"), moment}, "error: a bucket cannot be 0 SECONDS wide"},
		{"time_bucket", args{duration("1 month 1 day"), moment}, "error: a bucket cannot be"},
		{"epoch_ms", args{before1970}, "-500"},
		{"epoch_ms", args{-500}, "1969-12-31 23:59:59.500"},
		{"epoch_ms", args{literal("2026-01-01")}, "1767225600000"},
		{"epoch_ms", args{math.MaxInt64}, "error: outside the years"},
		{"to_timestamp", args{1767225600.000001}, "2026-01-01 00:00:00.000001"},
		{"to_timestamp", args{math.NaN()}, "error: outside the years"},
		{"to_timestamp", args{"2026-01-01T01:00:00+01:00"}, "2026-01-01 00:00:00"},
		{"make_date", args{2026, 2, 29}, "error: make_date(2026, 2, 29) is not a date"},
		{"strftime", args{"%G %V %U %W %u", moment}, "2020 53 01 00 7"},
		{"strftime", args{moment, "%Q"}, "error: unknown specifier"},
		{"strptime", args{"x", "%Y"}, "error: cannot read 'x' as a time in the format '%Y'"},
		{"try_strptime", args{"x", "%Y"}, "NULL"},
	})
}

func TestTimeFollowsTheZone(t *testing.T) {
	// Berlin's clocks go forward on 29 March 2026 and back on 25 October.
	spring, nextDay := instant("2026-03-29 00:00"), instant("2026-03-30 00:00")
	firstPass, secondPass := instant("2026-10-25 02:30+02"), instant("2026-10-25 02:30+01")
	berlin := inZone("Europe/Berlin")
	berlin.Now = 1767222000_000000
	hourOf := func(moment instant) expr.Expr {
		return must(Bind(berlin, "date_trunc", []expr.Expr{expr.Text("hour"), constant(berlin, moment)}))
	}
	check(t, berlin, []example{
		{"now", nil, "2026-01-01 00:00:00"},
		{"current_date", nil, "2026-01-01"},
		{"year", args{expr.Integer(column.Timestamp, berlin.Now)}, "2026"},
		{"date_diff", args{literal("hour"), spring, nextDay}, "23"},
		{"date_sub", args{literal("day"), spring, nextDay}, "1"},
		{"date_diff", args{literal("hour"), firstPass, secondPass}, "1"},
		{"strftime", args{hourOf(firstPass), "%H:%M%z"}, "02:00+02"},
		{"strftime", args{hourOf(secondPass), "%H:%M%z %Z"}, "02:00+01 Europe/Berlin"},
		{"date_trunc", args{literal("day"), secondPass}, "2026-10-25 00:00:00"},
		{"time_bucket", args{duration("1 day"), secondPass}, "2026-10-25 00:00:00"},
	})
	check(t, inZone("Asia/Kolkata"), []example{
		{"date_trunc", args{literal("hour"), instant("2026-03-05 10:20")}, "2026-03-05 10:00:00"},
		{"time_bucket", args{duration("1 hour"), instant("2026-03-05 10:20")}, "2026-03-05 10:00:00"},
		{"strftime", args{instant("2026-03-05 10:20"), "%z"}, "+05:30"},
	})
	// Here 4 November 2018 had no midnight.
	check(t, inZone("America/Sao_Paulo"), []example{
		{"date_trunc", args{literal("day"), instant("2018-11-04 12:00")}, "2018-11-04 01:00:00"},
	})
}
