package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"
)

const (
	loadBudget = 256e6
	// memoryGoal is the private memory that a process with that budget may take.
	memoryGoal = loadBudget + 256e6
)

// loadData returns the path of one of the inputs of peers/load.py, made if need be.
func (b *bench) loadData(name string) string {
	path := b.path("data", fmt.Sprint(name, "-x", b.Scale))
	if _, err := os.Stat(path); err != nil {
		check(os.RemoveAll(path + ".unfinished"))
		b.run(b.python("load.py", path, name, fmt.Sprint(b.Scale))...)
	}
	return path
}

// capped returns a command line with the small budget, and an empty cache. The
// kernel ends the process if it maps over 2 GB of private memory.
func (b *bench) capped(args ...string) []string {
	b.emptyCache()
	limits := []string{"prlimit", "--data=2000000000", b.binary, fmt.Sprintf("--memory=%.0f", loadBudget), "--log-level=error", "--cache-dir=" + b.path("cache")}
	return append(limits, args...)
}

// underLoad runs work against a capped server that has indexed its data, and records the server's private memory.
func (b *bench) underLoad(label string, args []string, work func(*server)) {
	s := b.start(b.capped(append(args, "--addr=127.0.0.1:0")...)...)
	defer s.stop()
	peak := watchMemory(s.Cmd)
	s.awaitReady()
	work(s)
	b.report.record(label+": private memory", megabytes, peak(), memoryGoal)
}

// watchMemory samples a process's private memory until peak is called.
func watchMemory(cmd *exec.Cmd) (peak func() float64) {
	var most float64
	stop := every(10*time.Millisecond, func() { most = max(most, privateMemory(cmd)) })
	return func() float64 {
		stop()
		return most
	}
}

// every calls work in the background, with pauses between, until stop is called.
func every(pause time.Duration, work func()) (stop func()) {
	var running sync.WaitGroup
	stopped := make(chan struct{})
	running.Go(func() {
		for {
			work()
			select {
			case <-stopped:
				return
			case <-time.After(pause):
			}
		}
	})
	return func() {
		close(stopped)
		running.Wait()
	}
}

// together asks for each client's path at once, reads the replies for at most
// some time, and returns how many were refused as too many.
func (s *server) together(ctx context.Context, clients int, limit time.Duration, encoding string, path func(client int) string) (refused float64) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var group errgroup.Group
	var busy atomic.Int64
	for i := range clients {
		group.Go(func() error {
			reply, err := client.Do(s.request(ctx, path(i), encoding))
			if err == nil {
				defer reply.Body.Close()
				_, err = io.Copy(io.Discard, reply.Body)
			}
			switch {
			case ctx.Err() != nil:
				return nil
			case err != nil:
				return err
			case reply.StatusCode == http.StatusServiceUnavailable:
				busy.Add(1)
			case reply.StatusCode != http.StatusOK:
				return fmt.Errorf("%s: %s", path(i), reply.Status)
			}
			return nil
		})
	}
	check(group.Wait())
	return float64(busy.Load())
}

// cpuSeconds returns the processor time that the server has used.
func (s *server) cpuSeconds() float64 {
	return must(must(procfs.NewProc(s.Process.Pid)).Stat()).CPUTime()
}

func count(n float64) string { return threeDigits(n) }
