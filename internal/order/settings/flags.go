package settings

import (
	"regexp"
	"strings"
)

// Flags are what a launch command says.
type Flags struct {
	// Values are by name. A flag with no value is true.
	Values map[string]any
	// Files are the scripts and config files that are no flag's value, in order.
	Files []string
}

// ParseFlags reads a launch command's arguments, with or without the launcher
// and the script. A flag takes all the words up to the next, and the last of
// a name wins.
func ParseFlags(args []string) Flags {
	flags := Flags{Values: map[string]any{}}
	isFlag := regexp.MustCompile(`^--?[A-Za-z]`).MatchString
	var name string
	var values []string
	for _, arg := range args {
		arg = strings.TrimSpace(arg)
		switch {
		case isFlag(arg):
			key, value, joined := strings.Cut(arg, "=")
			name, values = Canonical(key), nil
			if flags.Values[name] = true; joined {
				values = []string{value}
				flags.Values[name] = parseLiteral(value)
			}
		case hasExtension(arg, ".py") || isYAML(arg) && (name == "" || values != nil):
			flags.Files, name = append(flags.Files, arg), ""
		case name != "" && arg != "" && arg != `\`:
			if values = append(values, arg); len(values) == 1 {
				flags.Values[name] = parseLiteral(arg)
			} else {
				flags.Values[name] = values
			}
		}
	}
	return flags
}

// AddFlags adds the flags' values. Their files are the caller's to add first.
func (s *Set) AddFlags(flags Flags) { s.addLayer(flags.Values) }

// SplitCommand cuts a command into words as a shell does, but expands nothing.
func SplitCommand(command string) []string {
	const quoted = `"[^"]*"|'[^']*'`
	var args []string
	command = strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(command)
	quotes := regexp.MustCompile(quoted)
	for _, word := range regexp.MustCompile(`#.*|(?:`+quoted+`|\S)+`).FindAllString(command, -1) {
		if word[0] != '#' {
			args = append(args, quotes.ReplaceAllStringFunc(word, func(part string) string { return part[1 : len(part)-1] }))
		}
	}
	return args
}
