package checks

import (
	"context"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
	"laltweb/internal/vocab"
)

const (
	padded        mark   = "padded"
	paddingTokens figure = "padding"
)

var mostlyPadding = Check{
	Code: "mostly_padding", Severity: Warning, Advice: "Pack the samples, or pad each batch only to its longest.",
	inspect: func(p *pass) inspector {
		samples, tokens := p.marker(padded), p.figure(paddingTokens)
		return inspector{outlines: func(outlines []outline) {
			for i := range outlines {
				switch o := &outlines[i]; {
				case o.start > 0:
					samples.at(o.sample, 0, o.start)
					*tokens += o.start + o.length - o.end
				case o.end < o.length:
					samples.at(o.sample, o.end, o.length)
					*tokens += o.length - o.end
				}
			}
		}}
	},
	judge: func(ctx context.Context, e *Evidence) (f *Finding, err error) {
		between := e.Data.Tokens() - e.examples.Tokens()
		padding, tokens := e.padding(), e.total(judgedTokens)+between
		// With a tokenizer that has no pad id, only rows of one length can have been padded with some other.
		mayBePadded := e.Data.Vocabulary == nil || analysis.MostlyOneLength(e.Data) && !e.IsStream()
		if padding == 0 && e.Data.Pad == vocab.None && !e.marksPadding() && mayBePadded {
			return nil, CannotRun("needs an attention mask or --pad")
		}
		if 4*padding <= tokens {
			return nil, nil
		}
		if f = e.marked(padded); 2*between > padding {
			if f, err = e.paddedRows(ctx); err != nil {
				return nil, err
			}
		}
		f.Count = padding
		return f.saying("%s of tokens (%s) are padding, first in %s. Samples were padded to a fixed length, which wastes that share of training. "+
			"--strip-padding shows the real lengths.",
			percent(padding, tokens), number(padding), f.first())
	},
}

// paddedRows returns a finding about the packed rows that have tokens outside their examples.
func (e *Evidence) paddedRows(ctx context.Context) (*Finding, error) {
	firstPadding := func(row int64) Example {
		shard, local := e.Data.ShardOf(row)
		_, length := e.Data.Span(row)
		place := Example{Sample: row, End: length}
		for _, example := range e.Data.Shards[shard].AppendExamples(nil, local) {
			if example.Start > place.Position {
				place.End = example.Start
				break
			}
			place.Position = example.End
		}
		return place
	}
	rows := dataset.NewSelection(e.Data.Len())
	for row := range e.Data.Len() {
		if place := firstPadding(row); place.Position < place.End {
			rows.Add(row)
		}
	}
	return findingOf(rows).locatedBy(ctx, func(_ context.Context, rows []int64) (places []Example, _ error) {
		for _, row := range rows {
			places = append(places, firstPadding(row))
		}
		return places, nil
	})
}
