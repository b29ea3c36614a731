package file

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"stsql/internal/calendar"
	"stsql/internal/connector/file/write"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/format/csv"
	"stsql/internal/format/debezium"
	"stsql/internal/format/output"
)

// options are a stream's WITH options, checked.
type options struct {
	path      string
	format    format
	charset   encoding.Encoding // nil if it is to be told from the bytes
	multiline *bool
	// given is for delimited text, and csvOption the name of an option that only that has.
	given     csv.Given
	csvOption string
	// readingOption is the name of one that would misread what a sink writes.
	readingOption string
	// mayBeRaw says that the stream's columns allow a log to be read as lines.
	mayBeRaw    bool
	epochUnit   *int
	layout      *calendar.Layout
	follow      bool
	startsAtEnd bool
	decimals    debezium.Decimals
	// files matters only for writing.
	files write.Layout
}

var optionNames = []string{
	"path", "format", "encoding", "multiline", "delimiter", "header", "skip_lines", "quoted", "null_string", "keep_empty_rows",
	"decimal_separator", "date_order", "timestamp_unit", "timestamp_format", "follow", "start",
	"roll_size", "roll_interval", "partition_by", "compression", "decimal_handling", "connector", "on_error",
}

// IsOption reports whether a stream of files has an option of that name.
func IsOption(name string) bool { return slices.Contains(optionNames, strings.ToLower(name)) }

// epochUnits has the length of each unit in microseconds, as a power of ten.
var epochUnits = map[string]int{"s": 6, "ms": 3, "us": 0, "ns": -3, "spreadsheet": convert.SpreadsheetDays}

var dateOrders = map[string]calendar.Orders{"dmy": calendar.DayFirst, "mdy": calendar.MonthFirst, "ymd": calendar.YearFirst}

func parseOptions(given map[string]string) (options, error) {
	var o options
	o.given.Loose = true
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if err := o.set(strings.ToLower(name), given[name]); err != nil {
			return o, err
		}
	}
	if err := o.checkFormat(o.format); err != nil {
		return o, err
	}
	if o.startsAtEnd && !o.follow {
		return o, diag.Errorf("start = 'latest' would skip every row of a file that is not followed").Hintf("add follow = true")
	}
	return o, o.checkBinary()
}

// checkFormat refuses an option that a format, which may be unknown, does not have.
func (o *options) checkFormat(f format) error {
	switch {
	case o.csvOption != "" && (f == jsonFormat || f == rawFormat):
		return diag.Errorf("the option %s does not apply to the format %s", o.csvOption, f)
	case o.multiline != nil && f != "" && f != jsonFormat:
		return diag.Errorf("the option multiline does not apply to the format %s", f)
	}
	return nil
}

// parser returns one that reads times as the options say. Zone may be nil.
func (o *options) parser(zone *time.Location) convert.Parser {
	p := convert.NewParser(cmp.Or(zone, time.UTC))
	p.EpochUnit, p.Layout = o.epochUnit, o.layout
	return *p
}

// scheme returns that of a path which is a URL, or "".
func (o *options) scheme() string {
	if scheme, _, isURL := strings.Cut(o.path, "://"); isURL && !strings.Contains(scheme, "/") {
		return scheme
	}
	return ""
}

func (o *options) set(name, value string) (err error) {
	if slices.Contains([]string{"encoding", "multiline", "skip_lines", "quoted", "null_string", "decimal_separator"}, name) {
		o.readingOption = name
	}
	switch name {
	case "compression":
		if o.files.Compression = strings.ToLower(value); output.Compressions[o.files.Compression] == "" {
			return diag.Errorf("the option compression is 'gzip' or 'zstd', not %s", diag.Quote(value))
		}
	case "connector", "on_error":
	case "path":
		o.path = value
	case "format":
		o.format, err = parseFormat(strings.ToLower(value))
	case "encoding":
		if o.charset, err = htmlindex.Get(value); err != nil {
			return diag.Errorf("unknown encoding %s", diag.Quote(value)).Hintf("common ones are utf-8, utf-16, windows-1252, windows-1250, windows-1251, shift_jis and gbk")
		}
	case "multiline":
		o.multiline = new(bool)
		*o.multiline, err = parseBoolean(name, value)
	case "delimiter", "header", "skip_lines", "quoted", "null_string", "keep_empty_rows", "decimal_separator":
		o.csvOption, err = name, setDialect(&o.given, name, value)
	case "date_order":
		if o.given.Orders = dateOrders[strings.ToLower(value)]; o.given.Orders == 0 {
			return diag.Errorf("the option date_order is 'dmy', 'mdy' or 'ymd', not %s", diag.Quote(value))
		}
	case "timestamp_unit":
		unit, known := epochUnits[strings.ToLower(value)]
		if !known {
			return diag.Errorf("the option timestamp_unit is 's', 'ms', 'us', 'ns' or 'spreadsheet', not %s", diag.Quote(value))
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

func setDialect(given *csv.Given, name, value string) (err error) {
	var isTrue bool
	switch name {
	case "delimiter":
		given.Delimiter, err = csv.ParseDelimiter(value)
	case "header":
		given.HasHeader, err = parseBoolean(name, value)
		given.NoHeader = !given.HasHeader
	case "skip_lines":
		if given.Skip, err = strconv.Atoi(value); err != nil || given.Skip < 0 || given.Skip > math.MaxInt32 {
			return diag.Errorf("the option skip_lines is a number of lines, not %s", diag.Quote(value))
		}
		given.SkipIsGiven = true
	case "quoted":
		isTrue, err = parseBoolean(name, value)
		given.Unquoted = !isTrue
	case "null_string":
		given.Null = value
	case "keep_empty_rows":
		given.KeepsEmptyRows, err = parseBoolean(name, value)
	case "decimal_separator":
		if value != "." && value != "," {
			return diag.Errorf("the option decimal_separator is '.' or ',', not %s", diag.Quote(value))
		}
		given.Decimal = value[0]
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
