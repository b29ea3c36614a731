package convert

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var sizePattern = regexp.MustCompile(`^(\d{1,7}(?:\.\d{1,3})?)\s*(?:([KMGT])I?)?B$`)

// ParseSize returns the bytes in a text such as '64 MB'. Each unit is 1,024 of the one before.
func ParseSize(text string) (bytes int64, ok bool) {
	parts := sizePattern.FindStringSubmatch(strings.ToUpper(strings.TrimSpace(text)))
	if parts == nil {
		return 0, false
	}
	amount, _ := strconv.ParseFloat(parts[1], 64) // the pattern has checked it
	return int64(min(amount*float64(int64(1)<<(10*slices.Index([]string{"", "K", "M", "G", "T"}, parts[2]))), 1<<62)), true
}
