package vocab

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"laltweb/internal/storage"
)

// maxCandidates bounds the files of one folder that are looked into.
const maxCandidates = 32

// extensions are those of tokenizer files, the most informative format first.
var extensions = []string{".model", ".json", ".tiktoken", ".bin", ".pkl", ".vocab", ".txt"}

// A tokenizer is the files that hold one vocabulary, the best first.
type tokenizer []*storage.File

// folderTokenizers are those found in a folder, or why it could not be searched.
type folderTokenizers struct {
	tokenizers []tokenizer
	err        error
}

// IsTokenizerFile reports whether a file is part of a tokenizer, and so no
// dataset. It goes by the name and the first kilobyte.
func IsTokenizerFile(name string, head []byte) bool {
	return hasStandardName(name) || isCompanion(name) || startsTokenizer(name, withoutBOM(head))
}

func startsTokenizer(name string, head []byte) bool {
	switch {
	case isPieceMap(head): // A small object of numbers is more often statistics or labels.
		return hasTellingName(name)
	case isJSONObject(head) && !isTekken(head):
		return bytes.Contains(head, []byte(`"added_tokens"`)) ||
			bytes.Contains(head, []byte(`"model"`)) && bytes.Contains(head, []byte(`"vocab"`))
	}
	return parserFor(head) != nil
}

func isCompanion(name string) bool {
	return isMergeList(name) || slices.Contains(companionNames, strings.ToLower(name))
}

func hasTellingName(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, "tokenizer") || strings.Contains(name, "vocab") || strings.Contains(name, "encoder") || strings.Contains(name, "tekken")
}

// withoutVersion cuts the ending that Mistral adds, as in tokenizer.model.v7.
func withoutVersion(name string) string {
	if stem, version, _ := strings.Cut(name, ".model.v"); version != "" && !strings.Contains(version, ".") {
		return stem + ".model"
	}
	return name
}

func extensionOf(name string) string { return strings.ToLower(path.Ext(withoutVersion(name))) }

func stemOf(name string) string {
	name = withoutVersion(name)
	return strings.TrimSuffix(name, path.Ext(name))
}

// suggestsTokenizer reports whether the name alone makes a tokenizer likely.
func suggestsTokenizer(name string) bool {
	switch extensionOf(name) {
	case ".model", ".vocab", ".tiktoken":
		return true
	case ".json", ".bin", ".pkl", ".txt":
		return hasTellingName(name) || strings.EqualFold(name, "meta.pkl")
	}
	return false
}

// candidateNames picks the files worth looking into. Any JSON file may be a
// tokenizer, unless there are so many that they must be the shards' sidecars.
// The same goes for .bin files, which may be shards named after their tokenizer.
func candidateNames(folder *storage.Folder) []string {
	var likely, possible []string
	for _, name := range folder.Names() {
		switch extension := extensionOf(name); {
		case strings.HasPrefix(name, ".") || !slices.Contains(extensions, extension) || isCompanion(name):
		case extension != ".bin" && suggestsTokenizer(name):
			likely = append(likely, name)
		case extension == ".json" || suggestsTokenizer(name):
			possible = append(possible, name)
		}
	}
	if len(likely)+len(possible) > maxCandidates {
		return likely
	}
	return append(likely, possible...)
}

// isCandidate also admits a failed download, so that the user hears of it.
func isCandidate(file *storage.File) (bool, error) {
	if hasStandardName(file.Name()) {
		return true, nil
	}
	head, err := headOf(file)
	if storage.IsTransient(err) {
		return false, err
	}
	likely := suggestsTokenizer(file.Name()) && !slices.Contains([]string{".bin", ".txt"}, extensionOf(file.Name()))
	return err == nil && startsTokenizer(file.Name(), head) || likely && (err != nil || wrongFile(head) != nil), nil
}

func (l *Library) tokenizersIn(folder *storage.Folder) folderTokenizers {
	found, ok := l.searched.Get(folder)
	if !ok {
		found = searchFolder(folder)
		l.searched.Add(folder, found)
	}
	return found
}

// searchFolder groups the candidates: files with one stem are one tokenizer, and
// so are those of a Hugging Face tokenizer folder.
func searchFolder(folder *storage.Folder) folderTokenizers {
	names := candidateNames(folder)
	if len(names) > maxCandidates {
		return folderTokenizers{err: fmt.Errorf("%d files are named like tokenizers, and at most %d are looked into", len(names), maxCandidates)}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(preference(a), preference(b)) })

	var found folderTokenizers
	huggingFace, groups := folder.File(configName) != nil, map[string]int{}
	for _, name := range names {
		file := folder.File(name)
		if file == nil {
			continue
		} else if ok, err := isCandidate(file); err != nil {
			return folderTokenizers{err: err}
		} else if !ok {
			continue
		}
		stem := stemOf(name)
		if huggingFace || hasStandardName(name) || name == wordListName || name == "tekken.json" {
			stem = "tokenizer"
		}
		if i, ok := groups[stem]; ok {
			found.tokenizers[i] = append(found.tokenizers[i], file)
		} else {
			groups[stem] = len(found.tokenizers)
			found.tokenizers = append(found.tokenizers, tokenizer{file})
		}
	}
	return found
}

// preference orders files by how much they say. Only tokenizer.json lists added tokens.
func preference(name string) int {
	if strings.EqualFold(name, "tokenizer.json") {
		return -1
	}
	return slices.Index(extensions, extensionOf(name))
}

func listNames(tokenizers []tokenizer) string {
	names := make([]string, len(tokenizers))
	for i, t := range tokenizers {
		names[i] = t[0].Name()
	}
	return strings.Join(names, ", ")
}
