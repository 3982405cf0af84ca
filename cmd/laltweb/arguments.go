package main

import (
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// onlyNamedCommands leaves out of the parser the commands that no argument names, unless help
// has to list them. Building all of their flags would take a fifth of a short run.
func onlyNamedCommands(args []string) kong.Option {
	if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--help") || strings.HasPrefix(arg, "-h") }) {
		return kong.IgnoreFields()
	}
	var unnamed []string
	for field := range reflect.TypeFor[commandLine]().Fields() {
		if _, isCommand := field.Tag.Lookup("cmd"); isCommand && field.Tag.Get("default") == "" && !slices.Contains(args, strings.ToLower(field.Name)) {
			unnamed = append(unnamed, field.Name)
		}
	}
	return kong.IgnoreFields(`^commandLine\.(` + strings.Join(unnamed, "|") + `)$`)
}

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
