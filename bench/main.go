// Bench measures laltweb beside its peers and prints the ratios as Markdown.
// It needs Linux, two cores, wrk, taskset, a C compiler and about 20 GB of
// disk. Run it from the project's root; docs/performance.md has the method.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"time"

	"github.com/alecthomas/kong"
)

type flags struct {
	Loader   string        `type:"existingfile" placeholder:"FILE" help:"lal_data_loader.h, the C peer. The open and http suites need it."`
	Baseline string        `type:"existingfile" placeholder:"FILE" help:"An earlier laltweb, the peer for the work on short samples."`
	Dir      string        `type:"path" default:"${dir}" help:"Where to keep the generated files between runs."`
	Python   string        `placeholder:"FILE" help:"A Python with the packages of bench/environment.yml. Default: one made with micromamba."`
	Only     []string      `placeholder:"SUITE" help:"Run only some of: ${suites}."`
	Case     []string      `placeholder:"CASE" help:"Of the load suite, run only some of: ${cases}."`
	Repeats  int           `default:"5" help:"Runs of which to take the median."`
	Scale    int           `default:"1" help:"How many times its usual size each case of the load suite has."`
	Duration time.Duration `default:"2s" help:"The length of each run of wrk."`
}

type suite struct {
	name string
	run  func(*bench)
}

var suites = []suite{
	{"open", (*bench).opening},
	{"http", (*bench).serving},
	{"formats", (*bench).formats},
	{"analysis", (*bench).analyses},
	{"short", (*bench).shortSamples},
	{"corpus", (*bench).corpus},
	{"rowwise", (*bench).rowwise},
	{"chat", (*bench).chat},
	{"filters", (*bench).filters},
	{"export", (*bench).exports},
	{"encoding", (*bench).encoding},
	{"replay", (*bench).replay},
	{"tensors", (*bench).tensors},
	{"scale", (*bench).scale},
	{"load", (*bench).loads},
	{"bucket", (*bench).bucket},
	{"routes", (*bench).routes},
}

// A bench is one run. Any failure ends it with a panic, which stops the servers on its way up.
type bench struct {
	flags
	ctx    context.Context //nolint:containedctx // Every process started belongs to the run.
	binary string
	report report
}

func main() {
	log.SetFlags(log.Ltime)
	switch args := os.Args[1:]; {
	case len(args) == 1 && args[0] == emptyServerCommand:
		log.Fatal(serveNothing())
	case len(args) == 2 && args[0] == fixedServerCommand:
		log.Fatal(serveCopy(args[1]))
	case len(args) == 2 && args[0] == probeCommand:
		probe(args[1])
		return
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	b := &bench{ctx: ctx}
	kong.Parse(&b.flags, kong.Vars{"dir": filepath.Join(os.TempDir(), "laltweb-bench"), "suites": namesOf(suites), "cases": namesOf(loadCases)})

	check(os.MkdirAll(b.Dir, 0o700))
	b.binary = b.path("laltweb")
	b.run("env", "CGO_ENABLED=0", "go", "build", "-o", b.binary, "./cmd/laltweb")
	defer b.report.print(os.Stdout)
	b.runSome(suites, b.Only)
}

// runSome runs the suites that are named, or all if none is.
func (b *bench) runSome(all []suite, names []string) {
	for _, s := range all {
		if len(names) == 0 || slices.Contains(names, s.name) {
			s.run(b)
		}
	}
}

func namesOf(all []suite) string {
	var names []string
	for _, s := range all {
		names = append(names, s.name)
	}
	return fmt.Sprint(names)
}

func (b *bench) path(names ...string) string {
	return filepath.Join(append([]string{b.Dir}, names...)...)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
