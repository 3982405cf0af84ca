package checks

import (
	"context"

	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

var dtypeTooNarrow = Check{
	Code: "dtype_too_narrow", Severity: Error, Advice: "Tokenize again with 32-bit ids. Ids that have wrapped cannot be recovered.",
	judge: func(_ context.Context, e *Evidence) (*Finding, error) {
		var paths []string
		var dtype tensor.DType
		for _, shard := range e.Data.Shards {
			switch ids, narrow := capacity(shard.DType); {
			case !narrow || shard.Samples().Tokens() == 0:
			case e.Data.VocabSize == 0:
				return nil, CannotRun("needs the vocabulary's size: --tokenizer or --vocab-size")
			case ids < e.Data.VocabSize:
				paths = append(paths, shard.Path)
				if dtype == 0 {
					dtype = shard.DType
				}
			}
		}
		if paths == nil {
			return nil, nil
		}
		ids, _ := capacity(dtype)
		f := &Finding{Count: int64(len(paths))}
		return f.saying("%s ids as %s, which ends at %d, but the vocabulary has %d: %s. Higher ids cannot be stored and may have wrapped.",
			plural(f.Count, "file stores", "files store"), dtype, ids-1, e.Data.VocabSize, listed(paths, ", "))
	},
}

// capacity returns how many ids from 0 up a type can store, if that is under 2^31.
func capacity(dtype tensor.DType) (ids int64, narrow bool) {
	ids, narrow = map[tensor.DType]int64{tensor.Int8: 1 << 7, tensor.Uint8: 1 << 8, tensor.Int16: 1 << 15, tensor.Uint16: 1 << 16}[dtype]
	return ids, narrow
}

var tokenizerMismatch = Check{
	Code: "tokenizer_mismatch", Severity: Error, Advice: "Give the tokenizer that wrote the data with --tokenizer.",
	judge: func(_ context.Context, e *Evidence) (*Finding, error) {
		switch claimed, v := e.Data.HeaderVocabSize, e.Data.Vocabulary; {
		case claimed == 0:
			return nil, nil
		case v == nil:
			return nil, CannotRun("needs --tokenizer")
		case vocab.Fits(claimed, v.Size()):
			return nil, nil
		default:
			return (&Finding{Count: 1}).saying("The header says that the vocabulary has %d ids, but %s has %d. "+
				"The data was probably written with another tokenizer, so its text here is wrong.", claimed, v.Name, v.Size())
		}
	},
}
