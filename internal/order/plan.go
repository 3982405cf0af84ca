package order

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"laltweb/internal/order/settings"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// A trainer holds the settings that decide one trainer's order.
type trainer interface {
	// build repeats the trainer's shuffles.
	build(*builder) (loader, error)
}

// trainers read their settings and name their inputs. Faults go to the settings' Err.
var trainers = map[string]func(*planner) trainer{
	"megatron":     readMegatron,
	"gpt-neox":     readNeoX,
	"pythia":       readPythia,
	"hf-trainer":   readHFTrainer,
	"trl-sft":      readSFTTrainer,
	"nanogpt":      readNanoGPT,
	"llm.c":        readLLMC,
	"llm.c-python": readLLMCPython,
	"olmo":         readOLMo,
	"olmo-core":    readOLMoCore,
}

// Trainers returns the names of the trainers that can be replayed.
func Trainers() []string { return slices.Sorted(maps.Keys(trainers)) }

// A Spec describes a run. Where they differ, Table overrides Flags, and Flags override From.
type Spec struct {
	Trainer string
	// From are the trainer's own config files or logs.
	From []string
	// Flags are the arguments of the launch command.
	Flags []string
	// Table holds settings under the trainer's names.
	Table map[string]any
	// Folder is where relative paths start. Empty is the working directory.
	Folder string
}

// An Input is a path that a run reads its tokens from.
type Input struct {
	// Path is a file, or with Several set a folder or a glob.
	Path    string
	Several bool
	// Indexed says that the trainer shuffles this input's samples on their own,
	// so it must be a dataset of its own. Otherwise it reads files of tokens.
	Indexed bool
	// Name is the path of an indexed input as it was typed. If nothing is there, it may name a dataset.
	Name string
	// DType is the ids' type in a file that has no header, else 0.
	DType tensor.DType
}

// A Plan is a run whose settings are sound. It has read none of the data.
type Plan struct {
	Trainer string
	// First is the number that the trainer's log gives its first step.
	First  int64
	Inputs []Input
	// Log is the first of the spec's files that is a log, if any is.
	Log string
	// Identity is equal for plans that give the same order on the same files.
	Identity string

	trainer trainer
	assumed []string
}

// A planner is what a trainer reads its settings from.
type planner struct {
	*settings.Set
	*Plan
	paths
}

// NewPlan reads and checks a run's settings.
func NewPlan(snapshot *storage.Snapshot, spec Spec) (*Plan, error) {
	name := strings.ToLower(strings.TrimSpace(spec.Trainer))
	read := trainers[name]
	if name == "lalmodel" {
		return nil, errors.New("lalmodel's trainer cannot be replayed: it seeds its generator from the clock, and records no seed")
	} else if read == nil {
		return nil, fmt.Errorf("trainer is %.40q, but must be one of %s", spec.Trainer, strings.Join(Trainers(), ", "))
	}
	p := &planner{Set: settings.New(), Plan: &Plan{Trainer: name, First: 1}, paths: paths{snapshot, []string{spec.Folder}}}
	if err := p.gather(spec); err != nil {
		return nil, err
	}
	p.trainer = read(p)
	unused, misspelt := p.Unused()
	if err := errors.Join(misspelt, p.Err()); err != nil {
		return nil, err
	}
	if len(unused) > 0 {
		p.assume("passed over, as not known to touch the order: %s", strings.Join(unused, ", "))
	}
	p.Identity = fmt.Sprintln(name, p.Set, p.Inputs)
	return p.Plan, nil
}

// gather lays the spec's settings over one another.
func (p *planner) gather(spec Spec) error {
	flags := settings.ParseFlags(spec.Flags)
	for _, name := range slices.Concat(spec.From, configsIn(flags, p.Trainer)) {
		file, err := p.file(name)
		if err == nil {
			err = p.AddFile(file.Name(), Text(file))
		}
		if err != nil {
			return err
		}
		p.folders = append(p.folders, file.Folder().Path())
		if p.Log == "" && settings.IsLog(name) {
			p.Log = file.Path()
		}
	}
	p.AddFlags(flags)
	p.AddTable(spec.Table)
	return nil
}

// configsIn returns the config files that a launch command names. Only nanoGPT
// takes Python files as configs, after its train.py. The --config_file of
// accelerate has the number of processes, and TRL takes a --config.
func configsIn(flags settings.Flags, trainer string) (files []string) {
	for _, name := range []string{"config_file", "config"} {
		if file, ok := flags.Values[name].(string); ok && !settings.IsLog(file) {
			files = append(files, file)
		}
	}
	return append(files, slices.DeleteFunc(flags.Files, func(file string) bool {
		return strings.HasSuffix(file, ".py") && (trainer != "nanogpt" || baseName(file) == "train.py")
	})...)
}

func (p *planner) assume(format string, args ...any) {
	p.assumed = append(p.assumed, fmt.Sprintf(format, args...))
}

func (p *planner) input(in Input) { p.Inputs = append(p.Inputs, in) }
