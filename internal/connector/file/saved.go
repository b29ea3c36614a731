package file

import (
	"encoding/json"
	"fmt"
	"strconv"

	"stsql/internal/diag"
)

const savedVersion = 1

// savedScan is the stored form of a scan.
type savedScan struct {
	Version int  `json:"version"`
	Follows bool `json:"follows"`
	// LastID is that of a follower's latest tail.
	LastID int64       `json:"last_id"`
	Files  []savedFile `json:"files"`
}

// savedFile is the stored form of a split. The fields from ID on are those of a tail.
type savedFile struct {
	Name savedName `json:"name"`
	digest
	position

	ID int64 `json:"id,omitempty"`
	// At and Origin are empty if they are the same as Name.
	At     savedName `json:"at,omitempty"`
	Origin savedName `json:"origin,omitempty"`
	// Inode is only a hint, since it changes when a folder is copied or restored.
	Inode uint64 `json:"inode,omitempty"`
	Phase phase  `json:"phase,omitempty"`
	// Done says that the end of the split has been processed.
	Done      bool  `json:"done,omitempty"`
	ChangedAt int64 `json:"changed_at,omitempty"` // in Unix milliseconds
	Unproven  bool  `json:"unproven,omitempty"`
	Resembles int64 `json:"resembles,omitempty"` // an ID
	Skip      int64 `json:"skip,omitempty"`
	Borrows   bool  `json:"borrows,omitempty"`
	Until     int64 `json:"until,omitempty"`
	EndSize   int64 `json:"end_size,omitempty"`
	Gone      int64 `json:"gone,omitempty"`
}

// savedName is a file's name, escaped because JSON cannot hold one that is not UTF-8.
type savedName string

func (n savedName) MarshalText() ([]byte, error) {
	quoted := strconv.AppendQuote(nil, string(n))
	return quoted[1 : len(quoted)-1], nil
}

func (n *savedName) UnmarshalText(text []byte) error {
	name, err := strconv.Unquote(`"` + string(text) + `"`)
	*n = savedName(name)
	return err
}

// encodedFile remembers the JSON of a split, since few of them change from one Save to the next.
type encodedFile struct {
	file savedFile
	text []byte
}

func (e *encodedFile) encode(file savedFile) []byte {
	if e.text == nil || e.file != file {
		e.file = file
		e.text, _ = json.Marshal(file) // it has nothing that can fail
	}
	return e.text
}

// encodeScan returns the JSON of a savedScan, given that of its files.
func encodeScan(follows bool, lastID int64, files [][]byte) []byte {
	size := 100 + len(files)
	for _, file := range files {
		size += len(file)
	}
	text := fmt.Appendf(make([]byte, 0, size), `{"version":%d,"follows":%t,"last_id":%d,"files":[`, savedVersion, follows, lastID)
	for i, file := range files {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, file...)
	}
	return append(text, "]}"...)
}

func decodeScan(data []byte, path string, follows bool) (savedScan, error) {
	var saved savedScan
	err := json.Unmarshal(data, &saved)
	switch {
	case saved.Version > savedVersion:
		return saved, diag.Errorf("the saved place in '%s' has version %d, and this stsql reads up to %d", path, saved.Version, savedVersion).
			Hintf("use the newer stsql that wrote it")
	case err != nil || saved.Version < 1:
		return saved, diag.Errorf("the saved place in '%s' is damaged", path).Hintf(startOver)
	case saved.Follows != follows:
		return saved, diag.Errorf("cannot go on reading '%s', because the option follow has changed", path).Hintf(startOver)
	}
	return saved, nil
}

const startOver = "to read from the start, drop the job and create it again"
