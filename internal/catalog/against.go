package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"laltweb/internal/analysis/leaks/benchmark"
	"laltweb/internal/discover"
	"laltweb/internal/storage"
)

// Strings is a setting with any number of values. A config file may give just one without brackets.
type Strings []string

// UnmarshalTOML takes a string or a list of them.
func (s *Strings) UnmarshalTOML(value any) error {
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	}
	for _, v := range values {
		text, ok := v.(string)
		if !ok {
			return fmt.Errorf("%v is not a string", v)
		}
		*s = append(*s, text)
	}
	return nil
}

// A Benchmark is the files of one --against.
type Benchmark struct {
	Name  string
	Files []*storage.File
	// Unread names the files of its folder that may hold items, in a format that is not a benchmark's.
	Unread []string
	// Fields are those of --against-field.
	Fields []string
	// Err says why there are no files, as when they have been removed since the start.
	Err error
}

// Identity changes when the benchmark's items may have.
func (b *Benchmark) Identity() string {
	identity := fmt.Sprintf("%q %q %q %v", b.Name, b.Fields, b.Unread, b.Err)
	for _, file := range b.Files {
		identity += " " + file.Identity()
	}
	return identity
}

// BenchmarkName returns the name that a value of --against gives its benchmark, if that is one file or has a NAME.
func BenchmarkName(argument string) string {
	source := discover.ParseSource(argument)
	return cmp.Or(source.Name, benchmark.Stem(source.Path))
}

// findBenchmarks sets the entry's benchmarks. It returns what identifies them, and any fault in the settings.
func (e *Entry) findBenchmarks(snapshot *storage.Snapshot, settings Settings) (identity string, fault error) {
	if len(settings.AgainstField) > 0 && len(settings.Against) == 0 {
		return "", errors.New("--against-field needs --against")
	}
	for _, argument := range settings.Against {
		source := discover.ParseSource(argument)
		b := &Benchmark{Fields: settings.AgainstField}
		b.Err = b.findFiles(snapshot, source.Path)
		b.Name = cmp.Or(source.Name, b.Name)
		if b.Err != nil {
			b.Err = fmt.Errorf("--against: %w", b.Err)
		} else if slices.ContainsFunc(e.Benchmarks, func(other *Benchmark) bool { return other.Name == b.Name }) {
			b.Name = b.Files[0].Folder().Name() + "." + b.Name
			if slices.ContainsFunc(e.Benchmarks, func(other *Benchmark) bool { return other.Name == b.Name }) {
				b.Err = fmt.Errorf("--against: two benchmarks are named %s; tell them apart with NAME=PATH", b.Name)
			}
		}
		e.Benchmarks, identity, fault = append(e.Benchmarks, b), identity+b.Identity(), cmp.Or(fault, b.Err)
	}
	return identity, fault
}

// findFiles takes a file and its stem, or else the files of a folder or a glob and the folder's name.
func (b *Benchmark) findFiles(snapshot *storage.Snapshot, path string) error {
	b.Name = benchmark.Stem(path)
	match, err := snapshot.Match(path)
	switch {
	case err != nil:
		return err
	case match.Named != nil:
		b.Files = []*storage.File{match.Named}
		return nil
	case len(match.Unlisted) > 0:
		return match.Unlisted[0].Check()
	}
	b.Name = match.Root.Name()
	for _, entry := range match.Entries {
		switch {
		case !match.Glob && benchmark.IsCompanion(entry.Name):
		case !match.Glob && !benchmark.HasKnownFormat(entry.Name):
			b.Unread = append(b.Unread, entry.Name)
		default:
			if file := entry.Folder.File(entry.Name); file != nil {
				b.Files = append(b.Files, file)
			}
		}
	}
	if b.Files == nil {
		return fmt.Errorf("%s has no file of items in %s", path, benchmark.Formats)
	}
	return nil
}
