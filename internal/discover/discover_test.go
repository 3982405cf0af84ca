package discover

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
)

type files map[string][]byte

// laltFiles returns a small LALT file under each of the names, which have spaces between.
func laltFiles(names string) files {
	all := files{}
	for name := range strings.FieldsSeq(names) {
		all[name] = lalttest.File(9, []int64{1})
	}
	return all
}

func run(t *testing.T, s Search) Found {
	t.Helper()
	store := storage.NewStore()
	t.Cleanup(store.Close)
	s.Only = Datasets
	found, err := s.Run(store.Snapshot(t.Context()))
	if err != nil {
		t.Fatal(err)
	}
	NewNames(s.Sources).Assign(found.Groups)
	return found
}

// inFolder searches a folder that is called root.
func (f files) inFolder() Search {
	fsys := fstest.MapFS{}
	for name, data := range f {
		fsys[name] = &fstest.MapFile{Data: data}
	}
	return Search{Sources: []Source{{Path: "root", Files: fsys}}}
}

// summary gives each dataset as name:shards, and then what is missing from it.
func summary(found Found) string {
	var parts []string
	for _, g := range found.Groups {
		parts = append(append(parts, fmt.Sprintf("%s:%d", g.Name, len(g.Members))), g.Missing...)
	}
	return strings.Join(parts, " ")
}

func TestShardsAndNames(t *testing.T) {
	expand := strings.NewReplacer(
		"UUID1", "8b4ae5f1-a941-46a0-956a-26afbccdafe5", "UUID2", "5e19a621-f9bd-4ccc-a139-7c1ec795ca77",
		"HASH1", "3427fa48d732a1df", "HASH2", "7091004926115901",
	)
	for names, want := range map[string]string{
		// Dates and decimals.
		"c_2024-01-05.bin c_2024-03-09.bin":                     "c_2024-01-05:1 c_2024-03-09:1",
		"c_2024_01.bin c_2024_02.bin":                           "c_2024_01:1 c_2024_02:1",
		"c_05.01.2024.bin c_09.03.2024.bin":                     "c_05.01.2024:1 c_09.03.2024:1",
		"part_20240105.bin part_20240309.bin":                   "part_20240105:1 part_20240309:1",
		"c_20240105_093000.bin c_20240105_101500.bin":           "c_20240105_093000:1 c_20240105_101500:1",
		"c_2024-01-05T00-15.bin":                                "c_2024-01-05T00-15:1",
		"c_2024-01-05_000000.bin c_2024-01-05_000001.bin":       "c_2024-01-05:2",
		"CC-2024-10_01.bin CC-2024-10_02.bin CC-2024-18_01.bin": "CC-2024-10:2 CC-2024-18:1",
		"c_2024_00.bin c_2024_01.bin":                           "c_2024:2",
		"train_2048_01.bin train_2048_02.bin":                   "train_2048:2",
		"mix_0.05.bin mix_0.5.bin":                              "mix_0.5:1 mix_0.05:1",
		"lr0.01.bin lr0.02.bin t1.05.bin w3e-05.bin":            "lr0.01:1 lr0.02:1 t1.05:1 w3e-05:1",
		"mix_0.05_00.bin mix_0.05_01.bin":                       "mix_0.05:2",
		"c4.00001.bin c4.00002.bin gpt2.00.bin gpt2.01.bin":     "c4:2 gpt2:2",
		"rank0.000.bin rank0.001.bin rank1.000.bin":             "root:3",
		"fold_0.bin fold_1.bin":                                 "fold_0:1 fold_1:1",
		"00000009.bin 0000000a.bin 0000000b.bin 0000000c.bin 0000000d.bin 0000000f.bin 00000010.bin": "root:7 0000000e.bin is missing",
		"00000009.bin 00000010.bin":                                         "root:2",
		"data_0.bin data_1.bin data_3.bin":                                  "root:3 data_2.bin is missing",
		"data_512.bin data_1024.bin data_1B.bin":                            "data_512:1 data_1024:1 data_1B:1",
		"decade01.bin decade02.bin run_a01b2c3.bin":                         "decade:2 run_a01b2c3:1",
		"HASH1.bin HASH2.bin":                                               "HASH1:1 HASH2:1",
		"cache-HASH1_0.bin cache-HASH1_1.bin cache-HASH2_0.bin":             "cache-HASH1:2 cache-HASH2:1",
		"HASH1-0.bin HASH1-2.bin HASH2-0.bin":                               "root:3 HASH1-1.bin is missing",
		"data_UUID1.bin data_UUID2.bin":                                     "root:2",
		"t-00000-of-00003-HASH1.bin t-00002-of-00003-HASH2.bin":             "t:2 t-00001-of-00003-*.bin is missing",
		"part-00000-UUID1-c000.snappy.bin part-00007-UUID2-c001.snappy.bin": "root:2",
		"part-00000-tid-123-UUID1-12-1-c000.bin":                            "root:1",
		"00000-4-UUID1-00001.bin 00001-5-UUID1-00001.bin":                   "root:2",
		"a=1/b=x/part-0.bin a=1/b=x/part-5.bin a=2/b=y/0.bin a=3/HASH1.bin": "root:4",
		"len=512/train.bin len=1024/train.bin":                              "len=512.train:1 len=1024.train:1",
	} {
		if got := summary(run(t, laltFiles(expand.Replace(names)).inFolder())); got != expand.Replace(want) {
			t.Errorf("%s: got %q, want %q", names, got, want)
		}
	}
}

func TestWhatIsPassedOverIsListed(t *testing.T) {
	data := lalttest.File(9, []int64{1})
	found := run(t, files{
		"part-0-a.bin": data, "old.bin": data, "_temporary/0/x.bin": data, "_metadata": []byte("PAR1"),
		"_delta_log/0.json": []byte(`{"add":{"path":"old.bin"}}` + "\n" + `{"remove":{"path":"part-0-a.bin"}}`),
		"_delta_log/1.json": []byte(`{"remove":{"path":"old.bin"}}` + "\n" + `{"add":{"path":"part-0-a.bin"}}`),
		"tokens.h5":         []byte("?"), "pytorch_model.bin": data, "LICENSE": []byte("?"), "notes.txt": data,
		"input_ids.npy": {1, 0, 2, 0}, "label_mask.npy": {1, 1}, "bucketed-doc-indices-ab.npy": {0, 0, 9, 0},
	}.inFolder())
	want := map[string]string{
		"old.bin": "has removed", "_temporary/0/x.bin": "_temporary", "tokens.h5": "no format", "pytorch_model.bin": "weights",
		"bucketed-doc-indices-ab.npy": "OLMo",
	}
	for _, p := range found.PassedOver {
		if reason, ok := want[p.Path]; !ok || !strings.Contains(p.Reason, reason) {
			t.Errorf("%s is passed over: %s", p.Path, p.Reason)
		}
	}
	if got := summary(found); got != "input_ids:1 part-a:1" || len(found.PassedOver) != len(want) {
		t.Errorf("found %s, and passed over %v", got, found.PassedOver)
	}
}

func TestOldUnrelatedFilesAreNotPolled(t *testing.T) {
	dir, store := t.TempDir(), storage.NewStore()
	defer store.Close()
	all := laltFiles("a.bin")
	for i := range maxWatchedUnrelated + 1 {
		all[fmt.Sprint(i, ".pt")] = []byte("?")
	}
	storagetest.Write(t, dir, all)
	if err := os.Chtimes(filepath.Join(dir, "0.pt"), time.Time{}, time.Unix(1, 0)); err != nil {
		t.Fatal(err)
	}
	snapshot := store.Snapshot(t.Context())
	if _, err := (Search{Sources: []Source{{Path: dir}}}).Run(snapshot); err != nil {
		t.Fatal(err)
	}
	if storagetest.Write(t, dir, files{"0.pt": []byte("longer")}); snapshot.Stale(t.Context(), false) {
		t.Error("the oldest is polled")
	}
	if storagetest.Write(t, dir, files{"1.pt": []byte("longer")}); !snapshot.Stale(t.Context(), false) {
		t.Error("a new one is not polled")
	}
}
