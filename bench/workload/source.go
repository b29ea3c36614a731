package workload

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The options that $SOURCE(stream) stands for, by dialect. $1 is the stream.
var (
	fileOptions = map[string]string{
		"stsql": "connector = 'file', path = '$$DATA/$1/*.$$SUFFIX'",
		"flink": "'connector' = 'filesystem', 'format' = 'json', 'path' = '$$DATA/$1'",
	}
	kafkaOptions = map[string]string{
		"stsql": "connector = 'kafka', brokers = '$$BROKER', topic = '$1'",
		// The last two lift defaults, of 500 records and 64 KiB, that are low for reading a backlog.
		"flink": `'connector' = 'kafka', 'format' = 'json', 'properties.bootstrap.servers' = '$$BROKER', 'topic' = '$1',
			'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset',
			'properties.isolation.level' = 'read_committed',
			'properties.max.poll.records' = '4096', 'properties.receive.buffer.bytes' = '-1'`,
	}
)

var sourceMark = regexp.MustCompile(`\$SOURCE\((\w+)\)`)

// bind makes a statement of a script's setup read the data.
func (d Dataset) bind(dialect, statement string) string {
	options := fileOptions
	if d.Broker != "" {
		options = kafkaOptions
	}
	statement = sourceMark.ReplaceAllString(statement, options[dialect])
	reader := map[string]string{"jsonl": "read_ndjson", "csv": "read_csv"}[d.spelling.suffix()]
	return strings.NewReplacer("$DATA", EscapePath(d.Dir), "$BROKER", d.Broker, "$SUFFIX", d.spelling.suffix(), "$READER", reader).Replace(statement)
}

// Streams returns the files of each stream that one of the queries reads.
func (d Dataset) Streams(queries []string) map[string][]string {
	s := d.scripts["stsql"]
	streams := map[string][]string{}
	for _, mark := range sourceMark.FindAllStringSubmatch(strings.Join(s.setup, "\n"), -1) {
		name := mark[1]
		if !slices.ContainsFunc(queries, func(query string) bool { return slices.Contains(strings.Fields(s.queries[query]), name) }) {
			continue
		}
		for i := range d.Files {
			streams[name] = append(streams[name], partPath(filepath.Join(d.Dir, name), i, d.spelling.suffix()))
		}
	}
	return streams
}

func partPath(dir string, number int, suffix string) string {
	return filepath.Join(dir, fmt.Sprintf("part-%d.%s", number, suffix))
}
