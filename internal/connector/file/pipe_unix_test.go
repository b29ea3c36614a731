//go:build unix

package file

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestFollowedFIFOEnds(t *testing.T) {
	path := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	request := requestOf("a INT")
	request.Follow = true
	listing := must(must(New(optionMap{"path": path, "follow": "true"}, "")).List(request))
	defer listing.Close()
	if splits, more, err := listing.Splits(); len(splits) != 1 || !splits[0].Live() || more || err != nil {
		t.Errorf("got %d splits, %v, %v", len(splits), more, err)
	}
}

func TestFIFO(t *testing.T) {
	path := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	go func() { _ = os.WriteFile(path, []byte("{\"a\":1}\n{\"a\":2}\n"), 0o600) }()
	source := must(New(optionMap{"path": path}, ""))
	if !source.Endless() {
		t.Error("the source is not endless")
	}
	request := requestOf(showFields(must(source.Infer(time.UTC))))
	if !must(splitsOf(source, request))[0].Live() {
		t.Error("the split is not live")
	}
	if got := showRows(must(readAll(source, request))); got != "1: 1\n2: 2" {
		t.Errorf("got %s", got)
	}
}
