package crash

import (
	"strings"
	"testing"

	"stsql/exec"
	"stsql/internal/background"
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

func hasInputToReplay(o exec.SavedOperator) bool { return o.End > o.BaseEnd }
