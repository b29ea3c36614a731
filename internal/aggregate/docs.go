package aggregate

import (
	"maps"
	"slices"
)

// Doc describes an aggregate to users.
type Doc struct{ Signature, Summary string }

const rowOrder = " Rows are in order of event time if they have a watermark, and else as they were read; ORDER BY after the arguments gives another order."

// Docs describes each aggregate, by name.
var Docs = map[string]Doc{
	"count": {"count(*), count(x)", "The number of rows, or of values that are not NULL."},
	"sum":   {"sum(number)", "The total; exact unless the numbers are DOUBLE."},
	"avg":   {"avg(number)", "The mean, as a DOUBLE."},
	"min":   {"min(x)", "The least value."},
	"max":   {"max(x)", "The greatest value."},

	"bool_and": {"bool_and(condition)", "Whether all the values are true."},
	"bool_or":  {"bool_or(condition)", "Whether any value is true."},

	"first_value": {"first_value(x)", "The first value." + rowOrder},
	"last_value":  {"last_value(x)", "The last value." + rowOrder},
	"arg_min":     {"arg_min(x, key)", "The x of the row with the least key; of several, the first."},
	"arg_max":     {"arg_max(x, key)", "The x of the row with the greatest key; of several, the first."},
	"string_agg":  {"string_agg(x) or string_agg(x, separator)", "The values as one text, with a constant separator between them: by default a comma." + rowOrder},
	"array_agg":   {"array_agg(x)", "The values as an ARRAY." + rowOrder},

	"variance":    {"variance(number)", "The same as var_samp."},
	"var_samp":    {"var_samp(number)", "The variance of a sample; NULL for one value."},
	"var_pop":     {"var_pop(number)", "The variance of a whole population."},
	"stddev":      {"stddev(number)", "The same as stddev_samp."},
	"stddev_samp": {"stddev_samp(number)", "The standard deviation of a sample; NULL for one value."},
	"stddev_pop":  {"stddev_pop(number)", "The standard deviation of a whole population."},

	"median":          {"median(number)", "The middle value, or the mean of the middle two, as a DOUBLE."},
	"percentile_cont": {"percentile_cont(number, fraction)", "The value at a constant fraction, from 0 to 1, of the way through the sorted values. Between two, it is interpolated."},

	"approx_percentile":     {"approx_percentile(number, fraction)", "Like percentile_cont, in bounded memory: values are rounded to three significant digits, and so by at most 0.5%."},
	"approx_count_distinct": {"approx_count_distinct(x)", "About how many different values there are, in bounded memory. Above 1,024 its standard error is 1.2%."},
}

// Names lists the aggregates.
func Names() []string { return slices.Sorted(maps.Keys(Docs)) }
