package analysis

import (
	"context"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

func damagedFile(_ context.Context, e *Evidence) (*Finding, error) {
	var problems []string
	for _, shard := range e.dataset.Shards {
		if shard.Problem != "" {
			problems = append(problems, shard.Path+": "+shard.Problem)
		}
	}
	if problems == nil {
		return nil, nil
	}
	f := &Finding{Count: int64(len(problems))}
	return f.saying("%s damaged, as after an interrupted write or copy. %s.", plural(f.Count, "file is", "files are"), listed(problems, "; "))
}

// formatFault returns the check that reports the faults of one code that the readers found.
func formatFault(code string) func(context.Context, *Evidence) (*Finding, error) {
	return func(_ context.Context, e *Evidence) (*Finding, error) {
		var messages []string
		var count int64
		var runs [][2]int64
		for i, shard := range e.dataset.Shards {
			for _, fault := range shard.Faults {
				if fault.Code != code {
					continue
				}
				messages = append(messages, shard.Path+": "+fault.Message)
				first, samples := e.dataset.FirstSample(i), int64(0)
				for _, run := range fault.Samples {
					runs = append(runs, [2]int64{first + run.First, first + min(run.End, shard.Samples().Len())})
					samples += run.End - run.First
				}
				count += max(samples, 1)
			}
		}
		if count == 0 {
			return nil, nil
		}
		samples := func(yield func(int64) bool) {
			for _, run := range runs {
				for sample := run[0]; sample < run[1]; sample++ {
					if !yield(sample) {
						return
					}
				}
			}
		}
		f := e.findingAbout(count, samples)
		f.Examples = firstOf(samples)
		return f.saying("%s.", listed(messages, "; "))
	}
}

// capacity returns how many ids from 0 up a type can store, if that is under 2^31.
func capacity(dtype tensor.DType) (ids int64, narrow bool) {
	ids, narrow = map[tensor.DType]int64{tensor.Int8: 1 << 7, tensor.Uint8: 1 << 8, tensor.Int16: 1 << 15, tensor.Uint16: 1 << 16}[dtype]
	return ids, narrow
}

func dtypeTooNarrow(_ context.Context, e *Evidence) (*Finding, error) {
	var paths []string
	var dtype tensor.DType
	for _, shard := range e.dataset.Shards {
		switch ids, narrow := capacity(shard.DType); {
		case !narrow || shard.Samples().Tokens() == 0:
		case e.dataset.VocabSize == 0:
			return nil, cannotRun("needs the vocabulary's size: --tokenizer or --vocab-size")
		case ids < e.dataset.VocabSize:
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
		plural(f.Count, "file stores", "files store"), dtype, ids-1, e.dataset.VocabSize, listed(paths, ", "))
}

func tokenizerMismatch(_ context.Context, e *Evidence) (*Finding, error) {
	switch claimed, v := e.dataset.HeaderVocabSize, e.dataset.Vocabulary; {
	case claimed == 0:
		return nil, nil
	case v == nil:
		return nil, cannotRun("needs --tokenizer")
	case vocab.Fits(claimed, v.Size()):
		return nil, nil
	default:
		return (&Finding{Count: 1}).saying("The header says that the vocabulary has %d ids, but %s has %d. "+
			"The data was probably written with another tokenizer, so its text here is wrong.", claimed, v.Name, v.Size())
	}
}

func emptyDataset(_ context.Context, e *Evidence) (*Finding, error) {
	// A damaged file may hold tokens that cannot be reached.
	if e.dataset.Len() > 0 || slices.ContainsFunc(e.dataset.Shards, func(s *dataset.Shard) bool { return s.Problem != "" }) {
		return nil, nil
	}
	return (&Finding{Count: 1}).saying("The dataset holds no tokens. Its writer probably had no input, or filtered all of it out.")
}

func missingShard(_ context.Context, e *Evidence) (*Finding, error) {
	gaps := e.dataset.MissingShards
	if len(gaps) == 0 {
		return nil, nil
	}
	f := &Finding{Count: int64(len(gaps))}
	return f.saying("The shards' numbering has %s: %s. A writer probably failed, or a copy is incomplete.",
		plural(f.Count, "gap", "gaps"), listed(gaps, "; "))
}
