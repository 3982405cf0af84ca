package search

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	_ "laltweb/internal/fixedseed"
	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

// vocabularyOf returns a SentencePiece-like tokenizer. Its first piece is the special token <s>.
func vocabularyOf(tb testing.TB, dummySpace bool, pieces ...string) *vocab.Vocabulary {
	tb.Helper()
	type object = map[string]any
	ids := object{}
	for id, piece := range pieces {
		ids[piece] = id
	}
	scheme := map[bool]string{true: "always", false: "never"}[dummySpace]
	metaspace := object{"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme}
	data, _ := json.Marshal(object{
		"added_tokens":  []object{{"id": 0, "content": "<s>", "special": true}},
		"normalizer":    object{"type": "NFKC"},
		"pre_tokenizer": metaspace,
		"decoder":       object{"type": "Sequence", "decoders": []object{metaspace, {"type": "ByteFallback"}}},
		"model":         object{"type": "BPE", "byte_fallback": true, "vocab": ids},
	})
	file := storagetest.Folder(tb, map[string][]byte{"tokenizer.json": data}).File("tokenizer.json")
	v := openVocabulary(tb, file.Path())
	if v.DummySpace() != dummySpace {
		tb.Fatalf("the dummy space is %t", v.DummySpace())
	}
	return v
}

func openVocabulary(tb testing.TB, spec string) *vocab.Vocabulary {
	tb.Helper()
	store := storage.NewStore()
	tb.Cleanup(store.Close)
	return must(vocab.NewLibrary().Open(store.Snapshot(tb.Context()), spec))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func datasetOf(tb testing.TB, v *vocab.Vocabulary, dtype tensor.DType, gap int, shards ...[][]int64) *dataset.Dataset {
	tb.Helper()
	var opened []*dataset.Shard
	for _, samples := range shards {
		opened = append(opened, datasettest.Shard(tb, dtype, gap, samples))
	}
	tokenization := datasettest.NoTokenizer
	tokenization.Vocabulary = v
	return dataset.New(opened, tokenization)
}

func naiveIDs(samples [][]int64, run []int64) (hits []Hit) {
	for index, ids := range samples {
		for start := 0; start+len(run) <= len(ids); start++ {
			if slices.Equal(ids[start:start+len(run)], run) {
				hits = append(hits, Hit{Index: int64(index), Start: int64(start), End: int64(start + len(run))})
			}
		}
	}
	return hits
}

// decode returns a sample's bytes, and the token that each came from.
func decode(v *vocab.Vocabulary, ids []int64) (_ string, owners []int64) {
	var text strings.Builder
	strip := v.DummySpace()
	for at, id := range ids {
		token := string(v.Bytes(id))
		if strip && v.Kind(id).Ordinary() {
			token, strip = strings.TrimPrefix(token, " "), false
		}
		text.WriteString(token)
		owners = append(owners, slices.Repeat([]int64{int64(at)}, len(token))...)
	}
	return text.String(), owners
}

func naiveText(v *vocab.Vocabulary, samples [][]int64, q Query) (hits []Hit) {
	query := v.Normalize(q.Text)
	for index, ids := range samples {
		text, owners := decode(v, ids)
		for start := range len(text) {
			end := start
			for range query {
				_, size := utf8.DecodeRuneInString(text[end:])
				end += size
			}
			if found := text[start:end]; found == query || q.IgnoreCase && utf8.ValidString(found) && strings.EqualFold(found, query) {
				hits = append(hits, Hit{Index: int64(index), Start: owners[start], End: owners[end-1] + 1})
			}
		}
	}
	return hits
}

// agree checks the figures, and a random page with and without them, against a naive search's hits.
func agree(t *rapid.T, d *dataset.Dataset, samples [][]int64, q Query, want []Hit) {
	s := must(New(d, q))
	s.blockTokens = rapid.SampledFrom([]int64{1, 2, 3, 7, 64, 70, 0}).Draw(t, "block")
	matching, following := map[int64]bool{}, map[int64]int64{}
	for _, hit := range want {
		if matching[hit.Index] = true; hit.End < int64(len(samples[hit.Index])) {
			following[samples[hit.Index][hit.End]]++
		}
	}
	var next []analysis.TokenCount
	for id, count := range following {
		next = append(next, analysis.TokenCount{ID: id, Count: count})
	}
	slices.SortFunc(next, func(a, b analysis.TokenCount) int { return cmp.Or(int(b.Count-a.Count), cmp.Compare(a.ID, b.ID)) })
	counted := must(s.Count(t.Context(), nil, nil))
	if counted.Matches != int64(len(want)) || counted.Samples != int64(len(matching)) ||
		!slices.Equal(counted.NextTokens, next[:min(len(next), listedFollowers)]) {
		t.Fatalf("got %+v, want %d matches in %d samples, before %v", counted, len(want), len(matching), next)
	}
	if selected := slices.Collect(must(s.Select(t.Context(), nil)).All()); !slices.Equal(selected, slices.Sorted(maps.Keys(matching))) {
		t.Fatalf("selected %v, want %v", selected, matching)
	}

	offset, limit := rapid.IntRange(0, len(want)+1).Draw(t, "offset"), rapid.IntRange(0, len(want)+1).Draw(t, "limit")
	first := must(s.First(t.Context(), int64(offset+limit+1), nil))
	if more := len(want) > offset+limit; more != (first.Matches > int64(offset+limit)) {
		t.Fatalf("stopped at %d of %d matches", first.Matches, len(want))
	}
	page := want[min(offset, len(want)):min(offset+limit, len(want))]
	for _, result := range []*Result{counted, first} {
		got := must(result.Hits(t.Context(), int64(offset), int64(limit), rapid.Int64Range(0, 3).Draw(t, "context")))
		for i, hit := range got {
			got[i] = Hit{Index: hit.Index, Start: hit.Start, End: hit.End}
		}
		if !slices.Equal(got, page) {
			t.Fatalf("got %v, want %v", got, page)
		}
	}
}

// drawShards draws from a few of the ids, so that matches are common.
func drawShards(t *rapid.T, ids *rapid.Generator[int64]) (few *rapid.Generator[int64], shards [][][]int64) {
	few = rapid.SampledFrom(rapid.SliceOfN(ids, 1, 6).Draw(t, "ids"))
	sample := rapid.OneOf(rapid.SliceOfN(few, 0, 12), rapid.SliceOfN(few, 60, 200))
	return few, rapid.SliceOfN(rapid.SliceOfN(sample, 0, 20), 1, 3).Draw(t, "shards")
}

func TestIDsAgreeWithNaiveSearch(tb *testing.T) {
	const wide = 1 << 40
	for dtype, ids := range map[tensor.DType][]int64{
		tensor.Uint16: {0, 1, 2, 65535},
		tensor.Int32:  {0, 1, -1, denseIDs, int64(dataset.Surrogate32(wide))},
		tensor.Int64:  {0, 1, wide, int64(dataset.Surrogate32(wide)), math.MinInt64},
	} {
		rapid.Check(tb, func(t *rapid.T) {
			few, shards := drawShards(t, rapid.SampledFrom(ids))
			run := rapid.SliceOfN(rapid.OneOf(few, few, few, few, rapid.Just[int64](wide)), 1, 6).Draw(t, "run")
			d, samples := datasetOf(tb, nil, dtype, rapid.IntRange(0, 2).Draw(t, "gap"), shards...), slices.Concat(shards...)
			agree(t, d, samples, Query{IDs: run}, naiveIDs(samples, run))
		})
	}
}

func TestTextAgreesWithNaiveSearch(tb *testing.T) {
	pieces := []string{
		"<s>", "a", "b", "A", "ab", "ba", "aa", "aaaaa", "abab", "▁", "▁▁", "▁a", "a▁", "▁ab", ">", "s>a", "",
		"k", "K", "\u212a", "k\u212a", "ß", "ẞ", "σ", "ς", "Σς", "é", "É", "<0xC3>", "<0xA9>", "<0x89>", "<0xE2>", "<0x84>", "<0xAA>",
	}
	for _, dummySpace := range []bool{true, false} {
		v := vocabularyOf(tb, dummySpace, pieces...)
		ids := rapid.OneOf(rapid.Int64Range(-1, 16), rapid.Int64Range(17, int64(len(pieces))), rapid.SampledFrom([]int64{0, traitSlots + 1}))
		for _, ignoreCase := range []bool{true, false} {
			rapid.Check(tb, func(t *rapid.T) {
				few, shards := drawShards(t, ids)
				text := []rune(string(v.AppendText(nil, rapid.SliceOfN(few, 1, 5).Draw(t, "source"), rapid.Bool().Draw(t, "stripped"))))
				text = text[rapid.IntRange(0, len(text)/2).Draw(t, "from"):]
				text = text[:len(text)-rapid.IntRange(0, len(text)/2).Draw(t, "cut")]
				q := Query{Text: cmp.Or(string(text), " "), IgnoreCase: ignoreCase}
				d, samples := datasetOf(tb, v, tensor.Int32, rapid.IntRange(0, 2).Draw(t, "gap"), shards...), slices.Concat(shards...)
				agree(t, d, samples, q, naiveText(v, samples, q))
			})
		}
	}
}

func TestOneLetterAgreesWithNaiveSearch(tb *testing.T) {
	v := vocabularyOf(tb, true, "<s>", "a", "b", "▁aa", "", strings.Repeat("a", uncountable+1))
	rapid.Check(tb, func(t *rapid.T) {
		_, shards := drawShards(t, rapid.SampledFrom([]int64{0, 1, 1, 2, 3, 3, 4, 5, 6, traitSlots + 1}))
		d, samples := datasetOf(tb, v, tensor.Int32, rapid.IntRange(0, 2).Draw(t, "gap"), shards...), slices.Concat(shards...)
		if want := naiveText(v, samples, Query{Text: "a"}); len(want) < 5000 {
			agree(t, d, samples, Query{Text: "a"}, want)
		}
	})
}

func TestHitsShowTheirContext(t *testing.T) {
	v := vocabularyOf(t, true, "<s>", "▁Feed", "▁the", "▁cat", ":", "<0xE5>", "<0x9C>", "<0xB0>", "")
	sample := []int64{0, 1, 2, 3, 4, 5, 6, 7, 99}
	drawnOut := slices.Concat([]int64{4}, slices.Repeat([]int64{8}, 50), []int64{4})
	for _, test := range []struct {
		v       *vocab.Vocabulary
		query   Query
		context int64
		want    []Hit
	}{
		{v, Query{Text: "e ca"}, 16, []Hit{{0, 2, 4, "<s>Feed", " the cat", ":地\ufffd", false}}},
		{v, Query{Text: "<s>feed", IgnoreCase: true}, 0, []Hit{{0, 0, 2, "", "<s>Feed", "", false}}},
		{v, Query{Text: " Feed"}, 16, nil},
		{v, Query{Text: "t："}, 1, []Hit{{0, 3, 5, " the", " cat:", "地", false}}},
		{v, Query{Text: "::"}, 1, []Hit{{1, 0, 52, "", "::", "", false}}},
		{v, Query{IDs: []int64{6}}, 2, []Hit{{0, 6, 7, ":", "地", "\ufffd", false}}},
		{nil, Query{IDs: []int64{3, 4}}, 2, []Hit{{0, 3, 5, "1 2", "3 4", "5 6", false}}},
	} {
		s := must(New(datasetOf(t, test.v, tensor.Uint16, 0, [][]int64{sample, drawnOut}), test.query))
		got := must(must(s.Count(t.Context(), nil, nil)).Hits(t.Context(), 0, 10, test.context))
		if diff := gocmp.Diff(test.want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%+v: %s", test.query, diff)
		}
	}
}

func TestBadQueries(t *testing.T) {
	d := datasetOf(t, nil, tensor.Int32, 0, [][]int64{{1}})
	for want, q := range map[string]Query{
		"either":      {},
		"give either": {Text: "a", IDs: []int64{1}},
		"257 values":  {IDs: make([]int64, 257)},
		"4097 bytes":  {Text: strings.Repeat("a", 4097)},
		"or regex":    {Text: "a", Regex: "a"},
		"UTF-8":       {Text: "\xe5"},
		"--tokenizer": {Text: "a"},
	} {
		if _, err := New(d, q); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTablesStayModest(t *testing.T) {
	d := datasetOf(t, openVocabulary(t, "o200k_base"), tensor.Int32, 0, nil)
	var counting string
	for i := range 100 {
		counting += fmt.Sprint(i * i)
	}
	prose := "Skies darken as the kestrel seeks its mark; Ишь, какая птица! Nobody expected international misunderstandings to flourish quite so "
	for _, text := range []string{strings.Repeat(" ", 256), strings.Repeat("k", 256), counting[:256], prose + prose[:39]} {
		if size := must(New(d, Query{Text: text, IgnoreCase: true})).pattern.size(); size > 4<<20 {
			t.Errorf("%q takes %d bytes", text, size)
		}
	}
}

// manyParts returns a dataset whose one shard has three parts, of samples 7 8 7 8.
func manyParts(t *testing.T) *dataset.Dataset {
	return datasetOf(t, nil, tensor.Uint8, 0, slices.Repeat([][]int64{{7, 8, 7, 8}}, 600_000))
}

func TestPartsMergeAndAreCached(t *testing.T) {
	d, cache := manyParts(t), must(storage.NewStore().OpenCache(t.Context(), t.TempDir(), 0))
	s := must(New(d, Query{IDs: []int64{7, 8}}))
	// Only the cache can give the same counts for a shard of zeros that has the first one's key.
	zeros := datasetOf(t, nil, tensor.Uint8, 0, [][]int64{make([]int64, minCachedTokens)})
	zeros.Shards[0].Key, zeros.Shards[0].Files = d.Shards[0].Key, d.Shards[0].Files
	for _, counted := range []*dataset.Dataset{d, zeros} {
		got := must(must(New(counted, Query{IDs: []int64{7, 8}})).Count(t.Context(), cache, nil))
		got.search = s
		if got.Matches != 1_200_000 || got.Samples != 600_000 || !slices.Equal(got.NextTokens, []analysis.TokenCount{{ID: 7, Count: 600_000}}) {
			t.Errorf("got %+v", got)
		}
		if got.Size() > 2000 {
			t.Errorf("kept %d bytes", got.Size())
		}
		want := []Hit{{262_143, 2, 4, "", "7 8", "", false}, {262_144, 0, 2, "", "7 8", "", false}}
		if hits := must(got.Hits(t.Context(), 2*262_144-1, 2, 0)); !slices.Equal(hits, want) {
			t.Errorf("got %v across two parts", hits)
		}
	}
	if other := must(must(New(d, Query{IDs: []int64{8, 7}})).Count(t.Context(), cache, nil)); other.Matches != 600_000 {
		t.Errorf("another query has %d matches", other.Matches)
	}

	var progress dataset.Progress
	if must(s.First(t.Context(), 10, &progress)); progress.Fraction() > 0.2 {
		t.Errorf("read %v of the data for 10 matches", progress.Fraction())
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Count(cancelled, nil, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v once cancelled", err)
	}
}

func TestNoiseDoesNotGrowTheFollowers(t *testing.T) {
	var sample []int64
	for i := range int64(maxSparse + 1) {
		sample = append(sample, 5, denseIDs+i)
	}
	d := datasetOf(t, nil, tensor.Int32, 0, [][]int64{sample}, [][]int64{{5, 6, 5, -1}})
	got := must(must(New(d, Query{IDs: []int64{5}})).Count(t.Context(), nil, nil))
	if got.Matches != maxSparse+3 || !slices.Equal(got.NextTokens, []analysis.TokenCount{{ID: 6, Count: 1}}) {
		t.Errorf("got %+v", got)
	}
}

func TestMatchCountsAgreeWithLoops(t *testing.T) {
	var m matchCounts
	got := new([traitSlots]int64)
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		ids, spacing := make([]int32, 1+r.IntN(3*groupTokens)), 1+r.IntN(1<<r.IntN(9))
		counts, want, sum := m.resize(len(ids)), make([]int64, 9), int64(0)
		clear(counts)
		for i := 1; i < len(ids); i++ {
			if ids[i] = r.Int32N(9); r.IntN(spacing) == 0 {
				counts[i-1] = uint8(1 + r.IntN(uncountable-1))
				want[ids[i]], sum = want[ids[i]]+int64(counts[i-1]), sum+int64(counts[i-1])
			}
		}
		clear(got[:9])
		if matches := m.creditFollowers(got, ids); matches != sum || !slices.Equal(got[:9], want) {
			t.Fatalf("seed %d: %d matches before %v, want %d before %v", seed, matches, got[:9], sum, want)
		}
		for range 100 {
			start := r.IntN(len(ids))
			end := start + r.IntN(len(ids)-start+1)
			if m.hasAny(int32(start), int32(end)) != slices.ContainsFunc(counts[start:end], func(n uint8) bool { return n > 0 }) {
				t.Fatalf("seed %d: wrong from %d to %d", seed, start, end)
			}
		}
	}
}
