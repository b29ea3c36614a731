package crash

import (
	"math/rand/v2"
	"strings"
	"sync"
	"syscall"
	"testing"

	"stsql/internal/clock"
	"stsql/internal/vfs"
)

// In the workload jobs stand still during their checkpoints. These go on reading while theirs fail.
func TestBusyJobsOnAFlakyDisk(t *testing.T) {
	const totals = "SELECT order_id % 5000 AS k, COUNT(*) AS n, SUM(amount) AS total FROM orders GROUP BY order_id % 5000"
	disk := vfs.NewMem()
	s := mustOpen(t, disk, clock.System{}, 2)
	s.run(`SET checkpoint_interval = '1 millisecond'; SET batch_size = 64;
		CREATE STREAM orders WITH (connector = 'generator', dataset = 'orders', rows = 60000);
		CREATE STREAM ids (order_id BIGINT) WITH (connector = 'file', path = '/out/ids', format = 'csv', header = false, roll_size = '16 KB')`)
	var mu sync.Mutex
	random, faults := rand.New(rand.NewPCG(*seed, 0)), 0
	disk.Inject(func(vfs.Op) error {
		mu.Lock()
		defer mu.Unlock()
		if faults == 40 || random.IntN(15) > 0 {
			return nil
		}
		faults++
		return syscall.ENOSPC
	})
	for _, create := range []string{"CREATE MATERIALIZED VIEW totals AS " + totals, "CREATE JOB listing AS INSERT INTO ids SELECT order_id FROM orders"} {
		for _, err := s.try(create); err != nil; _, err = s.try(create) {
			if !strings.Contains(err.Error(), syscall.ENOSPC.Error()) {
				t.Fatal(err)
			}
		}
	}
	s.run("WAIT FOR JOB totals; WAIT FOR JOB listing")
	got := append(s.written(), s.run("SELECT * FROM totals")...)
	want := append(s.run("SELECT '/out/ids: ' || CAST(order_id AS VARCHAR) FROM orders"), s.run(totals)...)
	if diff := difference(got, want); diff != "" {
		t.Error(diff)
	}
}
