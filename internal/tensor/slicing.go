package tensor

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	ellipsis = "..."
	newAxis  = "None"
)

// splitTerms returns one term for each axis, with any new axes among them.
func splitTerms(expression string, rank int) ([]string, error) {
	var terms []string
	if expression = strings.Trim(expression, " []()"); expression != "" {
		terms = strings.Split(strings.TrimSuffix(expression, ","), ",")
	}
	gap, indexed := len(terms), 0
	for i := range terms {
		terms[i] = strings.TrimSpace(terms[i])
		switch {
		case terms[i] == ellipsis && gap < len(terms):
			return nil, badRequest("select: %q may appear only once", ellipsis)
		case terms[i] == ellipsis:
			gap = i
		case terms[i] != newAxis:
			indexed++
		}
	}
	if indexed > rank {
		return nil, badRequest("select: there is no axis %d: the tensor has %d axes, and %d were indexed", rank, rank, indexed)
	}
	return slices.Replace(terms, gap, min(gap+1, len(terms)), slices.Repeat([]string{":"}, rank-indexed)...), nil
}

func parseTerm(term string, length int64) (span, error) {
	fields := strings.Split(term, ":")
	var numbers [3]*int64
	malformed := term == "" || len(fields) > len(numbers)
	for i := 0; i < len(fields) && !malformed; i++ {
		if field := strings.TrimSpace(fields[i]); field != "" && field != newAxis {
			// A number beyond int64 saturates, which is as good as its value.
			n, err := strconv.ParseInt(field, 10, 64)
			numbers[i], malformed = &n, errors.Is(err, strconv.ErrSyntax)
		}
	}
	if malformed {
		return span{}, fmt.Errorf("%.40q is neither an integer nor start:stop:step", term)
	}
	if len(fields) > 1 {
		return slice(numbers[0], numbers[1], numbers[2], length)
	}
	index := *numbers[0]
	if index < -length || index >= length {
		return span{}, fmt.Errorf("index %.40s is out of range", term)
	}
	if index < 0 {
		index += length
	}
	return span{start: index, step: 1, count: 1}, nil
}

// slice follows Python: bounds count from the end when negative, and are clipped.
func slice(start, stop, step *int64, length int64) (span, error) {
	sp := span{step: 1}
	if step != nil {
		if *step == 0 {
			return span{}, errors.New("the step cannot be 0")
		}
		// Any longer step selects as little, and could overflow.
		limit := max(length, 1)
		sp.step, sp.backward = min(abs(max(*step, -limit)), limit), *step < 0
	}
	// bound returns a distance from the end at which the walk begins.
	bound := func(given *int64, omitted int64) int64 {
		if given == nil {
			return omitted
		}
		index := min(max(*given, -length-1), length)
		if index < 0 {
			index += length
		}
		if sp.backward {
			index = length - 1 - index
		}
		return max(index, 0)
	}
	from, to := bound(start, 0), bound(stop, length)
	if from >= to {
		return sp, nil
	}
	sp.start, sp.count = from, (to-from-1)/sp.step+1
	if sp.backward {
		sp.start = length - 1 - from - (sp.count-1)*sp.step
	}
	return sp, nil
}

func abs(x int64) int64 { return max(x, -x) }
