package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/dustin/go-humanize"
	"github.com/rs/zerolog"

	"laltweb/internal/catalog"
	"laltweb/internal/discover"
	"laltweb/internal/jobs"
)

const defaultCacheSize = 20e9

// commonFlags are those of every command.
type commonFlags struct {
	catalog.Settings `embed:"" group:"Reading"`
	Config           string `group:"Reading" type:"location" placeholder:"FILE" help:"A TOML file with these settings for each dataset, and the training runs to replay."`

	CacheDir  string   `group:"Resources" type:"location" placeholder:"PATH" help:"A folder or an s3:// URL for indexes and results. Default: laltweb in the user's cache folder."`
	CacheSize byteSize `group:"Resources" placeholder:"SIZE" help:"Trim the cache to this. Default: 20GB, but no limit for a folder that --cache-dir names."`
	Memory    byteSize `group:"Resources" placeholder:"SIZE" help:"The budget for analyses, decoded pages, replies and remembered results; past it, work takes more passes or waits. Default: a quarter of the machine's or the container's."`

	InstanceRole bool   `group:"Resources" help:"Let S3 credentials come from the cloud's instance metadata service, when the AWS_* variables and files have none."`
	RequestPayer string `group:"Resources" type:"word" enum:"owner,requester" default:"owner" env:"LALTWEB_REQUEST_PAYER,AWS_REQUEST_PAYER" help:"Who pays for reading a bucket. A requester-pays bucket needs 'requester', which bills your account."`

	LogLevel  string `group:"Logging" type:"word" enum:"debug,info,warn,error" default:"info" help:"One of ${enum}. Single requests are logged at debug."`
	LogFormat string `group:"Logging" type:"word" enum:"auto,console,json" default:"auto" help:"One of ${enum}. Auto is console on a terminal, else json."`
}

// A byteSize is written like 20GB or 512MiB.
type byteSize int64

func (s *byteSize) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if *s = byteSize(size); err != nil || *s <= 0 {
		return fmt.Errorf("%q is not a size; give one such as 500MB or 8GiB", text)
	}
	return nil
}

// An app is what the commands share.
type app struct {
	*commonFlags
	stdout   io.Writer
	terminal *terminal
	log      zerolog.Logger
	// printsStates is set by a command whose output has each dataset's state and problem.
	printsStates bool
	// willScan is set by a command that reads all the data after indexing it.
	willScan bool
}

func newApp(flags *commonFlags, stdout, stderr io.Writer) *app {
	a := &app{commonFlags: flags, stdout: stdout, terminal: newTerminal(stderr)}
	var logOut io.Writer = a.terminal
	if flags.LogFormat == "console" || flags.LogFormat == "auto" && a.terminal.interactive {
		logOut = zerolog.ConsoleWriter{Out: a.terminal, NoColor: !a.terminal.interactive, TimeFormat: "15:04:05"}
	}
	level, _ := zerolog.ParseLevel(flags.LogLevel) // The flag admits only valid ones.
	a.log = zerolog.New(logOut).Level(level).With().Timestamp().Logger()
	return a
}

// catalogOptions describes the paths, and the datasets of --config, under the flags.
func (a *app) catalogOptions(paths []string) (catalog.Options, error) {
	setMemoryBudget(a.Memory)
	options := catalog.Options{
		Settings: a.Settings, CacheDir: a.CacheDir, CacheSize: int64(a.CacheSize),
		InstanceRole: a.InstanceRole, Log: a.log,
		RequesterPays: a.RequestPayer == "requester", WillScan: a.willScan,
		Quiet: a.printsStates,
	}
	if userCache, err := os.UserCacheDir(); a.CacheDir == "" && err == nil {
		options.CacheDir, options.CacheSize = filepath.Join(userCache, "laltweb"), cmp.Or(options.CacheSize, defaultCacheSize)
	}
	for _, path := range paths {
		options.Sources = append(options.Sources, discover.ParseSource(path))
	}
	if a.Config != "" {
		if err := options.ReadConfig(a.Config); err != nil {
			return options, usageError{err}
		}
	}
	return options, nil
}

func openCatalog(ctx context.Context, options catalog.Options) (*catalog.Catalog, error) {
	if len(options.Sources)+len(options.Runs) == 0 {
		return nil, usageError{errors.New("give a PATH: a file, a folder, a quoted glob or an s3:// URL")}
	}
	c, err := catalog.Open(ctx, options)
	if err != nil {
		return nil, usageError{err}
	}
	return c, nil
}

// index opens the paths' datasets for a command that runs once, and waits until
// all are indexed. The caller closes the catalog.
func (a *app) index(ctx context.Context, paths []string, share discover.Share) (*catalog.Catalog, error) {
	options, err := a.catalogOptions(paths)
	if err != nil {
		return nil, err
	}
	options.Share, options.Only = share, discover.Datasets
	return a.openIndexed(ctx, options)
}

func (a *app) openIndexed(ctx context.Context, options catalog.Options) (*catalog.Catalog, error) {
	c, err := openCatalog(ctx, options)
	if err != nil {
		return nil, err
	}
	defer a.terminal.showProgress("indexing", c.Progress)()
	if err := c.WaitIndexed(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// ask is await for a question that needs only the dataset.
func ask[T any](ctx context.Context, a *app, label string, e *catalog.Entry, question func(context.Context, *catalog.Entry) (T, error)) (T, error) {
	return await(ctx, a, label, func(ctx context.Context) (T, error) { return question(ctx, e) })
}

// await runs a job to its end under a progress bar.
func await[T any](ctx context.Context, a *app, label string, job func(context.Context) (T, error)) (T, error) {
	var progress atomic.Pointer[jobs.Pending]
	progress.Store(&jobs.Pending{})
	defer a.terminal.showProgress(label, func() float64 { return progress.Load().Progress })()
	for {
		poll, cancel := context.WithTimeout(ctx, redrawInterval)
		result, err := job(poll)
		cancel()
		pending, ok := errors.AsType[*jobs.Pending](err)
		if !ok {
			return result, err
		}
		progress.Store(pending)
	}
}
