package history

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

func newFile(t *testing.T) File { return File(filepath.Join(t.TempDir(), "new", "history")) }

func addAndLoad(t *testing.T, f File, entries ...string) []string {
	t.Helper()
	for _, entry := range entries {
		if err := f.Add(entry); err != nil {
			t.Error(err)
		}
	}
	loaded, err := f.Load()
	if err != nil {
		t.Error(err)
	}
	return loaded
}

func TestEntriesComeBackAsTyped(t *testing.T) {
	f, want := newFile(t), []string{"SELECT 'a\n\tb' -- \\n 上海\n;", `\d`}
	if got := addAndLoad(t, f, want[0], want[1], want[1]); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if info, err := os.Stat(string(f)); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file is not private: %v, %v", info, err)
	}
}

func TestSecretsAreLeftOut(t *testing.T) {
	for entry, kept := range map[string]bool{
		"CREATE STREAM s WITH (sasl_password = 'x');":        false,
		"CREATE STREAM s WITH ('client.SECRET'='x');":        false,
		"CREATE TABLE t WITH (url = 'redis://:x@cache');":    false,
		"SELECT * FROM 'kafka://broker/t?password=x';":       false,
		"SET api_key TO x;":                                  false,
		"CREATE STREAM s WITH (password = '${PASSWORD}');":   true,
		"CREATE TABLE t WITH (url = 'mysql://me:${PW}@db');": true,
		"SELECT token, key FROM 'kafka://broker:9092/t';":    true,
	} {
		if got := addAndLoad(t, newFile(t), entry); (len(got) == 1) != kept {
			t.Errorf("%s gave %q", entry, got)
		}
	}
}

func TestTheFileIsBounded(t *testing.T) {
	f := File(filepath.Join(t.TempDir(), "history"))
	if err := os.WriteFile(string(f), []byte(strings.Repeat("\"old\"\n", 2*MaxEntries)+`"damag`), 0o600); err != nil {
		t.Fatal(err)
	}
	got := addAndLoad(t, f, "new", strings.Repeat("x", maxEntryBytes+1))
	if len(got) != MaxEntries-1 || got[len(got)-1] != "new" {
		t.Errorf("%d entries, the last %.20q", len(got), got[len(got)-1])
	}
}

func TestShellsShareAFile(t *testing.T) {
	const shells, each = 3, 10
	f := newFile(t)
	var group sync.WaitGroup
	for shell := range shells {
		group.Go(func() {
			for i := range each {
				addAndLoad(t, f, fmt.Sprint(shell, i))
			}
		})
	}
	group.Wait()
	if got := addAndLoad(t, f); len(got) != shells*each {
		t.Errorf("got %q", got)
	}
}
