package order

import (
	"testing"

	"laltweb/internal/order/settings"
)

// The sums are those of 1/1 to 1/n, as numpy.sum and Python 3.12's sum give them.
func TestSums(t *testing.T) {
	for _, test := range []struct {
		n             int
		numpy, python float64
	}{
		{6, 0x1.3999999999999p+1, 0x1.399999999999ap+1},
		{8, 0x1.5be2be2be2be2p+1, 0x1.5be2be2be2be3p+1},
		{21, 0x1.d29b1d31928a3p+1, 0x1.d29b1d31928a3p+1},
		{128, 0x1.5bb8ae9541ca7p+2, 0x1.5bb8ae9541ca7p+2},
		{131, 0x1.5d32ca0840eb8p+2, 0x1.5d32ca0840eb7p+2},
		{777, 0x1.ceee60838b740p+2, 0x1.ceee60838b73fp+2},
	} {
		values := make([]float64, test.n)
		for i := range values {
			values[i] = 1 / float64(i+1)
		}
		if pairwiseSum(values) != test.numpy || compensatedSum(values) != test.python {
			t.Errorf("%d values add up to %x and %x", test.n, pairwiseSum(values), compensatedSum(values))
		}
	}
}

// Files large enough to show this are too large for a test to write.
func TestTorchDrawsWiderFromLargeFiles(t *testing.T) {
	older := settings.Version{Major: 2, Minor: 6}
	for _, test := range []struct {
		torch          settings.Version
		choices, draws int64
	}{{settings.Newest, 1<<28 - 1, 1}, {settings.Newest, 1 << 28, 2}, {older, 1<<32 - 1, 1}, {older, 1 << 32, 2}} {
		trainer := nanoGPT{blockSize: 8, torch: test.torch}
		if got := trainer.drawsEach(&builder{run: &Run{}}, test.choices+8); got != test.draws {
			t.Errorf("%+v: got %d", test, got)
		}
	}
}
