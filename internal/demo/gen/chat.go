package main

import (
	"bytes"
	"encoding/json"
	"slices"

	"laltweb/internal/dataset"
)

const (
	conversations = 60
	// proseTopics is how many of the first topics are English prose.
	proseTopics = 4
	// maskSlip is how many tokens early the planted mask starts.
	maskSlip = 12
)

// A chatRow is one line of the chat set.
type chatRow struct {
	IDs    []int64 `json:"input_ids"`
	Labels []int64 `json:"labels"`
	Topic  int     `json:"topic"`
}

func (r *chatRow) add(ids []int64, trained bool) {
	if r.IDs = append(r.IDs, ids...); !trained {
		ids = slices.Repeat([]int64{dataset.IgnoredLabel}, len(ids))
	}
	r.Labels = append(r.Labels, ids...)
}

// writeChat returns JSONL in Mistral's template, whose markers are ordinary text.
// In a few rows the mask starts early, as when it was measured on other ids.
func writeChat(m *model, w *writer) []byte {
	var out bytes.Buffer
	for i := range conversations {
		row := chatRow{Topic: i % proseTopics}
		row.add([]int64{bos}, false)
		topic := w.topics[row.Topic]
		picks := w.random.Perm(len(topic))
		for exchange := range 1 + i%3 {
			said := picks[4*exchange:]
			prompt := m.sample("[INST] Go on from here: " + topic[said[0]] + " [/INST]")
			prompt = prompt[1 : len(prompt)-1]
			masked := len(prompt)
			if i%12 == 4 {
				masked -= maskSlip
			}
			row.add(prompt[:masked], false)
			row.add(prompt[masked:], true)
			row.add(m.sample(topic[said[1]] + " " + topic[said[2]] + " " + topic[said[3]])[1:], true)
		}
		_ = json.NewEncoder(&out).Encode(row) // It has only integers.
	}
	return out.Bytes()
}
