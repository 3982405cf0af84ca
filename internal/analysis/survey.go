package analysis

import (
	"context"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"laltweb/internal/dataset"
	"laltweb/internal/pool"
)

// loadsAtOnce is high because a shared cache mostly makes its reader wait.
const loadsAtOnce = 32

// A Survey is what one scan tells of a dataset. It does not change.
type Survey struct {
	Counts *Counts

	analyzer *Analyzer
	dataset  *dataset.Dataset
	shards   []summary
}

// A shardRecord is a shard's entry in the cache.
type shardRecord struct {
	Summary summary
	Counts  packedTally
}

func recordKey(shard *dataset.Shard, t dataset.Tokenization) string {
	var tokenizer string
	if t.Vocabulary != nil {
		tokenizer = t.Vocabulary.Identity()
	}
	return fmt.Sprint(keyPrefix, "survey ", t.BOS, t.EOS, t.Pad, t.VocabSize, " ", tokenizer, " ", shard.Key)
}

// Survey counts the tokens and marks the samples. It scans only the shards that
// the cache lacks, and leaves in the cache all that later analyses need of them.
func (a *Analyzer) Survey(ctx context.Context, d *dataset.Dataset, progress *dataset.Progress) (*Survey, error) {
	progress.Expect(d.Tokens())
	s := &surveyor{Analyzer: a, dataset: d, progress: progress, shards: make([]shardWork, len(d.Shards))}
	if err := s.loadShards(ctx); err != nil {
		return nil, err
	}
	if err := s.scanShards(ctx); err != nil {
		return nil, err
	}
	survey := &Survey{analyzer: a, dataset: d, shards: make([]summary, len(d.Shards))}
	var untrained int64
	for i := range s.shards {
		survey.shards[i] = s.shards[i].summary
		untrained += survey.shards[i].Untrained
	}
	survey.Counts = newCounts(d, s.counts, untrained)
	return survey, nil
}

type surveyor struct {
	*Analyzer
	dataset  *dataset.Dataset
	progress *dataset.Progress
	shards   []shardWork

	mu     sync.Mutex
	counts tally
}

// shardWork gathers a shard's parts. They are started in order, so few shards hold counts at a time.
type shardWork struct {
	mu        sync.Mutex
	loaded    bool
	partsLeft int
	summary   summary
	counts    tally
}

func (s *surveyor) loadShards(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(loadsAtOnce)
	for i, shard := range s.dataset.Shards {
		group.Go(func() error {
			var record shardRecord
			if ctx.Err() != nil || shard.Samples().Len() == 0 || !s.load(recordKey(shard, s.dataset.Tokenization), &record) {
				return ctx.Err()
			}
			s.shards[i].summary, s.shards[i].loaded = record.Summary, true
			s.progress.Advance(shard.Samples().Tokens())
			s.mu.Lock()
			defer s.mu.Unlock()
			s.counts.addPacked(record.Counts)
			return nil
		})
	}
	return group.Wait()
}

func (s *surveyor) scanShards(ctx context.Context) error {
	var parts []placedPart
	for i := range s.shards {
		if before := len(parts); !s.shards[i].loaded {
			parts = appendParts(parts, s.dataset, i)
			s.shards[i].partsLeft = len(parts) - before
		}
	}
	sharedRules := sync.OnceValue(func() *rules { return newRules(s.dataset.Tokenization) })
	examiners := make([]*examiner, pool.Workers())
	return pool.Parallel(ctx, len(parts), func(worker, i int) error {
		if examiners[worker] == nil {
			examiners[worker] = s.newExaminer(sharedRules(), s.progress)
		}
		e, part := examiners[worker], parts[i]
		found, err := e.examine(ctx, part.Part)
		if err != nil {
			return err
		}
		s.storeHashes(part.Part, &e.hasher)
		if work := &s.shards[part.shard]; work.add(found, e.counter) {
			s.finish(part.Shard, work)
		}
		return nil
	})
}

// add takes in a part's results, and reports whether it was the last.
func (w *shardWork) add(found *summary, counts *counter) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.summary.merge(found)
	counts.drain(&w.counts)
	w.partsLeft--
	return w.partsLeft == 0
}

func (s *surveyor) finish(shard *dataset.Shard, work *shardWork) {
	s.store(recordKey(shard, s.dataset.Tokenization), &shardRecord{work.summary, work.counts.pack()})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts.merge(&work.counts)
	work.counts = tally{}
}

// sum adds up a figure over the shards.
func (s *Survey) sum(figure func(*summary) int64) (total int64) {
	for i := range s.shards {
		total += figure(&s.shards[i])
	}
	return total
}
