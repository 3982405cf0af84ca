// Package chat finds the turns of a conversation in its ids. No template is
// executed: a [Family] is a row of markers, [Detect] chooses one from the
// tokenizer and the data, and [AppendTurns] looks for its markers.
package chat

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Family is the markers that a chat template puts around turns. A marker that
// the tokenizer has a token for is that token. Any other is found as text,
// however it was tokenized. The tokenizer's EOS ends a turn in every family.
type Family struct {
	Name string `toml:"-"`
	// Header opens a turn of any role, as in "<|im_start|>{role}\n".
	Header string `toml:"header"`
	// System, User, Assistant and Tool each open a turn of that role.
	System    string `toml:"system"`
	User      string `toml:"user"`
	Assistant string `toml:"assistant"`
	Tool      string `toml:"tool"`
	// ReplyAfter are markers that end a turn, and are followed by an unmarked reply.
	ReplyAfter []string `toml:"reply_after"`
	// End are markers that end a turn.
	End []string `toml:"end"`
	// BareSystem says that text between BOS and the first marker is a system turn.
	BareSystem bool `toml:"bare_system"`

	// aliases are other names for the family.
	aliases []string
	// needs are the tokens that a tokenizer must have for [Detect] to choose the family.
	needs []string
	// longHeaders may have more after the role's name, such as a channel.
	longHeaders bool
	// closesWithEOS says that the template writes EOS after the last turn's end.
	closesWithEOS bool
}

const rolePlaceholder = "{role}"

// builtIn is in order of preference: Phi-3's markers, as text, are also Zephyr's.
var builtIn = []Family{
	{
		Name: "qwen", aliases: []string{"chatml", "qwen2", "qwen2.5", "qwen3"}, needs: []string{"<|im_start|>"},
		Header: "<|im_start|>{role}\n", End: []string{"<|im_end|>"},
	},
	{
		Name: "llama3", aliases: []string{"llama", "llama3.1"}, needs: []string{"<|start_header_id|>"},
		Header: "<|start_header_id|>{role}<|end_header_id|>", End: []string{"<|eot_id|>", "<|eom_id|>"},
	},
	{
		Name: "gemma", aliases: []string{"gemma2", "gemma3"}, needs: []string{"<start_of_turn>"},
		Header: "<start_of_turn>{role}\n", End: []string{"<end_of_turn>"},
	},
	{
		Name: "phi3", aliases: []string{"phi"}, needs: []string{"<|user|>", "<|end|>"}, closesWithEOS: true,
		System: "<|system|>", User: "<|user|>", Assistant: "<|assistant|>", End: []string{"<|end|>"},
	},
	{
		Name: "granite", aliases: []string{"granite3"}, needs: []string{"<|start_of_role|>"},
		Header: "<|start_of_role|>{role}<|end_of_role|>", End: []string{"<|end_of_text|>"},
	},
	{
		Name: "deepseek", aliases: []string{"deepseek-v3"}, needs: []string{"<｜User｜>"}, BareSystem: true,
		User: "<｜User｜>", Assistant: "<｜Assistant｜>", Tool: "<｜tool▁outputs▁begin｜>",
		ReplyAfter: []string{"<｜tool▁outputs▁end｜>"}, End: []string{"<｜end▁of▁sentence｜>"},
	},
	{
		Name: "gpt-oss", aliases: []string{"harmony"}, needs: []string{"<|start|>", "<|message|>"}, longHeaders: true,
		Header: "<|start|>{role}<|message|>", End: []string{"<|end|>", "<|return|>", "<|call|>"},
	},
	{
		Name: "mistral", aliases: []string{"mistral-v1", "mistral-v3"}, needs: []string{"</s>"},
		System: "[SYSTEM_PROMPT]", User: "[INST]", Tool: "[TOOL_RESULTS]",
		ReplyAfter: []string{"[/INST]", "[/TOOL_RESULTS]"}, End: []string{"</s>", "[/SYSTEM_PROMPT]"},
	},
	{
		Name: "zephyr", needs: []string{"</s>"},
		System: "<|system|>", User: "<|user|>", Assistant: "<|assistant|>", End: []string{"</s>"},
	},
}

// Off is the name that says that the samples are not conversations.
const Off = "none"

// IsOff reports whether a user typed [Off].
func IsOff(name string) bool { return strings.EqualFold(strings.TrimSpace(name), Off) }

// Families returns the user's own families, and then the built-in ones.
func Families(own []Family) []Family { return slices.Concat(own, builtIn) }

// Named returns the family that --chat-template names. Case and punctuation make no difference.
func Named(families []Family, name string) (Family, error) {
	bare := strings.NewReplacer("-", "", "_", "", ".", "", " ", "").Replace
	matches := func(other string) bool { return strings.EqualFold(bare(name), bare(other)) }
	var names []string
	for _, f := range families {
		if matches(f.Name) || slices.ContainsFunc(f.aliases, matches) {
			return f, nil
		}
		names = append(names, f.Name)
	}
	return Family{}, fmt.Errorf("there is no chat template %.60q; give %s, or one of %s", name, Off, strings.Join(names, ", "))
}

// Validate returns an error that says what a user's description lacks.
func (f Family) Validate() error {
	opener, closer, hasRole := strings.Cut(f.Header, rolePlaceholder)
	isBlank := func(marker string) bool { return strings.TrimSpace(marker) == "" }
	switch {
	case f.Header != "" && (!hasRole || isBlank(opener) || closer == ""):
		return fmt.Errorf(`header needs text on both sides of %s, as in "<|im_start|>%[1]s\n"`, rolePlaceholder)
	case f.Header == "" && (isBlank(f.User) || isBlank(f.Assistant) && len(f.ReplyAfter) == 0):
		return errors.New("give header, or else user and one of assistant and reply_after")
	case slices.ContainsFunc(slices.Concat(f.End, f.ReplyAfter), isBlank):
		return errors.New("a marker in end or reply_after is only white space, which also occurs inside turns")
	}
	return nil
}
