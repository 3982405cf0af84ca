package catalog

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

// A State is how far a dataset or a shard has come.
type State string

// The states.
const (
	Indexing State = "indexing"
	Ready    State = "ready"
	Damaged  State = "damaged" // a part is readable
	Failed   State = "failed"
)

// Stats describe a dataset to users. What is not known is nil.
type Stats struct {
	Name       string          `json:"name"`
	Format     string          `json:"format"`
	DType      *string         `json:"dtype"`
	Unit       *dataset.Unit   `json:"unit"`
	State      State           `json:"state"`
	Progress   float64         `json:"progress"`
	Problem    *string         `json:"problem"`
	Revision   string          `json:"revision"`
	Samples    *int64          `json:"n_samples"`
	Tokens     *int64          `json:"n_tokens"`
	VocabSize  *int64          `json:"n_vocab"`
	Shards     int             `json:"n_shards"`
	Bytes      int64           `json:"bytes"`
	IndexBytes *int64          `json:"index_bytes"`
	Header     map[string]any  `json:"header"`
	Lengths    *LengthStats    `json:"lengths"`
	Tokenizer  *TokenizerStats `json:"tokenizer"`
	ByteIDs    []int64         `json:"byte_ids,omitempty"`
	// Mask names the source of the labels, and Pair the other side of a preference pair.
	Mask     *string   `json:"mask"`
	Packed   bool      `json:"packed"`
	Pair     *string   `json:"pair"`
	Columns  []Column  `json:"columns"`
	Measures []string  `json:"measures"`
	Assumed  []string  `json:"assumed"`
	Modified time.Time `json:"-"`
}

// LengthStats are all nil when there are no samples.
type LengthStats struct {
	Min  *int64   `json:"min"`
	Max  *int64   `json:"max"`
	Mean *float64 `json:"mean"`
	Std  *float64 `json:"std"`
	P50  *int64   `json:"p50"`
	P90  *int64   `json:"p90"`
	P99  *int64   `json:"p99"`
}

// TokenizerStats describe the tokenizer in use, with the user's overrides.
type TokenizerStats struct {
	Name string `json:"name"`
	Size int    `json:"size"`
	BOS  *int64 `json:"bos"`
	EOS  *int64 `json:"eos"`
	Pad  *int64 `json:"pad"`
}

// A Listing is the stats of several datasets.
type Listing struct {
	Datasets      []*Stats `json:"datasets"`
	NumPassedOver int      `json:"n_passed_over"`
	// PassedOver is filled in only on request.
	PassedOver []PassedOver `json:"passed_over,omitempty"`
}

// List returns what is known of the entries so far.
func (c *Catalog) List(entries []*Entry) Listing {
	listing := Listing{Datasets: make([]*Stats, len(entries)), NumPassedOver: len(c.PassedOver())}
	for i, e := range entries {
		listing.Datasets[i] = e.Stats()
	}
	return listing
}

// Stats returns what is known so far, without waiting. It must not be changed.
func (e *Entry) Stats() *Stats {
	if isClosed(e.done) {
		return e.stats
	}
	stats := e.claimed
	stats.Progress = e.progress.Fraction()
	return &stats
}

func (e *Entry) claimedStats(assumed []string) Stats {
	stats := Stats{
		Name: e.Name, Format: "unknown", State: Indexing, Revision: e.Revision,
		Shards: len(e.group.Members), Assumed: assumed, Columns: []Column{}, Measures: []string{},
	}
	stats.describeTokenization(e.Tokenization)
	for _, m := range e.group.Members {
		for _, file := range m.Files {
			if stats.Bytes += file.Size(); file.ModTime().After(stats.Modified) {
				stats.Modified = file.ModTime()
			}
		}
		if m.Err == nil && stats.Header == nil {
			stats.Format, stats.Header = m.Format, map[string]any{}
			maps.Copy(stats.Header, m.Claims)
		} else if m.Err == nil {
			addClaims(stats.Header, m.Claims)
		}
	}
	return stats
}

func (s *Stats) describeTokenization(t dataset.Tokenization) {
	s.VocabSize = unless(t.VocabSize, 0)
	if v := t.Vocabulary; v != nil {
		s.ByteIDs = v.ByteIDs
		s.Tokenizer = &TokenizerStats{v.Name, v.Size(), unless(t.BOS, vocab.None), unless(t.EOS, vocab.None), unless(t.Pad, vocab.None)}
	}
}

// addClaims adds up the counts of another shard, and drops what it disagrees on.
func addClaims(all, claims map[string]any) {
	for name, soFar := range all {
		sum, isCount := soFar.(int64)
		if count, ok := claims[name].(int64); ok && isCount && strings.HasPrefix(name, "n_") && name != "n_vocab" {
			all[name] = sum + count
		} else if !reflect.DeepEqual(soFar, claims[name]) {
			delete(all, name)
		}
	}
}

func (e *Entry) measuredStats(assumed []string) *Stats {
	stats := e.claimed
	if errors.Is(e.err, storage.ErrChanged) {
		return &stats // Its successor is on the way.
	}
	stats.Progress, stats.State = 1, Failed
	if e.err != nil {
		stats.Problem = new(e.err.Error())
		return &stats
	}
	d := e.data
	stats.describeTokenization(d.Tokenization)
	stats.Problem = unless(summarizeProblems(d.Shards), "")
	readable := slices.DeleteFunc(slices.Clone(d.Shards), func(s *dataset.Shard) bool { return s.Failed })
	if len(readable) == 0 && len(d.Shards) > 0 {
		return &stats
	}
	if stats.State = Ready; stats.Problem != nil {
		stats.State = Damaged
	}
	stats.Samples, stats.Tokens, stats.IndexBytes = new(d.Len()), new(d.Tokens()), new(d.Size())
	stats.Lengths = &LengthStats{}
	if s, ok := d.Lengths.Summary(); ok {
		stats.Lengths = &LengthStats{&s.Min, &s.Max, &s.Mean, &s.Std, &s.P50, &s.P90, &s.P99}
	}
	stats.Assumed = slices.Concat(stats.Assumed, assumed)
	describeShards(&stats, readable)
	e.describeRows(&stats)
	return &stats
}

// describeShards sets the widest element type, the unit, and the shards' own guesses.
func describeShards(stats *Stats, shards []*dataset.Shard) {
	const mostListed = 20
	var widest tensor.DType
	unlisted := map[string]bool{}
	for _, shard := range shards {
		widest = max(widest, shard.DType)
		if stats.Unit == nil || *stats.Unit == dataset.Document && shard.Samples().Len() > 0 {
			stats.Unit = &shard.Unit
		}
		for _, guess := range shard.Assumed {
			switch {
			case slices.Contains(stats.Assumed, guess):
			case len(stats.Assumed) < mostListed:
				stats.Assumed = append(stats.Assumed, guess)
			default:
				unlisted[guess] = true
			}
		}
	}
	if len(unlisted) > 0 {
		stats.Assumed = append(stats.Assumed, fmt.Sprintf("and %d more guesses about single shards", len(unlisted)))
	}
	if stats.DType = unless(widest.String(), ""); stats.Assumed == nil {
		stats.Assumed = []string{}
	}
}

func summarizeProblems(shards []*dataset.Shard) (summary string) {
	others := 0
	for _, shard := range shards {
		switch {
		case shard.Problem == "":
		case summary != "":
			others++
		default:
			summary = shard.Path + ": " + shard.Problem
		}
	}
	if others > 0 {
		summary += fmt.Sprintf(" (%d more of the %d shards have problems)", others, len(shards))
	}
	return summary
}

// StateOf returns the state of one shard.
func StateOf(shard *dataset.Shard) State {
	switch {
	case shard.Failed:
		return Failed
	case shard.Problem != "":
		return Damaged
	}
	return Ready
}

// unless returns nil for the value that stands for "none".
func unless[T comparable](value, none T) *T {
	if value == none {
		return nil
	}
	return &value
}
