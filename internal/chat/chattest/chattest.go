// Package chattest writes conversations as each chat family's template does, for
// tests. It spells the templates out on its own, and knows where each turn is
// because it put it there.
package chattest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/chat"
	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/vocab"
)

// A Style is one chat template, with its tokenizer's special tokens.
type Style struct {
	Name, Family string
	// BOS starts each conversation, and Last ends it. Either may be empty.
	BOS, Last, EOS string
	// Specials are the other tokens of their own.
	Specials []string
	// Wrap returns the text before a turn's words, the marker after them, and what follows that.
	Wrap func(role string) (header, end, trail string)
}

// Styles returns one or more for each built-in family.
func Styles() []Style {
	mistral := func(role string) (header, end string) {
		if role == "assistant" {
			return "", "</s>"
		}
		return " [INST]", " [/INST]"
	}
	return []Style{
		{"qwen", "qwen", "", "", "<|im_end|>", []string{"<|im_start|>"}, func(role string) (string, string, string) {
			return "<|im_start|>" + role + "\n", "<|im_end|>", "\n"
		}},
		{"llama3", "llama3", "<|begin_of_text|>", "", "<|eot_id|>", []string{"<|start_header_id|>", "<|end_header_id|>"}, func(role string) (string, string, string) {
			return "<|start_header_id|>" + role + "<|end_header_id|>\n\n", "<|eot_id|>", ""
		}},
		{"gemma", "gemma", "<bos>", "", "<eos>", []string{"<start_of_turn>", "<end_of_turn>"}, func(role string) (string, string, string) {
			return "<start_of_turn>" + strings.Replace(role, "assistant", "model", 1) + "\n", "<end_of_turn>", "\n"
		}},
		{"mistral-v1", "mistral", "<s>", "", "</s>", nil, func(role string) (string, string, string) {
			header, end := mistral(role)
			return header, end, ""
		}},
		{"mistral-v3", "mistral", "<s>", "", "</s>", []string{"[INST]", "[/INST]"}, func(role string) (string, string, string) {
			header, end := mistral(role)
			return strings.TrimSpace(header), strings.TrimSpace(end), ""
		}},
		{"phi3", "phi3", "", "<|endoftext|>", "<|endoftext|>", []string{"</s>", "<|system|>", "<|user|>", "<|assistant|>", "<|end|>"}, func(role string) (string, string, string) {
			return "<|" + role + "|>", "<|end|>", ""
		}},
		{"zephyr", "zephyr", "", "", "</s>", nil, func(role string) (string, string, string) { return "<|" + role + "|>\n", "</s>", " \n" }},
		{"granite", "granite", "", "", "<|end_of_text|>", []string{"<|start_of_role|>", "<|end_of_role|>"}, func(role string) (string, string, string) {
			return "<|start_of_role|>" + role + "<|end_of_role|>", "<|end_of_text|>", "\n"
		}},
		{"deepseek", "deepseek", "<｜begin▁of▁sentence｜>", "", "<｜end▁of▁sentence｜>", []string{"<｜User｜>", "<｜Assistant｜>"}, func(role string) (string, string, string) {
			if role == "assistant" {
				return "<｜Assistant｜>", "<｜end▁of▁sentence｜>", ""
			}
			return map[string]string{"user": "<｜User｜>"}[role], "", ""
		}},
		{"gpt-oss", "gpt-oss", "", "", "<|return|>", []string{"<|start|>", "<|message|>", "<|channel|>", "<|end|>"}, func(role string) (string, string, string) {
			return "<|start|>" + strings.Replace(role, "assistant", "assistant<|channel|>final", 1) + "<|message|>", "<|end|>", ""
		}},
	}
}

// ImageToken is a special token of every writer's tokenizer.
const ImageToken = "<|image_pad|>"

const wordCount = 60

// A Writer renders conversations in one style.
type Writer struct {
	Style
	Vocabulary *vocab.Vocabulary
	// pieces are the tokens' texts by id. The ordinary ones come first.
	pieces   []string
	ordinary int
}

// NewWriter makes the style's tokenizer. Some of its ordinary tokens straddle the edges of markers.
func NewWriter(tb testing.TB, style Style) *Writer {
	tb.Helper()
	w := &Writer{Style: style, pieces: []string{"\n", "\n\n", " [", "<|", "|>", "INST", "user", "ass", "istant", "｜", "▁", "\t"}}
	for char := ' '; char <= '~'; char++ {
		w.pieces = append(w.pieces, string(char))
	}
	for i := range wordCount {
		w.pieces = append(w.pieces, word(i))
	}
	w.ordinary = len(w.pieces)
	ids, added := map[string]int{}, []map[string]any{}
	for id, piece := range w.pieces {
		ids[piece] = id
	}
	for _, name := range append([]string{style.BOS, style.EOS, ImageToken}, style.Specials...) {
		if name != "" {
			added = append(added, map[string]any{"id": len(w.pieces), "content": name, "special": true})
			w.pieces = append(w.pieces, name)
		}
	}
	tokenizer, _ := json.Marshal(map[string]any{
		"added_tokens": added, "model": map[string]any{"type": "BPE", "vocab": ids}, "decoder": map[string]any{"type": "Fuse"},
	})
	config, _ := json.Marshal(map[string]string{"bos_token": style.BOS, "eos_token": style.EOS})
	dir, store := tb.TempDir(), storage.NewStore()
	defer store.Close()
	storagetest.Write(tb, dir, map[string][]byte{"tokenizer.json": tokenizer, "tokenizer_config.json": config})
	var err error
	if w.Vocabulary, err = vocab.NewLibrary().Open(store.Snapshot(tb.Context()), filepath.Join(dir, "tokenizer.json")); err != nil {
		tb.Fatal(err)
	}
	return w
}

func word(i int) string { return fmt.Sprintf(" w%02d", i) }

// Encode tokenizes text by the longest match.
func (w *Writer) Encode(text string) []int64 { return encode(text, w.pieces) }

// EncodeAsText is [Writer.Encode] with no special tokens.
func (w *Writer) EncodeAsText(text string) []int64 { return encode(text, w.pieces[:w.ordinary]) }

func encode(text string, pieces []string) (ids []int64) {
	for text != "" {
		best := -1
		for id, piece := range pieces {
			if strings.HasPrefix(text, piece) && (best < 0 || len(piece) > len(pieces[best])) {
				best = id
			}
		}
		ids, text = append(ids, int64(best)), text[len(pieces[best]):]
	}
	return ids
}

// A Message is one turn, before it is rendered.
type Message struct {
	Role  chat.Role
	Words []int64
}

// Messages returns a random conversation of one to three exchanges, some with a system turn.
func (w *Writer) Messages(r *rand.Rand) (messages []Message) {
	roles := slices.Repeat([]chat.Role{chat.User, chat.Assistant}, 1+r.IntN(3))
	if r.IntN(3) == 0 && w.Family != "mistral" {
		roles = slices.Insert(roles, 0, chat.System)
	}
	for _, role := range roles {
		message := Message{Role: role}
		for range 4 + r.IntN(20) {
			message.Words = append(message.Words, int64(w.ordinary-1-r.IntN(wordCount)))
		}
		messages = append(messages, message)
	}
	return messages
}

// Render returns a conversation's ids, and its turns. A turn's Body is the place of its first word.
func (w *Writer) Render(messages []Message) (ids []int64, turns []chat.Turn) {
	ids = w.Encode(w.BOS)
	for i, message := range messages {
		header, end, trail := w.Wrap(message.Role.String())
		if i == len(messages)-1 {
			trail += w.Last
		}
		turn := chat.Turn{Role: message.Role, Start: len(ids), Ended: end != ""}
		ids = append(ids, w.Encode(header)...)
		turn.Body = len(ids)
		ids = append(ids, message.Words...)
		turn.BodyEnd = len(ids)
		ids = slices.Concat(ids, w.Encode(end), w.Encode(trail))
		turn.End = len(ids)
		turns = append(turns, turn)
	}
	return ids, turns
}
