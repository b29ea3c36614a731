package generator

import (
	"encoding/json"
	"fmt"

	"stsql/internal/connector"
	"stsql/internal/diag"
)

const savedVersion = 1

// listing is the splits of a scan, and their offsets as they were last saved.
type listing struct {
	connector.Fixed `json:"-"`
	Version         int
	Offsets         []int64
}

func newListing(shared *scan, resume []byte) (*listing, error) {
	partitions := int(shared.source.options.partitions)
	l := &listing{Version: savedVersion, Offsets: make([]int64, partitions)}
	if resume != nil {
		if err := json.Unmarshal(resume, l); err != nil || l.Version != savedVersion || len(l.Offsets) != partitions {
			return nil, diag.Errorf("the stored position of the generator cannot be read").Hintf("it may have been written by a later version of stsql")
		}
	}
	for i, offset := range l.Offsets {
		l.Fixed = append(l.Fixed, &split{scan: shared, partition: int64(i), name: fmt.Sprintf("partition %d", i), start: offset})
	}
	return l, nil
}

// Save implements connector.Saver.
func (l *listing) Save(places []connector.Place) ([]byte, error) {
	for _, place := range places {
		if place.Status != nil {
			l.Offsets[place.Split.(*split).partition] = place.Status.Position
		}
	}
	return json.Marshal(l)
}
