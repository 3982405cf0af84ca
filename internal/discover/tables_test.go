package discover

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
)

func table[Row any](t *testing.T, row Row) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := parquet.Write(&out, []Row{row}); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

type (
	idsRow struct {
		IDs []int32 `parquet:"input_ids,list"`
	}
	textRow struct {
		Text string `parquet:"text"`
	}
	pairRow struct {
		Chosen   []int32 `parquet:"chosen_ids,list"`
		Rejected []int32 `parquet:"rejected_ids,list"`
	}
)

func TestHiveFoldersGiveColumns(t *testing.T) {
	dir, ids := t.TempDir(), table(t, idsRow{})
	storagetest.Write(t, dir, files{"t/year=2024/site=a%2Fb/train.parquet": ids, "t/year=2025/site=" + hiveNull + "/train.parquet": ids})
	first, second := []dataset.Partition{{Name: "year", Value: "2024"}, {Name: "site", Value: "a/b"}}, []dataset.Partition{{Name: "year", Value: "2025"}}
	for given, want := range map[string][][]dataset.Partition{"t": {first, second}, "t/year=2024": {first}} {
		var got [][]dataset.Partition
		for _, m := range run(t, Search{Sources: []Source{{Path: filepath.Join(dir, given)}}}).Groups[0].Members {
			got = append(got, m.Partitions)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(given, diff)
		}
	}
}

func TestTablesGiveNoDatasetOneOrTwo(t *testing.T) {
	ids, text, pair := table(t, idsRow{}), table(t, textRow{}), table(t, pairRow{})
	search := files{
		"raw/train.parquet": text, "train.parquet": ids, "dpo_00.parquet": pair, "dpo_01.parquet": pair,
		"a/same.parquet": pair, "b/same.parquet": pair, "one.parquet": pair,
	}.inFolder()
	search.Columns = map[string]string{"one": "chosen_ids"}
	found := run(t, search)
	const want = "a.same.chosen:1 a.same.rejected:1 b.same.chosen:1 b.same.rejected:1 dpo.chosen:2 dpo.rejected:2 one:1 train:1"
	if got := summary(found); got != want || len(found.PassedOver) != 1 || found.Groups[1].Members[0].Side != dataset.Rejected {
		t.Errorf("found %s, and passed over %v", got, found.PassedOver)
	}

	_, err := files{"raw.parquet": text}.inFolder().Run(storage.NewStore().Snapshot(t.Context()))
	if err == nil || !strings.Contains(err.Error(), "raw.parquet") || !strings.Contains(err.Error(), "--column") {
		t.Errorf("a folder of raw text: %v", err)
	}
}

func TestAManifestSaysWhichShardsMakeADataset(t *testing.T) {
	index := func(names ...string) []byte {
		var shards []string
		for _, name := range names {
			shards = append(shards, fmt.Sprintf(`{"format":"mds","column_names":["tokens"],"column_encodings":["bytes"],"column_sizes":[null],
				"compression":"zstd","raw_data":{"basename":%q,"bytes":8},"zip_data":{"basename":%q}}`, name, name+".zstd"))
		}
		return []byte(`{"shards":[` + strings.Join(shards, ",") + "]}")
	}
	empty := []byte{0, 0, 0, 0, 8, 0, 0, 0}
	found := run(t, files{
		"index.json":   index("b/shard.00000.mds", "a/shard.00000.mds", "a/shard.00001.mds", "../outside.mds"),
		"a/index.json": index("shard.00000.mds", "shard.00001.mds"), "b/index.json": index("shard.00000.mds"),
		"a/shard.00000.mds": empty, "a/shard.00000.mds.zstd": empty, "a/shard.00007.mds": empty, "b/shard.00000.mds": empty,
	}.inFolder())
	const want = "root:2 ../outside.mds.zstd, which index.json lists, is missing a/shard.00001.mds.zstd, which index.json lists, is missing"
	if got := summary(found); got != want || found.Groups[0].Members[0].Path != "b/shard.00000.mds" || len(found.PassedOver) != 2 {
		t.Errorf("found %s, and passed over %v", got, found.PassedOver)
	}
}

func TestACutMergedManifestIsAFault(t *testing.T) {
	const whole = `{"shards": [{"column_encodings": ["bytes"], "column_names": ["tokens"], "column_sizes": [null], "format": "mds",
		"raw_data": {"basename": "shard.00000.mds"}}], "version": 2}`
	merged := strings.Replace(whole, "shard.0", "a/shard.0", 1)
	for _, test := range []struct {
		outer, inner string
		wantFailed   bool
	}{{merged[:60], whole, true}, {"", whole, true}, {`["another program's"]`, whole, false}, {merged, whole[:60], false}} {
		found := run(t, files{"index.json": []byte(test.outer), "a/index.json": []byte(test.inner), "a/shard.00000.mds": {0, 0, 0, 0, 8, 0, 0, 0}}.inFolder())
		if failed := slices.ContainsFunc(found.Groups, func(g *Group) bool { return g.Members[0].Err != nil }); failed != test.wantFailed {
			t.Errorf("with %+v: found %s", test, summary(found))
		}
	}
}

func TestLogsAndRawTextChangeNothingUntilTheyHoldIDs(t *testing.T) {
	dir, store := t.TempDir(), storage.NewStore()
	defer store.Close()
	const entry, ids = `{"step":1,"tokens":512}` + "\n", `{"input_ids":[1]}` + "\n"
	storagetest.Write(t, dir, files{"train.jsonl": []byte(ids), "logs/train.jsonl": []byte(entry), "to_json.json": []byte(ids), "config.json": []byte("{}")})
	snapshot := store.Snapshot(t.Context())
	found, err := Search{Sources: []Source{{Path: dir}}}.Run(snapshot)
	if NewNames(nil).Assign(found.Groups); summary(found) != "to_json:1 train:1" || len(found.PassedOver) != 1 {
		t.Errorf("found %s, and passed over %v: %v", summary(found), found.PassedOver, err)
	}
	if storagetest.Write(t, dir, files{"logs/train.jsonl": []byte(entry + entry)}); snapshot.Stale(t.Context(), false) {
		t.Error("a longer log is a change")
	}
	if storagetest.Write(t, dir, files{"logs/train.jsonl": []byte(ids + ids + ids)}); !snapshot.Stale(t.Context(), false) {
		t.Error("ids in place of the log are no change")
	}
}
