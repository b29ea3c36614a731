// Package config reads what the Kafka source and sink share: the connector's options, their
// spelling as a URL, and the format of a record's key.
package config

import (
	"maps"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/format/csv"
	"stsql/internal/format/debezium"
)

// Format is how a record's value is written.
type Format string

// The formats.
const (
	JSON     Format = "json"
	CSV      Format = "csv"
	TSV      Format = "tsv"
	Raw      Format = "raw"
	Avro     Format = "avro"
	Debezium Format = debezium.Name
)

// Config is the connector's options, checked.
type Config struct {
	// Brokers are the addresses to ask first, each with its port.
	Brokers []string
	Topic   string
	Start   Start
	// Key names the columns that make a record's key.
	Key    []string
	Format Format
	// Delimiter is that of CSV or TSV.
	Delimiter byte
	// Registry and KeyFormat, which is "avro", "text" or empty, are for Avro.
	Registry  Registry
	KeyFormat string
	Decimals  debezium.Decimals
	// Group is the consumer group to which a job's offsets are committed, if any.
	Group string
	// EpochUnit and Layout are as in convert.Parser.
	EpochUnit *int
	Layout    *calendar.Layout
	TLS       TLS
	SASL      SASL
}

var optionNames = []string{
	"brokers", "topic", "start", "key", "format", "delimiter", "group", "timestamp_unit", "timestamp_format",
	"schema_registry", "schema_registry_username", "schema_registry_password", "schema_registry_ca", "key_format", "decimal_handling",
	"tls", "tls_ca", "tls_cert", "tls_key", "sasl_mechanism", "sasl_username", "sasl_password", "connector", "on_error",
}

// elsewhere has our names for options that other clients spell differently.
var elsewhere = map[string]string{
	"bootstrap.servers": "brokers", "bootstrap_servers": "brokers", "properties.bootstrap.servers": "brokers",
	"group.id": "group", "group_id": "group", "properties.group.id": "group",
	"auto.offset.reset": "start", "scan.startup.mode": "start", "key.fields": "key",
	"schema.registry.url": "schema_registry", "avro-confluent.url": "schema_registry", "key.format": "key_format",
	"ssl": "tls", "username": "sasl_username", "user": "sasl_username", "password": "sasl_password",
}

// epochUnits has the length of each unit in microseconds, as a power of ten.
var epochUnits = map[string]int{"s": 6, "ms": 3, "us": 0, "ns": -3}

var topicName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)

// Parse checks the options of a topic. It touches neither the network nor the disk.
func Parse(options map[string]string) (*Config, error) {
	c, err := ParseCluster(options)
	if err == nil && c.Topic == "" {
		return nil, diag.Errorf("the connector kafka needs the option topic").
			Hintf("add topic = 'orders', or write 'kafka://host:9092/orders'; SHOW TOPICS lists them")
	}
	return c, err
}

// ParseCluster is Parse for options that need not name a topic.
func ParseCluster(options map[string]string) (*Config, error) {
	c := &Config{}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if err := c.set(strings.ToLower(name), options[name]); err != nil {
			return nil, err
		}
	}
	if len(c.Brokers) == 0 {
		return nil, diag.Errorf("the connector kafka needs the option brokers").Hintf("add brokers = 'localhost:9092'")
	}
	if err := c.settleFormat(); err != nil {
		return nil, err
	}
	if err := c.TLS.settle(); err != nil {
		return nil, err
	}
	if err := c.SASL.settle(); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Config) set(name, value string) (err error) {
	switch name {
	case "connector", "on_error":
	case "brokers":
		c.Brokers, err = parseBrokers(value)
	case "topic":
		if c.Topic = value; !topicName.MatchString(value) || value == "." || value == ".." {
			return diag.Errorf("%s is not the name of a topic", diag.Quote(value)).
				Hintf("name one topic, with up to 249 letters, digits, dots, dashes and underscores")
		}
	case "start":
		c.Start, err = parseStart(value)
	case "key":
		c.Key, err = parseKey(value)
	case "format":
		c.Format, err = parseFormat(strings.ToLower(value))
	case "delimiter":
		c.Delimiter, err = csv.ParseDelimiter(value)
	case "group":
		c.Group = value
	case "timestamp_unit":
		unit, known := epochUnits[strings.ToLower(value)]
		if !known {
			return diag.Errorf("the option timestamp_unit is 's', 'ms', 'us' or 'ns', not %s", diag.Quote(value))
		}
		c.EpochUnit = &unit
	case "timestamp_format":
		c.Layout, err = calendar.ParseLayout(value)
	case "tls":
		c.TLS.Enabled, c.TLS.refused = strings.EqualFold(value, "true"), strings.EqualFold(value, "false")
		if !c.TLS.Enabled && !c.TLS.refused {
			return diag.Errorf("the option tls is true or false, not %s", diag.Quote(value))
		}
	case "tls_ca":
		c.TLS.CA = value
	case "tls_cert":
		c.TLS.Cert = value
	case "tls_key":
		c.TLS.Key = value
	case "sasl_mechanism":
		c.SASL.Mechanism = strings.ToUpper(value)
	case "sasl_username":
		c.SASL.Username = value
	case "sasl_password":
		c.SASL.Password = Secret(value)
	case "schema_registry":
		err = c.Registry.setURL(value)
	case "schema_registry_username":
		c.Registry.Username = value
	case "schema_registry_password":
		c.Registry.Password = Secret(value)
	case "schema_registry_ca":
		c.Registry.CA = value
	case "key_format":
		if c.KeyFormat = strings.ToLower(value); c.KeyFormat != "avro" && c.KeyFormat != "text" {
			return diag.Errorf("the option key_format is 'avro' or 'text', not %s", diag.Quote(value))
		}
	case "decimal_handling":
		c.Decimals, err = debezium.ParseDecimals(value)
	default:
		unknown := diag.Errorf("unknown option %s", name)
		if ours, known := elsewhere[name]; known {
			return unknown.Hintf("did you mean %s?", ours)
		}
		return unknown.Hintf("the options are %s", diag.List(optionNames)).Suggest(name, optionNames)
	}
	return err
}

// Describe says what is read or written: "json topic 'orders' at localhost:9092".
func (c *Config) Describe() string {
	return string(c.Format) + " topic '" + c.Topic + "' at " + strings.Join(c.Brokers, ",")
}

// Parser returns a parser of the values in records.
func (c *Config) Parser(zone *time.Location) *convert.Parser {
	parser := convert.NewParser(zone)
	parser.EpochUnit, parser.Layout = c.EpochUnit, c.Layout
	return parser
}

func parseBrokers(list string) (brokers []string, err error) {
	const defaultPort, example = "9092", "write brokers = 'host:9092', with commas between several"
	if strings.ContainsAny(list, "@/?") {
		// The value is not shown, since it may hold a password.
		return nil, diag.Errorf("the option brokers takes addresses, not a URL").Hintf(example)
	}
	for address := range strings.SplitSeq(list, ",") {
		address = strings.TrimSpace(address)
		host, port, err := net.SplitHostPort(address)
		if err != nil {
			host, port, err = net.SplitHostPort(address + ":" + defaultPort)
		}
		if number, bad := strconv.ParseUint(port, 10, 16); err != nil || bad != nil || number == 0 || host == "" || strings.Contains(host, " ") {
			return nil, diag.Errorf("%s is not the address of a broker", diag.Quote(address)).Hintf(example)
		}
		brokers = append(brokers, net.JoinHostPort(host, port))
	}
	return brokers, nil
}

const knownFormats = "the formats are json, csv, tsv, raw, avro and debezium-json"

func parseFormat(name string) (Format, error) {
	switch name {
	case "json", "jsonl", "ndjson":
		return JSON, nil
	case "csv", "tsv", "raw", "avro", debezium.Name:
		return Format(name), nil
	case "parquet", "protobuf":
		return "", diag.Errorf("the format %s is not supported for topics", name).Hintf(knownFormats)
	}
	return "", diag.Errorf("unknown format %s", diag.Quote(name)).Hintf(knownFormats).Suggest(name, []string{"json", "csv", "tsv", "raw", "avro", debezium.Name})
}
