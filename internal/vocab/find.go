package vocab

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"laltweb/internal/storage"
)

// Find chooses the tokenizer for the data in folder when the user names none:
//
//  1. the one that the format names in hint, if it is built in or beside the data;
//  2. the only one that fits headerSize, in the folder or in ../tokenizer;
//  3. when headerSize is 0, the only one in the folder.
//
// The note explains the choice or, when there is none, what was in the way. It
// is empty when no tokenizer is nearby.
func (l *Library) Find(folder *storage.Folder, hint string, headerSize int64) (v *Vocabulary, note string) {
	v, reason, err := l.find(folder, hint, headerSize)
	switch {
	case err != nil:
		return nil, fmt.Sprintf("no tokenizer: %v; name one with --tokenizer", err)
	case v == nil:
		return nil, ""
	}
	return v, fmt.Sprintf("tokenizer %s: %s", v.Name, reason)
}

func (l *Library) find(folder *storage.Folder, hint string, headerSize int64) (v *Vocabulary, reason string, err error) {
	if v, err = l.hinted(folder, hint); v != nil || err != nil {
		return v, "the one that the format names", err
	}
	if headerSize > 0 {
		return l.fitting(folder, headerSize)
	}
	switch found := l.tokenizersIn(folder); len(found.tokenizers) {
	case 0:
		return nil, "", found.err
	case 1:
		v, err = l.best(found.tokenizers[0], 0)
		return v, "the only one in the data's folder", err
	default:
		return nil, "", fmt.Errorf("the data's folder holds several (%s)", listNames(found.tokenizers))
	}
}

// Nearby returns the tokenizers that open, of those in folder and in ../tokenizer.
// If headerSize is not 0, it returns only those that fit it.
func (l *Library) Nearby(folder *storage.Folder, headerSize int64) (nearby []*Vocabulary) {
	candidates, _ := l.around(folder)
	for _, t := range candidates {
		if v, err := l.best(t, headerSize); err == nil && (headerSize == 0 || Fits(headerSize, v.Size())) {
			nearby = append(nearby, v)
		}
	}
	return nearby
}

// around returns the tokenizers in folder and in ../tokenizer.
func (l *Library) around(folder *storage.Folder) ([]tokenizer, error) {
	own, shared := l.tokenizersIn(folder), folderTokenizers{}
	if sibling := folder.Parent().Sub("tokenizer"); sibling != folder {
		shared = l.tokenizersIn(sibling)
	}
	return slices.Concat(own.tokenizers, shared.tokenizers), cmp.Or(own.err, shared.err)
}

// hinted opens the tokenizer that the data names, if it is at hand. The name
// comes from data, so its folders are never followed.
func (l *Library) hinted(folder *storage.Folder, hint string) (*Vocabulary, error) {
	if name := strings.TrimPrefix(hint, "openai-community/"); slices.Contains(builtinNames(), name) {
		return l.Builtin(name)
	}
	if file := folder.File(hint[strings.LastIndexAny(hint, `/\`)+1:]); file != nil {
		return l.file(file)
	}
	return nil, nil // A hint that leads nowhere is no fault.
}

func (l *Library) fitting(folder *storage.Folder, headerSize int64) (v *Vocabulary, reason string, err error) {
	candidates, err := l.around(folder)
	if err != nil {
		return nil, "", err
	}
	var fits, misfits []string
	for _, t := range candidates {
		switch candidate, err := l.best(t, headerSize); {
		case err != nil:
			misfits = append(misfits, err.Error())
		case v != nil && stemOf(v.Name) == stemOf(candidate.Name) && v.SameTokens(candidate):
			// The data's folder holds a copy of the one in ../tokenizer.
		case Fits(headerSize, candidate.Size()):
			v, fits = candidate, append(fits, candidate.Name)
		default:
			misfits = append(misfits, fmt.Sprintf("%s has %d", candidate.Name, candidate.Size()))
		}
	}
	switch {
	case len(fits) > 1:
		return nil, "", fmt.Errorf("several nearby fit the header's %d entries (%s)", headerSize, strings.Join(fits, ", "))
	case v == nil && len(misfits) > 0:
		return nil, "", fmt.Errorf("none nearby fits the header's %d entries (%s)", headerSize, strings.Join(misfits, "; "))
	case v != nil && int64(v.Size()) != headerSize:
		return v, fmt.Sprintf("the only one nearby that fits, with %d entries for the header's %d", v.Size(), headerSize), nil
	}
	return v, fmt.Sprintf("the only one nearby with %d entries", headerSize), nil
}

// best opens the first of a tokenizer's files that fits headerSize, which any
// does if that is 0. Failing that it returns the first that opens.
func (l *Library) best(t tokenizer, headerSize int64) (*Vocabulary, error) {
	var first *Vocabulary
	var firstErr error
	for _, file := range t {
		v, err := l.file(file)
		if err == nil && (headerSize == 0 || Fits(headerSize, v.Size())) {
			return v, nil
		}
		first, firstErr = cmp.Or(first, v), cmp.Or(firstErr, err)
	}
	if first == nil {
		return nil, firstErr
	}
	return first, nil
}
