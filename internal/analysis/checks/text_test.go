package checks

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

// inBytes returns texts as a dataset with a token for each byte.
func inBytes(t *testing.T, texts ...string) *dataset.Dataset {
	t.Helper()
	var samples rows
	for _, text := range texts {
		var ids []int64
		for _, b := range []byte(text) {
			ids = append(ids, int64(b))
		}
		samples = append(samples, ids)
	}
	tokenization := datasettest.NoTokenizer
	tokenization.Vocabulary, tokenization.VocabSize = must(vocab.NewLibrary().Open(storage.NewStore().Snapshot(t.Context()), "bytes")), 256
	return dataset.New([]*dataset.Shard{shardOf(t, samples...)}, tokenization)
}

func TestGarbledTextIsToldFromSoundText(t *testing.T) {
	sound := []string{
		"« Un café », dit-il… « Déjà ? À côté… » L’été’s « thé\u00a0» et « pâté\u00a0»",
		"„Das ist groß“, sagte er. „Weiß“ und „süß…“",
		"“AMANHÃ” e “IRMÃ”, SÃO PAULO, NÃO",
		"Víš… Úžasné! VÝŠKA a TÉŽ, víš…",
		"2×½ and 3×², “PÅ” och “HYVÄ”",
		"Привет, мир",
		"你好，世界",
		"Zażółć gęślą",
		"It’s “fine” 😀😀",
	}
	misreadAs := func(table *charmap.Charmap, text string) (garbled string) {
		for _, b := range []byte(text) {
			if r := table.DecodeByte(b); r == '\uFFFD' {
				garbled += string(rune(b))
			} else {
				garbled += string(r)
			}
		}
		return garbled
	}
	const prose = "Some words of plain text. "
	texts := append(slices.Clone(sound), "One cafÃ© alone", "\uFFFD"+strings.Repeat(prose, 4))
	var want []int64
	for _, text := range sound {
		want = append(want, int64(len(texts)), int64(len(texts)+1))
		texts = append(texts, misreadAs(charmap.Windows1252, text), misreadAs(charmap.ISO8859_1, text))
	}
	want, texts = append(want, int64(len(texts))), append(texts, prose+"\uFFFD\uFFFD")
	for _, blockTokens := range []int64{0, 5, 16} {
		a := resources(nil, 1<<20)
		a.BlockTokens = blockTokens
		// How many characters a long sample has is only estimated, so the near miss needs whole samples.
		got := slices.DeleteFunc(analyze(t, a, inBytes(t, texts...)).named(t, "garbled_text"), func(sample int64) bool {
			return blockTokens > 0 && sample == int64(len(sound)+1)
		})
		same(t, "samples", want, got)
	}
	first := analyze(t, resources(nil, 1<<20), inBytes(t, "a cafÃ© and a thÃ©")).Find("garbled_text").Examples[0]
	same(t, "place", []int64{5, 9}, []int64{first.Position, first.End})
}

func TestRunsOfWhiteSpace(t *testing.T) {
	texts := []string{"a" + strings.Repeat(" ", 60), "b" + strings.Repeat(" \t", 40), "c" + strings.Repeat("\n", 40), "d" + strings.Repeat(" ", 3000) + "e"}
	for _, blockTokens := range []int64{0, 500} {
		a := resources(nil, 1<<20)
		a.BlockTokens = blockTokens
		same(t, "examples", []Example{
			{Sample: 2, Position: 1, End: 41, IDs: []int64{'\n'}}, {Sample: 3, Position: 1, End: 3001, IDs: []int64{' '}},
		}, analyze(t, a, inBytes(t, texts...)).Find("repeated_run").Examples)
	}
}

func TestZerosThatEndAFileAreAnInterruptedWrite(t *testing.T) {
	zeros := make([]int64, 50)
	for phrase, samples := range map[string]rows{"interrupted write": {words(9), zeros}, "junk": {zeros, words(9)}} {
		d := dataset.New([]*dataset.Shard{datasettest.Shard(t, tensor.Uint16, 0, samples)}, datasettest.NoTokenizer)
		message := analyze(t, resources(nil, 1<<20), d).Find("repeated_run").Message
		if !strings.Contains(message, phrase) || strings.Contains(message, "junk") && strings.Contains(message, "interrupted") {
			t.Errorf("want only %q in %q", phrase, message)
		}
	}
}

func TestRowsOfTextCutFromOneStream(t *testing.T) {
	cut := slices.Collect(slices.Chunk(slices.Concat(docs(40)...), 50))
	var truncated rows
	for _, ids := range docs(40) {
		truncated = append(truncated, append([]int64{bos, int64(len(ids)) + 3}, ids[1:]...)[:min(len(ids)+1, 10)])
	}
	counts := func(samples rows) map[string]int64 {
		return analyze(t, resources(nil, 1<<20), dataset.New([]*dataset.Shard{shardOf(t, samples...)}, tokenizer(t))).counts()
	}
	same(t, "a stream", map[string]int64{}, counts(cut))
	same(t, "truncated documents", int64(34), counts(truncated)["length_cap"])
}

func TestAPairRepeatsOnlyIfBothSidesDo(t *testing.T) {
	chosen, rejected := shardOf(t, doc(5), doc(5), doc(5), doc(7), doc(6)), shardOf(t, doc(6), doc(7), doc(6), doc(7), doc(5))
	chosen.Side, chosen.Partner, rejected.Side, rejected.Partner = dataset.Chosen, rejected, dataset.Rejected, chosen
	a := resources(newCache(t, t.TempDir()), 1<<20)
	for _, side := range []*dataset.Shard{chosen, rejected} {
		o := analyze(t, a, dataset.New([]*dataset.Shard{side}, tokenizer(t)))
		same(t, "repeats", []int64{2}, o.named(t, "duplicate_sample"))
		same(t, "equal sides", []int64{3}, o.named(t, "equal_pair"))
	}
}

func TestLabelsOfAnotherTaskPass(t *testing.T) {
	d := dataset.New([]*dataset.Shard{labelled(t, rows{doc(5, 6, 7)}, rows{{masked, 9, masked, 8, masked}}, nil)}, tokenizer(t))
	o := analyze(t, resources(nil, 1<<20), d)
	if o.Find("bad_labels").Count != 0 || len(o.Assumed) != 1 {
		t.Errorf("got %+v", o.Report)
	}
}
