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
