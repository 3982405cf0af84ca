package main

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// pathsTogether moves the flags behind the other arguments, as kong takes a
// list of paths only in one piece and people put flags anywhere.
func pathsTogether(app *kong.Application, args []string) []string {
	if slices.Contains(args, "--") {
		return args
	}
	var words, flags []string
	for i := 0; i < len(args); i++ {
		switch {
		case !strings.HasPrefix(args[i], "-"):
			words = append(words, args[i])
		case takesValue(app.Node, args[i]) && i+1 < len(args):
			flags = append(flags, args[i], args[i+1])
			i++
		default:
			flags = append(flags, args[i])
		}
	}
	return append(words, flags...)
}

// takesValue reports whether arg names a flag, of any command, that the next argument belongs to.
func takesValue(command *kong.Node, arg string) bool {
	return slices.ContainsFunc(command.Flags, func(flag *kong.Flag) bool {
		return !flag.IsBool() && (arg == "--"+flag.Name || arg == "-"+string(flag.Short))
	}) || slices.ContainsFunc(command.Children, func(child *kong.Node) bool { return takesValue(child, arg) })
}
