package engine

import (
	"context"
	"maps"
	"slices"

	"stsql/catalog"
	"stsql/internal/connector/kafka"
	"stsql/internal/connector/kafka/config"
	"stsql/internal/diag"
	"stsql/parser/ast"
)

const topicsAdvice = "write SHOW TOPICS FROM 'kafka://localhost:9092', or FROM a stream that reads the cluster"

func (s *Session) showTopics(ctx context.Context, show *ast.ShowTopics, out Output) error {
	cluster, err := s.clusterOf(show.From)
	if err != nil {
		return err
	}
	options, err := s.connectorOptions(cluster)
	if err != nil {
		return err
	}
	topics, err := kafka.Topics(ctx, options)
	if err != nil {
		return err
	}
	var rows [][]any
	for _, topic := range topics {
		var records any
		if topic.Records >= 0 {
			records = topic.Records
		}
		rows = append(rows, []any{topic.Name, topic.Partitions, records})
	}
	return s.writeRows(out, slices.Concat(texts("name"), counts("partitions", "records")), rows)
}

// clusterOf returns a stream of the cluster that from names or, if that is nil, of the only one in use.
func (s *Session) clusterOf(from *ast.Table) (_ *catalog.Stream, err error) {
	if from != nil && from.IsPath {
		stream := &catalog.Stream{Origin: s.origin()}
		stream.Options, err = config.ParseURL(from.Name)
		return stream, diag.Locate(err, from.Pos)
	}
	objects := s.catalog.All()
	if from != nil {
		object, err := s.catalog.Find(from.Name)
		if objects = []catalog.Object{object}; err != nil {
			return nil, diag.Locate(err, from.Pos)
		}
	}
	clusters := map[string]*catalog.Stream{}
	for _, object := range objects {
		if stream := rowsOf(object); stream != nil && stream.Options["connector"] == "kafka" {
			clusters[stream.Options["brokers"]] = stream
		}
	}
	if len(clusters) != 1 {
		return nil, diag.Errorf("cannot tell which Kafka cluster is meant").Hintf("%s", topicsAdvice)
	}
	return slices.Collect(maps.Values(clusters))[0], nil
}
