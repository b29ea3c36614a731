package file

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"stsql/internal/calendar"
	"stsql/internal/connector/file/write"
	"stsql/internal/diag"
	"stsql/internal/format/debezium"
)

// options are a stream's WITH options, checked.
type options struct {
	path        string
	format      format
	delimiter   byte // 0 if it is to be sniffed
	noHeader    bool
	epochUnit   *int
	layout      *calendar.Layout
	follow      bool
	startsAtEnd bool
	decimals    debezium.Decimals
	// files matters only for writing.
	files write.Layout
}

var optionNames = []string{
	"path", "format", "delimiter", "header", "timestamp_unit", "timestamp_format", "follow", "start",
	"roll_size", "roll_interval", "partition_by", "decimal_handling", "connector", "on_error",
}

// epochUnits has the length of each unit in microseconds, as a power of ten.
var epochUnits = map[string]int{"s": 6, "ms": 3, "us": 0, "ns": -3}

func parseOptions(given map[string]string) (options, error) {
	var o options
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if err := o.set(strings.ToLower(name), given[name]); err != nil {
			return o, err
		}
	}
	if o.format == jsonFormat && o.isDelimited() {
		return o, diag.Errorf("the options delimiter and header do not apply to the format json")
	}
	if o.startsAtEnd && !o.follow {
		return o, diag.Errorf("start = 'latest' would skip every row of a file that is not followed").Hintf("add follow = true")
	}
	return o, o.checkBinary()
}

// isDelimited reports whether an option was given that only CSV and TSV have.
func (o *options) isDelimited() bool { return o.delimiter != 0 || o.noHeader }

// scheme returns that of a path which is a URL, or "".
func (o *options) scheme() string {
	if scheme, _, isURL := strings.Cut(o.path, "://"); isURL && !strings.Contains(scheme, "/") {
		return scheme
	}
	return ""
}

func (o *options) set(name, value string) (err error) {
	switch name {
	case "connector", "on_error":
	case "path":
		o.path = value
	case "format":
		o.format, err = parseFormat(strings.ToLower(value))
	case "delimiter":
		o.delimiter, err = parseDelimiter(value)
	case "header":
		var header bool
		header, err = parseBoolean(name, value)
		o.noHeader = !header
	case "timestamp_unit":
		unit, known := epochUnits[strings.ToLower(value)]
		if !known {
			return diag.Errorf("the option timestamp_unit is 's', 'ms', 'us' or 'ns', not %s", diag.Quote(value))
		}
		o.epochUnit = &unit
	case "timestamp_format":
		o.layout, err = calendar.ParseLayout(value)
	case "follow":
		o.follow, err = parseBoolean(name, value)
	case "start":
		if o.startsAtEnd = strings.EqualFold(value, "latest"); !o.startsAtEnd && !strings.EqualFold(value, "earliest") {
			return diag.Errorf("the option start of a file is 'earliest' or 'latest', not %s", diag.Quote(value))
		}
	case "decimal_handling":
		o.decimals, err = debezium.ParseDecimals(value)
	case "roll_size":
		o.files.RollSize, err = parseRollSize(value)
	case "roll_interval":
		o.files.RollInterval, err = parseRollInterval(value)
	case "partition_by":
		o.files.PartitionBy, err = parsePartitionBy(value)
	default:
		return diag.Errorf("unknown option %s", name).Hintf("the options are %s", diag.List(optionNames)).Suggest(name, optionNames)
	}
	return err
}

func parseBoolean(name, value string) (bool, error) {
	isTrue := strings.EqualFold(value, "true")
	if !isTrue && !strings.EqualFold(value, "false") {
		return false, diag.Errorf("the option %s is true or false, not %s", name, diag.Quote(value))
	}
	return isTrue, nil
}

func parseDelimiter(value string) (byte, error) {
	if value == `\t` || strings.EqualFold(value, "tab") {
		return '\t', nil
	}
	if len(value) != 1 || value[0] >= utf8.RuneSelf || strings.ContainsAny(value, "\"\r\n\x00") {
		return 0, diag.Errorf("cannot use %s as a delimiter", diag.Quote(value)).
			Hintf(`a delimiter is one ASCII character other than a quote or a line end, or '\t' for a tab`)
	}
	return value[0], nil
}
