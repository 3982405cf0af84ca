package catalog

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"laltweb/internal/analysis/preview"
	"laltweb/internal/discover"
	"laltweb/internal/format"
	"laltweb/internal/storage"
	"laltweb/internal/vocab"
)

// newEntry resolves a group's settings. If they are faulty, it also returns an
// entry that will fail with the same error. A run that reads the group may know its ids' type.
func (c *Catalog) newEntry(snapshot *storage.Snapshot, g *discover.Group, models models, runDType string) (*Entry, error) {
	e := &Entry{Version: Version{Name: g.Name}, catalog: c, group: g, done: make(chan struct{})}
	settings := c.options.PerDataset[g.Name].over(c.options.PerDataset[g.BaseName]).over(Settings{DType: runDType}).over(c.options.Settings)

	var hint string
	var headerSize int64
	for _, m := range g.Members {
		hint, headerSize = cmp.Or(hint, m.Tokenizer), max(headerSize, m.VocabSize)
	}
	assumed := []string{}
	if slices.ContainsFunc(g.Members, func(m format.Member) bool { return m.VocabSize > 0 && m.VocabSize < headerSize }) {
		assumed = append(assumed, fmt.Sprintf("vocabulary size %d: the largest that the shards' headers claim, as they differ", headerSize))
	}
	var vocabulary *vocab.Vocabulary
	var note string
	if settings.Tokenizer == "" {
		vocabulary, note = c.library.Find(g.Folder(), hint, headerSize)
	} else if vocabulary, e.err = c.library.Open(snapshot, settings.Tokenizer); e.err != nil {
		e.err = fmt.Errorf("--tokenizer: %w", e.err)
	}
	if vocabulary == nil && e.err == nil {
		e.choice = e.newTokenizerChoice(settings, headerSize, note)
	}
	if note != "" && e.choice == nil {
		assumed = append(assumed, note)
	}
	e.Tokenization = settings.tokenization(vocabulary, headerSize)
	e.settings = settings.forFormat(e.Tokenization)
	tableNotes, model := e.findEmbedding(models, settings)
	assumed = append(assumed, tableNotes...)

	benchmarks, fault := e.findBenchmarks(snapshot, settings)

	e.chat = preview.Settings{Families: c.families, Chosen: settings.ChatTemplate}
	e.Accepted, _ = settings.accepted() // The options have been validated.

	revision := xxh3.New()
	fmt.Fprint(revision, model, e.Accepted, settings.ChatTemplate, c.options.ChatTemplates, benchmarks, e.choice.String())
	fmt.Fprintf(revision, "%+v %q %q %v", e.settings, assumed, g.Missing, e.err)
	if vocabulary != nil {
		fmt.Fprint(revision, vocabulary.Identity())
	}
	for _, m := range g.Members {
		fmt.Fprintln(revision, m.Path, m.Identity())
	}
	e.Revision = revisionOf(revision)
	e.claimed = e.claimedStats(assumed)
	return e, cmp.Or(e.err, fault)
}
