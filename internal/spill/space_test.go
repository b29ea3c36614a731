package spill

import (
	"testing"

	"stsql/internal/column"
	"stsql/internal/operator/operatortest"
)

func TestTheScratchFileDoesNotGrowWithWhatIsDropped(t *testing.T) {
	budget := NewBudget(1<<10, t.TempDir())
	defer budget.Close()
	space := budget.NewSpace()
	pile := space.NewPile()
	const kept = 10
	var b column.Batch
	for i := range int64(1000) {
		if pile.Add(operatortest.Ints([]int64{i})); i < kept {
			continue
		}
		if err := pile.Read(0, &b); err != nil || b.Columns[0].Ints[0] != i-kept {
			t.Fatalf("batch %d is %v: %v", i-kept, b.Columns[0].Ints, err)
		}
		if pile.Drop(1); space.Tidy() != nil || space.file.Size() > 3*int64(pile.Bytes()) {
			t.Fatalf("the file has %d bytes for %d: %v", space.file.Size(), pile.Bytes(), space.Err())
		}
	}
	if pile.Clear(); space.Tidy() != nil || space.file != nil {
		t.Error("an empty file is kept")
	}
}

func TestSmallSpacesLeaveTheirShareToLargeOnes(t *testing.T) {
	budget := NewBudget(1<<30, "")
	small, large, larger := budget.NewSpace(), budget.NewSpace(), budget.NewSpace()
	small.Want(50 << 20)
	large.Want(1 << 31)
	larger.Want(1 << 35)
	budget.Share()
	if total := small.allowance + large.allowance + larger.allowance; total > budget.forState() ||
		small.allowance != 100<<20 || large.allowance < budget.forState()/3 || larger.allowance-large.allowance > 1 {
		t.Errorf("the allowances are %d, %d and %d of %d", small.allowance, large.allowance, larger.allowance, budget.forState())
	}
}
