package main

import (
	"encoding/json"
	"io"
	"os"
	"time"

	"github.com/prometheus/procfs"
)

const probeCommand = "probe"

// A probeResult has the seconds that the slowest small request took.
type probeResult struct {
	Slowest float64
	// SlowestUnpaused leaves out the time for which a hypervisor held a core back. No program can run then.
	SlowestUnpaused float64
}

// startProbe times small requests until stop is called. It does so in a process
// of its own, where it does not queue behind the goroutines that make the load.
func (b *bench) startProbe(s *server) (stop func() probeResult) {
	cmd := b.command(must(os.Executable()), probeCommand, s.base)
	input, output := must(cmd.StdinPipe()), json.NewDecoder(must(cmd.StdoutPipe()))
	check(cmd.Start())
	var result probeResult
	check(output.Decode(&result))
	return func() probeResult {
		check(input.Close())
		check(output.Decode(&result))
		check(cmd.Wait())
		return result
	}
}

// probe is that process. It prints a result once it is ready, and another when its input ends.
func probe(base string) {
	s, output := &server{base: base}, json.NewEncoder(os.Stdout)
	var result probeResult
	check(output.Encode(result))
	stop := every(0, func() {
		client.CloseIdleConnections() // A health check opens a new connection each time.
		for _, path := range []string{"/healthz", "d/samples/7"} {
			took, paused := timedWithPauses(func() { s.time(path) })
			result = probeResult{max(result.Slowest, took), max(result.SlowestUnpaused, took-paused)}
		}
	})
	must(io.Copy(io.Discard, os.Stdin))
	stop()
	check(output.Encode(result))
}

// timedWithPauses also returns the longest that any core was held back meanwhile.
func timedWithPauses(work func()) (took, paused float64) {
	before := stolenSeconds()
	took = timed(work)
	time.Sleep(10 * time.Millisecond) // The kernel counts a pause at its next tick.
	for core, stolen := range stolenSeconds() {
		paused = max(paused, stolen-before[core])
	}
	return took, paused
}

// stolenSeconds returns each core's steal time: how long it has been ready to run while the hypervisor ran something else.
func stolenSeconds() map[int64]float64 {
	stolen := map[int64]float64{}
	for core, times := range must(must(procfs.NewDefaultFS()).Stat()).CPU {
		stolen[core] = times.Steal
	}
	return stolen
}
