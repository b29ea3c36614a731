package engine

import (
	"fmt"
	"strings"

	"stsql/internal/convert"
	"stsql/internal/diag"
)

var byteUnits = []string{"KB", "MB", "GB", "TB"}

// parseMemoryLimit returns the bytes in a text such as '512 MB', or 0 for 'off'.
func parseMemoryLimit(value string) (int64, error) {
	const least, most = 1 << 10, 1 << 50
	if strings.EqualFold(value, "off") {
		return 0, nil
	}
	if size, ok := convert.ParseSize(value); ok && size >= least && size <= most {
		return size / least * least, nil
	}
	return 0, diag.Errorf("memory_limit must be 'off' or a size from 1 KB to 1024 TB, not %s", diag.Quote(value)).Hintf("for example '512 MB' or '2 GB'")
}

// checkMemory fails a network client's statement that holds more than its limit, in a form that cannot go to disk.
func (s *Session) checkMemory(bytes int64, holder, remedy string) error {
	if c := s.settings.ceiling; c != nil && bytes > c.memoryLimit {
		return diag.Errorf("%s more than the %s that a network client may use", holder, formatMemoryLimit(c.memoryLimit)).
			Hintf("%s, or start the server with a greater --client-memory", remedy).OfKind(diag.OutOfMemory)
	}
	return nil
}

// CheckRoom returns an error if the session may not hold so many bytes of rows to write.
func (s *Session) CheckRoom(bytes int) error {
	return s.checkMemory(int64(bytes), "the rows to write take", "write them in several statements")
}

func formatMemoryLimit(bytes int64) string {
	if bytes == 0 {
		return "off"
	}
	amount, unit := bytes>>10, 0
	for ; amount%1024 == 0 && unit < len(byteUnits)-1; unit++ {
		amount /= 1024
	}
	return fmt.Sprintf("%d %s", amount, byteUnits[unit])
}
