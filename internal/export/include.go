package export

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"laltweb/internal/dataset"
)

// Include says what a sample's JSON has besides its ids. The caller of the
// encoder supplies the measures, as a [Member].
type Include struct {
	Text, Spans, Labels, Attention, Source, Turns, Examples, Columns, Measures bool
	// fillsLabels gives a shard without labels its ids as labels. Beside lines that have some, null would train nothing.
	fillsLabels bool
}

// An includable is a member of a sample's JSON that can be asked for.
type includable struct {
	name   string
	wanted *bool
}

func (include *Include) members() []includable {
	return []includable{
		{"turns", &include.Turns},
		{"examples", &include.Examples},
		{"columns", &include.Columns},
		{"measures", &include.Measures},
		{"attention_mask", &include.Attention},
		{"text", &include.Text},
		{"spans", &include.Spans},
		{"labels", &include.Labels},
		{"source", &include.Source},
	}
}

// IncludeNames returns all that [ParseInclude] takes.
func IncludeNames() (names []string) {
	for _, member := range new(Include).members() {
		names = append(names, member.name)
	}
	return names
}

// ParseInclude reads the names of the members to include.
func ParseInclude(names []string) (Include, error) {
	if len(names) == 0 {
		return Include{}, nil
	}
	var include Include
	members := include.members()
	for _, name := range names {
		i := slices.IndexFunc(members, func(member includable) bool { return strings.EqualFold(member.name, name) })
		if i < 0 {
			return Include{}, fmt.Errorf("include has %q, but takes only %s", name, english.WordSeries(IncludeNames(), "and"))
		}
		*members[i].wanted = true
	}
	return include, nil
}

// hasKey reports whether a sample's JSON has a member of that name.
func (include Include) hasKey(name string) bool {
	return slices.Contains([]string{"index", "length", "start", "truncated", "tokens"}, name) ||
		slices.ContainsFunc(include.members(), func(member includable) bool { return *member.wanted && member.name == name })
}

// Check returns an error if the dataset cannot supply the members.
func (include Include) Check(d *dataset.Dataset) error {
	if (include.Text || include.Spans) && d.Vocabulary == nil {
		return errors.New("text and spans need a tokenizer, and none was found; leave them out of include, or start laltweb with --tokenizer")
	}
	return nil
}

// Extras returns what samples must be read with.
func (include Include) Extras() dataset.Extras {
	return dataset.Extras{Labels: include.Labels || include.Turns, Attention: include.Attention || include.Turns}
}
