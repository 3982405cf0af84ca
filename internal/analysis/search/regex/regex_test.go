package regex

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"laltweb/internal/analysis/search/regex/regextest"
	_ "laltweb/internal/fixedseed"
)

// findAll returns the machine's matches as FindAllStringIndex does.
func findAll(m *Machine, text string) (matches [][]int) {
	step := func(class Class, at int) {
		if match, found, _ := m.Step(class, int64(at)); found {
			matches = append(matches[:match.Number], []int{int(match.Start), at})
		}
	}
	m.Reset()
	for at, r := range text {
		step(m.ClassOf(r), at)
	}
	step(EndOfText, len(text))
	return matches
}

type failer interface{ Fatalf(string, ...any) }

func machineOf(t failer, expression string) *Machine {
	p, err := Compile(expression, false)
	if err != nil {
		t.Fatalf("%q: %v", expression, err)
	}
	return NewMachine(p)
}

func agree(t failer, m *Machine, oracle *regexp.Regexp, text string) {
	got, want := findAll(m, text), oracle.FindAllStringIndex(text, -1)
	if !slices.EqualFunc(got, want, slices.Equal) || m.Final() != int64(len(want)) {
		t.Fatalf("%q in %q: got %v, of which %d are final, want %v", oracle, text, got, m.Final(), want)
	}
}

func TestMachineAgreesWithRegexp(t *testing.T) {
	texts := rapid.StringOfN(rapid.RuneFrom([]rune("aaabbAk\u212a \n地é")), 0, 30, -1)
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			expression := regextest.Expressions().Draw(t, "expression")
			m := machineOf(t, expression)
			m.maxBytes = rapid.SampledFrom([]int{0, 1000, MaxBytes}).Draw(t, "memory")
			for range 5 {
				agree(t, m, regexp.MustCompile(expression), texts.Draw(t, "text"))
			}
		}
	})
}

func FuzzMachine(f *testing.F) {
	for _, expression := range []string{`a*b|a`, `(|a)*`, `a*|b`, `(?im)^\pL+?$|\B`, `[^\x00-\x{10FFFF}]`, `(?i:k)k`} {
		f.Add(expression, "aab aK\nk\xffb")
	}
	f.Fuzz(func(t *testing.T, expression, text string) {
		p, err := Compile(expression, false)
		if oracle, refusal := regexp.Compile(expression); err == nil && refusal == nil {
			agree(t, NewMachine(p), oracle, text)
		}
	})
}

func TestExponentiallyManyStatesStayBounded(t *testing.T) {
	const expression = `[ab]*a[ab]{20}c`
	random, text := rand.New(rand.NewPCG(1, 2)), make([]byte, 100_000)
	for i := range text {
		text[i] = "ab"[random.IntN(2)]
	}
	m := machineOf(t, expression)
	agree(t, m, regexp.MustCompile(expression), string(text)+"a"+strings.Repeat("b", 20)+"c")
	if len(m.states) > len(text)/4 {
		t.Errorf("%d states are kept", len(m.states))
	}
}

func TestNamedPatterns(t *testing.T) {
	key := strings.Repeat("aB3", 12)
	for name, test := range map[string]struct{ matches, others []string }{
		"email": {
			[]string{"jo.ann+news@mail.example.co.uk", "x_1@example.org"},
			[]string{"@decorator", "a @ b.com", "user@localhost", "react@18.2.0"},
		},
		"phone": {
			[]string{"(415) 555-0132", "415-555-0132", "415.555.0132", "+1 415 555 0132", "+1 (415) 555-0132", "+44 20 7946 0958", "+8613800138000"},
			[]string{"2024-01-05", "1234567890", "100 200 3000", "+3.14159265358", "+100", "978-3-16-148410-0"},
		},
		"ip": {
			[]string{"192.0.2.255", "2001:db8:0:0:0:ff00:42:8329", "2001:db8::1", "fe80::1"},
			[]string{"256.1.1.1", "1.2.3", "std::cerr", "a[1::2]", "12:30:45"},
		},
		"api_key": {
			[]string{"AKIA" + strings.Repeat("X7", 8), "ghp_" + key, "hf_" + key, "sk-" + key, "sk-proj-" + key, "-----BEGIN RSA PRIVATE" + " KEY-----"},
			[]string{"task-" + key, "sk-learn-is-a-library-for-machine-learning", "hf_hub_download", "-----BEGIN PUBLIC KEY-----"},
		},
	} {
		m := machineOf(t, Named(name))
		for _, match := range test.matches {
			if got := findAll(m, "see "+match+"."); len(got) != 1 || !slices.Equal(got[0], []int{4, 4 + len(match)}) {
				t.Errorf("%s finds %v of %q", name, got, match)
			}
		}
		for _, other := range test.others {
			if got := findAll(m, "see "+other+"."); got != nil {
				t.Errorf("%s finds %v of %q", name, got, other)
			}
		}
	}
}

func TestBadExpressions(t *testing.T) {
	for expression, want := range map[string]string{
		`a(`:                          "missing closing )",
		`a(?=b)`:                      "no look-around",
		`[[:fax:]]`:                   "[:fax:]",
		strings.Repeat(`.{1000}`, 11): "over the limit",
	} {
		if _, err := Compile(expression, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", expression, err, want)
		}
	}
}
