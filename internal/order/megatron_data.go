package order

import (
	"cmp"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"

	"laltweb/internal/order/settings"
)

// megatronData is what --data-path and its kin say.
type megatronData struct {
	// prefixes are as typed, which is how the cache records them. Prefix i is input i.
	prefixes []string
	// weights are nil if none were given.
	weights []float64
	// shares are the split's, or nil if all is for training.
	shares []float64
}

func (m *megatron) readData(p *planner) {
	shared, own := p.blendWords("data_path", "data_args_path"), p.blendWords("train_data_path", "per_split_data_args_path")
	words := shared
	switch split := p.Get("split"); {
	case shared != nil && own != nil:
		p.Failf("data_path and train_data_path are both set, but Megatron takes only one")
	case own != nil:
		words, m.split = own, everything
	case shared == nil:
		p.Failf("data_path is missing, and has no default")
	case m.preCore():
		m.shares = readSplit(split)
		m.split = splitByCounts(normalize(m.shares, plainSum))
	default:
		m.shares = readSplit(split)
		m.split = splitAtEdge(normalize(m.shares, pairwiseSum))
	}
	m.prefixes, m.weights = parseBlend(words)
	if own != nil && len(m.prefixes) == 1 && !m.preCore() && !m.version.Before(0, 7) {
		m.weights = nil
	}
	if m.weights == nil && len(m.prefixes) > 1 && (m.preCore() || m.version.Before(0, 7)) {
		p.Failf("data_path has several prefixes and no weights, which this version of Megatron needs")
	}
	p.checkBlend("data_path", len(m.prefixes), m.weights)
	for _, prefix := range m.prefixes {
		p.indexedInput(prefix)
	}
}

// blendWords returns the weights and prefixes that a setting lists, or that the file in another does.
func (p *planner) blendWords(listName, fileName string) []string {
	list, name := p.Get(listName), p.Get(fileName)
	if !list.InUse() && name.Given() {
		file, err := p.file(name.Text())
		if err != nil {
			p.Failf("%s: %w", fileName, err)
			return nil
		}
		if listName == "data_path" {
			text, err := io.ReadAll(io.LimitReader(Text(file), settings.MaxFileBytes))
			if err != nil {
				p.Failf("%s: %w", fileName, err)
			}
			return strings.Fields(string(text))
		}
		splits := settings.New()
		err = splits.AddFile(file.Name()+".json", Text(file))
		if list = splits.Get("train"); err != nil || !list.InUse() {
			p.Failf("%s must name a JSON file with a train key: %w", fileName, cmp.Or(err, errors.New("it has none")))
		}
	}
	if !list.InUse() {
		return nil
	}
	// A whole blend may be one string, while a lone prefix may hold spaces.
	words := list.List()
	if fields := strings.Fields(words[0]); len(words) == 1 && len(fields) > 1 && (isNumber(fields[0]) || !p.isPrefix(words[0])) {
		return fields
	}
	return words
}

func isNumber(word string) bool {
	_, err := strconv.ParseFloat(word, 64)
	return err == nil
}

// parseBlend takes words for weights and prefixes in turn if they can be, and else for prefixes.
func parseBlend(words []string) (prefixes []string, weights []float64) {
	for i := 0; i < len(words); i += 2 {
		weight, err := strconv.ParseFloat(words[i], 64)
		if err != nil || len(words)%2 != 0 {
			return words, nil
		}
		prefixes, weights = append(prefixes, words[i+1]), append(weights, weight)
	}
	return prefixes, weights
}

func (p *planner) checkBlend(name string, members int, weights []float64) {
	if members > maxMembers {
		p.Failf("%s has %d datasets, over the limit of %d", name, members, maxMembers)
	}
	for _, weight := range weights {
		if !(weight > 0 && weight <= math.MaxFloat32) {
			p.Failf("%s has the weight %v, but each must be a number above 0", name, weight)
		}
	}
}

func (p *planner) isPrefix(prefix string) bool {
	_, err := p.file(prefix + ".idx")
	return err == nil
}

// indexedInput adds the pair of files that a prefix names.
func (p *planner) indexedInput(prefix string) {
	if !p.isPrefix(prefix) {
		prefix = strings.TrimSuffix(strings.TrimSuffix(prefix, ".bin"), ".idx")
	}
	if _, err := p.file(prefix + ".idx"); err != nil && isNumber(prefix) {
		p.Failf("the weight %s stands where a prefix should; give each prefix a weight, or none", prefix)
	}
	p.input(Input{Path: p.resolve(prefix, ".idx") + ".idx", Indexed: true, Name: prefix})
}

// blend returns the run's datasets, shuffled but not yet interleaved.
func (m *megatron) blend(b *builder, cache *megatronCache) (_ *blend, err error) {
	requests, mix := m.requests()
	if mix.members, err = m.packAll(b, requests); err != nil {
		return nil, err
	} else if err := cache.useForMembers(b, mix.members); err != nil {
		return nil, err
	}
	if m.weights == nil || m.preCore() {
		samples := make([]float64, len(mix.members))
		for i, member := range mix.members {
			samples[i] = float64(member.samples)
		}
		if mix.length = int64(plainSum(samples)); m.weights == nil {
			mix.weights = samples
		}
		if m.weights == nil && len(samples) > 1 {
			mix.length = min(mix.length, m.requested)
		}
	}
	// Given weights are normalized a second time here, which can change their last bits.
	mix.weights = normalize(mix.weights, pairwiseSum)
	return mix, nil
}

// requests returns the samples to ask of each dataset, and as much of the blend as the weights decide.
func (m *megatron) requests() ([]int64, *blend) {
	requests := make([]int64, len(m.prefixes))
	if m.weights == nil {
		if len(requests) == 1 {
			requests[0] = m.requested
		}
		return requests, &blend{}
	}
	mix := &blend{weights: normalize(m.weights, pairwiseSum)}
	if m.preCore() {
		mix.weights = normalize(m.weights, plainSum)
	}
	for i, weight := range mix.weights {
		if m.fixedSurplus() {
			requests[i] = withFixedSurplus(m.requested, weight)
			mix.length += requests[i]
		} else {
			share := math.Ceil(float64(m.requested) * weight)
			requests[i] = int64(min(math.Ceil(share*(1+m.surplus)), 2*maxItems))
			mix.length += int64(share)
		}
	}
	if m.renormalize {
		for i, requested := range requests {
			mix.weights[i] = float64(requested) / float64(mix.length)
		}
	}
	return requests, mix
}
