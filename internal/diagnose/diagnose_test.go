package diagnose

import (
	"slices"
	"testing"
)

func TestAFindingIsGivenOnceWhereItFirstComes(t *testing.T) {
	if got := merged([]string{"b", "b", "a"}, nil, []string{"c", "a"}); !slices.Equal(got, []string{"b", "a", "c"}) {
		t.Errorf("got %q", got)
	}
}
