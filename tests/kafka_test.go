package tests

import (
	"path/filepath"
	"testing"

	"stsql/internal/connector/kafka/kafkatest"
	"stsql/internal/sqltest"
)

// Each file gets a broker of its own, in this process. It changes its topics, and so is run only once.
func TestKafkaSQL(t *testing.T) {
	files, err := sqltest.Find("kafka")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			cluster := kafkatest.Start(t)
			for topic, partitions := range map[string]int{"events": 2, "totals": 1, "shops": 2, "mixed": 1, "pretty": 1} {
				cluster.Create(topic, partitions)
			}
			cluster.Write("mixed", 0, `{"n": 1}`, `not json`, `{"n": 3}`)
			t.Setenv("BROKERS", cluster.Brokers())
			t.Setenv("REGISTRY", kafkatest.StartRegistry(t, "reader", "hush").URL)
			cluster.Write("pretty", 0, "{\n  \"id\": 1,\r\n  \"buyer\": {\n    \"name\": \"Ada\"\n  },\n  \"tags\": [\n    \"a\"\n  ]\n}\n")
			runFile(t, file, sqltest.Options{Update: *update})
		})
	}
}
