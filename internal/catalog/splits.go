package catalog

import (
	"slices"
	"strings"
	"unicode"
)

const trainingWord = "train"

var heldOutWords = []string{"val", "valid", "validation", "dev", "eval", "test"}

// HeldOut returns the open datasets whose names or folders say that they are the
// validation or test splits of this one. Only a training split has any.
func (e *Entry) HeldOut() (splits []*Entry) {
	folder := e.group.Folder().Path()
	if !strings.Contains(strings.ToLower(e.Name+" "+folder), trainingWord) {
		return nil
	}
	side := strings.TrimPrefix(e.Name, e.group.BaseName)
	for _, other := range e.catalog.Entries() {
		sameSide := side == strings.TrimPrefix(other.Name, other.group.BaseName)
		if differsAsSplit(e.group.BaseName, other.group.BaseName) && (sameSide || side == "" || other.Name == other.group.BaseName) ||
			sameSide && differsAsSplit(folder, other.group.Folder().Path()) {
			splits = append(splits, other)
		}
	}
	return splits
}

// differsAsSplit reports whether two names are equal but for places where the first says train and the second, say, test.
func differsAsSplit(training, heldOut string) (differs bool) {
	for training != "" || heldOut != "" {
		var ours, theirs string
		ours, training = cutWord(training)
		theirs, heldOut = cutWord(heldOut)
		if ours == theirs {
			continue
		}
		if !strings.EqualFold(ours, trainingWord) || !slices.Contains(heldOutWords, strings.ToLower(theirs)) {
			return false
		}
		differs = true
	}
	return differs
}

// cutWord cuts text after its first run of letters, or of other characters.
func cutWord(text string) (word, rest string) {
	end := strings.IndexFunc(text, unicode.IsLetter)
	if end == 0 {
		end = strings.IndexFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
	}
	if end < 0 {
		return text, ""
	}
	return text[:end], text[end:]
}
