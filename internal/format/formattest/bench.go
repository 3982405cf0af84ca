package formattest

import (
	"testing"

	"laltweb/internal/format"
	"laltweb/internal/storage"
)

// BenchmarkOpen times the way from a path to its length figures, with no cache and nothing open.
func BenchmarkOpen(b *testing.B, probe format.Probe, settings format.Settings, path string, samples int64) {
	b.Helper()
	for b.Loop() {
		store := storage.NewStore()
		file, _, err := store.Snapshot(b.Context()).Locate(path)
		if err != nil {
			b.Fatal(err)
		}
		d, err := Open(b, probe, settings, file)
		if err != nil {
			b.Fatal(err)
		}
		if _, ok := d.Lengths.Summary(); !ok || d.Len() != samples {
			b.Fatalf("got %d samples, want %d", d.Len(), samples)
		}
		store.Close()
	}
}
