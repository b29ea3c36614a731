// Command consumer prints the values of a topic's records as they arrive, and does nothing else.
// It is the least delay that a reader of Kafka can have.
//
//	consumer BROKER TOPIC
package main

import (
	"context"
	"log"
	"os"

	"github.com/twmb/franz-go/pkg/kgo"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: consumer BROKER TOPIC")
	}
	log.Fatal(consume(os.Args[1], os.Args[2]))
}

func consume(broker, topic string) error {
	// With no group there are no commits or heartbeats, and a fetch returns with its first byte.
	client, err := kgo.NewClient(kgo.SeedBrokers(broker), kgo.ConsumeTopics(topic),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.FetchMinBytes(1))
	if err != nil {
		return err
	}
	defer client.Close()
	var lines []byte
	for {
		fetches := client.PollFetches(context.Background())
		if err := fetches.Err(); err != nil {
			return err
		}
		lines = lines[:0]
		for record := range fetches.RecordsAll() {
			lines = append(append(lines, record.Value...), '\n')
		}
		if _, err := os.Stdout.Write(lines); err != nil {
			return err
		}
	}
}
