package crash

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"stsql/internal/clock"
	"stsql/internal/connector/kafka/kafkatest"
)

// This fixture has the positions of jobs in what lies outside the data folder, after these statements:
//
//	CREATE STREAM lines (n INT) WITH (connector = 'file', path = '${INPUT}/*.jsonl', follow = true);
//	CREATE STREAM records (n INT) WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'numbers');
//	CREATE STREAM copies (n INT) WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'copies');
//	CREATE TABLE names (n INT PRIMARY KEY, name VARCHAR) WITH (connector = 'file', path = '${INPUT}/names.csv');
//	CREATE MATERIALIZED VIEW from_file AS SELECT name FROM lines JOIN names USING (n);
//	CREATE MATERIALIZED VIEW from_topic AS SELECT n FROM records;
//	CREATE JOB copying AS INSERT INTO copies SELECT n FROM records;
const outsideDisk = "../testdata/v1/outside"

func TestStoredPositionsGoOn(t *testing.T) {
	input, cluster := t.TempDir(), kafkatest.Start(t)
	t.Setenv("INPUT", input)
	t.Setenv("BROKERS", cluster.Brokers())
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(input, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	cluster.Create("numbers", 2)
	cluster.Create("copies", 1)
	cluster.Write("numbers", 1, `{"n": 1}`)
	write("names.csv", "n,name\n1,one\n2,two\n")
	write("a.jsonl", `{"n": 1}`+"\n")

	cluster.Write("numbers", 1, `{"n": 2}`)
	write("a.jsonl", `{"n": 1}`+"\n"+`{"n": 2}`+"\n")
	s := mustOpen(t, storedDisk(t, outsideDisk), clock.NewManual(epoch), 3)
	s.settle()
	want := []string{"copies | 2", "from_file | one", "from_file | two", "from_topic | 1", "from_topic | 2"}
	if got := s.rowsOf("copies", "from_file", "from_topic"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
