package preview

import (
	"laltweb/internal/analysis"
	"laltweb/internal/chat"
	"laltweb/internal/dataset"
)

// isStream reports whether the samples are cuts of one stream of conversations.
// Truncated conversations also share a length, but are cut at one end only.
func isStream(d *dataset.Dataset, t *chat.Template, samples [][]int64) bool {
	if d.Packed() {
		return false
	}
	tokenization := d.Tokenization
	tokenization.Chat = t
	var headless, unfinished, singleTurns, replies int
	for _, ids := range samples {
		turns, content := analysis.AppendTurns(nil, &tokenization, ids, nil, nil, dataset.Span{End: int64(len(ids))})
		n := len(turns)
		if n == 0 || turns[0].Role == chat.Assistant || startsInside(t, d.BOS, ids[content.Start:turns[0].Start]) {
			headless++
		}
		// Where headers are text, a cut inside one leaves words after the last turn's end.
		if n == 0 || !turns[n-1].Ended || chat.HasWord(t, ids[turns[n-1].BodyEnd:content.End]) {
			unfinished++
		}
		if n == 1 {
			if singleTurns++; turns[0].Role == chat.Assistant {
				replies++
			}
		}
	}
	most := func(n int) bool { return 2*n > len(samples) }
	if d.Shards[0].Table == nil && most(singleTurns) && 0 < replies && replies < singleTurns {
		return true // A file with no index was split at an EOS that ends each turn.
	}
	// A stream starts and ends cleanly, which counts where it has only a few rows.
	mostCuts := func(n int) bool { return len(samples) > 1 && 2*n >= len(samples)-1 }
	hasOneLength := (analysis.MostlyOneLength(d) || onlyLastIsShorter(d)) && mostCuts(unfinished)
	return hasOneLength && mostCuts(headless) || most(headless) && analysis.UnitOf(d) != dataset.Document
}

func onlyLastIsShorter(d *dataset.Dataset) bool {
	lengths, _ := d.Lengths.Summary()
	_, last := d.Span(d.Len() - 1)
	return d.Tokens()-last == lengths.Max*(d.Len()-1)
}

func startsInside(t *chat.Template, bos int64, head []int64) bool {
	return len(head) > 0 && head[0] != bos && (chat.HasWord(t, head) || chat.IndexEnd(t, head) >= 0)
}
