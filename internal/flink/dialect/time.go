package dialect

import (
	"fmt"
	"strings"
	"time"

	"stsql/internal/calendar"
)

// ParseTime reads a text as ISO 8601 with or without a zone, or as an epoch number. Flink's formats each take only one
// of those. Unit is that of convert.Parser.EpochUnit. A text that is no time fails the job.
// It uses no regular expression, since Flink would compile that for each row.
func ParseTime(text string, unit *int, zone *time.Location) string {
	written := fmt.Sprintf("TRIM(LEADING '0123456789:. ' FROM SUBSTRING(%s, 12))", text)
	local := fmt.Sprintf("REPLACE(TRIM(SUBSTRING(%s, 1, CHAR_LENGTH(%[1]s) - CHAR_LENGTH(%s))), 'T', ' ')", text, written)
	hhmm := fmt.Sprintf("CAST(RPAD(REPLACE(%s, ':', ''), 5, '0') AS INT)", written)
	seconds := fmt.Sprintf("CASE WHEN %s IN ('', 'Z', 'UTC') THEN 0 ELSE %s / 100 * -3600 - MOD(%[2]s, 100) * 60 END", written, hhmm)
	if zone != time.UTC { // CAST has taken the time to be in that zone
		whole := "SUBSTRING(" + local + ", 1, 19)"
		seconds += fmt.Sprintf(" + CASE WHEN %s = '' THEN 0 ELSE TIMESTAMPDIFF(SECOND, CAST(%s AS TIMESTAMP_LTZ(3)), TO_TIMESTAMP_LTZ(%[2]s, 'yyyy-MM-dd HH:mm:ss', 'UTC')) END", written, whole)
	}
	return fmt.Sprintf("CASE WHEN SUBSTRING(%s, 5, 1) <> '-' AND TRY_CAST(%[1]s AS DOUBLE) IS NOT NULL THEN %s ELSE TIMESTAMPADD(SECOND, %s, CAST(%s AS %s)) END",
		text, fromEpoch("CAST("+text+" AS DECIMAL(30,6))", unit), seconds, local, Instant)
}

// fromEpoch converts a DECIMAL(30,6), cutting it to milliseconds.
func fromEpoch(number string, unit *int) string {
	perMillisecond := map[int]string{6: "1000", 3: "1", 0: "0.001", -3: "0.000001"}
	factor := "CASE"
	for places, below := 6, calendar.EpochSecondsBelow; places >= 0; places, below = places-3, below*1000 {
		factor += fmt.Sprintf(" WHEN ABS(%s) < %.0f THEN %s", number, below, perMillisecond[places])
	}
	if factor += " ELSE " + perMillisecond[-3] + " END"; unit != nil {
		factor = perMillisecond[*unit]
	}
	return fmt.Sprintf("CAST(TO_TIMESTAMP_LTZ(CAST(FLOOR(%s * %s) AS BIGINT), 3) AS %s)", number, factor, Instant)
}

// HasFixedOffset reports whether a zone's clocks have not changed since 2000, nor are known to.
func HasFixedOffset(zone *time.Location) (seconds int, isFixed bool) {
	since := time.Date(2000, 1, 1, 0, 0, 0, 0, zone)
	_, seconds = since.Zone()
	_, end := since.ZoneBounds()
	return seconds, end.IsZero() || end.Year() > 2037
}

// HasSummerTime reports whether a zone's clocks are still to change every year.
func HasSummerTime(zone *time.Location) bool {
	_, january := time.Date(2037, 1, 1, 0, 0, 0, 0, zone).Zone()
	_, july := time.Date(2037, 7, 1, 0, 0, 0, 0, zone).Zone()
	return january != july
}

// ZoneName returns the one that Flink knows.
func ZoneName(zone *time.Location) string {
	if name := zone.String(); strings.HasPrefix(name, "+") || strings.HasPrefix(name, "-") {
		return "GMT" + time.Unix(0, 0).In(zone).Format("-07:00")
	}
	return zone.String()
}

func (w Writer) shift(instant string, d calendar.Duration) (string, error) {
	if _, isFixed := HasFixedOffset(w.Zone); d.Days != 0 && !isFixed || d.Months != 0 && w.Zone != time.UTC {
		return "", Refuse("adding days or months in the time zone "+w.Zone.String(), "add hours", "DAY", "DAYS", "MONTH", "MONTHS", "WEEK", "YEAR")
	}
	if d.Months != 0 {
		instant = fmt.Sprintf("TIMESTAMPADD(MONTH, %d, %s)", d.Months, instant)
	}
	sum, err := Shifted(instant, d.Days*calendar.Day+d.Micros)
	return "(" + sum + ")", err
}

// javaPattern turns a format of strftime into a pattern of DATE_FORMAT.
func javaPattern(format string) (pattern string, ok bool) {
	letters := map[byte]string{'Y': "yyyy", 'm': "MM", 'd': "dd", 'H': "HH", 'M': "mm", 'S': "ss"}
	for i := 0; i < len(format); i++ {
		switch {
		case format[i] == '%' && i+1 < len(format) && letters[format[i+1]] != "":
			pattern, i = pattern+letters[format[i+1]], i+1
		case format[i] == 'T':
			pattern += "'T'"
		case strings.IndexByte(" -:/.,_", format[i]) >= 0:
			pattern += format[i : i+1]
		default:
			return "", false
		}
	}
	return pattern, true
}
