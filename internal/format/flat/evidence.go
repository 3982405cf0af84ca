package flat

import (
	"unicode"
	"unicode/utf8"

	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

const (
	// sampleBytes are read at the start, the middle and the end of a file.
	sampleBytes = 32 << 10
	// minBigHalf is more than the high half of any 32-bit id, as no vocabulary reaches 2^20.
	minBigHalf = 16
	// manyWords are enough for a pattern not to be chance.
	manyWords = 32
)

// evidence is what some of a file's bytes say of the width of its tokens. They
// are taken as 32-bit words, each with a low and a high 16-bit half. In 16-bit
// data the two halves look alike; in 32-bit data the high one is small.
type evidence struct {
	// size is the whole file's.
	size int64
	text bool
	// narrowVocabulary is set when the tokenizer has no id that needs over 16 bits.
	narrowVocabulary bool

	words int
	// bigLow and bigHigh count the halves of minBigHalf or more. A high half of all ones counts in negative instead.
	bigLow, bigHigh, negative int
	// low and high count the halves that are not zero; even and odd, the words at such places that are not.
	low, high, even, odd int
	// weights counts, by sign, the high halves that could be those of a model's weights.
	weights [2]int
	spread  byteSpread
}

func sampleFile(file *storage.File) (evidence, error) {
	data := make([]byte, min(file.Size(), 3*sampleBytes))
	ranges := []storage.Range{{Dst: data}}
	if last := (file.Size() - sampleBytes) &^ 7; file.Size() > int64(len(data)) {
		ranges = []storage.Range{
			{Dst: data[:sampleBytes]},
			{Dst: data[sampleBytes : 2*sampleBytes], Offset: last / 2 &^ 7},
			{Dst: data[2*sampleBytes:], Offset: last},
		}
	}
	err := file.Gather(ranges)
	return gatherEvidence(data, file.Size()), err
}

func gatherEvidence(data []byte, size int64) evidence {
	e := evidence{size: size, text: isText(data), words: len(data) / 4, spread: measureSpread(tensor.Cast[uint16](data))}
	for i, word := range tensor.Cast[uint32](data) {
		low, high := uint16(word), uint16(word>>16)
		count(&e.low, low != 0)
		count(&e.high, high != 0)
		count(&e.bigLow, low >= minBigHalf)
		count(&e.bigHigh, high >= minBigHalf && high != 0xffff)
		count(&e.negative, high == 0xffff)
		count(&e.even, word != 0 && i%2 == 0)
		count(&e.odd, word != 0 && i%2 == 1)
		// As float16, bfloat16 or the top of a float32, this range is from tiny up to about 3, or 32.
		count(&e.weights[high>>15], 0x1000 <= high&0x7fff && high&0x7fff < 0x4200)
	}
	return e
}

func count(n *int, condition bool) {
	if condition {
		*n++
	}
}

// isText reports whether data is UTF-8 text. It allows for a few separators, and for characters cut by the sampling.
func isText(data []byte) bool {
	allowed := len(data) / 100
	for _, r := range string(data) {
		if r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) {
			allowed--
			if allowed < 0 {
				return false
			}
		}
	}
	return len(data) > 0
}

// LooksLikeWeights reports whether data is floats near zero. Token ids never
// crowd into both of the ranges that those take up.
func LooksLikeWeights(data []byte) bool { return gatherEvidence(data, 0).floats() }

func (e evidence) floats() bool {
	positive, negative := e.weights[0], e.weights[1]
	return e.words >= 4*manyWords && 10*(positive+negative) >= 9*e.words && 5*min(positive, negative) >= e.words
}

// onlyPlausible returns the one plausible type and why the others are not, or else 0 and why there is none.
func (e evidence) onlyPlausible() (tensor.DType, string) {
	switch {
	case e.text:
		return 0, "its bytes are plain text, which --dtype uint8 reads a byte to a token"
	case e.floats():
		return 0, "its bytes look like floating-point weights, not token ids"
	case e.odd == 0 && 4*e.even >= manyWords && e.bigHigh == 0:
		return tensor.Int64, "read as 32 bits, every second value would be 0"
	case e.bigHigh+e.negative == 0 && e.bigLow > 0:
		return tensor.Uint32, "read as uint16, every second value would be under 16"
	case e.bigHigh == 0 && e.negative > 0, e.bigHigh > 0 && e.bigLow >= manyWords && 4*e.bigHigh < e.bigLow:
		return 0, "it may be uint16, or 32 bits wide with ids that are negative or out of range"
	case e.bigHigh > 0 && e.spread.objection() != "":
		return 0, e.spread.objection()
	case e.bigHigh > 0:
		return tensor.Uint16, "read as uint32, it would hold ids of 2^20 or more"
	case e.high > 0 && e.narrowVocabulary:
		return tensor.Uint16, "read as uint32, it would hold ids beyond the vocabulary"
	case e.size%4 == 2:
		return tensor.Uint16, "its size is not a multiple of 4"
	}
	return 0, "uint16 and uint32 are both plausible"
}

// refutes reports whether the evidence against dtype is more than a few odd ids could account for.
func (e evidence) refutes(dtype tensor.DType) bool {
	switch fitting, _ := e.onlyPlausible(); {
	case fitting.Size() > dtype.Size():
		return e.words >= manyWords
	case dtype.Size() == 8:
		return 2*(e.odd-e.negative) > e.even
	}
	return dtype.Size() == 4 && 2*e.bigHigh > e.low
}

// betterFit returns a type of another width that fits the content when dtype does not, and why. Otherwise it returns 0.
func (e evidence) betterFit(dtype tensor.DType) (tensor.DType, string) {
	switch fitting, reason := e.onlyPlausible(); {
	case dtype.Size() == 1 && fitting == tensor.Uint16: // Any bytes can be tokens.
	case fitting != 0 && fitting.Size() != dtype.Size():
		if dtype.Size() < 8 || e.refutes(dtype) {
			return fitting, reason
		}
	case fitting != 0 || e.words < 2 || e.bigLow+e.bigHigh+e.negative > 0:
	case dtype.Size() == 2 && e.high == 0 && e.low == e.words:
		return tensor.Uint32, "read as uint16, every second value is 0"
	case dtype.Size() == 4 && e.high == e.words:
		return tensor.Uint16, "read as uint32, every id is two small ones side by side"
	}
	return 0, ""
}
