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

// JoinedSplits returns two Hive folders of the dataset, such as split=train and split=test, if one holds out from the other.
func (e *Entry) JoinedSplits() (training, heldOut string) {
	var folders []string
	for _, member := range e.group.Members {
		for _, p := range member.Partitions {
			if isSplitWord(p.Value) && !slices.Contains(folders, p.Name+"="+p.Value) {
				folders = append(folders, p.Name+"="+p.Value)
			}
		}
	}
	for _, training := range folders {
		if i := slices.IndexFunc(folders, func(other string) bool { return differsAsSplit(training, other) }); i >= 0 {
			return training, folders[i]
		}
	}
	return "", ""
}

func isSplitWord(word string) bool {
	return strings.EqualFold(word, trainingWord) || slices.Contains(heldOutWords, strings.ToLower(word))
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

// cutWord cuts text after its first run of letters, or of other characters. A capital after a small letter starts a run, as in trainData.
func cutWord(text string) (word, rest string) {
	var last rune
	for at, r := range text {
		if at > 0 && (unicode.IsLetter(r) != unicode.IsLetter(last) || unicode.IsUpper(r) && unicode.IsLower(last)) {
			return text[:at], text[at:]
		}
		last = r
	}
	return text, ""
}
