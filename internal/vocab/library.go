package vocab

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"laltweb/internal/storage"
)

// A Library opens vocabularies and remembers them, and the files that failed to
// parse, until the files change. It is safe for concurrent use.
type Library struct {
	loading singleflight.Group
	loaded  *lru.Cache[string, outcome]
	// searched remembers the last few folders, so that their datasets share one search.
	searched *lru.Cache[*storage.Folder, folderTokenizers]
}

type outcome struct {
	vocabulary *Vocabulary
	err        error
}

// NewLibrary returns an empty library.
func NewLibrary() *Library {
	// New fails only on a size that is not positive.
	loaded, _ := lru.New[string, outcome](2 * maxCandidates)
	searched, _ := lru.New[*storage.Folder, folderTokenizers](4)
	return &Library{loaded: loaded, searched: searched}
}

// Open returns the vocabulary that --tokenizer names: a built-in name, a file,
// or a folder that holds one tokenizer.
func (l *Library) Open(snapshot *storage.Snapshot, spec string) (*Vocabulary, error) {
	if name := strings.ToLower(spec); slices.Contains(builtinNames(), name) {
		return l.Builtin(name)
	}
	file, folder, err := snapshot.Locate(spec)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: %w; give a file, a folder or one of %s, as nothing is downloaded",
			filepath.Base(spec), fs.ErrNotExist, strings.Join(builtinNames(), ", "))
	case err != nil:
		return nil, fmt.Errorf("%s: %w", filepath.Base(spec), cmp.Or(errors.Unwrap(err), err))
	case file == nil:
		return l.openFolder(folder)
	case isCompanion(file.Name()):
		return l.openFolder(file.Folder())
	}
	return l.file(file)
}

func (l *Library) openFolder(folder *storage.Folder) (*Vocabulary, error) {
	found := l.tokenizersIn(folder)
	switch err := cmp.Or(folder.Err(), found.err); {
	case err != nil:
		return nil, fmt.Errorf("folder %s: %w", folder.Name(), err)
	case len(found.tokenizers) == 0:
		return nil, fmt.Errorf("folder %s holds no tokenizer file", folder.Name())
	case len(found.tokenizers) > 1:
		return nil, fmt.Errorf("folder %s holds several tokenizers (%s): name one with --tokenizer", folder.Name(), listNames(found.tokenizers))
	}
	return l.best(found.tokenizers[0], 0)
}

// Builtin returns a tokenizer that needs no file, by its exact name.
func (l *Library) Builtin(name string) (*Vocabulary, error) {
	if !slices.Contains(builtinNames(), name) {
		return nil, fmt.Errorf("%q is not a built-in tokenizer", name)
	}
	return l.remember(name, func() (*Vocabulary, error) { return loadBuiltin(name) })
}

func (l *Library) file(file *storage.File) (*Vocabulary, error) {
	companions := companionsOf(file)
	key := []string{file.Path(), file.Identity()}
	for _, companion := range companions {
		key = append(key, companion.Identity())
	}
	return l.remember(strings.Join(key, "\n"), func() (*Vocabulary, error) { return load(file, companions) })
}

func (l *Library) remember(key string, load func() (*Vocabulary, error)) (*Vocabulary, error) {
	shared, err, _ := l.loading.Do(key, func() (any, error) {
		result, ok := l.loaded.Get(key)
		if !ok {
			result.vocabulary, result.err = load()
			if !storage.IsReadError(result.err) {
				l.loaded.Add(key, result)
			}
		}
		return result.vocabulary, result.err
	})
	v, _ := shared.(*Vocabulary)
	return v, err
}
