package vocab

import (
	"bytes"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// isPieceMap reports whether a JSON object's first value is a number, as in a vocab.json.
func isPieceMap(head []byte) bool {
	if !isJSONObject(head) {
		return false
	}
	in := jsontext.NewDecoder(bytes.NewBuffer(head))
	for range 2 { // The brace and the first name.
		if _, err := in.ReadToken(); err != nil {
			return false
		}
	}
	return in.PeekKind() == '0'
}

// A vocab.json is one object from piece to id, and does not say how pieces are
// spelled. GPT-2's alphabet is the rule; SentencePiece's pieces and plain
// characters, as in a character-level model, also occur.
func parsePieceMap(b *builder, data []byte) error {
	var pieces pieceTable
	if err := unmarshal(data, &pieces); err != nil {
		return err
	}
	isByteLevel := pieces.anyStartsWith("Ġ") && !pieces.anyStartsWith(" ") && !pieces.anyStartsWith(metaspace)
	switch {
	case isByteLevel:
		b.decoder.steps = []rewrite{byteLevel()}
	case pieces.anyStartsWith(metaspace):
		b.decoder = sentencePieceDecoder()
	case pieces.anyStartsWith("##") && pieces.anyStartsWith("[UNK]"):
		return errors.New("it lists WordPiece pieces without their settings: use the tokenizer.json that goes with it")
	}
	if pieces.endWords() {
		b.decoder.steps = append(b.decoder.steps, replacing(wordEnd, " "))
	}
	for _, p := range pieces {
		b.addPiece(p.id, p.text)
	}
	b.markUsualNames()
	b.assignUsualRoles()
	if !isByteLevel || pieces.endWords() {
		b.cannotEncode("a vocab.json does not say how such pieces are found; use the tokenizer.json that goes with it")
	} else if b.pipeline != nil {
		b.pipeline.Model.Type, b.pipeline.Model.Pieces = "BPE", pieces.pieces()
		b.addSpecialsToPipeline()
		b.afterCompanions = b.assumeClassPipeline
	}
	return nil
}

// assumeClassPipeline gives a vocab.json the steps of the class that transformers would open it with.
func (b *builder) assumeClassPipeline() {
	switch class := strings.TrimSuffix(b.settings.Class, "Fast"); class {
	case "", "GPT2Tokenizer", "RobertaTokenizer", "BartTokenizer", "CodeGenTokenizer":
		b.pipeline.PreTokenizers = []Step{{Type: "ByteLevel", AddPrefixSpace: &b.settings.AddPrefixSpace}}
	case "Qwen2Tokenizer":
		b.pipeline.Normalizers = []Step{{Type: "NFC"}}
		b.pipeline.PreTokenizers = []Step{isolating(qwenWords), {Type: "ByteLevel", AddPrefixSpace: new(false), UseRegex: new(false)}}
	default:
		b.cannotEncode("the steps of its class, %.40q, are not known; use the tokenizer.json that goes with it", class)
	}
	if b.pipeline.Model.Merges == nil {
		b.cannotEncode("no merges.txt lies beside it")
	}
}
