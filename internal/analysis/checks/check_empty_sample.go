package checks

import "context"

const empty mark = "empty"

var emptySample = Check{
	Code: "empty_sample", Severity: Warning, Advice: "Export with --exclude empty_sample.",
	inspect: func(p *pass) inspector {
		samples := p.marker(empty)
		return inspector{outlines: func(outlines []outline) {
			for i := range outlines {
				if o := &outlines[i]; !o.hasContent && !o.isCut {
					samples.whole(o.sample)
				}
			}
		}}
	},
	judge: func(_ context.Context, e *Evidence) (*Finding, error) {
		f := e.marked(empty)
		if f == nil {
			return nil, nil
		}
		return f.saying("%s no content, first %s: no tokens, or none but BOS, EOS and padding. Blank lines or emptied documents were probably kept.",
			e.subject(f, "has", "have"), f.first())
	},
}
