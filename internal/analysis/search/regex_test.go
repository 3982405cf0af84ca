package search

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"laltweb/internal/analysis/search/regex/regextest"
	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

func naiveRegex(v *vocab.Vocabulary, samples [][]int64, expression string) (hits []Hit) {
	oracle := regexp.MustCompile(expression)
	for index, ids := range samples {
		text, owners := decode(v, ids)
		matches := oracle.FindAllStringIndex(text, -1)
		if string([]rune(text)) != string(v.AppendText(nil, ids, true)) {
			panic("regexp reads other characters in the bytes than the sample's text has")
		}
		owners = append(owners, int64(len(ids)))
		for _, match := range matches {
			hit := Hit{Index: int64(index), Start: owners[match[0]], End: owners[match[0]]}
			if match[1] > match[0] {
				hit.End = owners[match[1]-1] + 1
			}
			hits = append(hits, hit)
		}
	}
	return hits
}

func TestRegexAgreesWithRegexp(tb *testing.T) {
	pieces := []string{
		"<s>", "a", "b", "A", "ab", "ba", "aaaaa", "▁", "▁a", "a▁", "▁ab", "\n", "b\n", "", "k", "\u212a", "地", "地a", "é",
		"<0xE5>", "<0x9C>", "<0xB0>", "<0xC3>", "<0xA9>",
	}
	ids := rapid.OneOf(rapid.Int64Range(-1, 13), rapid.Int64Range(13, int64(len(pieces))), rapid.SampledFrom([]int64{1, 2, traitSlots + 1}))
	for _, dummySpace := range []bool{true, false} {
		v := vocabularyOf(tb, dummySpace, pieces...)
		rapid.Check(tb, func(t *rapid.T) {
			_, shards := drawShards(t, ids)
			d, samples := datasetOf(tb, v, tensor.Int32, rapid.IntRange(0, 2).Draw(t, "gap"), shards...), slices.Concat(shards...)
			expression := "(?:" + regextest.Expressions().Draw(t, "expression") + ")"
			agree(t, d, samples, Query{Regex: expression}, naiveRegex(v, samples, expression))
		})
	}
}

// These samples fill several lanes, reach more states than have labels, and split Chinese characters between tokens.
func TestRegexOnLongText(tb *testing.T) {
	v := openVocabulary(tb, "bytes")
	words := rapid.SampledFrom([]string{"the ", "King ", "of ", "France\n", "DUKE ", "jo@example.org ", "天地", "玄黄", "ab", "ba", "b"})
	rapid.Check(tb, func(t *rapid.T) {
		var ids []int64
		for _, b := range []byte(strings.Join(rapid.SliceOfN(words, 100, 100).Draw(t, "words"), "")) {
			ids = append(ids, int64(b))
		}
		samples := [][]int64{slices.Repeat(ids, 4), ids}
		expression := rapid.SampledFrom([]string{
			`(?i)\b(king|queen|duke) of \w+`, `\w+@\w+\.org`, `\p{Han}{3,}`, `(?s)e.{12}a`, `(?m)^[A-Z]+`, `(?s)K.*#|b`,
		}).Draw(t, "expression")
		agree(t, datasetOf(tb, v, tensor.Uint8, 0, samples), samples, Query{Regex: expression}, naiveRegex(v, samples, expression))
	})
}

// FindAll takes quadratic time here, and would not finish.
func TestMatchesThatStayUndecidedAreAllCounted(t *testing.T) {
	const n = 2 * maxUndecided
	run := slices.Repeat([]int64{'a'}, n)
	d := datasetOf(t, openVocabulary(t, "bytes"), tensor.Uint8, 0, [][]int64{run, append(run, 'b')})
	got := must(must(New(d, Query{Regex: `a*b|a`})).Count(t.Context(), nil, nil))
	hits := must(got.Hits(t.Context(), n-1, 100, 1))
	if got.Matches != n+1 || len(hits) != 2 || hits[0] != (Hit{0, n - 1, n, "a", "a", "", false}) {
		t.Fatalf("got %d matches, and %d from the last of the first sample", got.Matches, len(hits))
	}
	if long := hits[1]; long.Start != 0 || long.End != n+1 || !long.Truncated || len(long.Match) != MaxMatchedTokens/100 {
		t.Errorf("the long match is %d..%d, of which %d bytes are shown", long.Start, long.End, len(long.Match))
	}
}

func TestLongTextAgreesWithNaiveSearch(tb *testing.T) {
	v := vocabularyOf(tb, true, "<s>", "▁ab", "Ab", "地地", "▁")
	rapid.Check(tb, func(t *rapid.T) {
		unit := rapid.SliceOfN(rapid.Int64Range(1, 4), 1, 3).Draw(t, "unit")
		run := slices.Repeat(unit, 300/len(unit))
		text := string(v.AppendText(nil, run[:rapid.IntRange(260, 290).Draw(t, "tokens")], false))
		samples := [][]int64{append([]int64{0}, run...), run[:250], slices.Concat(run[:280], []int64{0}, run)}
		q := Query{Text: text, IgnoreCase: rapid.Bool().Draw(t, "ignore case")}
		if len(text) <= maxTableBytes || !utf8.ValidString(text) {
			t.Fatalf("%q is not a long text", text)
		}
		agree(t, datasetOf(tb, v, tensor.Uint8, 1, samples), samples, q, naiveText(v, samples, q))
	})
}
