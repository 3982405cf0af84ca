package main

import (
	"cmp"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"laltweb/internal/budget"
)

// Go collects garbage each time the heap doubles, from 4 MB, which would take a third
// of the time of a small index. So a small heap may grow by minGrowth, up to maxGCPercent.
const (
	minGrowth    = 16 << 20
	maxGCPercent = 500
)

var setsGCPercent = os.Getenv("GOGC") == ""

func init() { spaceCollections(0) }

func spaceCollections(liveHeap int64) {
	if setsGCPercent {
		debug.SetGCPercent(int(min(max(100*minGrowth/(liveHeap+1), 100), maxGCPercent)))
	}
}

// overhead is the bytes besides the budget that Go may hold: tokenizers, buffers, stacks and garbage.
const overhead = 192 << 20

// setMemoryBudget divides --memory among its uses, and has the garbage collector keep to it.
func setMemoryBudget(flag byteSize) {
	total := cmp.Or(int64(flag), usableMemory()/4, 1<<30)
	budget.Set(total)
	if os.Getenv("GOMEMLIMIT") == "" && heapTarget.Swap(total+overhead) == 0 {
		followLiveHeap(struct{}{})
	}
}

// usableMemory is the machine's, or less in a container or a Slurm job.
func usableMemory() int64 {
	usable, _ := memlimit.FromSystem()
	if limit, err := memlimit.FromCgroup(); err == nil {
		usable = min(usable, limit)
	}
	return int64(usable)
}

// heapTarget is the memory limit that Go gets for as long as the live heap fits in it.
var heapTarget atomic.Int64

// followLiveHeap sets Go's memory limit, now and after each collection. A limit
// below the live heap would free nothing, and keep the collector running.
func followLiveHeap(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(max(heapTarget.Load(), int64(live[0].Value.Uint64())*9/8+overhead/4))
	spaceCollections(int64(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), followLiveHeap, struct{}{})
}
