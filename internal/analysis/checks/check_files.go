package checks

import (
	"cmp"
	"context"
	"slices"

	"laltweb/internal/dataset"
)

var damagedFile = Check{
	Code: "damaged_file", Severity: Error, Advice: "Write or copy the file again. Until then, only the samples that can be read are served.",
	judge: func(_ context.Context, e *Evidence) (*Finding, error) {
		var problems []string
		state := "left out"
		for _, shard := range e.Data.Shards {
			if shard.Problem != "" {
				problems = append(problems, shard.Path+": "+shard.Problem)
				if !shard.Unreachable {
					state = "damaged, as after an interrupted write or copy"
				}
			}
		}
		if problems == nil {
			return nil, nil
		}
		f := &Finding{Count: int64(len(problems))}
		if state == "left out" {
			f.Advice = "Check again once the file is complete and can be read."
		}
		return f.saying("%s %s. %s.", plural(f.Count, "file is", "files are"), state, listed(problems, "; "))
	},
}

var (
	documentTable = readersFault("document_table", Error, "Merge the files again with a current Megatron.")
	dtypeSuspect  = readersFault("dtype_suspect", Error, "Give the right width with --dtype, and set the same in the trainer's loader.")
	trailingBytes = readersFault("trailing_bytes", Warning, "No loader reads those bytes. Keep the files apart, or join them with laltweb export.")
)

// readersFault returns the check that reports the faults of one code that the formats' readers found.
func readersFault(code string, severity Severity, advice string) Check {
	return Check{Code: code, Severity: severity, Advice: advice, judge: func(_ context.Context, e *Evidence) (*Finding, error) {
		f, problems := e.faults(code)
		if f == nil {
			return nil, nil
		}
		return f.saying("%s.", problems)
	}}
}

// faults returns a finding about the readers' faults of one code, or nil, and what
// they said. It counts the samples at fault, or where there are none, the faults.
func (e *Evidence) faults(code string) (f *Finding, problems string) {
	var messages []string
	var samples *dataset.Selection
	for i, shard := range e.Data.Shards {
		for _, fault := range shard.Faults {
			if fault.Code != code {
				continue
			}
			if messages = append(messages, shard.Path+": "+fault.Message); samples == nil {
				samples = dataset.NewSelection(e.Data.Len())
			}
			for _, run := range fault.Samples {
				for sample := run.First; sample < min(run.End, shard.Samples().Len()); sample++ {
					samples.Add(e.Data.FirstSample(i) + sample)
				}
			}
		}
	}
	if messages == nil {
		return nil, ""
	}
	return cmp.Or(findingOf(samples), &Finding{Count: int64(len(messages))}), listed(messages, "; ")
}

var emptyDataset = Check{
	Code: "empty_dataset", Severity: Warning, Advice: "Check the writer's input and filters.",
	judge: func(_ context.Context, e *Evidence) (*Finding, error) {
		// A damaged file may hold tokens that cannot be reached.
		if e.Data.Len() > 0 || slices.ContainsFunc(e.Data.Shards, func(s *dataset.Shard) bool { return s.Problem != "" }) {
			return nil, nil
		}
		return (&Finding{Count: 1}).saying("The dataset holds no tokens. Its writer probably had no input, or filtered all of it out.")
	},
}

var missingShard = Check{
	Code: "missing_shard", Severity: Warning, Advice: "Run the missing writer again, or finish the copy.",
	judge: func(_ context.Context, e *Evidence) (*Finding, error) {
		gaps := e.Data.MissingShards
		if len(gaps) == 0 {
			return nil, nil
		}
		f := &Finding{Count: int64(len(gaps))}
		return f.saying("The shards' numbering has %s: %s. A writer probably failed, or a copy is incomplete.",
			plural(f.Count, "gap", "gaps"), listed(gaps, "; "))
	},
}
