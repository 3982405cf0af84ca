package formattest

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format"
	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
)

// Files are a folder's contents, by name.
type Files map[string][]byte

// With returns a copy in which one file has other contents, or is gone if they are nil.
func (f Files) With(name string, data []byte) Files {
	changed := maps.Clone(f)
	changed[name] = data
	if data == nil {
		delete(changed, name)
	}
	return changed
}

// Cut returns a copy in which one file keeps its first n bytes.
func (f Files) Cut(name string, n int) Files { return f.With(name, f[name][:n]) }

// Patch returns a copy in which one file has data written over it at an offset, which may be its end.
func (f Files) Patch(name string, offset int, data []byte) Files {
	old := f[name]
	return f.With(name, slices.Concat(old[:offset], data, old[min(offset+len(data), len(old)):]))
}

// A Case is some files and what must come of opening them.
type Case struct {
	Files Files
	// Open names the shards, with spaces between.
	Open string
	// Set changes the default settings.
	Set func(*format.Settings)

	Want, Labels [][]int64
	// Each of these must be part of the error, of the shards' problems, or of
	// their faults as "code: message". If it is empty there must be none.
	Err, Problem, Fault string
	// Check looks at anything else.
	Check func(*testing.T, *dataset.Dataset)
}

func (c Case) open(t *testing.T, probe format.Probe) (*dataset.Dataset, error) {
	t.Helper()
	folder, settings := storagetest.Memory(t, c.Files), Defaults()
	if c.Set != nil {
		c.Set(&settings)
	}
	var files []*storage.File
	for name := range strings.FieldsSeq(c.Open) {
		files = append(files, folder.File(name))
	}
	return Open(t, probe, settings, files...)
}

// Run checks each case as a subtest.
func Run(t *testing.T, probe format.Probe, cases map[string]Case) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			d, err := c.open(t, probe)
			if err != nil {
				mentions(t, "error", err.Error(), c.Err)
				return
			}
			mentions(t, "error", "", c.Err)
			c.verify(t, d)
		})
	}
}

func (c Case) verify(t *testing.T, d *dataset.Dataset) {
	t.Helper()
	problems, faults := complaints(d)
	mentions(t, "problem", problems, c.Problem)
	mentions(t, "fault", faults, c.Fault)
	if got := datasettest.IDs(t, d); !slices.EqualFunc(got, c.Want, slices.Equal) {
		t.Errorf("samples are %v, want %v", got, c.Want)
	}
	var labels [][]int64
	for _, sample := range datasettest.Read(t, d) {
		if sample.Labels != nil {
			labels = append(labels, sample.Labels)
		}
	}
	if !slices.EqualFunc(labels, c.Labels, slices.Equal) {
		t.Errorf("labels are %v, want %v", labels, c.Labels)
	}
	if c.Check != nil {
		c.Check(t, d)
	}
}

func complaints(d *dataset.Dataset) (problems, faults string) {
	for _, shard := range d.Shards {
		problems += shard.Problem
		for _, fault := range shard.Faults {
			faults += fault.Code + ": " + fault.Message
		}
	}
	return problems, faults
}

func mentions(t *testing.T, kind, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("%s is %q, want %q", kind, got, want)
	}
}

// CutEverywhere cuts one of a sound case's files at every byte. Each cut must
// be refused or reported, and any samples that it yields must be the first of the case's.
func CutEverywhere(t *testing.T, probe format.Probe, c Case, name string) {
	t.Helper()
	whole := c.Files
	for n := range whole[name] {
		c.Files = whole.Cut(name, n)
		d, err := c.open(t, probe)
		if err != nil {
			continue
		}
		if problems, faults := complaints(d); problems+faults == "" {
			t.Errorf("%s cut to %d bytes passes as sound", name, n)
		}
		if got := datasettest.IDs(t, d); !slices.EqualFunc(got, c.Want[:min(len(got), len(c.Want))], slices.Equal) {
			t.Errorf("%s cut to %d bytes gives %v, which is not how %v starts", name, n, got, c.Want)
		}
	}
}

// Fuzz mutates each of the cases' files in turn. Whatever opens must be
// readable in full, and alike by look-up and by scan.
func Fuzz(f *testing.F, probe format.Probe, cases ...Case) {
	f.Helper()
	type target struct {
		Case
		name string
	}
	var targets []target
	for _, c := range cases {
		for _, name := range slices.Sorted(maps.Keys(c.Files)) {
			f.Add(uint(len(targets)), c.Files[name])
			targets = append(targets, target{c, name})
		}
	}
	f.Fuzz(func(t *testing.T, which uint, data []byte) {
		c := targets[which%uint(len(targets))]
		c.Files = c.Files.With(c.name, append([]byte{}, data...))
		if d, err := c.open(t, probe); err == nil {
			datasettest.IDs(t, d)
		}
	})
}
