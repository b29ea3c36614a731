package watch

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"stsql/internal/clock"
)

// signal is a wake function that can be waited for.
type signal chan struct{}

func (s signal) wake() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func (s signal) await(t *testing.T) {
	t.Helper()
	select {
	case <-s:
	case <-time.After(time.Minute):
		t.Fatal("nothing was woken")
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestEventsShareOneWatch(t *testing.T) {
	dir, c := t.TempDir(), clock.NewManual(time.Unix(0, 0))
	path := filepath.Join(dir, "a")
	write(t, path, "")
	file, folder := make(signal, 1), make(signal, 1)
	stopFile, stopFolder := File(path, c, file.wake), Folder(dir, c, folder.wake)
	if watched := events.watcher.WatchList(); len(watched) != 1 {
		t.Errorf("watching %v", watched)
	}
	write(t, path, "1")
	if file.await(t); len(folder) > 0 {
		t.Error("a write woke the folder")
	}
	stopFile()
	write(t, filepath.Join(dir, "b"), "")
	folder.await(t)
	stopFolder()
	if stopFolder(); events.watcher != nil || len(events.byTarget)+len(polls.rounds)+len(polls.byClock) > 0 {
		t.Error("something is left after the last stop")
	}
}

func TestPollWakesWhatDiffers(t *testing.T) {
	// No events come from a folder that was missing when it was to be watched.
	dir, c := filepath.Join(t.TempDir(), "later"), clock.NewManual(time.Unix(0, 0))
	changed, same := make(signal, 1), make(signal, 1)
	defer File(filepath.Join(dir, "a"), c, changed.wake)()
	defer File(filepath.Join(dir, "b"), c, same.wake)()
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"1", "12", "123"} {
		write(t, filepath.Join(dir, "a"), text)
		c.Advance(pollInterval)
		changed.await(t)
	}
	if len(same) > 0 {
		t.Error("a path that stayed the same was woken")
	}
}
