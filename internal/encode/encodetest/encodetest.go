// Package encodetest gives tests ordinary text, and its ids.
package encodetest

import (
	"strings"
	"sync"
	"testing"

	"laltweb/internal/encode"
	"laltweb/internal/vocab"
)

// Prose is plain English. Blank lines divide its paragraphs.
const Prose = `The ferry left the harbour at a quarter past six, while the fog still lay on the water and the gulls were asleep on the breakwater. Marguerite counted her passengers twice: eleven commuters, two bicycles, and a schoolboy with a cello that was taller than he was. Nobody spoke until the lighthouse had slipped behind them.

Halfway across, the engine began to cough. It had done so every Thursday since February, and the mechanic blamed the fuel, the weather and the government in turn. "She'll hold," he shouted up the ladder, wiping his spanner on a newspaper. She held for another 400 yards, and then the silence came down like a blanket.

They drifted for nearly an hour. A retired astronomer explained the tides to anyone who would listen, drawing ellipses in the condensation on the window. The schoolboy unpacked his instrument and practised a sarabande, badly at first and afterwards rather beautifully. Somebody found a thermos of lukewarm cocoa, and it went round the cabin clockwise.

It was a lobster boat that finally took them in tow. Her skipper wouldn't accept any money, though he mentioned several times that diesel now cost $1.85 a litre. By nine o'clock the sun had burned through, and the island rose ahead of them, improbably green, with laundry flapping in every garden along the waterfront.

The company's report, published in November, ran to 37 pages. It recommended a new carburettor, quarterly inspections, and a waterproof cupboard for the lifejackets; it did not mention the music. Marguerite keeps her copy under the wheelhouse kettle, where it stops the shelf from rattling whenever the wind swings northeast.
`

var library = sync.OnceValue(vocab.NewLibrary)

// Builtin returns a built-in tokenizer.
func Builtin(tb testing.TB, name string) *vocab.Vocabulary {
	tb.Helper()
	v, err := library().Builtin(name)
	if err != nil {
		tb.Fatal(err)
	}
	return v
}

// Encode returns the ids of a text under a built-in tokenizer.
func Encode(tb testing.TB, tokenizer, text string) (ids []int64) {
	tb.Helper()
	encoder, err := encode.For(Builtin(tb, tokenizer))
	if err == nil {
		ids, err = encoder.Append(nil, text)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return ids
}

// Documents returns the paragraphs of [Prose] under a built-in tokenizer, each ended by its EOS.
func Documents(tb testing.TB, tokenizer string) (documents [][]int64) {
	tb.Helper()
	for paragraph := range strings.SplitSeq(Prose, "\n\n") {
		documents = append(documents, Encode(tb, tokenizer, paragraph+"<|endoftext|>"))
	}
	return documents
}
