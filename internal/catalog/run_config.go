package catalog

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"laltweb/internal/discover"
	"laltweb/internal/order"
	"laltweb/internal/order/losslog"
	"laltweb/internal/order/settings"
	"laltweb/internal/storage"
)

// A RunConfig describes a training run to replay.
type RunConfig struct {
	order.Spec
	// Log is the path of its losses. Default: the log that the settings come from, if they do.
	Log string
	// Builtin is set for a run that opens no file, as its settings name datasets that are open anyway.
	Builtin *BuiltinRun
}

// A BuiltinRun is what stands in for the files of the demo's run.
type BuiltinRun struct {
	// Note is shown in place of what the replay assumes.
	Note   string
	Losses *losslog.Log
}

// readRunTables reads the config file's [runs.NAME] tables, whose relative paths start at folder.
func readRunTables(tables map[string]map[string]any, folder string) (map[string]RunConfig, error) {
	runs := map[string]RunConfig{}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		config, err := readRunTable(tables[name], folder)
		if name == "" || name == "." || name == ".." || strings.ContainsAny(name, `/\`) {
			err = errors.New("that cannot be a run's name, which is part of its URLs")
		}
		if err != nil {
			return nil, fmt.Errorf("[runs.%s]: %w", name, err)
		}
		runs[name] = config
	}
	return runs, nil
}

// readRunTable takes laltweb's own keys out of a table. The rest are the trainer's.
func readRunTable(table map[string]any, folder string) (RunConfig, error) {
	config, own := RunConfig{Spec: order.Spec{Folder: folder, Table: table}}, settings.New()
	own.AddTable(table)
	config.Trainer = own.Get("trainer").Text()
	if from := own.Get("from"); from.Given() {
		config.From = from.List()
	}
	if flags := own.Get("flags"); flags.Given() {
		if config.Flags = flags.List(); len(config.Flags) == 1 {
			config.Flags = settings.SplitCommand(flags.Text())
		}
	}
	if log := own.Get("log"); log.Given() {
		config.Log = log.Text()
	}
	maps.DeleteFunc(table, func(key string, _ any) bool {
		return slices.Contains([]string{"trainer", "from", "flags", "log"}, settings.Canonical(key))
	})
	return config, own.Err()
}

// A plannedRun is a run whose settings have been read. They are read once, as a log that they come from keeps growing.
type plannedRun struct {
	RunConfig
	name string
	plan *order.Plan
}

// planRuns checks the settings of every run, through a snapshot that is not watched.
func (o *Options) planRuns(snapshot *storage.Snapshot) (planned []*plannedRun, err error) {
	if o.Only == discover.Tensors {
		return nil, nil
	}
	for _, name := range slices.Sorted(maps.Keys(o.Runs)) {
		run := &plannedRun{RunConfig: o.Runs[name], name: name}
		if run.plan, err = order.NewPlan(snapshot, run.Spec); err == nil && run.Log != "" {
			_, err = run.logFile(snapshot)
		}
		if err != nil {
			return nil, fmt.Errorf("run %s: %w", name, err)
		}
		planned = append(planned, run)
	}
	return planned, nil
}

// logFile returns the file that may have the run's losses, or nil.
func (r *plannedRun) logFile(snapshot *storage.Snapshot) (*storage.File, error) {
	switch {
	case r.Log != "":
		return order.FindFile(snapshot, r.Folder, r.Log)
	case r.plan.Log != "":
		return order.FindFile(snapshot, "", r.plan.Log)
	}
	return nil, nil
}
