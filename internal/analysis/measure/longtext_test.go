package measure

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"laltweb/internal/dataset"
)

func TestLongTextsCompareAsIfTheyWereWhole(t *testing.T) {
	random, series := rand.New(rand.NewPCG(1, 2)), &Series{Name: "text", Kind: Text}
	texts := make([]string, 300)
	builder := columnBuilder{asText: true, places: map[string]int{}}
	for i := range texts {
		// They share a long start, and differ around the place of the cut or far beyond it.
		texts[i] = strings.Repeat("a", keptTextBytes-3+random.IntN(4))
		for range random.IntN(4) {
			texts[i] += []string{"a", "z", "é", "語", "😀", strings.Repeat("語", 20), strings.Repeat("b", 5000)}[random.IntN(7)]
		}
		builder.add(0, dataset.Value{Kind: dataset.String, Text: texts[i]})
	}
	values := builder.finish()
	check := func(operator, operand, whole string) {
		t.Helper()
		test, err := series.newTest(Comparison{Operator: operator, Operand: operand})
		if refused := operator == "<" && len(operand) > keptTextBytes; refused != (err != nil) {
			t.Fatalf("%s with %d bytes gives %v", operator, len(operand), err)
		} else if refused {
			return
		}
		kept := dataset.NewSelection(int64(len(texts)))
		test.mark(kept, run{Values: values})
		for i, text := range texts {
			if want := operator == "=" && text == whole || operator == "<" && text < whole; kept.Has(int64(i)) != want {
				t.Fatalf("%q %s %q should be %t", text, operator, whole, want)
			}
		}
	}
	for i, text := range texts {
		held := values.Texts[int(values.Numbers[i])]
		if len(held) > maxTextBytes || !utf8.ValidString(held) {
			t.Fatalf("the series holds %q", held)
		}
		check("=", text, text)
		check("=", held, text)
		check("<", text, text)
	}
}
