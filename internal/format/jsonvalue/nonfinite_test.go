package jsonvalue

import "testing"

func TestReplaceNonFiniteSparesStrings(t *testing.T) {
	for text, want := range map[string]string{
		`[NaN,-Infinity,-1,Infinity]`:     `[<NaN>,<-Infinity>,-1,<Infinity>]`,
		`{"a\": NaN":"\\","NaN":NaN} NaN`: `{"a\": NaN":"\\","NaN":<NaN>} <NaN>`,
		`["NaN\`:                          `["NaN\`,
	} {
		if got := ReplaceNonFinite([]byte(text), func(word string) string { return "<" + word + ">" }); string(got) != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
