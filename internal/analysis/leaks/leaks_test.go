package leaks

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"laltweb/internal/budget"
	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	_ "laltweb/internal/fixedseed"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A tokenizer cuts text into any of a vocabulary's tokens, at random.
type tokenizer struct {
	*vocab.Vocabulary
	ids    map[string]int64
	random *rand.Rand
}

func newTokenizer(tb testing.TB, name string) *tokenizer {
	store := storage.NewStore()
	tb.Cleanup(store.Close)
	t := &tokenizer{must(vocab.NewLibrary().Open(store.Snapshot(tb.Context()), name)), map[string]int64{}, rand.New(rand.NewPCG(1, 2))}
	for id := range int64(t.Size()) {
		t.ids[string(t.Bytes(id))] = id
	}
	return t
}

func (t *tokenizer) encode(text string) (ids []int64) {
	for text != "" {
		n := min(len(text), 1+t.random.IntN(16))
		for n > 1 && t.ids[text[:n]] == 0 {
			n--
		}
		ids, text = append(ids, t.ids[text[:n]]), text[n:]
	}
	return ids
}

func (t *tokenizer) dataset(tb testing.TB, texts ...string) *dataset.Dataset {
	samples := make([][]int64, len(texts))
	for i, text := range texts {
		samples[i] = append(t.encode(text), t.EOS)
	}
	return datasetOf(tb, t.Vocabulary, dataset.Document, samples)
}

func datasetOf(tb testing.TB, v *vocab.Vocabulary, unit dataset.Unit, shards ...[][]int64) *dataset.Dataset {
	var opened []*dataset.Shard
	for _, samples := range shards {
		shard := datasettest.Shard(tb, tensor.Int32, 1, samples)
		shard.Unit, opened = unit, append(opened, shard)
	}
	tokenization := datasettest.NoTokenizer
	tokenization.Vocabulary = v
	return dataset.New(opened, tokenization)
}

func find(tb testing.TB, d *dataset.Dataset, items Items) *Report {
	return must(Find(tb.Context(), d, items, Options{}, budget.NewAccount(1<<30), nil))
}

// named returns the samples that a report names for each leaked item.
func named(r *Report) map[int64][]int64 {
	samples := map[int64][]int64{}
	for _, leak := range r.Leaks {
		for _, place := range r.Places[leak.List] {
			samples[leak.Item] = append(samples[leak.Item], place.Index)
		}
	}
	return samples
}

func wantNamed(t *testing.T, r *Report, want string) {
	t.Helper()
	if got := fmt.Sprint(named(r)); got != want {
		t.Errorf("named %s, want %s", got, want)
	}
}

var naiveWord = regexp.MustCompile(`[\p{Han}\p{Hiragana}]\pM*|(?:(?:[^\PL\p{Han}\p{Hiragana}]|\pN)\pM*)+`)

func naiveWords(text string) []string {
	return naiveWord.FindAllString(norm.NFKC.String(cases.Fold().String(norm.NFKC.String(text))), -1)
}

func naiveNGrams(text string, n int) (ngrams []string) {
	for words := naiveWords(text); len(words) >= n; words = words[1:] {
		ngrams = append(ngrams, strings.Join(words[:n], " "))
	}
	return ngrams
}

// naiveScores returns each item's best score, or -1 if it is too short.
func naiveScores(texts []string, items Texts, n int) (scores []float64) {
	present, holders := map[string]bool{}, map[string]map[string]bool{}
	for _, text := range texts {
		for _, ngram := range naiveNGrams(text, n) {
			present[ngram] = true
		}
	}
	for _, parts := range items {
		var form [][]string
		for _, part := range parts {
			form = append(form, naiveWords(part))
		}
		for _, part := range parts {
			for _, ngram := range naiveNGrams(part, n) {
				if holders[ngram] == nil {
					holders[ngram] = map[string]bool{}
				}
				holders[ngram][fmt.Sprint(form)] = true
			}
		}
	}
	for _, parts := range items {
		best := -1.0
		for _, part := range parts {
			shared, covered := map[int]bool{}, map[int]bool{}
			for i, ngram := range naiveNGrams(part, n) {
				for k := i; k < i+n; k++ {
					if len(holders[ngram]) >= int(manyItems(items.Len())) {
						shared[k] = true
					} else if present[ngram] {
						covered[k] = true
					}
				}
			}
			for k := range shared {
				delete(covered, k)
			}
			if own := len(naiveWords(part)) - len(shared); own >= n {
				best = max(best, float64(len(covered))/float64(own))
			}
		}
		scores = append(scores, best)
	}
	return scores
}

func TestAgreesWithASetOfNGrams(tb *testing.T) {
	pieces := rapid.SampledFrom([]string{
		" the", " THE", " cat", "s", " Straße", " strasse", " café", " cafe\u0301", " ｃａｔ", " ﬁ", " fi", "12", "², ", ",", "'", "\n\n", " ",
		"天", "地", "が", "か\u3099", "한", "\u1112\u1161\u11ab", " vi\u1ec7t", " vi\u00ea\u0323t", "\u0301", "\xe5 ", "🙂",
	})
	for _, name := range []string{"gpt2", "o200k_base"} {
		words := newTokenizer(tb, name)
		rapid.Check(tb, func(t *rapid.T) {
			few := rapid.SampledFrom(rapid.SliceOfN(pieces, 4, 12).Draw(t, "pieces"))
			text := rapid.Map(rapid.SliceOfN(few, 5, 40), func(pieces []string) string { return strings.Join(pieces, "") })
			texts := rapid.SliceOfN(text, 1, 8).Draw(t, "samples")
			items := Texts(rapid.SliceOfN(rapid.SliceOfN(rapid.OneOf(text, rapid.SampledFrom(texts)), 1, 2), 1, 5).Draw(t, "items"))
			options := Options{rapid.IntRange(1, 5).Draw(t, "ngram"), rapid.SampledFrom([]float64{0.1, 0.5, 0.8, 1}).Draw(t, "threshold")}
			f := &finder{data: words.dataset(tb, texts...), blockTokens: rapid.SampledFrom([]int64{1, 7, 0}).Draw(t, "block")}
			report := must(f.find(t.Context(), items, options, budget.NewAccount(1<<30), nil))

			var got, want []string
			var tooShort int64
			for item, score := range naiveScores(texts, items, options.NGram) {
				if score >= options.Threshold {
					want = append(want, fmt.Sprint(item, score))
				} else if score < 0 {
					tooShort++
				}
			}
			for _, leak := range report.Leaks {
				got = append(got, fmt.Sprint(leak.Item, leak.Score))
			}
			if !slices.Equal(got, want) || report.TooShort != tooShort {
				t.Fatalf("got %q and %d too short, want %q and %d", got, report.TooShort, want, tooShort)
			}
			for sample := range report.Select(f.data.Len()).All() {
				texts[sample] = ""
			}
			if scores := naiveScores(texts, items, options.NGram); slices.Max(scores) >= options.Threshold {
				t.Fatalf("without the samples %v, the scores are still %v", named(report), scores)
			}
		})
	}
}

// prose returns n words that no other topic has.
func prose(topic string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, " %s%d", topic, i)
	}
	return text.String()
}

func TestWhichSamplesAreNamed(t *testing.T) {
	words := newTokenizer(t, "gpt2")
	stock, instruction := prose("stock", 14), prose("answer", 30)
	d := words.dataset(t,
		prose("a", 5)+strings.ToUpper(stock+prose("copied", 26)), // a copy of item 0
		stock, stock+prose("b", 3), stock+" c", // each has a third of items 0 and 1
		prose("left", 13), prose("right", 13), // item 1, in pieces
		instruction+prose("other", 10),
		prose("hidden", 10), // item 3, without its instruction
	)
	report := find(t, d, Texts{
		{stock + prose("copied", 26)},
		{stock + prose("left", 13) + prose("right", 13)},
		{instruction + prose("clean", 10)},
		{instruction + prose("hidden", 10), "yes"},
		{instruction + " why"},
		{"no"},
	})
	wantNamed(t, report, "map[0:[0] 1:[4 5] 3:[7]]")
	if report.TooShort != 2 || report.Samples != 4 {
		t.Errorf("got %+v", report)
	}
	place := report.Places[0][0]
	shown := datasettest.IDs(t, d)[0][place.Start:place.End]
	if got := strings.TrimSpace(string(words.AppendText(nil, shown, false))); " "+got != strings.ToUpper(stock+prose("copied", 26)) {
		t.Errorf("the copy's place holds %q", got)
	}
}

func TestAQuestionThatComesWithManyAnswers(t *testing.T) {
	words := newTokenizer(t, "gpt2")
	instruction := prose("instruction", 12)
	d := words.dataset(t, instruction, prose("q3x", 12))
	for answers, want := range map[int]string{1: "1 leaks, 0 doubtful", 9: "9 leaks, 0 doubtful", 10: "0 leaks, 20 doubtful"} {
		var items Texts
		for i := range 20 * answers {
			items = append(items, []string{instruction, prose(fmt.Sprint("q", i/answers, "x"), 12), prose(fmt.Sprint("a", i, "x"), 12)})
		}
		report := find(t, d, items)
		if got := fmt.Sprintf("%d leaks, %d doubtful", len(report.Leaks), report.Doubtful); got != want || report.Select(2).Has(0) {
			t.Errorf("with %d answers: got %s in %v, want %s", answers, got, report.Places, want)
		}
	}
}

func TestItemsAreFoundAcrossTheCutsOfAStream(t *testing.T) {
	words := newTokenizer(t, "gpt2")
	item := prose("item", 9)
	before, copied := words.encode(prose("a", 40)), words.encode(item)
	stream := slices.Concat(before, copied, words.encode(prose("b", 40)))
	for cut := len(before) + 1; cut < len(before)+len(copied); cut++ {
		head, tail := stream[:cut], stream[cut:]
		for _, shards := range [][][][]int64{{{head, tail}}, {{head}, {tail}}} {
			wantNamed(t, find(t, datasetOf(t, words.Vocabulary, dataset.Window, shards...), Texts{{item}}), "map[0:[0 1]]")
		}
	}
	middle := len(before) + len(copied)/2
	wantNamed(t, find(t, datasetOf(t, words.Vocabulary, dataset.Document, [][]int64{stream[:middle], stream[middle:]}), Texts{{item}}), "map[]")
	rows := slices.Collect(slices.Chunk(stream, 16))
	if report := find(t, datasetOf(t, words.Vocabulary, dataset.Document, rows), Texts{{item}}); report.Samples < 2 || report.Leaks[0].Score != 1 {
		t.Errorf("in rows of one length, got %+v", report)
	}
}

func TestItemsOfAnotherDataset(t *testing.T) {
	ours, theirs := newTokenizer(t, "gpt2"), newTokenizer(t, "cl100k_base")
	var texts, tests []string
	for i := range 300 {
		texts = append(texts, prose(fmt.Sprint("a", i, "x"), 10+i%7))
		tests = append(tests, prose(fmt.Sprint("b", i, "x"), 10))
	}
	tests[7], tests[250], tests[299] = texts[100], "天地玄黄，宇宙洪荒。日月盈昃", texts[100]
	texts[3] = "千字文：天地玄黄 宇宙洪荒 日月盈昃 辰宿列张"
	d := ours.dataset(t, texts...)
	items := ItemsOf(theirs.dataset(t, tests...), d)
	for _, memory := range []int64{1 << 30, 1 << 15} {
		wantNamed(t, must(Find(t.Context(), d, items, Options{}, budget.NewAccount(memory), nil)), "map[7:[100] 250:[3] 299:[100]]")
	}
	if text := must(items.Text(250, 0)); text != (Excerpt{Text: tests[250] + "<|endoftext|>"}) {
		t.Errorf("the item's text is %+v", text)
	}
}

func TestOnlyACutTextIsTruncated(t *testing.T) {
	items := Texts{{"and so on…", strings.Repeat("é", maxShownBytes)}}
	if whole, cut := must(items.Text(0, 0)), must(items.Text(0, 1)); whole.Truncated || !cut.Truncated || len(cut.Text) > maxShownBytes {
		t.Errorf("got %+v and %.20v", whole, cut)
	}
}

func TestInvisibleCharactersHideNoLeak(t *testing.T) {
	const item = "international agreements concerning maritime boundaries remain controversial among neighbouring governments"
	gpt2 := newTokenizer(t, "gpt2")
	for _, invisible := range []string{"\u00AD", "\u034F", "\u200D", "\u2060", "\uFEFF", "\uFE0F"} {
		marked := strings.NewReplacer("n", "n"+invisible, " ", " "+invisible).Replace(item)
		wantNamed(t, find(t, gpt2.dataset(t, "other words", marked), Texts{{item}}), "map[0:[1]]")
		wantNamed(t, find(t, gpt2.dataset(t, "other words", item), Texts{{marked}}), "map[0:[1]]")
	}
	for _, space := range []string{"\u200B", "\u200C"} {
		wantNamed(t, find(t, gpt2.dataset(t, strings.ReplaceAll(item, " ", space)), Texts{{item}}), "map[0:[0]]")
	}
}

func TestIDsStandInForWordsWithNoTokenizer(t *testing.T) {
	run := func(first, n int64) (ids []int64) {
		for id := range n {
			ids = append(ids, first+id)
		}
		return ids
	}
	d := datasetOf(t, nil, dataset.Document, [][]int64{run(0, 200), run(1000, 49)})
	report := find(t, d, ItemsOf(datasetOf(t, nil, dataset.Document, [][]int64{run(1000, 60), run(140, 80), run(0, 49)}), d))
	if !report.ByIDs || report.TooShort != 1 || fmt.Sprint(report.Leaks, report.Places) != "[{1 0 0.75 0}] [[{0 140 200}]]" {
		t.Errorf("got %+v", report)
	}
	if _, err := Find(t.Context(), d, Texts{{"text"}}, Options{}, budget.NewAccount(1<<20), nil); err == nil || !strings.Contains(err.Error(), "--tokenizer") {
		t.Errorf("got %v for text", err)
	}
}

func TestMoreExcerptsThanFitInMemory(t *testing.T) {
	words := newTokenizer(t, "gpt2")
	stock := words.encode(prose("stock", 8))
	samples := append(slices.Repeat([][]int64{append(stock, words.EOS)}, 3000), words.encode(prose("rare", 8)))
	d := datasetOf(t, words.Vocabulary, dataset.Document, samples)
	items := Texts{{prose("stock", 8) + prose("rare", 8) + " and more"}}
	wantNamed(t, must(Find(t.Context(), d, items, Options{}, budget.NewAccount(1<<16), nil)), "map[0:[3000]]")
	if _, err := Find(t.Context(), d, Texts{{prose("stock", 8)}}, Options{}, budget.NewAccount(1<<16), nil); err == nil {
		t.Error("3,000 copies were named in 64 KB")
	}
}
