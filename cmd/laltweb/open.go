package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/discover"
	"laltweb/internal/query"
)

// openOne opens the one dataset of a path, and those that the filters refer to.
// Of a preference pair it returns the chosen side. The caller closes the entry's catalog.
func (a *app) openOne(ctx context.Context, path string, flags filterFlags) (*catalog.Entry, query.Filter, error) {
	a.quiet()
	options, err := a.catalogOptions([]string{path})
	if err != nil {
		return nil, query.Filter{}, err
	}
	values, err := flags.values()
	if err != nil {
		return nil, query.Filter{}, usageError{err}
	}
	others := keepReferredSources(&options, values)
	filter, err := query.ParseFilter(values)
	if err != nil {
		return nil, filter, err
	}
	options.Only, options.QuietFailures = discover.Datasets, true
	c, err := a.openIndexed(ctx, options)
	if err != nil {
		return nil, filter, err
	}
	entry, err := onlyEntry(ctx, c, options.Sources[0], others)
	if err != nil {
		c.Close()
		return nil, filter, err
	}
	if entry.Stats().Pair != nil {
		filter = filter.OnBothSides()
	}
	return entry, filter, nil
}

// keepReferredSources leaves the options with their first source, and those that
// the filters refer to, by a path or by a name in the config. It replaces each
// path in values by a name, and returns all the names.
func keepReferredSources(options *catalog.Options, values query.Values) (names []string) {
	configured := options.Sources[1:]
	options.Sources, options.Runs = options.Sources[:1:1], nil
	isBenchmark := func(name string) bool {
		against := slices.Concat(options.Settings.Against, options.PerDataset[options.Sources[0].Name].Against)
		return slices.ContainsFunc(against, func(argument string) bool { return catalog.BenchmarkName(argument) == name })
	}
	for _, parameter := range query.FilterParameters() {
		if parameter.Form != query.OtherDataset || values[parameter.Name] == nil {
			continue
		}
		name := &values[parameter.Name][0]
		if i := slices.IndexFunc(configured, func(s catalog.Source) bool { return s.Name == *name }); i >= 0 {
			options.Sources = append(options.Sources, configured[i])
		} else if source := discover.ParseSource(*name); looksLikePath(source.Path) && !isBenchmark(*name) {
			source.Name = cmp.Or(source.Name, nameForPath(source.Path, len(names)))
			*name, options.Sources = source.Name, append(options.Sources, source)
		}
		names = append(names, *name)
	}
	return names
}

// nameForPath names the nth dataset that a filter opens, so that no other has its name and messages show its file.
func nameForPath(path string, n int) string {
	return fmt.Sprintf("%s (%d)", strings.Trim(filepath.Base(path), `/\`), n+1)
}

func looksLikePath(text string) bool {
	_, err := os.Stat(text)
	return err == nil || strings.ContainsAny(text, `/\*?`)
}

// onlyEntry returns the dataset of a source, passing over the named others.
func onlyEntry(ctx context.Context, c *catalog.Catalog, source catalog.Source, others []string) (*catalog.Entry, error) {
	entries := slices.DeleteFunc(slices.Clone(c.Entries()), func(e *catalog.Entry) bool {
		d, err := e.Wait(ctx)
		return e.Source().Path != source.Path || slices.Contains(others, e.Name) || err == nil && d.Side == dataset.Rejected
	})
	if len(entries) != 1 {
		return nil, usageError{fmt.Errorf("%s holds %d datasets, and this command takes one; name its files, or join them all with NAME=PATH", source.Path, len(entries))}
	}
	return entries[0], nil
}
