package vocab

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// tokenizerJSON is the part of a Hugging Face tokenizer.json that decoding needs.
type tokenizerJSON struct {
	AddedTokens  []addedToken `json:"added_tokens"`
	Normalizer   *component   `json:"normalizer"`
	PreTokenizer *component   `json:"pre_tokenizer"`
	Decoder      *component   `json:"decoder"`
	Model        struct {
		Type         string     `json:"type"`
		Vocab        pieceTable `json:"vocab"`
		UnknownToken string     `json:"unk_token"`
		UnknownID    *int64     `json:"unk_id"`
		ByteFallback bool       `json:"byte_fallback"`
		WordPrefix   string     `json:"continuing_subword_prefix"`
		WordSuffix   string     `json:"end_of_word_suffix"`
	} `json:"model"`
}

// A component is a normalizer, a pre-tokenizer or a decoder, with the options of all types.
type component struct {
	Type          string      `json:"type"`
	Normalizers   []component `json:"normalizers"`
	PreTokenizers []component `json:"pretokenizers"`
	Decoders      []component `json:"decoders"`

	Pattern        struct{ String, Regex string } `json:"pattern"`
	Content        string                         `json:"content"`
	Start          int                            `json:"start"`
	Stop           int                            `json:"stop"`
	Replacement    string                         `json:"replacement"`
	PrependScheme  string                         `json:"prepend_scheme"`
	AddPrefixSpace *bool                          `json:"add_prefix_space"`
	Prepend        string                         `json:"prepend"`
	Prefix         string                         `json:"prefix"`
	Suffix         string                         `json:"suffix"`
	Cleanup        bool                           `json:"cleanup"`
	Lowercase      bool                           `json:"lowercase"`
	CharsMap       []byte                         `json:"precompiled_charsmap"`
	StripAccents   *bool                          `json:"strip_accents"`
}

// flatten returns the steps of a Sequence, or else the component itself.
func (c *component) flatten() []component {
	if c == nil {
		return nil
	}
	if c.Type != "Sequence" {
		return []component{*c}
	}
	var steps []component
	for _, inner := range slices.Concat(c.Normalizers, c.PreTokenizers, c.Decoders) {
		steps = append(steps, inner.flatten()...)
	}
	return steps
}

func valueOr[T any](value *T, otherwise T) T {
	if value == nil {
		return otherwise
	}
	return *value
}

func isJSONObject(head []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) }

func unmarshal(data []byte, into any) error {
	// Looking for repeated names would hash every piece.
	err := json.Unmarshal(data, into, jsontext.AllowDuplicateNames(true))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("its JSON is cut short or corrupt at byte %d of %d: %w", syntax.ByteOffset, len(data), syntax.Err)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("the value at %.80q is not what a tokenizer has there", semantic.JSONPointer)
	}
	return err
}

func parseTokenizerJSON(b *builder, data []byte) error {
	var t tokenizerJSON
	if err := unmarshal(data, &t); err != nil {
		return err
	}
	if len(t.Model.Vocab) == 0 {
		return errors.New("it is JSON but not a tokenizer: it has no model.vocab")
	}
	var err error
	if b.decoder, err = newDecoder(t.decoding()); err != nil {
		return err
	}
	if b.normalizers, err = newNormalizers(t.Normalizer.flatten()); err != nil {
		return err
	}
	b.prepended = t.prepended()
	unknown := valueOr(t.Model.UnknownID, None)
	for _, p := range t.Model.Vocab {
		b.addPiece(p.id, p.text)
		if len(p.text) > 0 && string(p.text) == t.Model.UnknownToken {
			unknown = p.id
		}
	}
	for _, added := range t.AddedTokens {
		b.override(added)
	}
	if !slices.ContainsFunc(t.AddedTokens, func(added addedToken) bool { return added.Special }) {
		b.markUsualNames()
	}
	b.assignUsualRoles()
	if b.has(unknown) && unknown != b.BOS && unknown != b.EOS {
		b.tokens[unknown].kind = Unknown
	}
	return nil
}

// decoding returns the decoder's steps. A tokenizer that was saved without a
// decoder gets the steps that undo its other parts.
func (t *tokenizerJSON) decoding() []component {
	steps := t.Decoder.flatten()
	if t.Decoder == nil {
		steps = t.impliedDecoding()
	}
	if t.Model.WordSuffix != "" {
		steps = append(steps, component{Type: "BPEDecoder", Suffix: t.Model.WordSuffix})
	}
	if t.Model.ByteFallback {
		steps = append(steps, component{Type: "ByteFallback"})
	}
	return steps
}

func (t *tokenizerJSON) impliedDecoding() []component {
	dropsSpaces := t.Model.Type == "WordLevel" || t.Model.Type == "WordPiece"
	for _, c := range t.PreTokenizer.flatten() {
		switch c.Type {
		case "ByteLevel", "Metaspace":
			return []component{c}
		case "Whitespace", "WhitespaceSplit", "BertPreTokenizer":
			dropsSpaces = true
		}
	}
	if dropsSpaces && t.Model.WordSuffix == "" {
		return []component{{Type: "WordPiece", Prefix: t.Model.WordPrefix}}
	}
	return []component{{Type: "Metaspace", AddPrefixSpace: new(t.prepended() != "")}}
}

func (t *tokenizerJSON) prepended() (text string) {
	for _, c := range t.Normalizer.flatten() {
		text = c.Prepend + text
	}
	return text
}
