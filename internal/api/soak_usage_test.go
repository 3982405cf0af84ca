package api

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
)

// A usage is what the process holds, in the order of usageNames.
type usage [4]int

var usageNames = [...]string{"MB of heap", "goroutines", "open files", "mapped data files"}

func (u usage) String() string {
	var parts []string
	for kind, name := range usageNames {
		parts = append(parts, fmt.Sprint(u[kind], " ", name))
	}
	return strings.Join(parts, ", ")
}

func currentUsage() usage {
	runtime.GC()
	runtime.GC() // The second empties the pools.
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	open, _ := os.ReadDir("/proc/self/fd")
	mappings, _ := os.ReadFile("/proc/self/maps")
	return usage{int(memory.HeapAlloc >> 20), runtime.NumGoroutine(), len(open), bytes.Count(mappings, []byte(".bin"))}
}

// wantFlat fails if the least of the late usages is well above the most of the early ones.
func wantFlat(t *testing.T, early, late []usage) {
	for kind, name := range usageNames {
		before, after := 0, late[0][kind]
		for i := range early {
			before, after = max(before, early[i][kind]), min(after, late[i][kind])
		}
		if after > before+before/8+8 {
			t.Errorf("the process held at most %d %s early on, and at least %d at the end", before, name, after)
		}
	}
}
