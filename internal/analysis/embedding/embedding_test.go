package embedding

import (
	"strings"
	"testing"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

func TestFind(t *testing.T) {
	type matrix struct {
		name string
		rows int64
	}
	for _, c := range []struct {
		matrices    []matrix
		named, want string
	}{
		{[]matrix{{"lm_head.weight", 1000}, {"model.embed_tokens.weight", 7}}, "", "model.embed_tokens.weight"},
		{[]matrix{{"embed_tokens.lora_A.weight", 1000}, {"position_embeddings", 1000}, {"embeddings.word_embeddings.weight", 9}}, "", "embeddings.word_embeddings.weight"},
		{[]matrix{{"audio.embed_tokens.weight", 80}, {"text.embed_tokens.weight", 1024}}, "", "text.embed_tokens.weight"},
		{[]matrix{{"embed_input", 5}, {"wte.weight_quantized", 5}}, "", "wte.weight_quantized"},
		{[]matrix{{"a", 1001}, {"b", 1024}}, "", "b"},
		{[]matrix{{"wte", 1000}, {"b", 3}}, "b", "b"},
		{[]matrix{{"a", 1000}, {"b", 1024}}, "", "needs --embedding"},
		{[]matrix{{"a", 5}}, "", "needs --embedding"},
		{nil, "wte.bias", `--embedding: "wte.bias" is no matrix`},
		{nil, "x", `--embedding: the model has no tensor "x"`},
	} {
		model := &tensor.Store{Tensors: []*tensor.Tensor{{Name: "wte.bias", Shape: []int64{1000}}}}
		for _, m := range c.matrices {
			model.Tensors = append(model.Tensors, &tensor.Tensor{Name: m.name, Shape: []int64{m.rows, 4}})
		}
		got := Find(model, c.named, dataset.Tokenization{VocabSize: 1000})
		if got.Table != nil && got.Table.Name != c.want || got.Table == nil && !strings.HasPrefix(got.Missing.Error(), c.want) {
			t.Errorf("%v: got %+v (%v), want %s", c.matrices, got.Table, got.Missing, c.want)
		}
	}
}
