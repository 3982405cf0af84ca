package duplicates

import (
	"context"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
	"laltweb/internal/scan"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// A hash stands for a sample's ids. With 96 bits, the chance that any two of ten
// billion different samples share one is below one in a billion.
type hash struct {
	hi uint64
	lo uint32
}

func hashOf(sum xxh3.Uint128) hash { return hash{sum.Hi, uint32(sum.Lo)} }

// hashes are those of a run of samples.
type hashes struct {
	hi []uint64
	lo []uint32
}

func (h hashes) len() int      { return len(h.hi) }
func (h hashes) at(i int) hash { return hash{h.hi[i], h.lo[i]} }

func (h *hashes) add(next hash) { h.hi, h.lo = append(h.hi, next.hi), append(h.lo, next.lo) }
func (h *hashes) clear()        { h.hi, h.lo = h.hi[:0], h.lo[:0] }

// grow adds n hashes, and returns them to be filled in.
func (h *hashes) grow(n int) hashes {
	held := h.len()
	h.hi, h.lo = slices.Grow(h.hi, n)[:held+n], slices.Grow(h.lo, n)[:held+n]
	return hashes{h.hi[held:], h.lo[held:]}
}

// hashStore keeps hashes by part, since a shard's may not fit in memory.
func hashStore(cache *storage.Cache, frame []int32) scan.Store[hashes] {
	return scan.Store[hashes]{
		Cache: cache, Key: fmt.Sprintf("hashes %#v", frame),
		Encode: func(h hashes) [][]byte { return [][]byte{tensor.Bytes(h.hi), tensor.Bytes(h.lo)} },
		Decode: func(sections [][]byte) (hashes, bool) {
			if len(sections) != 2 {
				return hashes{}, false
			}
			return hashes{tensor.Cast[uint64](sections[0]), tensor.Cast[uint32](sections[1])}, true
		},
	}
}

// A Recorder hashes the samples of another analysis's scan, and caches the
// hashes, so that [Find] need not read the data again.
type Recorder struct {
	hasher hasher
	store  scan.Store[hashes]
}

// NewRecorder returns a recorder for one worker.
func NewRecorder(cache *storage.Cache) *Recorder { return &Recorder{store: hashStore(cache, nil)} }

// Visit takes in the next block of a part.
func (r *Recorder) Visit(b *dataset.Block) {
	if r.store.Cache != nil {
		_ = r.hasher.visit(b)
	}
}

// Save caches the hashes of a part, all of whose blocks have been visited.
func (r *Recorder) Save(part dataset.Part) {
	r.store.PutPart(part, r.hasher.hashes)
	r.hasher.hashes.clear()
}

// A source gives the hashes of a dataset's samples, from the cache or else by a scan.
type source struct {
	analysis.Resources
	// frame is the hasher's.
	frame []int32
	// bothSides makes the hash of half a pair stand for the whole pair.
	bothSides bool
	progress  *dataset.Progress
}

// A hashReader gives one worker the hashes of one side.
type hashReader struct {
	store  scan.Store[hashes]
	hasher hasher
}

func (s source) newReader() *hashReader {
	r := &hashReader{store: hashStore(s.Cache, s.frame), hasher: hasher{frame: s.frame}}
	r.store.Buffer = new([]byte)
	return r
}

// walk calls each worker's visitor with the hashes of one part after another,
// and with the number of its first sample. Progress advances by samples.
func (s source) walk(ctx context.Context, parts []scan.Part, newVisitor func() func(h hashes, first int64)) error {
	return s.walkPairs(ctx, parts, func() func(own, partner hashes, task *scan.Task) {
		visit, both := newVisitor(), hashes{}
		return func(own, partner hashes, task *scan.Task) {
			if partner.len() > 0 {
				if task.Shard.Side == dataset.Rejected {
					own, partner = partner, own
				}
				both.clear()
				for i := range own.len() {
					both.add(hashOf(xxh3.Hash128(tensor.Bytes([]uint64{own.hi[i], partner.hi[i], uint64(own.lo[i])<<32 | uint64(partner.lo[i])}))))
				}
				own = both
			}
			visit(own, task.Base+task.First)
		}
	})
}

// walkPairs is walk that keeps the sides apart. partner is empty unless bothSides is set and the shard is half of a pair.
func (s source) walkPairs(ctx context.Context, parts []scan.Part, newVisitor func() func(own, partner hashes, task *scan.Task)) error {
	options := scan.Options{Extras: dataset.Extras{Attention: s.frame != nil}, BlockTokens: s.BlockTokens}
	return scan.Walk(ctx, parts, options, func() func(*scan.Task) error {
		ownReader, partnerReader, visit := s.newReader(), s.newReader(), newVisitor()
		return func(task *scan.Task) error {
			own, err := ownReader.read(task, task.Part.Part)
			var partner hashes
			if err == nil && s.bothSides && task.Shard.Partner != nil {
				partner, err = partnerReader.read(task, dataset.Part{Shard: task.Shard.Partner, Run: task.Run})
			}
			if err == nil {
				visit(own, partner, task)
				s.progress.Advance(int64(own.len()))
			}
			return err
		}
	})
}

// read returns a part's hashes, which last until the next call.
func (r *hashReader) read(task *scan.Task, part dataset.Part) (hashes, error) {
	if cached, ok := r.store.GetPart(part); ok && int64(cached.len()) == part.End-part.First {
		return cached, nil
	}
	h := &r.hasher
	h.hashes.clear()
	if err := task.BlocksOf(part, h.visit); err != nil {
		return hashes{}, err
	}
	r.store.PutPart(part, h.hashes)
	return h.hashes, nil
}

// each is walk over all of d, with one visitor that the workers share.
func (s source) each(ctx context.Context, d *dataset.Dataset, visit func(h hashes, first int64)) error {
	return s.walk(ctx, scan.Parts(d), func() func(hashes, int64) { return visit })
}
