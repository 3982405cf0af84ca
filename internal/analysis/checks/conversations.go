package checks

import (
	"iter"

	"laltweb/internal/chat"
)

// wholeConversations yields the turns of each conversation that lies whole in a row that was cut from
// a stream. Only BOS shows where one starts: a system turn may also come in the middle.
func (p *pass) wholeConversations(x *example) iter.Seq[[]chat.Turn] {
	return func(yield func([]chat.Turn) bool) {
		first := -1
		for i, turn := range x.turns {
			if turn.Start == 0 || int64(x.ids[turn.Start-1]) != p.bos || p.isEOS(p.bos) {
				continue
			}
			// Llama 2 has BOS before each exchange. Like Mistral, it gives its replies no header.
			if first >= 0 && x.turns[i-1].Body > x.turns[i-1].Start && !yield(x.turns[first:i]) {
				return
			}
			first = i
		}
	}
}
