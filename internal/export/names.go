package export

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A shardName is a file's name, in the parts that formats vary.
type shardName struct{ stem, extension string }

func (n shardName) String() string { return n.stem + n.extension }

// trimExtension returns the name less its extension, if that is one of these.
func (n shardName) trimExtension(extensions ...string) string {
	if slices.Contains(extensions, strings.ToLower(n.extension)) {
		return n.stem
	}
	return n.String()
}

var (
	// compressedExtension is two extensions that belong together.
	compressedExtension = regexp.MustCompile(`(?i)(\.(jsonl|ndjson|json))?\.(gz|zst|zstd)$`)
	// plainExtension is not the end of a name such as web_v1.5_text_document.
	plainExtension = regexp.MustCompile(`\.[A-Za-z][A-Za-z0-9]*$`)
	// megatronEnding stays last in a stem, because labels are found by it.
	megatronEnding = regexp.MustCompile(`(?i)(_text)?_document$|$`)
	shardNumbers   = regexp.MustCompile(`-\d{5}-of-\d{5}`)
)

func splitName(name string) shardName {
	extension := compressedExtension.FindString(name)
	if extension == "" {
		extension = plainExtension.FindString(name)
	}
	return shardName{strings.TrimSuffix(name, extension), extension}
}

// shardNumber counts the shards too, so that a reader notices if the last is missing.
func shardNumber(i, n int) string { return fmt.Sprintf("-%05d-of-%05d", i, n) }

func (n shardName) numbered(number string) shardName {
	at := megatronEnding.FindStringIndex(n.stem)[0]
	return shardName{n.stem[:at] + number + n.stem[at:], n.extension}
}
