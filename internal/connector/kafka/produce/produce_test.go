package produce

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"stsql/internal/column"
	"stsql/internal/connector/kafka/config"
	"stsql/internal/connector/kafka/kafkatest"
)

func TestValues(t *testing.T) {
	fields := []column.Field{{Name: "s", Type: column.Varchar}, {Name: "ts", Type: column.Timestamp}, {Name: "d", Type: column.Decimal(5, 2)}}
	rows := []string{"a \"b\",\nc|2026-01-01 10:00:00.000123|1.5", "|NULL|NULL", "NULL|1969-12-31 23:59:59.5|0"}
	for _, c := range []struct{ options, want []string }{
		{[]string{"format", "json"}, []string{
			`{"s":"a \"b\",\nc","ts":"2026-01-01T10:00:00.000123Z","d":1.50}`, `{"s":"","ts":null,"d":null}`, `{"s":null,"ts":"1969-12-31T23:59:59.500Z","d":0.00}`,
		}},
		{nil, []string{"\"a \"\"b\"\",\nc\",2026-01-01T10:00:00.000123Z,1.50", `"",,`, ",1969-12-31T23:59:59.500Z,0.00"}},
		{[]string{"format", "tsv", "timestamp_unit", "s"}, []string{"\"a \"\"b\"\",\nc\"\t1767261600\t1.50", "\"\"\t\t", "\t-1\t0.00"}},
		{[]string{"timestamp_unit", "ns"}, []string{"\"a \"\"b\"\",\nc\",1767261600000123000,1.50", `"",,`, ",-500000000,0.00"}},
		{[]string{"timestamp_format", "%d/%m/%Y %H:%M"}, []string{"\"a \"\"b\"\",\nc\",01/01/2026 12:00,1.50", `"",,`, ",01/01/1970 01:59,0.00"}},
	} {
		t.Run(strings.Join(c.options, " "), func(t *testing.T) {
			j := start(t, 1, c.options...)
			j.request.Fields, j.request.Zone = fields, time.FixedZone("", 2*3600)
			w := j.open()
			j.publish(w, rows[:1]...)
			j.publish(w, rows[1:]...)
			j.expect("NULL="+c.want[0], "NULL="+c.want[1], "NULL="+c.want[2])
		})
	}
}

func TestAnEmptyValueIsNoTombstone(t *testing.T) {
	j := start(t, 1, "key", "k")
	j.request.Fields = pairFields[:1]
	j.publish(j.open(), "", "NULL")
	j.expect(`=""`, "NULL=")
}

func TestKeysGoWhereJavaPutsThemAndKeepTheirOrder(t *testing.T) {
	partitions := []int{0, 1, 2, 3, 4, 5, 6}
	j := start(t, len(partitions), "key", "k")
	random := rand.New(rand.NewPCG(1, 2))
	w := j.open()
	want := map[int][]string{}
	for part := range 3 {
		var rows []string
		for i := range 500 {
			key := strings.Repeat("é", random.IntN(4)) + fmt.Sprint(random.IntN(30))
			rows = append(rows, fmt.Sprintf("%s|%d.%d", key, part, i))
			p := kafkago.Murmur2Balancer{}.Balance(kafkago.Message{Key: []byte(key)}, partitions...)
			want[p] = append(want[p], fmt.Sprintf("%s,%d.%d", key, part, i))
		}
		j.publish(w, rows...)
	}
	got := map[int][]string{}
	for _, r := range j.cluster.Read("out") {
		got[int(r.Partition)] = append(got[int(r.Partition)], string(r.Value))
	}
	if !maps.EqualFunc(got, want, slices.Equal) {
		t.Errorf("the partitions have\n%v, want\n%v", got, want)
	}
}

func TestPartsWithNoKeysTakeTurnsAtThePartitions(t *testing.T) {
	j := start(t, 3)
	w := j.open()
	for _, part := range []string{"a", "b", "c"} {
		j.publish(w, part+"|1", part+"|2")
	}
	var partitions [3]string
	for _, r := range j.cluster.Read("out") {
		partitions[r.Partition] += string(r.Value) + " "
	}
	if slices.Sort(partitions[:]); partitions != [3]string{"a,1 a,2 ", "b,1 b,2 ", "c,1 c,2 "} {
		t.Errorf("the partitions have %q", partitions)
	}
}

func TestTablesAreUpsertsAndTombstones(t *testing.T) {
	rows := []string{"a|1", "~a|1", "a|2", "~a|2", "b|1", "~b|1", "~c|1", "c|2", "~c|2"}
	for size := 1; size <= len(rows); size++ {
		j := start(t, 1)
		j.request.Key = []int{0}
		w := j.open()
		for some := range slices.Chunk(rows, size) {
			j.must(w.Write(j.batch(some...)))
		}
		j.publish(w)
		j.publish(w, "~d|1")
		j.expect("a=a,1", "a=a,2", "a=NULL", "b=b,1", "b=NULL", "c=c,2", "c=NULL", "d=NULL")
	}
}

func TestAKeyOfSeveralColumnsDoesNotDependOnTheZone(t *testing.T) {
	j := start(t, 1)
	j.request.Fields = []column.Field{{Name: "ts", Type: column.Timestamp}, {Name: "n", Type: column.Int}}
	j.request.Key, j.request.Zone = []int{0, 1}, time.FixedZone("", -5*3600)
	j.publish(j.open(), "~2026-01-01 10:00:00|7")
	j.expect(`{"ts":"2026-01-01T10:00:00Z","n":7}=NULL`)
}

func TestATableNeedsItsKey(t *testing.T) {
	j := start(t, 1)
	j.request.Key = []int{0}
	j.expectError(j.open().Write(j.batch("a|1", "NULL|2")), lasting, "primary key k")
}

func TestSecureBrokers(t *testing.T) {
	clusters := map[string]*kafkatest.Cluster{"TLS": kafkatest.StartTLS(t)}
	for _, mechanism := range []string{config.Plain, config.ScramSHA256, config.ScramSHA512} {
		clusters[mechanism] = kafkatest.StartSASL(t, mechanism)
	}
	for name, cluster := range clusters {
		t.Run(name, func(t *testing.T) {
			cluster.Create("out", 1)
			j := newJob(t, cluster)
			j.publish(j.open(), "a|1")
			j.expect("NULL=a,1")

			wrong := "sasl_password"
			if name == "TLS" {
				wrong = "tls_ca"
				delete(j.options, wrong)
			}
			// At a wrong password the fake hangs up, where Kafka answers like this.
			cluster.ControlKey(kmsg.SASLAuthenticate.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
				cluster.KeepControl()
				response := request.ResponseKind().(*kmsg.SASLAuthenticateResponse)
				response.ErrorCode = kerr.SaslAuthenticationFailed.Code
				return response, nil, true
			})
			_, err := j.tryOpen()
			j.expectError(err, lasting, wrong)
		})
	}
}
