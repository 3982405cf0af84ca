package losslog

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
)

// ErrNoLosses reports a printed log in which no line has a loss. Its run may have only begun.
var ErrNoLosses = errors.New("no line gives a step and its loss as Megatron, GPT-NeoX, nanoGPT or llm.c print them; a table's name must end in .csv or .tsv")

// maxLineBytes is generous, as a progress bar rewrites one line for hours.
const maxLineBytes = 64 << 20

// readPrinted reads the lines of Megatron, GPT-NeoX, nanoGPT and llm.c, in that order:
//
//	[2026-01-05 10:00:00] iteration       10/  500000 | consumed samples: 80 | lm loss: 1.052E+01 | loss scale: 1.0 |
//	samples/sec: 9.1 | iteration       10/  143000 | lm_loss: 1.052E+01 | loss scale: 4096.0 |
//	iter 10: loss 10.5200, time 90.10ms, mfu 30.00%
//	step   10/19560 | loss 10.520000 (+nanz)| norm 1.2 (+nanz)| lr 8.57e-06 |
//
// The mark after the loss shows that a line is whole, as the last may be half written.
func readPrinted(log *Log, text io.Reader) error {
	// The patterns are anchored at words that a plain search finds first, which is many times faster.
	stepPattern := regexp.MustCompile(`^(?:iteration|iter|step) +(\d{1,15})(?:/ *(\d{1,15}) \||:)`)
	lossPattern := regexp.MustCompile(`^:? +([-+.\w]+)[ ,]`)
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, maxLineBytes)
	for lines.Scan() {
		line := lines.Bytes()
		start, end := indexOfAny(line, "lm loss", "lm_loss", "| train loss", "| loss", ": loss")
		if start < 0 {
			continue
		}
		stepStart, _ := indexOfAny(line[:start], "iteration ", "iter ", "step ")
		step, loss := stepPattern.FindSubmatch(line[max(stepStart, 0):]), lossPattern.FindSubmatch(line[end:])
		if step == nil || loss == nil {
			continue
		}
		if value, ok := parseLoss(string(loss[1])); ok {
			number, _ := strconv.ParseInt(string(step[1]), 10, 64)
			log.Planned, _ = strconv.ParseInt(string(step[2]), 10, 64)
			if err := log.add(number, value); err != nil {
				return err
			}
		}
	}
	if lines.Err() == nil && len(log.Points) == 0 {
		return ErrNoLosses
	}
	return lines.Err()
}

// indexOfAny returns where the first of the words that occurs starts and ends, or -1 twice.
func indexOfAny(line []byte, words ...string) (start, end int) {
	for _, word := range words {
		if start = bytes.Index(line, []byte(word)); start >= 0 {
			return start, start + len(word)
		}
	}
	return -1, -1
}
