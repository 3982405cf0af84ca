package measure

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"laltweb/internal/dataset"
)

// A Comparison sets a series against a constant, as source=web and trained<10 do.
type Comparison struct {
	Name, Operator, Operand string
	// quoted says that the operand was in quotes, so that "null" is text.
	quoted bool
}

// operators tell, for each spelling, whether a value that is below, equal to or above the operand is kept.
var operators = map[string][3]bool{
	"=": {false, true, false}, "==": {false, true, false}, "!=": {true, false, true}, "<>": {true, false, true},
	"<": {true, false, false}, "<=": {true, true, false}, ">": {false, false, true}, ">=": {false, true, true},
}

var comparisonSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(\s*".+?"\s*|.+?)(==|!=|<>|<=|>=|=|<|>)(.*)$`)
})

// ParseComparison reads NAME, an operator and a value. Spaces around the three, and quotes around the name or the value, are left out.
func ParseComparison(text string) (Comparison, error) {
	match := comparisonSyntax().FindStringSubmatch(text)
	if match == nil {
		return Comparison{}, fmt.Errorf("where is %.60q; give a name, one of = != < <= > >= and a value, such as source=web or trained<10", text)
	}
	c := Comparison{Operator: match[2]}
	c.Name, _ = unquote(match[1])
	c.Operand, c.quoted = unquote(match[3])
	return c, nil
}

func unquote(text string) (plain string, wasQuoted bool) {
	text = strings.TrimSpace(text)
	if n := len(text); n >= 2 && text[0] == text[n-1] && strings.ContainsAny(text[:1], `"'`) {
		return text[1 : n-1], true
	}
	return text, false
}

// Where returns the samples whose value meets a comparison. A sample that has
// no value meets only =null, and != with any other operand.
func (s *Series) Where(ctx context.Context, c Comparison) (*dataset.Selection, error) {
	t, err := s.newTest(c)
	if err != nil {
		return nil, err
	}
	selected := dataset.NewSelection(s.data.Len())
	return selected, s.eachInParallel(ctx, func(r run) { t.mark(selected, r) })
}

// Check returns an [Unavailable] error if the operand is of another type than the series.
func (s *Series) Check(c Comparison) error {
	_, err := s.newTest(c)
	return err
}

// A test is a comparison that is ready to apply.
type test struct {
	// keeps is 1 for each outcome that is kept: below, equal, above, and no value.
	keeps [4]uint64
	text  string
	// number is NaN if the operand is none.
	number        float64
	roundingError int16
	// moment is nil unless times are compared.
	moment *moment
}

const noValue = 3

func (s *Series) newTest(c Comparison) (test, error) {
	t := test{text: shorten(c.Operand), number: parseNumber(c.Operand)}
	kept := operators[c.Operator]
	below, equal, above := kept[0], kept[1], kept[2]
	outcomes := [4]bool{below, equal, above, below && above}
	switch {
	case !c.quoted && strings.EqualFold(c.Operand, "null") && below == above:
		t.number, outcomes = 0, [4]bool{below, below, below, equal}
	case s.Kind == Boolean:
		truth, err := strconv.ParseBool(strings.ToLower(c.Operand))
		if t.number = 0; err != nil {
			return t, Unavailable(fmt.Sprintf("%s holds true or false, and %.60q is neither", s.Name, c.Operand))
		} else if truth {
			t.number = 1
		}
	case s.times:
		operand, ok := parseMoment(c.Operand)
		if t.moment = &operand; !ok {
			return t, Unavailable(fmt.Sprintf("%s holds dates or times, and %.60q is none; give one such as 2024-01-31 or 2024-01-31T08:30:00Z", s.Name, c.Operand))
		}
	case s.Kind != Text && math.IsNaN(t.number):
		return t, Unavailable(fmt.Sprintf("%s holds numbers, and %.60q is none; give one such as 10 or 0.5", s.Name, c.Operand))
	case s.Kind == Text && below != above && len(c.Operand) > keptTextBytes:
		return t, Unavailable(fmt.Sprintf("%s takes a text of at most %d bytes; give its start", c.Operator, keptTextBytes))
	case s.Kind == Real32:
		t.number = float64(float32(t.number))
	}
	if bits, ok := parseBits(c.Operand); ok {
		t.roundingError = roundingError(bits, t.number)
	}
	for i, keeps := range outcomes {
		if keeps {
			t.keeps[i] = 1
		}
	}
	return t, nil
}

func parseNumber(text string) float64 {
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return number
	}
	return math.NaN()
}

// mark sets the bit of each of the run's samples that the test keeps.
func (t *test) mark(kept *dataset.Selection, r run) {
	if r.Texts == nil && r.Exact == nil {
		t.markNumbers(kept.Bitmap(), r)
		return
	}
	orders := make([]int, len(r.Texts))
	for i, text := range r.Texts {
		orders[i] = t.compareText(text)
	}
	for sample, number := range r.among(nil) {
		outcome := noValue
		switch {
		case math.IsNaN(number):
		case r.Texts != nil:
			outcome = 1 + orders[int(number)]
		default:
			outcome = 1 + cmp.Or(cmp.Compare(number, t.number), cmp.Compare(r.roundingErrorAt(sample-r.first), t.roundingError))
		}
		if t.keeps[outcome] != 0 {
			kept.Add(sample)
		}
	}
}

// markNumbers fills a word at a time without a branch, as the outcomes follow no pattern.
func (t *test) markNumbers(kept dataset.Bitmap, r run) {
	from, to := t.keyRange()
	for sample, numbers := r.first, r.Numbers; len(numbers) > 0 && from <= to; {
		n := min(len(numbers), 64-int(sample%64))
		word := outsideRange(numbers[:n], from, to-from)
		if t.keeps[noValue] == 0 {
			word = ^word
		}
		if n == 64 {
			kept[sample/64] = word // An atomic operation would keep the next numbers from being fetched meanwhile.
		} else {
			atomic.OrUint64(&kept[sample/64], word<<(64-n)>>(64-n)<<(sample%64)) // Another run may share the word.
		}
		sample, numbers = sample+int64(n), numbers[n:]
	}
}

// keyRange returns the keys of the numbers that the test keeps or, if it keeps missing values, of those that it drops.
func (t *test) keyRange() (from, to uint64) {
	lowest, highest := orderedBits(t.number), orderedBits(t.number)
	if t.number == 0 {
		lowest, highest = orderedBits(math.Copysign(0, -1)), orderedBits(0)
	}
	// The numbers below the operand, those equal to it and those above it each start at one of these keys.
	starts := [4]uint64{orderedBits(math.Inf(-1)), lowest, highest + 1, orderedBits(math.Inf(1)) + 1}
	from = math.MaxUint64
	for outcome, keeps := range t.keeps[:noValue] {
		if keeps != t.keeps[noValue] {
			from, to = min(from, starts[outcome]), starts[outcome+1]-1
		}
	}
	return from, to
}

// orderedBits returns a key that sorts as the number does. NaN lies beyond the infinities.
func orderedBits(number float64) uint64 {
	stored := math.Float64bits(number)
	return stored ^ (uint64(int64(stored)>>63) | 1<<63)
}

// outsideRange returns a bit for each of up to 64 numbers, which is set if its key is not from from to from+width.
// It reads forwards, as the processor prefetches. Inlined, its loop would run out of registers.
//
//go:noinline
func outsideRange(numbers []float64, from, width uint64) (word uint64) {
	for _, number := range numbers {
		_, outside := bits.Sub64(width, orderedBits(number)-from, 0)
		word, _ = bits.Add64(word, word, outside)
	}
	return bits.Reverse64(word) >> (64 - len(numbers))
}

// compareText orders a text and the operand as numbers if both are, as with the folders month=2 and month=10.
func (t *test) compareText(text string) int {
	if t.moment != nil {
		if value, ok := parseMoment(text); ok {
			return value.compareTo(*t.moment)
		}
	}
	if !math.IsNaN(t.number) && t.keeps[0] != t.keeps[2] {
		if number := parseNumber(text); !math.IsNaN(number) {
			return cmp.Compare(number, t.number)
		}
	}
	return cmp.Compare(text, t.text)
}
