package main

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

var fineTuningFiles = map[string][]byte{
	"labels.jsonl":  []byte(`{"input_ids": [1, 2], "labels": [-100, 2], "source": "web"}`),
	"shifted.jsonl": []byte(`{"input_ids": [1, 2], "labels": [2, -100]}`),
	"short.jsonl":   []byte(`{"input_ids": [1, 2], "labels": [1, 2]}` + "\n" + `{"input_ids": [1, 2, 3], "labels": [1]}`),
	"torn.jsonl":    []byte(`{"input_ids": [1]}` + "\n" + `{"input_ids": [2` + "\n" + `{"input_ids": [3]}`),
	"mask.jsonl":    []byte(`{"input_ids": [1, 2], "completion_mask": [0, 1], "length": 9}`),
	"ones.jsonl":    []byte(`{"input_ids": [1, 2], "attention_mask": [1, 1], "source": "web"}`),
	"padded.jsonl":  []byte(`{"input_ids": [0, 2, 0], "attention_mask": [0, 1, 0], "token_type_ids": [4, 5, 6], "scores": [7]}`),
	"packed.jsonl":  []byte(`{"input_ids": [1, 2, 3], "assistant_masks": [0, 1, 1], "seq_lengths": [2, 1], "source": "web"}`),
	"filled.jsonl":  []byte(`{"input_ids": [1, 2, 3, 4, 0, 0], "position_ids": [0, 1, 0, 1, 0, 0], "attention_mask": [1, 1, 2, 2, 0, 0]}`),
	"pairs.jsonl": []byte(`{"prompt_ids": [1], "chosen_ids": [2], "rejected_ids": [3, 3, 3]}` + "\n" +
		`{"prompt_ids": [1], "chosen_ids": [4], "rejected_ids": [5]}`),
	"offsets.jsonl": []byte(`{"input_ids": [2, 0], "attention_mask": [1, 0], "offset_mapping": [[0, 3], [0, 0]]}`),
	"scores.jsonl": []byte(`{"input_ids": [2, 0], "attention_mask": [1, 0], "votes": [7, 8], "weights": [1, 0]}` + "\n" +
		`{"input_ids": [3, 0], "attention_mask": [1, 0], "votes": [9], "weights": [2, 0]}`),
	"w_00.jsonl": []byte(`{"input_ids": [0, 2], "attention_mask": [0, 1], "w": [9]}`),
	"w_01.jsonl": []byte(`{"input_ids": [0, 3], "attention_mask": [0, 1], "w": [0, 8]}`),
	"late.jsonl": []byte(`{"input_ids": [1], "attention_mask": [1], "w": [1, 1]}` + strings.Repeat("\n"+`{"input_ids": [1], "attention_mask": [1], "w": null}`, 1200) + "\n" +
		`{"input_ids": [0, 2], "attention_mask": [0, 1], "w": [6, 7]}`),
	"hashes.jsonl": []byte(`{"input_ids": [1], "hash": 9223372036854775813}` + "\n" + `{"input_ids": [2], "hash": -1}`),
	"a.ds":         {1, 0, 2, 0}, "a.ds.index": {2, 0, 0, 0, 0, 0, 0, 0}, "a.ds.metadata": []byte("|2"), "a.ds.loss": {0, 1},
	"b.ds": {1, 0, 2, 0}, "b.ds.index": {2, 0, 0, 0, 0, 0, 0, 0}, "b.ds.metadata": []byte("|2"), "b.ds.loss": {0},
}

func TestExportLosesNothingUnasked(t *testing.T) {
	for args, want := range map[string]struct {
		code   int
		phrase string
	}{
		"labels.jsonl -o out.lalt --vocab-size 9":                               {1, "cannot hold labels or masks, and the data has labels"},
		"mask.jsonl -o out --format headerless":                                 {1, "the data has completion_mask"},
		"mask.jsonl -o out --format headerless --ids-only":                      {0, "Wrote 1 of 1"},
		"shifted.jsonl -o out --format datatrove":                               {1, "neither its id nor -100"},
		"shifted.jsonl -o out --format megatron":                                {0, "out_label_document.bin"},
		"ones.jsonl -o out --format llmc":                                       {0, "left out: source"},
		"padded.jsonl -o out --format megatron":                                 {1, "--strip-padding"},
		"padded.jsonl -o out --format megatron --strip-padding":                 {0, "(1 tokens)"},
		"packed.jsonl -o out --format megatron":                                 {1, "--unpack"},
		"packed.jsonl -o out --format megatron --unpack":                        {0, "Wrote 2 of 2"},
		"pairs.jsonl -o out --format megatron":                                  {1, "pairs"},
		"pairs.jsonl -o out --format megatron --ids-only":                       {0, "only the chosen side"},
		"short.jsonl -o out --format megatron":                                  {1, "sample 1 has too few"},
		"short.jsonl -o out --format megatron --length 2":                       {0, "Wrote 1 of 2"},
		"torn.jsonl -o out.jsonl":                                               {0, "The copy is partial"},
		"hashes.jsonl -o out.parquet":                                           {0, `no one type holds all values of the column "hash"`},
		"hashes.jsonl -o out.parquet --where hash<0":                            {0, "Wrote 1 of 2"},
		"hashes.jsonl -o v1.5_text_document --format megatron --shard-tokens 1": {0, "v1.5-00000-of-00002_text_document.bin"},
		"offsets.jsonl -o - --strip-padding":                                    {0, `"offset_mapping":[[0,3]]`},
		"b.ds -o out.ds":                                                        {1, "cannot be used"},
		"b.ds -o out.jsonl --ids-only":                                          {0, "partial"},

		"labels.jsonl -o -":                                    {0, string(fineTuningFiles["labels.jsonl"]) + "\n"},
		"labels.jsonl -o - --ids-only":                         {0, `"tokens":[1,2]}`},
		"a.ds -o -":                                            {0, `"tokens":[1,2],"labels":[-100,2]}`},
		"mask.jsonl -o - --include labels":                     {0, `"tokens":[1,2],"labels":[-100,2],"completion_mask":[0,1],"columns.length":9}`},
		"labels.jsonl -o - --include columns":                  {0, `"tokens":[1,2],"columns":{"source":"web"},"labels":[-100,2]}`},
		"a.ds -o - --include measures":                         {0, `"measures":{"length":2,"trained":1,`},
		"packed.jsonl -o - --include examples":                 {0, `"examples":[{"start":0,"end":2},{"start":2,"end":3}]`},
		"padded.jsonl -o - --strip-padding":                    {0, `"tokens":[2],"attention_mask":[1],"token_type_ids":[5],"scores":[7]}`},
		"scores.jsonl -o - --strip-padding":                    {0, `"votes":[7,8],"weights":[1]}`},
		"scores.jsonl -o out.parquet --strip-padding":          {0, `"weights" is cut to match`},
		"w_*.jsonl -o - --strip-padding":                       {0, `"tokens":[3],"attention_mask":[1],"w":[8]}`},
		"late.jsonl -o - --strip-padding":                      {0, `"w":[6,7]}`},
		"filled.jsonl -o - --strip-padding --include examples": {0, `"input_ids":[1,2,3,4,0,0],"position_ids":[0,1,0,1,0,0]`},
		"packed.jsonl -o - --unpack":                           {0, `"tokens":[3],"labels":[3],"source":"web"}`},
		"pairs.jsonl -o out.jsonl --length ..2":                {0, "Wrote 1 of 2"},
	} {
		t.Run(args, func(t *testing.T) {
			inFolder(t, fineTuningFiles)
			code, stdout, stderr := laltweb(t, strings.Fields("export "+args)...)
			if code != want.code || !strings.Contains(stdout+stderr, want.phrase) {
				t.Errorf("exit %d, want %d with %q:\n%s%s", code, want.code, want.phrase, stdout, stderr)
			}
			if code != 0 && len(filesHere(t)) != len(fineTuningFiles) {
				t.Error("a refused export left files")
			}
		})
	}
}

func TestExportJoinsShardsWhoseColumnsDiffer(t *testing.T) {
	inFolder(t, map[string][]byte{
		"in/part-0.jsonl":    []byte(`{"input_ids": [1], "score": 1, "tag": null, "meta": {"a": 1}}`),
		"in/part-1.jsonl":    []byte(`{"input_ids": [2], "score": 0.5, "tag": "x", "meta": {"b": "y"}, "more": [9007199254740993]}`),
		"clash/part-0.jsonl": []byte(`{"input_ids": [1], "score": 1}`),
		"clash/part-1.jsonl": []byte(`{"input_ids": [2], "score": "high"}`),
	})
	mustExport(t, "in", "-o", "out.parquet")
	_, lines, _ := laltweb(t, "export", "out.parquet", "-o", "-")
	for _, want := range []string{`[1],"score":1,"tag":null,"meta":{"a":1,"b":null},"more":null}`, `[2],"score":0.5,"tag":"x","meta":{"a":null,"b":"y"},"more":[9007199254740993]}`} {
		if !strings.Contains(lines, want) {
			t.Errorf("%s lacks %s", lines, want)
		}
	}
	if code, _, stderr := laltweb(t, "export", "clash", "-o", "clash.parquet"); code != 1 || !strings.Contains(stderr, `"score"`) {
		t.Errorf("exit %d: %s", code, stderr)
	}
	mustExport(t, "clash", "-o", "clash.jsonl")
}

func TestExportReplacesAllOfAnEarlierOne(t *testing.T) {
	inFolder(t, map[string][]byte{"in.jsonl": []byte(strings.Repeat(`{"input_ids": [1, 2], "labels": [-100, 2]}`+"\n", 3))})
	for _, step := range []struct{ args, want string }{
		{"--shard-tokens 2 --ids-only", "-00000-of-00003.bin -00000-of-00003.idx -00001-of-00003.bin -00001-of-00003.idx -00002-of-00003.bin -00002-of-00003.idx"},
		{"--shard-tokens 6", "-00000-of-00001.bin -00000-of-00001.idx -00000-of-00001_label_document.bin -00000-of-00001_label_document.idx"},
		{"--shard-tokens 6 --ids-only", "-00000-of-00001.bin -00000-of-00001.idx"},
	} {
		args := strings.Fields("in.jsonl -o out --format megatron " + step.args)
		if code, _, _ := laltweb(t, append([]string{"export"}, args...)...); code != 0 {
			mustExport(t, append(args, "--force")...)
		}
		if got := strings.Join(slices.Sorted(maps.Keys(filesHere(t))), ""); got != "in.jsonl"+strings.ReplaceAll("out"+step.want, " ", "out") {
			t.Errorf("after %s there are %s", step.args, got)
		}
		if d := opened(t, "out*"); len(d) != 1 || d[0].Len() != 3 || (d[0].MaskName() == "") != strings.Contains(step.args, "ids-only") {
			t.Errorf("after %s, the output opens as %d datasets", step.args, len(d))
		}
	}
}

func TestShardsWithDifferentMasksKeepTheirLabels(t *testing.T) {
	inFolder(t, map[string][]byte{
		"set/a-00000.jsonl": []byte(`{"input_ids": [1, 2, 0], "labels": [-100, 2, -100], "attention_mask": [1, 1, 0]}`),
		"set/a-00001.jsonl": []byte(`{"input_ids": [3, 4], "completion_mask": [0, 1], "attention_mask": [1, 1]}`),
		"set/a-00002.jsonl": []byte(`{"input_ids": [5, 6], "attention_mask": [1, 1]}`),
	})
	for _, name := range []string{"out.parquet", "out.jsonl"} {
		mustExport(t, "set", "-o", name)
		_, out, _ := laltweb(t, "show", name, "--json", "--include", "labels,attention_mask")
		for _, want := range []string{`"labels":[-100,2,-100],"attention_mask":[1,1,0]`, `"labels":[-100,4]`, `"labels":[5,6]`} {
			if !strings.Contains(out, want) {
				t.Errorf("%s lacks %s: %s", name, want, out)
			}
		}
	}
}
