package kafka

import (
	"errors"
	"maps"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"stsql/internal/connector"
	"stsql/internal/connector/kafka/client"
	"stsql/internal/connector/kafka/config"
	"stsql/internal/connector/kafka/kafkatest"
)

// listError returns the error of a scan with options, less those that start with one of the prefixes.
func listError(options map[string]string, prefixes ...string) error {
	maps.DeleteFunc(options, func(name, _ string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
	listing, err := newSource(options).List(connector.Request{})
	if err == nil {
		listing.Close()
	}
	return err
}

func TestMistypedTopic(t *testing.T) {
	c := newCluster(t, 1, kfake.AllowAutoTopicCreation())
	expectError(t, listError(c.Options("ordres")), false, "there is no topic 'ordres'", "did you mean orders?")
	if c.TopicInfo("ordres") != nil {
		t.Error("the topic was created")
	}
}

func TestUnreachableBroker(t *testing.T) {
	live, dead := newCluster(t, 1), kafkatest.Start(t)
	options := dead.Options(topic)
	dead.Close()
	expectError(t, listError(options), true, "cannot reach the Kafka broker at "+options["brokers"], "refused")
	check(t, listError(live.Options(topic, "brokers", options["brokers"]+","+live.Brokers())))

	web := httptest.NewUnstartedServer(nil)
	defer web.Close()
	go func() {
		if conn, err := web.Listener.Accept(); err == nil {
			_, _ = conn.Write([]byte("HTTP/1.1 400 Bad Request\r\n\r\n"))
			<-t.Context().Done()
			_ = conn.Close()
		}
	}()
	expectError(t, listError(live.Options(topic, "brokers", web.Listener.Addr().String())), false, "not a Kafka broker")
}

func TestSASL(t *testing.T) {
	for _, mechanism := range []string{config.Plain, config.ScramSHA256, config.ScramSHA512} {
		c := kafkatest.StartSASL(t, mechanism)
		c.Create(topic, 1)
		c.Write(topic, 0, orders(0, 2)...)
		expectRows(t, start(t, newSource(c.Options(topic)), connector.Request{}).drain(), ids(0, 2)...)
		err := listError(c.Options(topic, "sasl_password", "mistaken"))
		if err == nil || !strings.Contains(err.Error(), "credentials") || strings.Contains(err.Error(), "mistaken") {
			t.Errorf("%s: got %v", mechanism, err)
		}
		expectError(t, listError(c.Options(topic), "sasl"), true, "sasl_username")
	}
}

// A broker ends a SASL session that has outlived connections.max.reauth.ms by hanging up at its next request.
func TestExpiredSessionIsNoFailure(t *testing.T) {
	c := kafkatest.StartSASL(t, config.Plain)
	c.Create(topic, 1)
	cluster := must(client.New(must(config.Parse(c.Options(topic)))))
	defer cluster.Close()
	must(cluster.Topic(t.Context(), topic))
	c.ControlKey(kmsg.Metadata.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) { return nil, errors.New("expired"), true })
	_, err := cluster.Topic(t.Context(), topic)
	check(t, err)
}

func TestTLS(t *testing.T) {
	c := kafkatest.StartTLS(t)
	c.Create(topic, 1)
	c.Write(topic, 0, orders(0, 2)...)
	expectRows(t, start(t, newSource(c.Options(topic)), connector.Request{}).drain(), ids(0, 2)...)
	expectError(t, listError(c.Options(topic), "tls_ca"), false, "certificate", "tls_ca")
	expectError(t, listError(c.Options(topic, "tls_ca", "missing.pem")), false, "cannot read tls_ca")
	for _, without := range [][]string{{"tls"}, {"tls_cert", "tls_key"}} {
		// The broker may hang up before its reason has been read.
		if err := listError(c.Options(topic), without...); err == nil || !strings.Contains(err.Error(), "tls") {
			t.Errorf("without %v: got %v", without, err)
		}
	}
}

func TestTopics(t *testing.T) {
	c := newCluster(t, 3, kfake.NumBrokers(2))
	c.Create("empty", 1)
	c.Write(topic, 0, orders(0, 5)...)
	c.Write(topic, 2, orders(0, 3)...)
	check(t, c.DeleteRecords(topic, 0, 1))
	got := must(Topics(t.Context(), map[string]string{"brokers": c.Brokers()}))
	if want := []Topic{{"empty", 1, 0}, {topic, 3, 7}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
