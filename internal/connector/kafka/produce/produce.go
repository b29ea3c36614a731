// Package produce writes rows to a Kafka topic, exactly once for those who read it committed.
//
// Each Part is one transaction, which also commits the Part's number as an offset of a consumer
// group. The group and the transactional ID have one name, made of the writer's ID.
package produce

import (
	"context"
	"slices"
	"time"

	"stsql/internal/column"
	"stsql/internal/connector/kafka/config"
	"stsql/internal/diag"
	"stsql/internal/sink"
	"stsql/internal/sink/spool"
)

// namePrefix starts the names of transactional IDs and groups, so that one ACL can cover them.
const namePrefix = "stsql-"

type topicSink struct {
	config *config.Config
	// patience is how long the brokers may take to make any progress.
	patience time.Duration
}

// New returns the sink that a Kafka connector's options describe. It touches neither the network nor the disk.
func New(options map[string]string) (sink.Sink, error) {
	c, err := config.Parse(options)
	if err != nil {
		return nil, err
	}
	return &topicSink{config: c, patience: 30 * time.Second}, nil
}

func (s *topicSink) Open(ctx context.Context, request sink.Request) (sink.Writer, error) {
	key, err := s.config.KeyColumns(request.Fields, request.Key)
	if err != nil {
		return nil, err
	}
	encoder, err := newEncoder(s.config, request.Fields, key, request.Zone)
	if err == nil {
		err = encoder.register(ctx, s.config.Registry)
	}
	if err != nil {
		return nil, err
	}
	w, err := spool.Open(ctx, request, &target{topicSink: s, name: namePrefix + request.ID, encoder: encoder})
	if err != nil || len(request.Key) != 1 {
		return w, err
	}
	return keyedWriter{Writer: w, column: key[0], name: request.Fields[key[0]].Name}, nil
}

// keyedWriter refuses a row of a table that would be a record with no key, which nothing could
// replace or delete. It does so before the row is stored, and so bound to be published.
type keyedWriter struct {
	sink.Writer
	column int
	name   string
}

func (w keyedWriter) Write(b *column.Batch) error {
	if nulls := b.Columns[w.column].Nulls; slices.Contains(nulls[:min(len(nulls), b.Rows)], true) {
		return diag.Errorf("the primary key %s of a table in Kafka cannot be NULL", w.name).
			Hintf("leave such rows out with WHERE, or give them a key with COALESCE")
	}
	return w.Writer.Write(b)
}
