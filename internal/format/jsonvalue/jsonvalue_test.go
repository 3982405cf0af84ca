package jsonvalue

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// agreeWithStandardLibrary checks the verdict on a text, and the numbers if it is a list of them.
func agreeWithStandardLibrary(t *testing.T, text []byte) {
	t.Helper()
	var p Parser
	var learnt Type
	v, err := p.Parse(text, &learnt)
	beyondJSON := bytes.Contains(text, []byte("NaN")) || bytes.Contains(text, []byte("Infinity")) || err != nil && strings.Contains(err.Error(), "levels")
	if (err == nil) != json.Valid(text) && !beyondJSON {
		t.Fatalf("%q: got %v", text, err)
	}
	if err != nil {
		return
	}
	p.Learn(&learnt)
	column := array.NewBuilder(memory.DefaultAllocator, learnt.Arrow())
	if Append(column, &learnt, text, v); column.NewArray().Len() != 1 {
		t.Fatalf("%q is not one row", text)
	}
	var want []int64
	if isIntegers := json.Unmarshal(text, &want) == nil && !bytes.Contains(text, []byte("null")); isIntegers != v.HoldsOnly(Int) {
		t.Fatalf("%q is read as %+v", text, v)
	} else if !isIntegers {
		return
	}
	skip := len(text) % (len(want) + 1)
	got, floats := make([]int64, int(v.Length)-skip), make([]float64, int(v.Length)-skip)
	if elements := text[v.Start+1:]; !DecodeIntegers(got, elements, int64(skip)) || !DecodeFloats(floats, elements, int64(skip)) ||
		!slices.Equal(got, want[skip:]) || !slices.EqualFunc(floats, got, func(f float64, n int64) bool { return f == float64(n) }) {
		t.Fatalf("%q less %d gives %v and %v", text, skip, got, floats)
	}
}

func TestListsWithOneByteChanged(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var numbers []string
		for range random.IntN(8) {
			numbers = append(numbers, fmt.Sprint(int64(random.Uint64())>>(63-random.IntN(1+random.IntN(64)))))
		}
		text := []byte("[" + strings.Join(numbers, []string{",", ", ", " ,\t"}[random.IntN(3)]) + "]")
		agreeWithStandardLibrary(t, text)
		const others = "0019,, -.e]/:+\x00\xac\xb0"
		text[random.IntN(len(text))] = others[random.IntN(len(others))]
		agreeWithStandardLibrary(t, text)
	}
}

func TestTypesAndValues(t *testing.T) {
	for texts, want := range map[string]string{
		`1|null|-2`:                           `int64 [1 (null) -2]`,
		`1|0.5|NaN`:                           `float64 [1 0.5 NaN]`,
		`18446744073709551615|1`:              `uint64 [18446744073709551615 1]`,
		`"a\n\u00e9"|"\ud800"`:                `string ["a\né" "�"]`,
		`"1"|1|[1]`:                           `json ["\"1\"" "1" "[1]"]`,
		`[]|[true,0,1]|[null,2]`:              `list<int64> [[] [1 0 1] [(null) 2]]`,
		`[[1],[2.5]]`:                         `list<list<float64>> [[[1] [2.5]]]`,
		`{"a":1}|{"b":true,"a":2,"\u0061":3}`: `struct {[1 3] [(null) true]}`,
	} {
		var p Parser
		var learnt Type
		for text := range strings.SplitSeq(texts, "|") {
			var alone Type
			if _, err := p.Parse([]byte(text), &alone); err != nil {
				t.Fatal(text, err)
			}
			p.Learn(&alone)
			learnt.Merge(&alone)
		}
		column := array.NewBuilder(memory.DefaultAllocator, learnt.Arrow())
		for text := range strings.SplitSeq(texts, "|") {
			v, _ := p.Parse([]byte(text), nil)
			Append(column, &learnt, []byte(text), v)
		}
		if got := fmt.Sprint(learnt.Field("").Type, " ", column.NewArray()); got != want {
			t.Errorf("%s: got %s, want %s", texts, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"a":[1, -20, 300],"b":[{"c":"long enough \"\u00e9\\"},null],"d":-1.5e+3,"e":[true,false]}`))
	f.Add([]byte(`[0,10,-100,9223372036854775807]`))
	f.Fuzz(agreeWithStandardLibrary)
}
