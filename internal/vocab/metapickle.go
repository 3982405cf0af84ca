package vocab

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"unicode/utf8"

	"laltweb/internal/pickle"
)

// nanoGPT's meta.pkl is a pickled dict: vocab_size, itos from id to character,
// and stoi the other way. Its forks also save itos as a list, or only stoi.
func isMetaPickle(head []byte) bool {
	return pickle.HasMagic(head) &&
		slices.ContainsFunc([]string{"vocab_size", "itos", "stoi"}, func(key string) bool { return bytes.Contains(head, []byte(key)) })
}

func parseMetaPickle(b *builder, data []byte) error {
	value, err := pickle.Load(data, 2*maxSize)
	if err != nil {
		return err
	}
	meta, _ := value.(pickle.Dict)
	texts := map[int64]string{}
	note := func(key, value any) {
		id, isID := key.(int64)
		text, isText := value.(string)
		if _, taken := texts[id]; taken || !isID || !isText {
			b.failf("its table does not give each integer id one string")
		}
		texts[id] = text
	}
	switch itos := meta["itos"].(type) {
	case pickle.Dict:
		for id, text := range itos {
			note(id, text)
		}
	case *pickle.List:
		for id, text := range *itos {
			note(int64(id), text)
		}
	default:
		stoi, ok := meta["stoi"].(pickle.Dict)
		if !ok {
			return errors.New("it is a pickle with no itos or stoi table, so it holds no vocabulary")
		}
		for text, id := range stoi {
			note(id, text)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(texts)) {
		if b.err == nil {
			b.add(id, []byte(texts[id]), Text)
		}
	}
	b.markUsualNames()
	b.assignUsualRoles()
	if b.pipeline != nil {
		b.setCharacterPipeline()
	}
	return nil
}

// setCharacterPipeline looks up each character by itself, as nanoGPT does.
func (b *builder) setCharacterPipeline() {
	b.pipeline.PreTokenizers = []Step{isolating(anyCharacter)}
	b.pipeline.Model.Type, b.pipeline.Model.Pieces = "WordLevel", b.textPieces()
	b.addSpecialsToPipeline()
	if slices.ContainsFunc(b.pipeline.Model.Pieces, func(p Piece) bool { return utf8.RuneCountInString(p.Text) != 1 }) {
		b.cannotEncode("its tokens are not single characters, and it does not say how text is cut into them")
	}
}
