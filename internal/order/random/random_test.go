package random

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
)

// The C++ standard requires this of std::mt19937.
func TestTheTenThousandthDraw(t *testing.T) {
	g := NewMT(5489)
	if g.Skip(9999); g.Uint32() != 4123659995 {
		t.Error("it differs")
	}
}

// Shuffle draws ahead in batches, which must neither change its swaps nor take a draw too many.
func TestShuffleAgainstOneDrawAtATime(t *testing.T) {
	for _, newGenerator := range []func() Generator{func() Generator { return NewMT(7) }, func() Generator { return NewPCG64(7) }} {
		batched, naive := newGenerator(), newGenerator()
		for _, n := range []int64{0, 1, 2, 3, 64, 65, 1023, 1025, 70_001} {
			got, want := Identity(n), Identity(n)
			Shuffle(batched, got)
			for i := uint32(max(n-1, 0)); i > 0; i-- {
				mask, draw := uint32(1), []uint32{i + 1}
				for mask < i {
					mask = 2*mask + 1
				}
				for draw[0] > i {
					naive.Fill(draw)
					draw[0] &= mask
				}
				want[i], want[draw[0]] = want[draw[0]], want[i]
			}
			if !slices.Equal(got, want) {
				t.Fatalf("%T differs for %d items", batched, n)
			}
		}
	}
}

func TestATapeIsReadInAnyOrder(t *testing.T) {
	const skipped, n = 400_001, 1_000_000
	all := make([]uint32, skipped+n)
	NewMT(9).Fill(all)
	tape, err := Record(t.Context(), 9, skipped, n)
	if err != nil {
		t.Fatal(err)
	}
	var cursor Cursor
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		position := []int64{0, checkpointDraws - 1, checkpointDraws, random.Int64N(n - 2000)}[random.IntN(4)]
		for range 2 {
			draws := make([]uint32, random.IntN(1000))
			if cursor.Read(tape, position, draws); !slices.Equal(draws, all[skipped+position:][:len(draws)]) {
				t.Fatalf("%d draws at %d differ", len(draws), position)
			}
			position += int64(len(draws))
		}
	}
}

func TestRecordedShuffles(t *testing.T) {
	data, err := os.ReadFile(storagetest.Corpus(t, "../cases/order/rng.json"))
	var recorded map[string]json.RawMessage
	if err != nil || json.Unmarshal(data, &recorded) != nil {
		t.Fatal("no recordings:", err)
	}
	shuffled := func(g Generator, n int64) []uint32 {
		items := Identity(n)
		Shuffle(g, items)
		return items
	}
	for name, permute := range map[string]func(seed uint64, n int64) []uint32{
		"randomstate_shuffle": func(seed uint64, n int64) []uint32 { return shuffled(NewMT(seed), n) },
		"pcg64_shuffle":       func(seed uint64, n int64) []uint32 { return shuffled(NewPCG64(seed), n) },
		"torch_randperm":      Randperm,
	} {
		var vectors []struct {
			Seed   uint64
			N      int64
			SHA256 string
		}
		if err := json.Unmarshal(recorded[name], &vectors); err != nil {
			t.Fatal(err)
		}
		for _, v := range vectors {
			if text := strings.Trim(fmt.Sprint(permute(v.Seed, v.N)), "[]") + "\n"; fmt.Sprintf("%x", sha256.Sum256([]byte(text))) != v.SHA256 {
				t.Errorf("%s differs for %+v", name, v)
			}
		}
	}
}

func BenchmarkShuffle(b *testing.B) {
	items := tensor.Allocate[uint64](20_000_000)
	for b.Loop() {
		Shuffle(NewMT(1), items)
	}
}
