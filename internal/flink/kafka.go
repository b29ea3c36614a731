package flink

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"stsql/catalog"
	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/connector/kafka/config"
	"stsql/internal/flink/dialect"
	"stsql/planner"
)

// loginModules is the package of those in Flink's connector, which has its own copy of Kafka's client.
const loginModules = "org.apache.flink.kafka.shaded.org.apache.kafka.common.security."

func (t *translator) connectKafka(c *connection, stream *catalog.Stream, options map[string]string, writes bool) error {
	topic, err := config.Parse(options)
	if err != nil {
		return err
	}
	isTable := stream.PrimaryKey != nil
	c.set("connector", map[bool]string{false: "kafka", true: "upsert-kafka"}[isTable])
	c.set("topic", topic.Topic)
	c.set("properties.bootstrap.servers", strings.Join(topic.Brokers, ","))
	t.addSecurity(c, stream, topic)
	if writes {
		c.set("sink.delivery-guarantee", "exactly-once")
		c.set("sink.transactional-id-prefix", "flink-"+t.name+"-"+topic.Topic)
		c.set("properties.transaction.timeout.ms", "900000") // the most that brokers allow by default
	} else if c.set("properties.isolation.level", "read_committed"); topic.Group != "" {
		c.set("properties.group.id", topic.Group)
	}
	if !isTable && (!writes || len(topic.Key) == 0) {
		return c.setFormat("format", string(topic.Format), options["delimiter"])
	}
	key, err := topic.KeyColumns(stream.Stored(), stream.KeyPlaces())
	if err == nil {
		err = setKey(c, stream, key)
	}
	if err != nil {
		return err
	}
	return c.setFormat("value.format", string(topic.Format), options["delimiter"])
}

// setKey writes keys with the bytes that stsql gives them, so that they go to the same partitions and replace the same records.
func setKey(c *connection, stream *catalog.Stream, key []int) error {
	var names []string
	fields := stream.Stored()
	for _, i := range key {
		if t := fields[i].Type; t != column.Varchar && !t.IsInteger() {
			return dialect.Refuse("a record key of the type "+t.String(), "use VARCHAR or integer columns as the key", "KEY")
		}
		names = append(names, fields[i].Name)
	}
	switch {
	case len(key) > 1:
		c.set("key.format", "json")
	case fields[key[0]].Type == column.Varchar:
		c.set("key.format", "raw")
	default:
		c.set("key.format", "csv")
	}
	if stream.PrimaryKey == nil {
		c.set("key.fields", strings.Join(names, ";"))
	}
	return nil
}

func (t *translator) addSecurity(c *connection, stream *catalog.Stream, topic *config.Config) {
	protocol := map[bool]string{false: "PLAINTEXT", true: "SSL"}[topic.TLS.Enabled]
	if sasl := topic.SASL; sasl.Mechanism != "" {
		module := loginModules + "scram.ScramLoginModule"
		if sasl.Mechanism == config.Plain {
			module = loginModules + "plain.PlainLoginModule"
		}
		escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
		password := t.secret(stream, "sasl_password", escape(string(sasl.Password)))
		protocol = "SASL_" + protocol
		c.set("properties.sasl.mechanism", sasl.Mechanism)
		c.set("properties.sasl.jaas.config", fmt.Sprintf(`%s required username="%s" password="%s";`, module, escape(sasl.Username), password))
	}
	if protocol != "PLAINTEXT" {
		c.set("properties.security.protocol", protocol)
	}
	if topic.TLS.CA != "" {
		c.set("properties.ssl.truststore.type", "PEM")
		c.set("properties.ssl.truststore.location", strings.TrimPrefix(fileURL("", topic.TLS.CA), "file://"))
	}
}

// addStart says where a scan of a topic starts and ends.
func (t *translator) addStart(c *connection, n *planner.Scan) error {
	if !slices.ContainsFunc(c.options, func(o option) bool { return o.name == "topic" }) {
		return nil
	}
	options, _ := t.session.ConnectorOptions(n.Definition) // connect has read and checked them
	topic, _ := config.Parse(options)
	at, hasTime := topic.Start.Instant(time.Now(), t.zone)
	if t.isBounded {
		c.set("scan.bounded.mode", "latest-offset")
	}
	switch offsets := t.handover.offsetsOf(n); {
	case n.Definition.PrimaryKey != nil && (hasTime || topic.Start.Latest):
		return dialect.Refuse("the option start of a table", "leave it out: Flink reads a table from its first record", "START")
	case n.Definition.PrimaryKey != nil:
	case offsets != nil:
		var places []string
		for partition, offset := range offsets {
			places = append(places, fmt.Sprintf("partition:%d,offset:%d", partition, offset))
		}
		c.set("scan.startup.mode", "specific-offsets")
		c.set("scan.startup.specific-offsets", strings.Join(places, ";"))
	case hasTime:
		c.set("scan.startup.mode", "timestamp")
		c.set("scan.startup.timestamp-millis", fmt.Sprint(at/calendar.Millisecond))
	case topic.Start.Latest:
		c.set("scan.startup.mode", "latest-offset")
	default:
		c.set("scan.startup.mode", "earliest-offset")
	}
	return nil
}
