package query

import (
	"fmt"
	"strconv"
	"strings"
)

// ParseShare reads a number above 0 and at most 1, which may be written as a
// percentage or with a decimal comma. Its error goes on from the parameter's name.
func ParseShare(text string) (float64, error) {
	number, isPercentage := strings.CutSuffix(strings.TrimSpace(text), "%")
	share, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(number), ",", ".", 1), 64)
	if isPercentage {
		share /= 100
	}
	if inRange := share > 0 && share <= 1; err != nil || !inRange {
		return 0, fmt.Errorf("is %.60q; give a number above 0 and at most 1, such as 0.8", text)
	}
	return share, nil
}
