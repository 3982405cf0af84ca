// Laltweb shows what is in a tokenized training set. Run it with --help.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"laltweb/internal/order"
	"laltweb/internal/query"

	"github.com/alecthomas/kong"
)

// version is set by the release build.
var version string

const description = `Shows what is in a tokenized training set, in a browser, over HTTP and in the terminal.

A PATH is a file, a folder, a quoted glob or an s3:// URL. NAME=PATH makes all that it matches one dataset of that name. ` +
	`"laltweb PATH..." is short for "laltweb serve PATH...", and with no PATH it serves a demo.`

type commandLine struct {
	commonFlags

	Serve  serveCommand  `cmd:"" default:"withargs" help:"Serve datasets, and print the URL. This is the default."`
	Info   infoCommand   `cmd:"" help:"Print stats and a length histogram."`
	Show   showCommand   `cmd:"" help:"Print samples, as text where there is a tokenizer."`
	Search searchCommand `cmd:"" help:"Print the matches of text, a regular expression or ids. Exits with 1 if there is none."`
	Export exportCommand `cmd:"" help:"Write filtered samples in a format that a trainer loads."`
	Check  checkCommand  `cmd:"" help:"Print what is wrong. Exits with 1 on an error or a dataset that cannot be read."`
	Replay replayCommand `cmd:"" help:"Print what a step of a training run held, or the steps that held a sample."`
	Index  indexCommand  `cmd:"" help:"Fill the cache ahead of time."`
	Health healthCommand `cmd:"" help:"Exit with 0 if the server at --addr is alive, as a container's health check."`

	Version kong.VersionFlag `help:"Print the version." env:"-"`
}

// The exit codes besides 0.
const (
	exitFailure = 1
	exitUsage   = 2
)

// A usageError is the fault of the command line, and not of the data.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func isUsersFault(err error) bool {
	return errors.As(err, new(usageError)) || errors.As(err, new(query.Invalid)) || errors.As(err, new(query.NoSuchSample)) ||
		errors.As(err, new(query.NoSuchStep)) || errors.As(err, new(query.NotASource))
}

// errReported makes a command fail that has said why already.
var errReported = errors.New("failed")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	var line commandLine
	line.Show.filterFlags, line.Export.filterFlags = newFilterFlags(), newFilterFlags()
	helped := false
	dropEmptyVariables()
	parser := kong.Must(&line, append(valuesAsTyped(),
		kong.Name("laltweb"), kong.Description(description), kong.DefaultEnvars("LALTWEB"),
		kong.Vars{"version": "laltweb " + buildVersion(), "trainers": strings.Join(order.Trainers(), ", ")}, exportVars(), kong.Writers(stdout, stderr),
		kong.Exit(func(int) { helped = true }), kong.ConfigureHelp(kong.HelpOptions{WrapUpperBound: 110}),
		kong.Help(helpWithServeFlags), onlyNamedCommands(args),
	)...)
	parsed, err := parser.Parse(pathsTogether(parser.Model, args))
	switch {
	case helped:
		return 0
	case err != nil:
		err = usageError{fmt.Errorf("%w (see laltweb --help)", err)}
	default:
		parsed.BindTo(ctx, (*context.Context)(nil))
		err = parsed.Run(newApp(&line.commonFlags, stdout, stderr))
	}

	if err == nil {
		return 0
	} else if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(stderr, "laltweb:", printableLines(err.Error()))
	}
	if isUsersFault(err) {
		return exitUsage
	}
	return exitFailure
}

// helpWithServeFlags lists the default command's flags at the top level too,
// since that is where people use them.
func helpWithServeFlags(options kong.HelpOptions, parsed *kong.Context) error {
	if root := parsed.Model.Node; parsed.Selected() == nil || len(parsed.Args) == 1 {
		root.Flags = append(root.Flags, root.DefaultCmd.Flags...)
		parsed.Path = parsed.Path[:1]
	}
	return kong.DefaultHelpPrinter(options, parsed)
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return info.Main.Version
	}
	return version
}
