package foreign

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"

	"laltweb/internal/format"
	"laltweb/internal/storage/storagetest"
)

const pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"

func TestVerdicts(t *testing.T) {
	for _, c := range []struct{ name, content, beside, want string }{
		{name: "9f-GPTDataset-train-document_index.npy", want: "skip: index cache"},
		{name: "a_train_indexmap_100ns_2048sl_1234s_shuffle_idx.npy", want: "skip: index cache"},
		{name: "LABEL_MASK.NPY", want: "skip: label mask"},
		{name: "labels_mask_part_0000.npy", want: "skip: label mask"},
		{name: "chat_text_label_document.idx", want: "skip: label file"},
		{name: "chat_text_reward_document.bin", want: "skip: reward"},
		{name: "pytorch_model-00001-of-00002.bin", content: pointer, want: "skip: model weights"},
		{name: "w.bin", content: "PK\x03\x04", want: "skip: zip archive"},
		{name: "w.bin", content: "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.", want: "skip: pickle"},
		{name: "w.bin", content: "\x80\x02ccollections\nOrderedDict\nq\x00", want: "skip: pickle"},
		{name: "w.bin", content: "\x80\x04\x95\x10\x00\x00\x00\x00\x00\x00\x00}", want: "skip: pickle"},
		{name: "w.bin", content: "GGUF\x03\x00\x00\x00", want: "skip: GGUF"},
		{name: "w.bin", content: "\x40\x00\x00\x00\x00\x00\x00\x00{\"wte\"", want: "skip: safetensors"},
		{name: "train.bin.gz", beside: "train.bin", want: "skip: compressed copy"},

		{name: "train.parquet", content: pointer, want: "fail: Git LFS pointer"},
		{name: "train.bin", content: "\x1f\x8b\x08\x08\x01\x02\x03\x04\x00\x03", want: "fail: gzip"},
		{name: "a.ds", content: "\x28\xb5\x2f\xfd", want: "fail: zstd"},
		{name: "train.bin.zst", want: "fail: decompress it"},

		{name: "chunk-0-0.bin", want: "pass"},
		{name: "photo.tif", content: pointer, want: "pass"},
		{name: "part-0-00000.csv.gz", content: "\x1f\x8b\x08\x08\x01\x02\x03\x04\x00\x03", want: "pass"},
		{name: "starts_with_35615.bin", content: "\x1f\x8b\x08\x01\x0b\x00\xc6\x00\x06\x01", want: "pass"},
		{name: "starts_with_640.bin", content: "\x80\x02\x63\x01\x0b\x00\xc6\x00\x06\x01\x0d\x00", want: "pass"},
	} {
		folder := storagetest.Memory(t, map[string][]byte{c.name: []byte(c.content), cmp.Or(c.beside, "other"): nil})
		_, err := Probe(&format.Candidate{File: folder.File(c.name), Head: []byte(c.content)})
		err = cmp.Or(err, Weights([]byte(c.content)))
		got := "pass"
		if _, notData := errors.AsType[format.NotData](err); notData {
			got = "skip"
		} else if err != nil {
			got = "fail"
		}
		if verdict, words, _ := strings.Cut(c.want, ": "); got != verdict || !strings.Contains(fmt.Sprint(err), words) {
			t.Errorf("%s holding %q gives %s: %v; want %s", c.name, c.content, got, err, c.want)
		}
	}
}
