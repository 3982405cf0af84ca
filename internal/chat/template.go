package chat

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"laltweb/internal/vocab"
)

// An action is what a marker does.
type action uint8

const (
	opensRole   action = iota // opens a turn of the marker's role
	opensHeader               // opens a turn whose role's name follows
	ends
	endsBeforeReply
)

// A marker is one token, or where id is [vocab.None], text.
type marker struct {
	text   []byte
	id     int64
	action action
	role   Role
}

// A Template is a family's markers in the ids of one vocabulary. It does not
// change, and is shared between goroutines.
type Template struct {
	// Name is the family's.
	Name string
	// Stream says that the samples are equal cuts of one stream of conversations,
	// so each goes on where the one before it stopped.
	Stream bool
	// ClosesWithEOS says that an EOS after the last turn's end is the template's, and no padding.
	ClosesWithEOS bool

	vocabulary *vocab.Vocabulary
	bos        int64
	markers    []marker
	// headerEnd follows the role's name in a header.
	headerEnd               []byte
	longHeaders, bareSystem bool
	// canBegin says, for each id from lowest on, whether a marker can begin in it.
	lowest   int64
	canBegin []bool
}

// Compile looks the family's markers up in a vocabulary. bos may be
// [vocab.None], and eos are all the ids that end a text.
func (f Family) Compile(v *vocab.Vocabulary, bos int64, eos []int64) *Template {
	opener, closer, _ := strings.Cut(f.Header, rolePlaceholder)
	t := &Template{
		Name: f.Name, ClosesWithEOS: f.closesWithEOS,
		vocabulary: v, bos: bos, headerEnd: []byte(closer), longHeaders: f.longHeaders, bareSystem: f.BareSystem,
	}
	if trimmed := bytes.TrimSpace(t.headerEnd); len(trimmed) > 0 {
		t.headerEnd = trimmed
	}
	add := func(does action, role Role, texts ...string) {
		for _, text := range texts {
			if text = strings.TrimSpace(text); text != "" {
				t.markers = append(t.markers, marker{[]byte(text), v.AddedID(text), does, role})
			}
		}
	}
	add(opensRole, System, f.System)
	add(opensRole, User, f.User)
	add(opensRole, Assistant, f.Assistant)
	add(opensRole, Tool, f.Tool)
	add(opensHeader, None, opener)
	add(endsBeforeReply, None, f.ReplyAfter...)
	add(ends, None, f.End...)
	for _, id := range eos {
		// Phi-3 lists the marker that opens a reply among the ids that stop generation.
		if v.Kind(id) != vocab.Outside && !slices.ContainsFunc(t.markers, func(m marker) bool { return m.id == id }) {
			t.markers = append(t.markers, marker{v.Bytes(id), id, ends, None})
		}
	}
	t.indexBeginnings()
	return t
}

func (t *Template) indexBeginnings() {
	var ids []int64
	for _, m := range t.markers {
		if m.id != vocab.None {
			ids = append(ids, m.id)
			continue
		}
		for id := range int64(t.vocabulary.Size()) {
			if CanBegin(t.vocabulary.Bytes(id), m.text) {
				ids = append(ids, id)
			}
		}
	}
	if len(ids) == 0 {
		return
	}
	t.lowest = slices.Min(ids)
	t.canBegin = make([]bool, slices.Max(ids)-t.lowest+1)
	for _, id := range ids {
		t.canBegin[id-t.lowest] = true
	}
}

// Key is equal for templates that find the same turns under one vocabulary. A nil Template has one too.
func (t *Template) Key() string {
	if t == nil {
		return Off
	}
	return fmt.Sprint(t.markers, string(t.headerEnd), t.bos, t.longHeaders, t.bareSystem, t.Stream, t.ClosesWithEOS)
}

// MarkerTokens returns the ids of the markers that are tokens of their own.
func (t *Template) MarkerTokens() (ids []int64) {
	for _, m := range t.markers {
		if m.id != vocab.None {
			ids = append(ids, m.id)
		}
	}
	if id := t.vocabulary.AddedID(string(t.headerEnd)); id != vocab.None && !t.IsBlank(id) {
		ids = append(ids, id)
	}
	return ids
}

// IsBlank reports whether a token says nothing: it is white space, or one of the
// tags that some templates put around the reasoning of every reply, even an empty one.
func (t *Template) IsBlank(id int64) bool {
	text := t.vocabulary.Bytes(id)
	if n := len(text); n > 0 && 'A' <= text[n-1] && text[n-1] <= 'z' {
		return false // Most tokens end in a letter.
	}
	text = bytes.TrimSpace(text)
	return len(text) == 0 || string(text) == "<think>" || string(text) == "</think>"
}

// IsWord reports whether a token is some of what a speaker wrote. Blanks and
// special tokens, such as an image's placeholder, are not.
func (t *Template) IsWord(id int64) bool {
	kind := t.vocabulary.Kind(id)
	return (kind == vocab.Text || kind == vocab.Byte || kind == vocab.Unknown) && !t.IsBlank(id)
}
