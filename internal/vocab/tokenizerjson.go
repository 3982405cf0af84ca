package vocab

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// tokenizerJSON is a Hugging Face tokenizer.json, without what it adds around a text.
type tokenizerJSON struct {
	AddedTokens  []AddedToken `json:"added_tokens"`
	Normalizer   *Step        `json:"normalizer"`
	PreTokenizer *Step        `json:"pre_tokenizer"`
	Decoder      *Step        `json:"decoder"`
	Model        struct {
		Type         string     `json:"type"`
		Vocab        pieceTable `json:"vocab"`
		Merges       mergeTable `json:"merges"`
		UnknownToken string     `json:"unk_token"`
		UnknownID    *int64     `json:"unk_id"`
		ModelOptions
	} `json:"model"`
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
	t.Model.Merges.wanted = b.pipeline != nil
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
	b.setNormalizers(t.Normalizer.flatten())
	b.prepended = t.prepended()
	unknown := ValueOr(t.Model.UnknownID, None)
	for _, p := range t.Model.Vocab {
		b.addPiece(p.id, p.text)
		if len(p.text) > 0 && string(p.text) == t.Model.UnknownToken {
			unknown = p.id
		}
	}
	for _, added := range t.AddedTokens {
		b.override(added)
	}
	if !slices.ContainsFunc(t.AddedTokens, func(added AddedToken) bool { return added.Special }) {
		b.markUsualNames()
	}
	b.assignUsualRoles()
	if b.has(unknown) && unknown != b.BOS && unknown != b.EOS {
		b.tokens[unknown].kind = Unknown
	}
	if !b.has(unknown) {
		unknown = None
	}
	if t.Model.Type == "BPE" && !t.Model.Merges.present {
		b.cannotEncode("its BPE model has no list of merges")
	}
	if b.pipeline != nil {
		*b.pipeline = Pipeline{t.AddedTokens, t.Normalizer.flatten(), t.PreTokenizer.flatten(), Model{
			Type: t.modelType(), Pieces: t.Model.Vocab.pieces(), Merges: t.Model.Merges.pairs, Unknown: unknown, ModelOptions: t.Model.ModelOptions,
		}}
	}
	return nil
}

// modelType goes by the fields where an old file does not state the type.
func (t *tokenizerJSON) modelType() string {
	switch {
	case t.Model.Type != "":
		return t.Model.Type
	case t.Model.Merges.present:
		return "BPE"
	case t.Model.MaxWordChars > 0:
		return "WordPiece"
	case t.Model.UnknownToken != "":
		return "WordLevel"
	case t.Model.UnknownID != nil:
		return "Unigram"
	}
	return ""
}

// decoding returns the decoder's steps. A tokenizer that was saved without a
// decoder gets the steps that undo its other parts.
func (t *tokenizerJSON) decoding() []Step {
	steps := t.Decoder.flatten()
	if t.Decoder == nil {
		steps = t.impliedDecoding()
	}
	if t.Model.WordSuffix != "" {
		steps = append(steps, Step{Type: "BPEDecoder", Suffix: t.Model.WordSuffix})
	}
	if t.Model.ByteFallback {
		steps = append(steps, Step{Type: "ByteFallback"})
	}
	return steps
}

func (t *tokenizerJSON) impliedDecoding() []Step {
	dropsSpaces := t.Model.Type == "WordLevel" || t.Model.Type == "WordPiece"
	for _, c := range t.PreTokenizer.flatten() {
		switch c.Type {
		case "ByteLevel", "Metaspace":
			return []Step{c}
		case "Whitespace", "WhitespaceSplit", "BertPreTokenizer":
			dropsSpaces = true
		}
	}
	if dropsSpaces && t.Model.WordSuffix == "" {
		return []Step{{Type: "WordPiece", Prefix: t.Model.WordPrefix}}
	}
	return []Step{{Type: "Metaspace", AddPrefixSpace: new(t.prepended() != "")}}
}

func (t *tokenizerJSON) prepended() (text string) {
	for _, c := range t.Normalizer.flatten() {
		text = c.Prepend + text
	}
	return text
}
