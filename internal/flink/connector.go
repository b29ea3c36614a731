package flink

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"stsql/catalog"
	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/flink/dialect"
)

type option struct{ name, value string }

// connection is the WITH of a table, and what its format means for the columns.
type connection struct {
	options []option
	// isByPosition says that all stored columns must be declared, and isTyped that they are a database's.
	isByPosition, isTyped, isFolder, isPrinted bool
	epochUnit                                  *int
}

func (c *connection) set(name, value string) { c.options = append(c.options, option{name, value}) }

func isDatabase(stream *catalog.Stream) bool {
	return stream != nil && (stream.Options["connector"] == "postgres" || stream.Options["connector"] == "mysql")
}

// knownOptions has, by connector, those that are translated or that mean nothing in Flink.
var knownOptions = map[string]string{
	"file":     "path format delimiter header timestamp_unit roll_size roll_interval",
	"kafka":    "brokers topic start format delimiter key group timestamp_unit tls tls_ca sasl_username sasl_password sasl_mechanism",
	"postgres": "url table password lookup refresh cache_rows cache_ttl",
	"mysql":    "url table password lookup refresh cache_rows cache_ttl",
}

var optionAlternatives = map[string]string{
	"follow":           "leave it out to read the files once, or send the lines to a topic",
	"timestamp_format": "write times in ISO 8601, or as epoch numbers",
	"tls_cert":         "log in with SASL, or leave it out and add the keystore to the exported script",
}

func (t *translator) connect(stream *catalog.Stream, writes bool) (c connection, err error) {
	options, err := t.session.ConnectorOptions(stream)
	if err != nil {
		return c, err
	}
	connector := options["connector"]
	if connector == "" {
		return c, dialect.Refuse(stream.Name+", whose rows stsql keeps itself,", "give it a connector such as 'kafka' or 'postgres', or make it a view")
	} else if knownOptions[connector] == "" {
		return c, dialect.Refuse("the connector "+connector, "use 'kafka', 'file', 'postgres' or 'mysql'", "CONNECTOR")
	}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		isWrittenUnit := writes && name == "timestamp_unit"
		if isWrittenUnit || !slices.Contains(strings.Fields("connector on_error max_future idle_timeout advance_when_idle "+knownOptions[connector]), name) {
			return c, dialect.Refuse("the option "+name, cmp.Or(optionAlternatives[name], "leave it out, or convert the data in a job that stays in stsql"), strings.ToUpper(name))
		}
	}
	if unit := options["timestamp_unit"]; unit != "" {
		places, known := map[string]int{"s": 6, "ms": 3, "us": 0, "ns": -3}[strings.ToLower(unit)]
		if c.epochUnit = &places; !known {
			return c, dialect.Refuse("timestamp_unit = '"+unit+"'", optionAlternatives["timestamp_format"], "TIMESTAMP_UNIT")
		}
	}
	switch connector {
	case "file":
		err = t.connectFile(&c, stream, options, writes)
	case "kafka":
		err = t.connectKafka(&c, stream, options, writes)
	default:
		err = t.connectDatabase(&c, stream, options)
	}
	return c, err
}

func (t *translator) connectFile(c *connection, stream *catalog.Stream, options map[string]string, writes bool) error {
	path := options["path"]
	suffix := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	named := map[string]string{"json": "json", "jsonl": "json", "ndjson": "json", "csv": "csv", "tsv": "tsv", "raw": "raw"}
	format := strings.ToLower(cmp.Or(options["format"], suffix))
	folder, name := filepath.Split(path)
	isGlob := strings.ContainsAny(name, "*?")
	switch c.isFolder = suffix == "" || isGlob; {
	case stream.PrimaryKey != nil:
		return dialect.Refuse("a table in a file", "keep its rows in PostgreSQL, MySQL or a topic", "CONNECTOR")
	case strings.ContainsAny(folder, "*?") || strings.Contains(path, "["):
		return dialect.Refuse("a path with wildcards in its folders, or with brackets", "name one folder, and use only * and ?", "PATH")
	case writes && !c.isFolder:
		return dialect.Refuse("writing to one file", "name a folder, with no dot in its name", "PATH")
	case format == "" && writes:
		format = "json"
	case format == "":
		return dialect.Refuse("telling the format from the files", "add format = 'json' or 'csv'", "PATH")
	}
	if format = cmp.Or(named[format], format); (format == "csv" || format == "tsv") && !strings.EqualFold(options["header"], "false") {
		return dialect.Refuse("a CSV file that may have a header", "use files with none, and say header = false; or use JSON Lines", "HEADER", "PATH")
	}
	c.set("connector", "filesystem")
	if isGlob {
		folder = strings.TrimSuffix(fileURL(stream.Dir, folder), "/")
		c.set("path", folder)
		c.set("source.path.regex-pattern", globPattern(folder, name))
	} else if c.set("path", fileURL(stream.Dir, path)); writes {
		c.setRolling(options["roll_size"], options["roll_interval"])
	}
	return c.setFormat("format", format, options["delimiter"])
}

// globPattern returns a regular expression for the paths of the files that match in a folder. Flink matches them without scheme and host.
func globPattern(folderURL, glob string) string {
	_, hostAndPath, _ := strings.Cut(folderURL, "://")
	_, folder, _ := strings.Cut(hostAndPath+"/", "/")
	return "/" + regexp.QuoteMeta(folder) + strings.NewReplacer(`\*`, "[^/]*", `\?`, "[^/]").Replace(regexp.QuoteMeta(glob))
}

// setRolling makes a file visible at each checkpoint, unless the options say otherwise.
func (c *connection) setRolling(size, interval string) {
	if bytes, ok := convert.ParseSize(size); ok {
		c.set("sink.rolling-policy.file-size", fmt.Sprint(bytes, " bytes"))
	}
	every := "1 s"
	if d, err := calendar.ParseDuration(interval); err == nil {
		every = milliseconds(d.Longest())
	}
	if size == "" || interval != "" {
		c.set("sink.rolling-policy.rollover-interval", every)
		c.set("sink.rolling-policy.check-interval", "1 s")
	}
}

// setFormat sets the option that names a format, and that format's own.
func (c *connection) setFormat(option, format, delimiter string) error {
	prefix := strings.TrimSuffix(option, "format")
	switch format {
	case "json":
		c.setJSON(option, format)
	case "csv", "tsv":
		if delimiter = cmp.Or(delimiter, map[string]string{"csv": ",", "tsv": `\t`}[format]); delimiter == "\t" || strings.EqualFold(delimiter, "tab") {
			delimiter = `\t`
		}
		c.isByPosition = true
		c.set(option, "csv")
		c.set(prefix+"csv.field-delimiter", delimiter)
		c.set(prefix+"csv.null-literal", "")
		c.set(prefix+"csv.write-bigdecimal-in-scientific-notation", "false")
	case "raw":
		c.isByPosition = true
		c.set(option, format)
	default:
		return dialect.Refuse("the format "+format, "use json, csv, tsv or raw", "FORMAT", "PATH")
	}
	return nil
}

func (c *connection) setJSON(option, format string) {
	prefix := strings.TrimSuffix(option, "format") + format
	c.set(option, format)
	c.set(prefix+".timestamp-format.standard", "ISO-8601")
	c.set(prefix+".encode.decimal-as-plain-number", "true")
}

func (t *translator) connectDatabase(c *connection, stream *catalog.Stream, options map[string]string) error {
	address, err := url.Parse(options["url"])
	if err != nil {
		return dialect.Refuse("this url", "write it like postgres://user@host:5432/database", "URL")
	}
	scheme, query := "postgresql", address.Query()
	if options["connector"] == "mysql" {
		scheme = "mysql"
	}
	for name := range query {
		if scheme == "mysql" || name != "sslmode" && name != "sslrootcert" {
			return dialect.Refuse("the parameter "+name+" of a url", "leave it out, and add the JDBC driver's own to the exported script", "URL")
		}
	}
	if scheme == "postgresql" {
		query.Set("stringtype", "unspecified") // so that a VARCHAR also fills a uuid or an enum
	}
	password, _ := address.User.Password()
	c.isTyped = true
	c.set("connector", "jdbc")
	c.set("url", "jdbc:"+(&url.URL{Scheme: scheme, Host: address.Host, Path: address.Path, RawQuery: query.Encode()}).String())
	c.set("table-name", options["table"])
	if user := address.User.Username(); user != "" {
		c.set("username", user)
		c.set("password", t.secret(stream, "password", cmp.Or(options["password"], password)))
	}
	return nil
}

var onlyVariable = regexp.MustCompile(`^\$\{\w+\}$`)

// secret returns what to write for a password, given the option that may have it.
func (t *translator) secret(stream *catalog.Stream, option, password string) string {
	if password == "" {
		return ""
	} else if t.RevealsSecrets {
		t.script.Secrets = append(t.script.Secrets, password)
		return password
	}
	variable := stream.Options[option]
	if !onlyVariable.MatchString(variable) {
		variable = "${" + strings.ToUpper(plainName(stream.Name)) + "_PASSWORD}"
	}
	t.warnf("the script has %s in place of the password of %s; fill that in, as envsubst does, or use stsql flink submit", variable, stream.Name)
	return variable
}

// storedType returns that of a column in a table.
func (t *translator) storedType(c connection, of column.Type) (string, error) {
	switch {
	case c.isPrinted:
	case of == column.Bytes && !c.isTyped && !slices.Contains(c.options, option{"format", "raw"}):
		return "", dialect.Refuse("a BYTES column in JSON or CSV", "declare it as VARCHAR", "BYTES")
	case of.IsNested() && (c.isByPosition || c.isTyped):
		return "", dialect.Refuse("a nested column outside JSON", "store its members as columns", "ARRAY", "ROW")
	case of == column.Timestamp && c.isTyped && t.zone != time.UTC:
		return "", dialect.Refuse("a TIMESTAMP in a database, outside UTC", "give this job WITH (time_zone = 'UTC')", "TIMESTAMP")
	case of == column.Timestamp && c.isTyped:
		return "TIMESTAMP(6)", nil
	}
	return dialect.Type(of)
}

// typeOfUnread returns the type with which to declare a column that only has to be there.
func (c connection) typeOfUnread(of column.Type) string {
	if c.isTyped {
		return strings.Replace(mustType(of), dialect.Instant, "TIMESTAMP(6)", 1)
	}
	return "STRING"
}
