package crash

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"stsql/exec"
	"stsql/internal/background"
	"stsql/internal/clock"
	"stsql/internal/connector/kafka/kafkatest"
	"stsql/internal/store"
	"stsql/internal/vfs"
)

// savedOperators returns those of all jobs' last checkpoints. The folder may be in use.
func savedOperators(t *testing.T, disk *vfs.Mem) (all []exec.SavedOperator) {
	t.Helper()
	copied, err := store.Open(load(t, filesUnder(t, disk, dataFolder)), dataFolder)
	if err != nil {
		t.Fatal(err)
	}
	defer copied.Close()
	for _, key := range copied.Keys("") {
		if prefix, ok := strings.CutSuffix(key, "checkpoint"); ok {
			checkpoint, err := background.Load(copied, prefix)
			if err != nil {
				t.Fatal(err)
			}
			all = append(all, checkpoint.Operators...)
		}
	}
	return all
}

func savedOperator(t *testing.T, disk *vfs.Mem, name string) exec.SavedOperator {
	t.Helper()
	all := savedOperators(t, disk)
	i := slices.IndexFunc(all, func(o exec.SavedOperator) bool { return o.Name == name })
	if i < 0 {
		t.Fatalf("no job has a %s", name)
	}
	return all[i]
}

func hasInputToReplay(o exec.SavedOperator) bool { return o.End > o.BaseEnd }

// firstEvents takes up the checkpoint that is due when a job starts, and which may fall in the middle
// of an INSERT's rows. While the clock stands still, each later INSERT has exactly one.
var firstEvents = addEvents(0, 5)

func TestASmallChangeToALargeStateWritesLittleAndIsRecovered(t *testing.T) {
	if testing.Short() {
		t.Skip("its states are large")
	}
	const large = 3000
	for _, q := range statefulQueries {
		if q.operator == "" {
			continue // its state is small whatever comes
		}
		t.Run(q.name, func(t *testing.T) {
			t.Parallel()
			disk := vfs.NewMem()
			s, uninterrupted := mustOpen(t, disk, clock.NewManual(epoch), 2), mustOpen(t, vfs.NewMem(), clock.NewManual(epoch), 1)
			both := func(script string) {
				s.run(script)
				uninterrupted.run(script)
			}
			// The checkpoint after much input expects as much again, and so the next one still writes a base.
			both(eventStreams + createView(q.name, q.sql) + firstEvents + addEvents(5, large) + addEvents(large, large+5))
			for round := 1; round <= 3; round++ {
				before, sizeBefore := savedOperator(t, disk, q.operator), bytesIn(filesUnder(t, disk, dataFolder))
				both(addEvents(large+5*round, large+5*round+5))
				after, growth := savedOperator(t, disk, q.operator), bytesIn(filesUnder(t, disk, dataFolder))-sizeBefore
				if added := after.End - before.End; after.File == "" || after.File != before.File || added <= 0 || added > after.BaseEnd/20 || growth > 32<<10 {
					t.Fatalf("the state went from %d bytes in %q to %d in %q, and the folder grew by %d", before.End, before.File, after.End, after.File, growth)
				}
				s.run(fmt.Sprintf("SET parallelism = %d; RESTART", 2*round-1))
			}
			both("DELETE FROM latest WHERE n > 90 OR id % 3 = 0;" + addEvents(large-100, large+100) + endEvents)
			got := s.rowsOf(q.name)
			if diff := difference(got, uninterrupted.rowsOf(q.name)); diff != "" || len(got) == 0 {
				t.Errorf("of %d rows, %s", len(got), diff)
			}
		})
	}
}

func TestARestartKeepsRecordedInputThatIsLongerThanItsBase(t *testing.T) {
	disk, q := vfs.NewMem(), statefulQueries[0]
	s := mustOpen(t, disk, clock.NewManual(epoch), 2)
	s.run(eventStreams + createView(q.name, q.sql) + firstEvents + addEvents(5, 1300) + addEvents(1300, 3000))
	before := savedOperator(t, disk, q.operator)
	if before.End <= 2*before.BaseEnd {
		t.Fatalf("the base has %d bytes of %d, which is no test", before.BaseEnd, before.End)
	}
	s.run("RESTART;" + addEvents(3000, 3005))
	if after := savedOperator(t, disk, q.operator); after.File != before.File {
		t.Errorf("five rows moved the state from %q to %q", before.File, after.File)
	}
}

func bytesIn(files map[string]string) (n int) {
	for _, text := range files {
		n += len(text)
	}
	return n
}

func TestATableInKafkaIsRecoveredFromItsInput(t *testing.T) {
	cluster, disk, prices := kafkatest.Start(t), vfs.NewMem(), map[int]int{}
	cluster.Create("prices", 1)
	s := mustOpen(t, disk, clock.System{}, 2)
	s.run(`CREATE TABLE prices (id INT PRIMARY KEY, price INT) WITH (connector = 'kafka', topic = 'prices', brokers = '` + cluster.Brokers() + `');
		CREATE MATERIALIZED VIEW copied AS SELECT id, price FROM prices`)
	for round, keys := range []int{3000, 5, 6, 7, 8, 20} {
		var records []*kgo.Record
		for id := range keys {
			r := &kgo.Record{Topic: "prices", Key: fmt.Append(nil, id), Value: fmt.Appendf(nil, `{"price":%d}`, round)}
			if prices[id] = round; (id+round)%3 == 0 {
				delete(prices, id)
				r.Value = nil
			}
			records = append(records, r)
		}
		cluster.Produce(records...)
		s.run(fmt.Sprintf("WAIT FOR JOB copied; SET parallelism = %d; RESTART", round+1))
	}
	if !slices.ContainsFunc(savedOperators(t, disk), func(o exec.SavedOperator) bool { return o.Name == "upsert" && hasInputToReplay(o) }) {
		t.Error("the table's state has no recorded input")
	}
	var want []string
	for id, price := range prices {
		want = append(want, fmt.Sprintf("%d | %d", id, price))
	}
	slices.Sort(want)
	if diff := difference(s.run("SELECT * FROM copied"), want); diff != "" {
		t.Error(diff)
	}
}
