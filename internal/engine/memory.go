package engine

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"stsql/internal/diag"
)

var (
	byteUnits   = []string{"KB", "MB", "GB", "TB"}
	memoryLimit = regexp.MustCompile(`(?i)^\s*(\d{1,9}(?:\.\d{1,3})?)\s*([KMGT])i?B\s*$`)
)

// parseMemoryLimit returns the bytes in a text such as '512 MB', or 0 for 'off'. Each unit is 1,024 of the one before.
func parseMemoryLimit(value string) (int64, error) {
	const least, most = 1 << 10, 1 << 50
	if strings.EqualFold(value, "off") {
		return 0, nil
	}
	if parts := memoryLimit.FindStringSubmatch(value); parts != nil {
		amount, _ := strconv.ParseFloat(parts[1], 64) // the pattern has checked it
		if amount *= float64(int64(least) << (10 * strings.Index("KMGT", strings.ToUpper(parts[2])))); amount >= least && amount <= most {
			return int64(amount) / least * least, nil
		}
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
