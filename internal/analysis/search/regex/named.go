package regex

import (
	"fmt"
	"slices"
	"strings"
)

const (
	octet = `(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`
	group = `[0-9A-Fa-f]{1,4}`
)

// named are the patterns that users look for most. Each would rather miss an
// unusual spelling than match ordinary numbers or code.
var named = []struct {
	name         string
	alternatives []string
}{
	{"email", []string{`\b[\w.%+-]+@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}\b`}},
	{"phone", []string{
		`\+[1-9]\d{0,2}[ -]?(?:\(\d{1,4}\)[ .-]?\d(?:[ .-]?\d){5,9}|\d(?:[ -]?\d){7,11})\b`, // international
		`(?:\([2-9]\d\d\) ?|\b[2-9]\d\d[.-])\d{3}[.-]\d{4}\b`,                               // North American
	}},
	{"ip", []string{
		`\b(?:` + octet + `\.){3}` + octet + `\b`,
		`\b(?:` + group + `:){7}` + group + `\b`,
		`\b[23Ff][0-9A-Fa-f]{3}(?::` + group + `){0,5}::` + group + `(?::` + group + `){0,5}\b`,
	}},
	{"api_key", []string{
		`\b(?:AKIA|ASIA)[0-9A-Z]{16}\b`,                             // AWS
		`\bgh[pousr]_[A-Za-z0-9]{36,}|\bgithub_pat_\w{40,}`,         // GitHub
		`\bglpat-[\w-]{20,}`,                                        // GitLab
		`\bAIza[\w-]{35}`,                                           // Google
		`\bhf_[A-Za-z0-9]{34,}`,                                     // Hugging Face
		`\bsk-(?:(?:proj|ant|svcacct)-[\w-]{32,}|[A-Za-z0-9]{32,})`, // OpenAI, Anthropic
		`\bxox[abprs]-\d[A-Za-z0-9-]{10,}`,                          // Slack
		`\b[sr]k_live_[A-Za-z0-9]{24,}`,                             // Stripe
		`-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----`,
	}},
}

// Names returns the names of the built-in patterns.
func Names() (names []string) {
	for _, pattern := range named {
		names = append(names, pattern.name)
	}
	return names
}

// Named returns the expression that stands for one of [Names].
func Named(name string) string { return "[[:" + name + ":]]" }

// ParseName is [Named] for a name that a user gave.
func ParseName(name string) (expression string, err error) {
	if name = strings.ToLower(strings.TrimSpace(name)); !slices.Contains(Names(), name) {
		return "", fmt.Errorf("there is no pattern %.60q; give one of %s", name, strings.Join(Names(), ", "))
	}
	return Named(name), nil
}

func expandNames(expression string) string {
	for _, pattern := range named {
		expression = strings.ReplaceAll(expression, Named(pattern.name), "(?-iU:"+strings.Join(pattern.alternatives, "|")+")")
	}
	return expression
}
