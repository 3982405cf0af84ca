package main

import (
	"context"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
	"laltweb/internal/vocab"
)

// These are SGR escape sequences. The shades are the terminal's own colours, so they suit light and dark themes.
const (
	plainStyle   = "\x1b[0m"
	headingStyle = "\x1b[1m"
	specialStyle = "\x1b[35m"
	maskedStyle  = "\x1b[2m"
	matchStyle   = "\x1b[1;31m"
)

var tokenStyles = [...]string{"\x1b[39m", "\x1b[36m"}

// A samplePrinter prints samples for people to read.
type samplePrinter struct {
	out        io.Writer
	color, ids bool
	maxLen     int64
}

// printRow prints a sample with its other columns, and for a preference pair both sides.
func (p samplePrinter) printRow(ctx context.Context, d *dataset.Dataset, index int64) error {
	for _, side := range []*dataset.Dataset{d, d.Partner} {
		if side == nil {
			continue
		}
		sample, err := readSample(side, index, p.maxLen)
		if err != nil {
			return err
		}
		p.print(headingStyle, heading(side, sample)+"\n")
		if side == d && len(d.OtherFields()) > 0 {
			columns, err := dataset.OtherColumnsJSON(ctx, []dataset.Sample{*sample})
			if err != nil {
				return err
			}
			p.print(maskedStyle, shortened(string(columns[0]))+"\n")
		}
		p.printTokens(side, sample)
		fmt.Fprint(p.out, "\n\n")
	}
	return nil
}

func shortened(text string) string {
	const most = 200
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text
}

func heading(d *dataset.Dataset, s *dataset.Sample) string {
	text := strings.TrimSpace(fmt.Sprint("sample ", s.Index, " ", d.Side)) + ": " + english.Plural(int(s.Length), "token", "")
	switch {
	case s.Truncated():
		text += fmt.Sprintf(", the first %d shown", s.Count())
	case s.Labels != nil:
		trained := slices.DeleteFunc(slices.Clone(s.Labels), func(label int64) bool { return label == dataset.IgnoredLabel })
		text += fmt.Sprintf(", %d trained", len(trained))
	}
	if s.Shard.Packed() {
		text += ", " + english.Plural(len(s.Examples()), "example", "")
	}
	return text
}

func (p samplePrinter) printTokens(d *dataset.Dataset, s *dataset.Sample) {
	position, count := 0, 0
	for span := range p.spans(d, s) {
		style := tokenStyles[count%len(tokenStyles)]
		if span.Kind != "text" {
			style = specialStyle
		}
		if s.Labels != nil && s.Labels[position] == dataset.IgnoredLabel || s.Attention != nil && s.Attention[position] == 0 {
			style += maskedStyle
		}
		p.print(style, string(span.Text))
		position, count = position+span.N, count+1
	}
}

// spans yields the sample's text, or its ids if they are asked for or there is no tokenizer.
func (p samplePrinter) spans(d *dataset.Dataset, s *dataset.Sample) iter.Seq[vocab.Span] {
	if d.Vocabulary != nil && !p.ids {
		return d.Vocabulary.Spans(s.Tokens, true)
	}
	return func(yield func(vocab.Span) bool) {
		naming, separator := analysis.NamingOf(d), ""
		for _, id := range s.Tokens {
			if !yield(vocab.Span{N: 1, Text: []byte(separator + naming.Digits(id)), Kind: "text"}) {
				return
			}
			separator = " "
		}
	}
}

// print writes text from the data, of whose control characters only line breaks and tabs act.
func (p samplePrinter) print(style, text string) {
	if text = printableBut("\n\t", text); p.color {
		text = style + text + plainStyle
	}
	fmt.Fprint(p.out, text)
}
