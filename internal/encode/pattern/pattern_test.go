package pattern

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func findAll(p *Pattern, text string) (matches []string) {
	for text != "" {
		start, end := p.Find(text)
		if start < end {
			matches = append(matches, text[start:end])
		}
		text = text[end:]
	}
	return matches
}

func randomSource(random *rand.Rand, depth int) (source string) {
	atoms := []string{"a", "b", "é", "[ab]", "[^a]", `\p{Lu}`, "(?i:k)", ".", "𝐀"}
	for range 1 + random.IntN(3) {
		atom := atoms[random.IntN(len(atoms))]
		if depth > 0 && random.IntN(3) == 0 {
			atom = "(" + randomSource(random, depth-1) + "|" + randomSource(random, depth-1) + ")"
		}
		source += atom + []string{"", "", "", "?", "*", "+", "+?", "{1,2}"}[random.IntN(8)]
	}
	return source
}

func TestMatchesAreThoseOfRegexp(t *testing.T) {
	random, letters, compiled := rand.New(rand.NewPCG(1, 1)), []rune("aaabbéKk\u212A\n𝐀"), 0
	for range 300 {
		source := randomSource(random, 2)
		p, err := Compile(source)
		if err != nil {
			continue
		}
		compiled++
		for range 30 {
			text := make([]rune, random.IntN(12))
			for i := range text {
				text[i] = letters[random.IntN(len(letters))]
			}
			if got, want := findAll(p, string(text)), regexp.MustCompile(source).FindAllString(string(text), -1); !slices.Equal(got, want) {
				t.Fatalf("%s in %q: got %q, want %q", source, string(text), got, want)
			}
		}
	}
	if compiled < 150 {
		t.Errorf("only %d patterns compile", compiled)
	}
}

func TestWhatRegexpLacks(t *testing.T) {
	for _, c := range []struct{ source, text, want string }{
		{`\s+(?!\S)|\s+`, "a   b\u3000\u3000", "  | |\u3000\u3000"},
		{`a+(?=b)`, "aab aa", "aa"},
		{`a++a|b`, "aab", "b"},
		{`a?+a`, "a aa", "aa"},
		{`\d{1,2}+`, "12345", "12345"},
		{`a+$`, "aa aa\naaa", "aa|aaa"},
		{`a+\z`, "aa\naaa", "aaa"},
		{`[^(\s|[.,])]+`, "a.b|c d", "a|b|c|d"},
		{`[\u4e00-\u9fa5]+`, "a地上b", "地上"},
		{` +$`, strings.Repeat(" ", 1<<20) + "a ", " "}, // Trying each start anew would take hours.
	} {
		p, err := Compile(c.source)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(findAll(p, c.text), "|"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.source, got, c.want)
		}
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	for source, want := range map[string]string{
		`(?<=a)b`: "the group (?<=", `a(?=bc)`: "more than one character", `\w+`: `the escape \w`, `^a`: "the anchor ^",
		`[\p{L}&&[^a]]`: "&&", `a*`: "the empty text", `[a`: "ends too early", `[ab]*a[ab]{20}`: "too complex", `a)`: "unexpected )",
	} {
		if _, err := Compile(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(`(?i:'s)|[^\r\n\p{L}]?+\p{L}++|\s+(?!\S)|\d{1,3}$`, "it's  12\xff")
	f.Fuzz(func(t *testing.T, source, text string) {
		if p, err := Compile(source); err == nil {
			if start, end := p.Find(text); start > end || end > len(text) || start == end && end != len(text) {
				t.Errorf("found %d to %d in %d bytes", start, end, len(text))
			}
		}
	})
}
