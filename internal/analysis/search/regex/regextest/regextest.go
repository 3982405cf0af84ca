// Package regextest draws regular expressions for property tests.
package regextest

import "pgregory.net/rapid"

var (
	atoms = rapid.SampledFrom([]string{
		`a`, `a`, `b`, `ab`, ` `, `.`, `(?s:.)`, `[ab]`, `[^a]`, `\w`, `\s`, `(?i:k)`, `(?i:a)`, `地`, `\p{Han}`, `é`, `\x{FFFD}`,
		``, `\b`, `\B`, `^`, `$`, `(?m:^)`, `(?m:$)`,
	})
	repeats = rapid.SampledFrom([]string{`*`, `+`, `?`, `*?`, `+?`, `??`, `{2}`, `{1,3}`})
)

// Expressions draws short ones in Go's syntax, over a few characters.
func Expressions() *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string { return draw(t, 4) })
}

func draw(t *rapid.T, depth int) string {
	switch min(rapid.IntRange(0, 4).Draw(t, "operator"), 4*depth) {
	case 0:
		return atoms.Draw(t, "atom")
	case 1:
		return "(" + draw(t, depth-1) + ")" + repeats.Draw(t, "repeat")
	case 2:
		return "(?:" + draw(t, depth-1) + "|" + draw(t, depth-1) + ")"
	}
	return draw(t, depth-1) + draw(t, depth-1)
}
