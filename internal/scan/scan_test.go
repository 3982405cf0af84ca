package scan

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// numbered returns shards of the given sizes, in which each sample is one id: its number in the dataset.
func numbered(t *testing.T, sizes ...int) *dataset.Dataset {
	var shards []*dataset.Shard
	var next int64
	for _, size := range sizes {
		samples := make([][]int64, size)
		for i := range samples {
			samples[i] = []int64{next}
			next++
		}
		shards = append(shards, datasettest.Shard(t, tensor.Int32, 0, samples))
	}
	return dataset.New(shards, datasettest.NoTokenizer)
}

func readIDs(task *Task) (ids []int32, err error) {
	err = task.Blocks(func(b *dataset.Block) error {
		for i := range b.Len() {
			if int64(b.Sample(i)[0]) != task.Base+b.First+int64(i) {
				return errors.New("a sample has the wrong number")
			}
			ids = append(ids, b.Sample(i)...)
		}
		return nil
	})
	return ids, err
}

func wantAll(t *testing.T, d *dataset.Dataset, ids []int32) {
	t.Helper()
	if int64(len(ids)) != d.Len() || !slices.IsSorted(ids) {
		t.Fatalf("got %d ids (sorted: %t), want %d in order", len(ids), slices.IsSorted(ids), d.Len())
	}
}

func listing(t *testing.T, reads *atomic.Int64) Analysis[[]int32] {
	cache, err := storage.NewStore().OpenCache(t.Context(), t.TempDir(), 0)
	if err != nil {
		t.Fatal(err)
	}
	return Analysis[[]int32]{
		Store: Store[[]int32]{Cache: cache, Key: "ids"},
		NewVisitor: func() Visitor[[]int32] {
			return func(task *Task) ([]int32, error) {
				reads.Add(1)
				return readIDs(task)
			}
		},
		Merge: func(whole *[]int32, next []int32) { *whole = append(*whole, next...) },
	}
}

func TestResultsAreReadOnceAndThenCached(t *testing.T) {
	d := numbered(t, 3, 0, 300_000, 5)
	parts := Parts(d)
	if len(parts) <= 3 {
		t.Fatal("no shard has several parts")
	}
	runs := map[string]func(Analysis[[]int32]) ([][]int32, error){
		"by shard": func(a Analysis[[]int32]) ([][]int32, error) {
			found := make([][]int32, len(d.Shards))
			return found, a.ByShard(t.Context(), d, func(shard int, ids []int32) { found[shard] = ids })
		},
		"by part": func(a Analysis[[]int32]) ([][]int32, error) {
			found := make([][]int32, len(parts))
			return found, a.ByPart(t.Context(), parts, func(task *Task, ids []int32) error {
				found[task.Index] = ids
				return nil
			})
		},
	}
	for name, run := range runs {
		var reads atomic.Int64
		a := listing(t, &reads)
		for round, key := range []string{"one", "one", "other"} {
			reads.Store(0)
			a.Key, a.Progress = key, new(dataset.Progress)
			found, err := run(a)
			if err != nil {
				t.Fatal(err)
			}
			wantAll(t, d, slices.Concat(found...))
			if want := []int{len(parts), 0, len(parts)}[round]; reads.Load() != int64(want) || a.Progress.Fraction() != 1 {
				t.Errorf("%s, round %d: read %d parts, want %d; progress %v", name, round, reads.Load(), want, a.Progress.Fraction())
			}
		}
	}
}

func TestStopLeavesAPrefix(t *testing.T) {
	parts := Parts(numbered(t, slices.Repeat([]int{1}, 500)...))
	var stopped sync.WaitGroup
	stopped.Add(1)
	visited, err := Collect(t.Context(), parts, Options{}, func() Visitor[bool] {
		return func(task *Task) (bool, error) {
			if task.Index == 7 {
				stopped.Done()
			} else if task.Index > 7 {
				stopped.Wait()
			}
			if task.Index >= 7 {
				return true, ErrStop
			}
			return true, nil
		}
	})
	if n := slices.Index(visited, false); err != nil || n <= 7 || slices.Contains(visited[n:], true) {
		t.Errorf("visited %v, error %v", visited, err)
	}
}

func TestAFailedShardIsNotCached(t *testing.T) {
	var reads atomic.Int64
	d, a, failure := numbered(t, 2), listing(t, &reads), errors.New("unreadable")
	a.NewVisitor = func() Visitor[[]int32] { return func(*Task) ([]int32, error) { return []int32{9}, failure } }
	err := a.ByShard(t.Context(), d, func(int, []int32) { t.Error("a result was delivered") })
	if _, cached := a.GetShard(d.Shards[0]); cached || !errors.Is(err, failure) {
		t.Errorf("cached %t, error %v", cached, err)
	}
}

func TestPartsMergeInOrderHoweverTheyArrive(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		m := merger[[]int]{merge: func(whole *[]int, next []int) { *whole = append(*whole, next...) }, first: 3, next: 3, end: 9}
		for n, i := range random.Perm(6) {
			whole, complete := m.add(3+i, []int{i})
			if complete != (n == 5) || complete && !slices.Equal(whole, []int{0, 1, 2, 3, 4, 5}) {
				t.Fatalf("after %d parts: %v, complete %t", n+1, whole, complete)
			}
		}
	}
}
