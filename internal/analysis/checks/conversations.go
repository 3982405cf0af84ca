package checks

import (
	"iter"

	"laltweb/internal/chat"
)

// wholeConversations yields the turns of each conversation that lies whole in a row that was cut from
// a stream. A conversation shows where it starts only by a system turn, or by BOS.
func (p *pass) wholeConversations(x *example) iter.Seq[[]chat.Turn] {
	return func(yield func([]chat.Turn) bool) {
		first := -1
		for i, turn := range x.turns {
			// Llama 2 has BOS before each exchange, and its replies have no header.
			hasHeader := i > 0 && x.turns[i-1].Body > x.turns[i-1].Start
			followsBOS := turn.Start > 0 && int64(x.ids[turn.Start-1]) == p.bos && !p.isEOS(p.bos) && (i == 0 || hasHeader)
			if turn.Role != chat.System && !followsBOS {
				continue
			}
			if first >= 0 && !yield(x.turns[first:i]) {
				return
			}
			first = i
		}
	}
}
