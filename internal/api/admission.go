package api

import (
	"context"
	"time"

	"laltweb/internal/budget"
	"laltweb/internal/dataset"
)

// Large replies are admitted in two ways. They reserve their memory from
// [budget.Replies], and they take turns on the processors, so that however many
// there are, a small request finds a free thread.

const (
	// quickReply is the bytes that a reply may work on without a turn.
	quickReply = 32 << 10
	// smallReply is the bytes that a reply may hold without reserving them.
	smallReply = 256 << 10
	// itemBytes is about what a short item of a list weighs, as a value and as JSON.
	itemBytes = 256
	// queueTime is the longest wait for memory.
	queueTime = 10 * time.Second
)

// chunkMemory is the bytes of samples that a reply reads at a time. Large chunks spare
// decoding and round trips. Once replies compete, small chunks leave room for many of them.
func chunkMemory() int64 {
	const smallest = 1 << 20
	limit := budget.Replies.Limit()
	if budget.Replies.Reserved() >= limit/8 {
		return max(limit/64, smallest)
	}
	return max(limit/8, smallest)
}

// reserve waits until the request holds at least so many bytes, which it keeps to its end.
// Its input then moves to the same account, so that a long download does not keep [inputs] from others.
func (rq *request) reserve(bytes int64, remedy string) error {
	if bytes <= max(rq.reserved, smallReply) {
		return nil
	}
	rq.releaseReply() // Waiting while holding could deadlock.
	release, err := rq.queueFor(budget.Replies, bytes+rq.input)
	if err != nil {
		return unavailable("busy", "too many large replies are under way; ask again, or %s", remedy)
	}
	rq.reserved, rq.release = bytes, release
	rq.leaveInputs()
	return nil
}

// inputs is the memory of large bodies and long lists of samples. It is apart
// from [budget.Replies] because a request keeps its input while it waits for that.
var inputs = budget.NewAccount(maxBodyBytes * bodyMemory)

// reserveInput waits for so many bytes of [inputs], unless the request has some already.
func (rq *request) reserveInput(bytes int64) (err error) {
	if bytes < quickReply || rq.input > 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(rq.ctx, queueTime)
	defer cancel()
	if rq.inputHold, err = inputs.Hold(ctx, bytes); err != nil {
		return unavailable("busy", "too many large requests are under way; ask again, or for less at a time")
	}
	rq.input = bytes
	return nil
}

// reserveIndices is reserveInput for the numbers of so many samples.
func (rq *request) reserveIndices(count int64) error { return rq.reserveInput(8 * count) }

// queueFor is [budget.Account.Reserve] for at most queueTime.
func (rq *request) queueFor(account *budget.Account, bytes int64) (release func(), err error) {
	if release, ok := account.TryReserve(bytes); ok {
		return release, nil
	}
	ctx, cancel := context.WithTimeout(rq.ctx, queueTime)
	defer cancel()
	return account.Reserve(ctx, bytes)
}

// memoryIsContended reports whether a request waits for what others hold.
func memoryIsContended() bool {
	return budget.Replies.Contended() || inputs.Contended() || downloads.Contended()
}

// reserveWithTurn is reserve for a reply that is about to be made, with no scan left to wait for.
func (rq *request) reserveWithTurn(bytes int64, remedy string) error {
	if err := rq.reserve(bytes, remedy); err != nil {
		return err
	}
	return rq.takeTurnFor(bytes)
}

// reserveItems is reserveWithTurn for a list of so many short items.
func (rq *request) reserveItems(count int64) error {
	return rq.reserveWithTurn(count*itemBytes, "give a smaller limit, or fewer bins")
}

// reserveToRead is reserveWithTurn for a reply of a dataset's samples.
func (rq *request) reserveToRead(d *dataset.Dataset, bytes int64) error {
	const remedy = "give a smaller max_len"
	if bytes > smallReply && rq.w.compressed {
		bytes += compressorMemory
	}
	if d.MayWait {
		rq.turn.give()
		return rq.reserve(bytes, remedy)
	} else if d.Decodes {
		bytes = max(bytes, quickReply) // A few tokens can cost a whole page.
	}
	return rq.reserveWithTurn(bytes, remedy)
}

func (rq *request) releaseAll() {
	rq.releaseReply()
	rq.leaveInputs()
}

func (rq *request) leaveInputs() {
	if rq.inputHold != nil {
		rq.inputHold.Release()
	}
}

func (rq *request) releaseReply() {
	rq.turn.give()
	if rq.release != nil {
		rq.release()
		rq.reserved, rq.release = 0, nil
	}
}
