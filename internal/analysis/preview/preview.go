// Package preview reads a few samples of a dataset that has just been opened, to
// learn what its files do not say: whether the samples are conversations, and of which family.
package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"laltweb/internal/analysis"
	"laltweb/internal/chat"
	"laltweb/internal/dataset"
	"laltweb/internal/scan"
	"laltweb/internal/storage"
)

// Settings are what the user said of the chat template.
type Settings struct {
	// Families are all that are known, and Chosen is the name of one, [chat.Off] or empty.
	Families []chat.Family
	Chosen   string
}

// A Preview is what the first look found.
type Preview struct {
	// Chat is nil unless the samples are conversations.
	Chat    *chat.Template
	Assumed []string
}

// A record is how the cache holds a preview.
type record struct {
	// Family is a place among the candidates, plus one.
	Family         int
	Stream, Images bool
}

// Read previews a dataset. It reads nothing if the cache knows the answer, or if no answer is possible.
func Read(ctx context.Context, cache *storage.Cache, d *dataset.Dataset, settings Settings) (*Preview, error) {
	candidates, err := settings.candidates(d)
	if err != nil || d.Len() == 0 || len(candidates) == 0 && d.MaskName() == "" {
		return &Preview{}, err
	}
	store := scan.Store[record]{Cache: cache, Key: fmt.Sprint("preview ", settings.Chosen, candidates, d.BOS, d.EOS, d.Pad)}
	if d.Vocabulary != nil {
		store.Key += d.Vocabulary.Identity()
	}
	found, cached := store.GetDataset(d)
	if !cached {
		seen, err := readExcerpts(d.Unpacked())
		if err := cmp.Or(ctx.Err(), err); ctx.Err() != nil || storage.IsTransient(err) {
			return nil, err
		}
		// Samples that cannot be read for good are for a scan to report.
		if found = settings.judge(d, candidates, seen); err == nil {
			store.PutDataset(d, found)
		}
	}
	p := &Preview{}
	if found.Images {
		p.Assumed = append(p.Assumed, analysis.ImageIDNote)
	}
	if found.Family == 0 {
		return p, nil
	}
	p.Chat = compile(candidates[found.Family-1], d)
	why := "the tokenizer and the data have its markers; --chat-template chooses another"
	if settings.Chosen != "" {
		why = "as --chat-template says"
	}
	p.Assumed = append(p.Assumed, fmt.Sprintf("chat template %s: %s", p.Chat.Name, why))
	if p.Chat.Stream = found.Stream; found.Stream {
		p.Assumed = append(p.Assumed, analysis.StreamNote)
	}
	return p, nil
}

func (s Settings) candidates(d *dataset.Dataset) ([]chat.Family, error) {
	switch {
	case s.Chosen == "":
		return chat.Candidates(s.Families, d.Vocabulary), nil
	case chat.IsOff(s.Chosen):
		return nil, nil
	case d.Vocabulary == nil:
		return nil, errors.New("--chat-template needs a tokenizer to find its markers, and none was found; give --tokenizer")
	}
	family, err := chat.Named(s.Families, s.Chosen)
	return []chat.Family{family}, err
}

func compile(f chat.Family, d *dataset.Dataset) *chat.Template {
	return f.Compile(d.Vocabulary, d.BOS, analysis.EOSIDs(d.Tokenization))
}

func (s Settings) judge(d *dataset.Dataset, candidates []chat.Family, seen excerpts) record {
	found := record{Images: seen.hasImages}
	switch {
	case len(candidates) == 0:
		return found
	case s.Chosen != "":
		found.Family = 1
	default:
		found.Family = 1 + chat.Detect(candidates, d.Vocabulary, seen.samples)
	}
	found.Stream = found.Family > 0 && isStream(d, compile(candidates[found.Family-1], d), seen.samples)
	return found
}
