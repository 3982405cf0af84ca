package checks

import (
	"context"

	"laltweb/internal/vocab"
)

const twoBOS mark = "two BOS"

var doubleBOS = Check{
	Code: "double_bos", Severity: Warning, Advice: "Tokenize the template's output without adding special tokens.",
	inspect: func(p *pass) inspector {
		doubled := p.marker(twoBOS)
		return inspector{outlines: func(outlines []outline) {
			for i := range outlines {
				// Where BOS is also EOS, the two alone are an empty document.
				if o := &outlines[i]; o.secondIsBOS && (o.hasContent || p.bos != p.eos) {
					doubled.at(o.sample, o.start, o.start+2)
				}
			}
		}}
	},
	judge: func(_ context.Context, e *Evidence) (*Finding, error) {
		// A tokenizer that names its EOS and no BOS, as Qwen's does, has none to double.
		if v := e.Data.Vocabulary; e.Data.BOS == vocab.None && (v == nil || v.EOS == vocab.None) {
			return nil, CannotRun("needs a BOS id: --tokenizer or --bos")
		}
		f := e.marked(twoBOS)
		if f == nil || e.Data.BOS == e.Data.EOS && e.IsStream() { // A cut fell between one document's EOS and the next one's BOS.
			return nil, nil
		}
		return f.saying("%s with BOS (%d) twice, first sample %d. The template and the tokenizer probably both added one.",
			e.subject(f, "starts", "start"), e.Data.BOS, f.Examples[0].Sample)
	},
}
