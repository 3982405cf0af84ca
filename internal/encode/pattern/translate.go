package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// Go's syntax has no look-ahead, so one travels through its parser as a capture group with one of these names.
const nextIs, nextIsNot = "is", "not"

// whiteSpace is Unicode's White_Space, for use inside brackets. Go's \s has only ASCII's.
const whiteSpace = `\t-\r\x{85}\p{Z}`

// unsupportedEscapes are the characters after a backslash that Go lacks, or reads otherwise.
const unsupportedEscapes = "ABbGHhKkNOQRSWwXYyZzpP123456789"

var (
	escapePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\\([pPx]\{[^}]*\}|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|(?s:.))`)
	})
	// groupPattern matches the openings that mean the same to Go.
	groupPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\((\?i[:)]|\?:)?`) })
	countPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([*+?]|\{\d+(,\d*)?\})[+?]?`) })
)

// A translator rewrites Oniguruma's syntax, which the tokenizers library uses, into Go's.
type translator struct {
	rest string
	err  error
}

func translate(source string) (string, error) {
	t := translator{rest: source}
	var out strings.Builder
	for t.rest != "" && t.err == nil {
		out.WriteString(t.term())
	}
	return out.String(), t.err
}

func (t *translator) unsupported(what string) string {
	t.err = errors.Join(t.err, fmt.Errorf("%s is not implemented", what))
	t.rest = ""
	return ""
}

func (t *translator) accept(prefix string) (ok bool) {
	t.rest, ok = strings.CutPrefix(t.rest, prefix)
	return ok
}

func (t *translator) take(pattern *regexp.Regexp) string {
	taken := pattern.FindString(t.rest)
	t.rest = t.rest[len(taken):]
	return taken
}

func (t *translator) term() string {
	switch {
	case t.accept("(?!"):
		return t.lookAhead(nextIsNot)
	case t.accept("(?="):
		return t.lookAhead(nextIs)
	case t.rest[0] == '(':
		opening := t.take(groupPattern())
		if opening != "(" {
			return opening
		} else if strings.HasPrefix(t.rest, "?") {
			return t.unsupported(fmt.Sprintf("the group (%.3s", t.rest))
		}
		return "(?:"
	case t.accept(")"):
		return ")" + t.take(countPattern())
	case t.accept("|"):
		return "|"
	case t.accept("$"):
		return lookAhead(nextIsNot, `[^\n]`)
	case t.accept(`\z`):
		return lookAhead(nextIsNot, `(?s:.)`)
	case t.accept("^"):
		return t.unsupported("the anchor ^")
	}
	return t.counted(t.character())
}

func lookAhead(kind, character string) string { return "(?P<" + kind + ">" + character + ")" }

func (t *translator) lookAhead(kind string) string {
	if character := t.character(); t.accept(")") {
		return lookAhead(kind, character)
	}
	return t.unsupported("a look-ahead of more than one character")
}

// counted adds the count that follows a character. A possessive count gives nothing
// back, so it is a greedy one that the character does not follow.
func (t *translator) counted(character string) string {
	count := t.take(countPattern())
	switch noMore := lookAhead(nextIsNot, character); {
	case count == "++" || count == "*+":
		return character + count[:1] + noMore
	case count == "?+":
		return "(?:" + character + "|" + noMore + ")"
	case strings.HasSuffix(count, "}+"): // To Oniguruma this is a repeat of a repeat.
		return "(?:" + character + strings.TrimSuffix(count, "+") + ")+"
	case strings.HasSuffix(count, "}?") && !strings.Contains(count, ","):
		return "(?:" + character + strings.TrimSuffix(count, "?") + ")?"
	}
	return character + count
}

// character reads what matches one character: a literal, an escape or a class.
func (t *translator) character() string {
	switch {
	case t.accept(`\S`):
		return "[^" + whiteSpace + "]"
	case t.accept("[^"):
		return "[^" + t.members() + "]"
	case t.accept("["):
		return "[" + t.members() + "]"
	case strings.HasPrefix(t.rest, `\`):
		return "[" + t.escape() + "]"
	case strings.HasPrefix(t.rest, "{,"):
		return t.unsupported("a count with no minimum")
	}
	return t.literal()
}

// members reads the inside of a class, and its closing bracket.
func (t *translator) members() string {
	var members strings.Builder
	for depth := 1; t.err == nil; {
		switch {
		case t.accept("&&"), t.accept("[^"), t.accept("[:"):
			return t.unsupported("a class with &&, [^ or [: inside it")
		case t.accept("["): // A class inside a class adds its members.
			depth++
		case t.accept("]"):
			if depth--; depth == 0 {
				return members.String()
			}
		case strings.HasPrefix(t.rest, `\`):
			members.WriteString(t.escape())
		default:
			members.WriteString(t.literal())
		}
	}
	return ""
}

// escape returns an escape's spelling inside brackets.
func (t *translator) escape() string {
	switch escape := t.take(escapePattern()); {
	case escape == `\s`:
		return whiteSpace
	case escape == `\d`:
		return `\p{Nd}`
	case escape == `\D`:
		return `\P{Nd}`
	case len(escape) == len(`\uXXXX`) && escape[1] == 'u':
		return `\x{` + escape[2:] + `}`
	case escape == "" || len(escape) == 2 && strings.ContainsAny(escape, unsupportedEscapes):
		return t.unsupported("the escape " + escape)
	default:
		return escape
	}
}

func (t *translator) literal() string {
	for _, r := range t.rest {
		t.rest = t.rest[min(len(string(r)), len(t.rest)):]
		return string(r)
	}
	t.err = errors.Join(t.err, errors.New("it ends too early"))
	return ""
}
