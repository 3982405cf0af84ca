package main

import (
	"slices"
	"strings"

	"laltweb/internal/format/lalt/lalttest"
)

const (
	faultySamples = 140
	lengthCap     = 96
	leakedSamples = 12
)

// plantFaults returns a LALT file with the mistakes that real pipelines make.
func plantFaults(m *model, w *writer, clean [][]int64) []byte {
	samples := m.samples(w.documents(faultySamples))
	samples[0] = m.sample("The faults in this dataset were planted. See the findings for what they are, and where.")
	samples[3] = slices.Insert(samples[3], 0, bos)
	samples[58] = slices.Insert(samples[58], 0, bos)
	samples[7][5] = 50256 // GPT-2's separator
	samples[11] = []int64{bos, eos}
	samples[90] = nil
	samples[16] = m.sample("We counted the sails" + strings.Repeat(" and the", 36))
	samples[23] = m.sample("Then the wind dropped.<|endoftext|>Good bread needs flour, water, salt and most of a day.")
	for _, i := range []int{31, 47, 72, 101} {
		samples[i] = m.sample("Please accept all cookies to read the rest of this page.")
	}
	samples[64] = samples[20]
	leaks := slices.DeleteFunc(slices.Clone(clean), func(sample []int64) bool { return len(sample) > lengthCap })
	copy(samples[110:], leaks[100:100+leakedSamples])
	// Cutting a sample also takes its EOS.
	for i, sample := range samples {
		samples[i] = sample[:min(len(sample), lengthCap)]
	}
	// No loader reads past the first of two files that were joined with cat.
	return append(lalttest.File(vocabularySize, samples...), lalttest.File(vocabularySize, m.samples(w.documents(3))...)...)
}
