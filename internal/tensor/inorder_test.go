package tensor

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestInOrderFinishesUpToTheFirstFailure(t *testing.T) {
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 3))
		jobs, firstBad := make([]int, rng.IntN(60)), rng.IntN(80)
		for i := range jobs {
			jobs[i] = i
		}
		delays := rng.Perm(len(jobs))
		var finished []int
		err := inOrder(t.Context(), grain{remote: seed%2 == 0}, make([]int, 1+rng.IntN(8)), slices.Values(jobs), func(state *int, job int) error {
			*state = job
			for range delays[job] {
				runtime.Gosched()
			}
			if job >= firstBad {
				return fmt.Errorf("job %d", job)
			}
			return nil
		}, func(state *int) { finished = append(finished, *state) })

		want := "<nil>"
		if firstBad < len(jobs) {
			want = fmt.Sprint("job ", firstBad)
		}
		if fmt.Sprint(err) != want || !slices.Equal(finished, jobs[:min(firstBad, len(jobs))]) {
			t.Fatalf("seed %d: finished %v with %v, want %s", seed, finished, err, want)
		}
	}
}

func TestInOrderEndsEndlessJobs(t *testing.T) {
	endless := func(yield func(int) bool) {
		for i := 0; yield(i); i++ {
			continue
		}
	}
	idle := func(*int, int) error { return nil }
	for _, g := range []grain{{}, {remote: true}} {
		ctx, cancel := context.WithCancel(t.Context())
		if err := inOrder(ctx, g, make([]int, 4), endless, idle, func(*int) { cancel() }); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled: got %v", err)
		}
		if err := inOrder(t.Context(), g, make([]int, 4), endless, idle, func(*int) { panic("lost") }); !strings.Contains(fmt.Sprint(err), "lost") {
			t.Errorf("after a panic: got %v", err)
		}
	}
}
