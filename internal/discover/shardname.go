package discover

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	digitRun = regexp.MustCompile(`[0-9]+`)
	// These match the text that comes before a number.
	shardWord   = regexp.MustCompile(`(?i)(^|[^a-z])(shard|part|chunk|rank)[-_. =]*$`)
	versionWord = regexp.MustCompile(`(?i)(^|[^a-z])v$`)
	ofWord      = regexp.MustCompile(`(?i)^[-_]of[-_]$`)
)

const punctuation = "-_. ="

// A fileName is a name split at its numbers. The stem is text[0], numbers[0],
// text[1] and so on, with one more text than there are numbers.
type fileName struct {
	text, numbers []string
	extension     string
}

func splitName(name string) fileName {
	extension := filepath.Ext(name)
	if _, err := strconv.Atoi(strings.TrimPrefix(extension, ".")); err == nil {
		extension = "" // as in tokens.bin.001
	}
	n, rest := fileName{extension: strings.ToLower(extension)}, 0
	stem := strings.TrimSuffix(name, extension)
	for _, run := range digitRun.FindAllStringIndex(stem, -1) {
		n.text, n.numbers = append(n.text, stem[rest:run[0]]), append(n.numbers, stem[run[0]:run[1]])
		rest = run[1]
	}
	n.text = append(n.text, stem[rest:])
	return n
}

// skeleton is equal for names that differ only in their numbers.
func (n fileName) skeleton() string { return strings.Join(n.text, "/") + n.extension }

// A role is what the number at one place in a name means.
type role uint8

const (
	partOfName role = iota
	shardNumber
	shardCount // the N of -of-N
)

// rolesOf decides each place for names of one skeleton.
func rolesOf(names []fileName) []role {
	text := names[0].text
	roles := make([]role, len(text)-1)
	for i := range roles {
		padded := func(n fileName) bool { return len(n.numbers[i]) > 1 && n.numbers[i][0] == '0' }
		switch {
		case versionWord.MatchString(text[i]):
		case i > 0 && ofWord.MatchString(text[i]):
			roles[i] = shardCount
		case shardWord.MatchString(text[i]), ofWord.MatchString(text[i+1]), slices.ContainsFunc(names, padded):
			roles[i] = shardNumber
		}
	}
	return roles
}

// pattern is equal for the shards of one dataset.
func (n fileName) pattern(roles []role) string {
	pattern := n.skeleton()
	for i, role := range roles {
		if pattern += "/"; role != shardNumber {
			pattern += n.numbers[i]
		}
	}
	return pattern
}

// stem is the name less its extension, its shard numbers, any -of-N and their punctuation.
func (n fileName) stem(roles []role) string {
	stem := n.text[0]
	for i, role := range roles {
		switch after := n.text[i+1]; {
		case role == partOfName:
			stem += n.numbers[i] + after
		case !ofWord.MatchString(after):
			if stem = strings.TrimRight(stem, punctuation); stem == "" {
				after = strings.TrimLeft(after, punctuation)
			}
			stem += after
		}
	}
	return stem
}

// with returns the file's name with another number, padded alike, at one place.
func (n fileName) with(place int, number int64) string {
	var name strings.Builder
	for i, digits := range n.numbers {
		if i == place {
			plain := strconv.FormatInt(number, 10)
			digits = strings.Repeat("0", max(len(digits)-len(plain), 0)) + plain
		}
		name.WriteString(n.text[i] + digits)
	}
	return name.String() + n.text[len(n.numbers)] + n.extension
}

// CompareNaturally orders text so that shard_2 comes before shard_10.
func CompareNaturally(a, b string) int {
	for x, y := a, b; x != "" && y != ""; {
		restX, restY := strings.TrimLeft(x, "0123456789"), strings.TrimLeft(y, "0123456789")
		if len(restX) == len(x) || len(restY) == len(y) {
			if x[0] != y[0] {
				return cmp.Compare(x[0], y[0])
			}
			x, y = x[1:], y[1:]
			continue
		}
		numberX, numberY := strings.TrimLeft(x[:len(x)-len(restX)], "0"), strings.TrimLeft(y[:len(y)-len(restY)], "0")
		if order := cmp.Or(cmp.Compare(len(numberX), len(numberY)), cmp.Compare(numberX, numberY)); order != 0 {
			return order
		}
		x, y = restX, restY
	}
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}
