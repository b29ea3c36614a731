package calendar

import "encoding/json"

type storedGrid struct {
	Slide, Size, Offset int64
	Monthly             bool
	Zone                string
}

// MarshalJSON writes the grid with the name of its zone.
func (g Grid) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedGrid{g.Slide, g.Size, g.Offset, g.Monthly, g.Zone.String()})
}

// UnmarshalJSON reads what MarshalJSON has written.
func (g *Grid) UnmarshalJSON(data []byte) error {
	var stored storedGrid
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	zone, err := LoadZone(stored.Zone)
	*g = Grid{Slide: stored.Slide, Size: stored.Size, Monthly: stored.Monthly, Offset: stored.Offset, Zone: zone}
	return err
}
