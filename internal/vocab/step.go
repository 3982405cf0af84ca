package vocab

import "slices"

// A Step is a normalizer, a pre-tokenizer or a decoder of a tokenizer.json, with the options of all types.
type Step struct {
	Type string `json:"type"`

	// Sequence
	Normalizers   []Step `json:"normalizers"`
	PreTokenizers []Step `json:"pretokenizers"`
	Decoders      []Step `json:"decoders"`

	// Replace, Split, Punctuation, CharDelimiterSplit and Digits
	Pattern          Pattern `json:"pattern"`
	Content          string  `json:"content"`
	Behavior         string  `json:"behavior"`
	Invert           bool    `json:"invert"`
	Delimiter        string  `json:"delimiter"`
	IndividualDigits bool    `json:"individual_digits"`

	// Strip, as a decoder and as a normalizer
	Start      int  `json:"start"`
	Stop       int  `json:"stop"`
	StripLeft  bool `json:"strip_left"`
	StripRight bool `json:"strip_right"`

	// Metaspace, ByteLevel and Prepend
	Replacement    string `json:"replacement"`
	PrependScheme  string `json:"prepend_scheme"`
	AddPrefixSpace *bool  `json:"add_prefix_space"`
	Split          *bool  `json:"split"`
	UseRegex       *bool  `json:"use_regex"`
	Prepend        string `json:"prepend"`

	// WordPiece and BPEDecoder
	Prefix  string `json:"prefix"`
	Suffix  string `json:"suffix"`
	Cleanup bool   `json:"cleanup"`

	// BertNormalizer
	CleanText    bool  `json:"clean_text"`
	SplitChinese bool  `json:"handle_chinese_chars"`
	StripAccents *bool `json:"strip_accents"`
	Lowercase    bool  `json:"lowercase"`

	// Precompiled and [SentencePieceNormalizer]
	CharsMap []byte     `json:"precompiled_charsmap"`
	Spaces   SpaceRules `json:"-"`
}

// A Pattern is a literal text, or else a regular expression.
type Pattern struct{ String, Regex string }

// SpaceRules are what SentencePiece does to spaces.
type SpaceRules struct {
	// Dummy puts a space before the text or, with DummyTrails, after it.
	Dummy, DummyTrails bool
	// RemoveExtra drops spaces that lead, trail or repeat.
	RemoveExtra bool
	// Escape spells a space as U+2581.
	Escape bool
}

// flatten returns the steps of a Sequence, or else the step itself.
func (c *Step) flatten() []Step {
	if c == nil {
		return nil
	}
	if c.Type != "Sequence" {
		return []Step{*c}
	}
	var steps []Step
	for _, inner := range slices.Concat(c.Normalizers, c.PreTokenizers, c.Decoders) {
		steps = append(steps, inner.flatten()...)
	}
	return steps
}

// ValueOr returns the value of an option, or its default if the file leaves it out.
func ValueOr[T any](value *T, otherwise T) T {
	if value == nil {
		return otherwise
	}
	return *value
}

// isolating returns the pre-tokenizer that makes a word of each match, and of the text between two.
func isolating(regex string) Step {
	return Step{Type: "Split", Pattern: Pattern{Regex: regex}, Behavior: "Isolated"}
}
