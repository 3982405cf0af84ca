package vocab

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"laltweb/internal/storage"
)

// The files that transformers saves beside a tokenizer.
const (
	addedTokensName = "added_tokens.json"
	specialMapName  = "special_tokens_map.json"
	configName      = "tokenizer_config.json"
	generationName  = "generation_config.json"
)

// companionNames are in the order of applying: the later file has the last word.
var companionNames = []string{addedTokensName, specialMapName, configName, generationName}

// standardNames are what transformers calls a tokenizer's main file.
var standardNames = []string{"tokenizer.json", "tokenizer.model", "spiece.model", "sentencepiece.bpe.model", "vocab.json"}

func hasStandardName(name string) bool { return slices.Contains(standardNames, strings.ToLower(name)) }

// companionsOf returns the other files that belong to a tokenizer file. The
// settings files belong to the folder's file of a standard name, if it has one.
func companionsOf(file *storage.File) (files []*storage.File) {
	folder := file.Folder()
	present := func(name string) bool { return name != "" && folder.File(name) != nil }
	names := []string{mergesNameFor(file.Name())}
	if hasStandardName(file.Name()) || !slices.ContainsFunc(standardNames, present) {
		names = append(names, companionNames...)
	}
	for _, name := range names {
		if present(name) {
			files = append(files, folder.File(name))
		}
	}
	return files
}

// An AddedToken extends or overrides the model's vocabulary.
type AddedToken struct {
	ID      int64  `json:"id"`
	Content string `json:"content"`
	Special bool   `json:"special"`
	// Normalized says that the token is looked for after normalization, not before.
	Normalized bool `json:"normalized"`
	// SingleWord says that it is not found inside a word.
	SingleWord bool `json:"single_word"`
	// LStrip and RStrip say that it takes with it the white space on that side.
	LStrip bool `json:"lstrip"`
	RStrip bool `json:"rstrip"`
}

// classSettings say how transformers builds a tokenizer from a file that has only pieces.
type classSettings struct {
	Class          string `json:"tokenizer_class"`
	AddPrefixSpace bool   `json:"add_prefix_space"`
	Lowercase      *bool  `json:"do_lower_case"`
	StripAccents   *bool  `json:"strip_accents"`
	SplitChinese   *bool  `json:"tokenize_chinese_chars"`
}

// addFromCompanion is override. The token also joins the pipeline, unless the
// main file has it and says by itself how it is encoded.
func (b *builder) addFromCompanion(added AddedToken) {
	if b.pipeline != nil && (!b.has(added.ID) || b.afterCompanions != nil) {
		b.pipeline.Added = append(b.pipeline.Added, added)
	}
	b.override(added)
}

func (b *builder) override(added AddedToken) {
	b.added[added.ID] = added.Content
	text, kind := []byte(added.Content), Special
	if !added.Special {
		if added.Normalized {
			text = []byte(b.prepended + added.Content)
		} else {
			b.keepLiteral(added.Content)
		}
		// The tokenizer matches this literal text, so "é" is not the byte-level alphabet's E9.
		if decoded, decodedKind := b.decoder.decode(text); utf8.Valid(decoded) || decodedKind == Byte {
			text, kind = decoded, decodedKind
		} else {
			kind = Text
		}
	}
	if was := b.Kind(added.ID); (was == Unknown || was == Special) && string(b.Bytes(added.ID)) == added.Content {
		return
	}
	b.set(added.ID, text, kind)
}

// A role is the name that a settings file gives to BOS, EOS or pad: a string, an
// object with a content, or null for a tokenizer that has no such token.
type role struct {
	stated bool
	name   string
}

// UnmarshalJSONFrom reads any of the three forms.
func (r *role) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	r.stated = true
	if in.PeekKind() != '{' {
		return json.UnmarshalDecode(in, &r.name)
	}
	var object AddedToken
	err := json.UnmarshalDecode(in, &object)
	r.name = object.Content
	return err
}

func parseCompanion(b *builder, name string, data []byte) error {
	if isMergeList(name) {
		return parseMergeList(b, data)
	}
	switch strings.ToLower(name) {
	case addedTokensName:
		return parseAddedTokens(b, data)
	case generationName:
		return parseGenerationConfig(b, data)
	}
	var config struct {
		BOS   role                 `json:"bos_token"`
		EOS   role                 `json:"eos_token"`
		Pad   role                 `json:"pad_token"`
		Added map[int64]AddedToken `json:"added_tokens_decoder"`
		classSettings
	}
	if err := unmarshal(data, &config); err != nil {
		return err
	}
	if strings.EqualFold(name, configName) {
		b.settings = config.classSettings
	}
	for _, id := range slices.Sorted(maps.Keys(config.Added)) {
		added := config.Added[id]
		added.ID = id
		b.addFromCompanion(added)
	}
	b.BOS = b.special(b.idFor(config.BOS, b.BOS, "[CLS]"))
	b.EOS = b.special(b.idFor(config.EOS, b.EOS, "[SEP]"))
	b.Pad = b.idFor(config.Pad, b.Pad, "") // Some pad with an ordinary token, which stays one.
	return b.err
}

// idFor returns the id of the token that has a role, or current if the file
// does not say. BERT's files state no BOS or EOS, and the token named substitute does that job.
func (b *builder) idFor(r role, current int64, substitute string) int64 {
	if !r.stated || r.name == "" && string(b.Bytes(current)) == substitute {
		return current
	}
	for _, kind := range []Kind{Special, Unknown, Text} {
		if id := b.named(kind, r.name); id != None && r.name != "" {
			return id
		}
	}
	return None
}

// added_tokens.json is an object from content to id. It does not say which are
// special, so it yields to the main file.
func parseAddedTokens(b *builder, data []byte) error {
	var pieces pieceTable
	if err := unmarshal(data, &pieces); err != nil {
		return err
	}
	for _, p := range pieces {
		if !b.has(p.id) {
			b.addFromCompanion(AddedToken{ID: p.id, Content: string(p.text), Normalized: true})
		}
	}
	return b.err
}
