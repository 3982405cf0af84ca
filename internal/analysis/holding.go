package analysis

import (
	"context"

	"laltweb/internal/dataset"
	"laltweb/internal/pool"
)

// holding scans for the judged samples that hold an id that matches.
func (s *Survey) holding(ctx context.Context, matches func(id int64) bool, progress *dataset.Progress) (*dataset.Selection, examples, error) {
	d := s.dataset
	progress.Expect(d.Tokens())
	parts, selected := allParts(d), dataset.NewSelection(d.Len())
	scanners, found := make([]dataset.Scanner, pool.Workers()), make([]examples, len(parts))
	err := pool.Parallel(ctx, len(parts), func(worker, p int) error {
		part, first, unjudged := parts[p].Part, d.FirstSample(parts[p].shard), unjudgedIn(parts[p].Part)
		scanners[worker].Progress, scanners[worker].BlockTokens = progress, s.analyzer.blockTokens
		return scanners[worker].Scan(ctx, part, func(b *dataset.Block) error {
			for i := range b.Len() {
				sample, place := b.First+int64(i), int(b.Starts[i])
				for place < int(b.Ends[i]) && !matches(b.Exact(place)) {
					place++
				}
				if place == int(b.Ends[i]) || unjudged.has(sample-part.First) {
					continue
				}
				selected.Add(first + sample)
				if found[p].wants(sample) {
					found[p].add(exampleAt(b, i, place, 1, b.Exact))
				}
			}
			return nil
		})
	})
	var firsts examples
	for p, part := range parts {
		firsts.extend(found[p], d.FirstSample(part.shard))
	}
	return selected, firsts, err
}
