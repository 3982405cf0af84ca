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
	// uuidOrWord takes with a UUID the task and file numbers that Spark puts around it.
	uuidOrWord = regexp.MustCompile(`(?i)(?:tid-\d+-)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?:(?:-\d+)*[-.]c\d{3})?|[0-9a-z]+`)
	// A short hash has a letter after a digit, unlike decade01.
	digitThenLetter = regexp.MustCompile(`(?i)\d[a-f]`)
)

// codecs are the extensions that go with another, as in .jsonl.gz and .snappy.parquet.
var codecs = []string{".gz", ".gzip", ".zst", ".zstd", ".snappy", ".lz4", ".lz4raw", ".bz2", ".brotli"}

const punctuation = "-_. ="

// A fileName is a name split at its places, each of which holds a number or a
// hash. The stem is text[0], places[0], text[1] and so on, with one more text than places.
type fileName struct {
	text, places []string
	isHash       []bool
	// inHex says that the numbers are hexadecimal, which only the names around it can tell.
	inHex     bool
	extension string
}

func splitName(name string) fileName {
	extension := extensionOf(name)
	stem := strings.TrimSuffix(name, extension)
	n, rest := fileName{extension: strings.ToLower(extension)}, 0
	add := func(start, end int, hash bool) {
		n.text, n.places, n.isHash = append(n.text, stem[rest:start]), append(n.places, stem[start:end]), append(n.isHash, hash)
		rest = end
	}
	for _, word := range uuidOrWord.FindAllStringIndex(stem, -1) {
		start, end := word[0], word[1]
		if isCounter := start == 0 && startsWithCounter(name); isCounter || isHash(stem[start:end]) {
			add(start, end, !isCounter)
			continue
		}
		for _, run := range digitRun.FindAllStringIndex(stem[start:end], -1) {
			add(start+run[0], start+run[1], false)
		}
	}
	n.text = append(n.text, stem[rest:])
	return n
}

// extensionOf returns a name's extension, with that of its compression.
func extensionOf(name string) string {
	last := filepath.Ext(name)
	if _, err := strconv.Atoi(strings.TrimPrefix(last, ".")); err == nil {
		return "" // as in tokens.bin.001
	}
	previous := filepath.Ext(strings.TrimSuffix(name, last))
	if slices.Contains(codecs, strings.ToLower(last)) || slices.Contains(codecs, strings.ToLower(previous)) {
		return previous + last
	}
	return last
}

// startsWithCounter reports whether a name is as Polars gives them, which counts in hexadecimal: 0000000a.parquet.
func startsWithCounter(name string) bool {
	const digits = 8
	return len(name) > digits && name[digits] == '.' && strings.HasPrefix(name, "0000") && strings.Trim(name[:digits], "0123456789abcdef") == ""
}

// isHash reports whether a match of uuidOrWord is a UUID or a hash.
func isHash(word string) bool {
	const shortHash, longHash = 7, 16
	switch {
	case strings.Contains(word, "-"):
		return true
	case strings.Trim(word, "0123456789abcdefABCDEF") != "":
		return false
	case len(word) >= longHash:
		return !strings.HasPrefix(word, "000000")
	}
	return len(word) >= shortHash && digitThenLetter.MatchString(word)
}

// skeleton is equal for names that differ only in their numbers and hashes.
func (n fileName) skeleton() string {
	skeleton := n.text[0]
	for i, hash := range n.isHash {
		if skeleton += "/"; hash {
			skeleton += "/"
		}
		skeleton += n.text[i+1]
	}
	return skeleton + n.extension
}

// pattern is equal for the shards of one dataset.
func (n fileName) pattern(roles []role) string {
	pattern := n.skeleton()
	for i, role := range roles {
		if pattern += "/"; role == partOfName || role == shardCount {
			pattern += n.places[i]
		}
	}
	return pattern
}

// stem is the name less its extension, its shard numbers, any -of-N, its tags and their punctuation.
func (n fileName) stem(roles []role) string {
	stem := n.text[0]
	for i, role := range roles {
		switch after := n.text[i+1]; {
		case role == partOfName:
			stem += n.places[i] + after
		case !ofWord.MatchString(after):
			if stem = strings.TrimRight(stem, punctuation); stem == "" {
				after = strings.TrimLeft(after, punctuation)
			}
			stem += after
		}
	}
	return stem
}

// from returns the stem from a place on.
func (n fileName) from(place int) (rest string) {
	for i := place; i < len(n.places); i++ {
		rest += n.places[i] + n.text[i+1]
	}
	return rest
}

// with returns the file's name with another number, padded alike, at one place. A later hash cannot be known, so it becomes *.
func (n fileName) with(place int, number int64) string {
	var name strings.Builder
	for i, value := range n.places {
		if i == place {
			plain := strconv.FormatInt(number, n.base())
			value = strings.Repeat("0", max(len(value)-len(plain), 0)) + plain
		} else if i > place && n.isHash[i] {
			value = "*"
		}
		name.WriteString(n.text[i] + value)
	}
	return name.String() + n.text[len(n.places)] + n.extension
}

func (n fileName) number(place int) int64 {
	number, _ := strconv.ParseInt(n.places[place], n.base(), 62)
	return number
}

func (n fileName) base() int {
	if n.inHex {
		return 16
	}
	return 10
}

// hasHexDigits reports whether the name is a counter that cannot be decimal.
func (n fileName) hasHexDigits() bool {
	return len(n.places) > 0 && !n.isHash[0] && strings.ContainsAny(n.places[0], "abcdef")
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
