package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"unicode/utf8"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

// Settings say how to read a dataset. Each is a flag and a key of the config
// file, and is nil or empty when not given.
type Settings struct {
	Tokenizer    string  `help:"A tokenizer file or folder, or gpt2, cl100k_base, o200k_base or bytes. Default: found near the data." type:"location" placeholder:"PATH"`
	BOS          *int64  `help:"The id that starts a document. Default: the tokenizer's." placeholder:"ID"`
	EOS          *int64  `help:"The id that ends a document. Default: the tokenizer's." placeholder:"ID"`
	Pad          *int64  `help:"The padding id. Default: the tokenizer's." placeholder:"ID"`
	VocabSize    *int64  `help:"The number of valid ids. Default: the header's, else the tokenizer's." placeholder:"N"`
	DType        string  `help:"The ids' type, such as uint16, for files that do not record it." name:"dtype" placeholder:"TYPE"`
	Separator    *int64  `help:"The id at which to split a stream that has no index. Default: the format's, else EOS or BOS." placeholder:"ID"`
	SeqLen       *int64  `help:"Cut a stream that has no index into windows of this many tokens. Default: 1024 where there is no separator." placeholder:"N"`
	Column       string  `help:"The column of ids in a table, such as Parquet or JSONL. Default: input_ids, else tokens." placeholder:"NAME"`
	MaskColumn   string  `help:"The column that says which tokens are trained. Default: labels, else every mask with a usual name." placeholder:"NAME"`
	ChatTemplate string  `help:"The chat family: qwen, llama3, gemma, mistral, phi3, zephyr, granite, deepseek, gpt-oss, one from --config, or none. Default: found from the tokenizer and the data." placeholder:"NAME"`
	Accept       Strings `help:"Findings to report as accepted, and to leave out of the exit status." placeholder:"CODE"`
	Unpack       *bool   `help:"Serve the examples inside packed rows as the samples."`
	StripPadding *bool   `help:"Leave out the padding that the attention mask or the pad id marks, so that lengths are the real ones."`
	Model        string  `help:"Weights to check the ids against: a safetensors, ONNX, .tet or .npy file, or a model's folder." type:"location" placeholder:"PATH"`
	Embedding    string  `help:"The name of the model's embedding table. Default: found by its name, or by its rows." placeholder:"NAME"`
	Against      Strings `help:"A test set to look for in the data: text with an item a line, JSONL, JSON, CSV, Parquet, Arrow, or a folder of them. Repeat it for more." sep:"none" placeholder:"PATH"`
	AgainstField Strings `help:"The fields of its items to look for, such as question. Default: all that hold text." placeholder:"NAME"`
}

// over returns s, with what it leaves out taken from base.
func (s Settings) over(base Settings) Settings {
	merged := reflect.ValueOf(&s).Elem()
	for i := range merged.NumField() {
		if field := merged.Field(i); field.IsZero() {
			field.Set(reflect.ValueOf(base).Field(i))
		}
	}
	return s
}

func (o *Options) validate() error {
	for _, source := range o.Sources {
		if source.Path == "" {
			return errors.New("a PATH is empty; if it came from a variable, that is not set")
		} else if strings.ContainsAny(source.Name, `/\`) || source.Name == "." || source.Name == ".." || !utf8.ValidString(source.Name) {
			return fmt.Errorf("%q cannot be a dataset's name, which is part of its URLs", source.Name)
		}
	}
	for name, settings := range o.PerDataset {
		if err := errors.Join(settings.validate(), o.checkChatTemplate(settings)); err != nil {
			return fmt.Errorf("config of %s: %w", name, err)
		}
	}
	return errors.Join(o.Settings.validate(), o.checkChatTemplate(o.Settings))
}

func (s Settings) validate() error {
	within := func(flag string, value *int64, lowest int64) error {
		if value != nil && (*value < lowest || *value > math.MaxInt32) {
			return fmt.Errorf("--%s is %d, but must be from %d to %d", flag, *value, lowest, math.MaxInt32)
		}
		return nil
	}
	var dtypeErr error
	if s.DType != "" && !s.dtype().IsInteger() {
		dtypeErr = fmt.Errorf("--dtype is %q, but must be int8, int16, int32, int64 or one of them with a u in front", s.DType)
	}
	_, acceptErr := s.accepted()
	return errors.Join(dtypeErr, acceptErr,
		within("bos", s.BOS, 0), within("eos", s.EOS, 0), within("pad", s.Pad, 0), within("separator", s.Separator, 0),
		within("vocab-size", s.VocabSize, 1), within("seq-len", s.SeqLen, 1))
}

// dtype also reads the spellings that people bring from code: np.uint16, u16, i32.
func (s Settings) dtype() tensor.DType {
	name := strings.ToLower(strings.TrimSpace(s.DType))
	name = name[strings.LastIndex(name, ".")+1:]
	if digits := strings.TrimLeft(name, "ui"); digits != name && digits != "" && digits[0] != 'n' && digits != "8" {
		name = strings.TrimSuffix(name[:len(name)-len(digits)], "i") + "int" + digits
	}
	dtype, _ := tensor.ParseDType(name)
	return dtype
}

// tokenization lays the user's ids and size over the tokenizer's and the header's.
func (s Settings) tokenization(v *vocab.Vocabulary, headerVocabSize int64) dataset.Tokenization {
	t := dataset.Tokenization{Vocabulary: v, BOS: vocab.None, EOS: vocab.None, Pad: vocab.None, HeaderVocabSize: headerVocabSize}
	if v != nil {
		t.BOS, t.EOS, t.Pad, t.VocabSize = v.BOS, v.EOS, v.Pad, int64(v.Size())
	}
	t.BOS, t.EOS, t.Pad = valueOr(s.BOS, t.BOS), valueOr(s.EOS, t.EOS), valueOr(s.Pad, t.Pad)
	t.VocabSize = valueOr(s.VocabSize, cmp.Or(headerVocabSize, t.VocabSize))
	return t
}

func (s Settings) forFormat(t dataset.Tokenization) format.Settings {
	return format.Settings{
		DType: s.dtype(), SeqLen: valueOr(s.SeqLen, 0), Separator: valueOr(s.Separator, vocab.None),
		VocabSize: t.VocabSize, BOS: t.BOS, EOS: t.EOS, Pad: t.Pad, EOSIDs: analysis.EOSIDs(t),
		Column: s.Column, MaskColumn: s.MaskColumn, Unpack: valueOr(s.Unpack, false), StripPadding: valueOr(s.StripPadding, false),
	}
}

func valueOr[T any](given *T, otherwise T) T {
	if given != nil {
		return *given
	}
	return otherwise
}
