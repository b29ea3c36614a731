package workload

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

var streamShares = map[string]float64{"orders": 1, "payments": paidShare, "deliveries": deliveredShare}

func generated(t *testing.T, w Workload) Dataset {
	t.Helper()
	data, err := w.Dataset(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// contents returns the bytes of each file of a stream.
func contents(t *testing.T, data Dataset, stream string) [][]byte {
	t.Helper()
	files := make([][]byte, data.Files)
	for i := range files {
		var err error
		if files[i], err = os.ReadFile(filepath.Join(data.Dir, stream, fmt.Sprintf("part-%d.jsonl", i))); err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func digest(t *testing.T, w Workload) string {
	t.Helper()
	data := generated(t, w)
	files := slices.Concat(contents(t, data, "orders"), contents(t, data, "payments"), contents(t, data, "deliveries"))
	return fmt.Sprintf("%.8x", sha256.Sum256(bytes.Join(files, nil)))
}

func TestOrdersDependOnlyOnTheSeed(t *testing.T) {
	const want = "621ec739b30c4f30"
	if got := digest(t, Orders(5000, 2, 1)); got != want {
		t.Errorf("digest is %s, want %s; if the change is meant, raise ordersVersion too", got, want)
	}
	if digest(t, Orders(5000, 2, 2)) == want {
		t.Error("another seed gave the same data")
	}
}

func TestOrdersHaveTheirSharesAndBoundedDisorder(t *testing.T) {
	const count = 20_000
	data := generated(t, Orders(count, 3, 7))
	for stream, share := range streamShares {
		rows := 0
		for i, file := range contents(t, data, stream) {
			n, disorder := scan(t, file)
			rows += n
			if disorder < maxDisorder/2 || disorder > maxDisorder {
				t.Errorf("%s, file %d: disorder is %v, want nearly %v", stream, i, disorder, maxDisorder)
			}
		}
		if got := float64(rows) / count; math.Abs(got-share) > 0.01 || stream == "orders" && rows != count {
			t.Errorf("%s has %d rows for %d orders, want a share of %v", stream, rows, count, share)
		}
	}
}

// scan counts a file's rows and finds how far a row is behind those before it at most.
func scan(t *testing.T, file []byte) (rows int, disorder time.Duration) {
	t.Helper()
	var latest time.Time
	for line := range bytes.Lines(file) {
		var row struct{ TS string }
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		ts, err := time.Parse(time.DateTime, row.TS)
		if err != nil {
			t.Fatal(err)
		}
		if ts.After(latest) {
			latest = ts
		}
		disorder = max(disorder, latest.Sub(ts))
		rows++
	}
	return rows, disorder
}

func TestEveryDialectHasEveryQuery(t *testing.T) {
	want := []string{"filter", "tumble", "hop", "distinct", "join", "join3"}
	for dialect, s := range Orders(1, 1, 1).scripts {
		if !slices.Equal(s.names, want) {
			t.Errorf("%s has the queries %v, want %v", dialect, s.names, want)
		}
	}
}

func TestOnlyCompleteDataIsCached(t *testing.T) {
	w, cache := Orders(100, 1, 1), t.TempDir()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()

	if _, err := w.Dataset(cancelled, cache); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want a cancellation", err)
	}
	if left, err := os.ReadDir(cache); err != nil || len(left) > 0 {
		t.Fatalf("the interrupted run left %v (error: %v)", left, err)
	}
	if _, err := w.Dataset(t.Context(), cache); err != nil {
		t.Fatal(err)
	}
	if _, err := w.Dataset(cancelled, cache); err != nil {
		t.Errorf("cached data was generated again: %v", err)
	}
}
