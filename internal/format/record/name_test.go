package record

import (
	"slices"
	"testing"
)

func TestUniqueNames(t *testing.T) {
	got := UniqueNames([]string{"id", "id", "id_2", "ID", "id_2"})
	if want := []string{"id", "id_3", "id_2", "ID_4", "id_2_2"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
