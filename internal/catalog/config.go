package catalog

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"laltweb/internal/discover"
	"laltweb/internal/storage"

	"github.com/BurntSushi/toml"

	"laltweb/internal/chat"
)

// datasetConfig is one table of the config file.
type datasetConfig struct {
	Path string
	Settings
}

// ReadConfig adds a TOML file's datasets, settings and runs to the options. Relative
// paths in it start at its own folder.
//
//	[datasets.web]
//	path = "tokens/web_*.bin"  # optional: without it, the table applies to a dataset found otherwise
//	tokenizer = "gpt2"
//	seq-len = 2048
func (o *Options) ReadConfig(path string) error {
	var file struct {
		Datasets      map[string]map[string]toml.Primitive
		ChatTemplates map[string]chat.Family `toml:"chat_templates"`
		Runs          map[string]map[string]any
	}
	meta, err := toml.DecodeFile(path, &file)
	if err != nil {
		return fmt.Errorf("config %s: %w", path, err)
	}
	if err := o.addChatTemplates(file.ChatTemplates); err != nil {
		return fmt.Errorf("config %s: %w", path, err)
	}
	o.PerDataset = map[string]Settings{}
	for _, name := range slices.Sorted(maps.Keys(file.Datasets)) {
		config, err := decodeTable(&meta, file.Datasets[name])
		if err != nil {
			return fmt.Errorf("config %s: [datasets.%s]: %w", path, name, err)
		}
		config.anchor(filepath.Dir(path))
		if o.PerDataset[name] = config.Settings; config.Path != "" {
			o.Sources = append(o.Sources, Source{Name: name, Path: config.Path})
		}
	}
	for _, unknown := range meta.Undecoded() {
		switch unknown[0] {
		case "runs": // A trainer's settings may nest.
		case "chat_templates":
			return fmt.Errorf("config %s: unknown key %q; the keys are header, system, user, assistant, tool, reply_after, end and bare_system", path, unknown)
		default:
			return fmt.Errorf("config %s: %q is outside every [datasets.NAME] table, and is in no [runs.NAME] or [chat_templates.NAME]", path, unknown)
		}
	}
	if o.Runs, err = readRunTables(file.Runs, filepath.Dir(path)); err != nil {
		return fmt.Errorf("config %s: %w", path, err)
	}
	return nil
}

// decodeTable reads keys as flags are spelled (seq-len) or as in Python (seq_len).
func decodeTable(meta *toml.MetaData, table map[string]toml.Primitive) (config datasetConfig, err error) {
	for key, value := range table {
		bare := strings.NewReplacer("-", "", "_", "").Replace(key)
		field := reflect.ValueOf(&config).Elem().FieldByNameFunc(func(name string) bool {
			return name != "Settings" && strings.EqualFold(name, bare)
		})
		if !field.IsValid() {
			return config, fmt.Errorf("unknown key %q; the keys are path and the flags that --help lists under Reading", key)
		}
		if err := meta.PrimitiveDecode(value, field.Addr().Interface()); err != nil {
			return config, err
		}
	}
	return config, nil
}

func (c *datasetConfig) anchor(folder string) {
	anchored := func(path string) string {
		if path = storage.ExpandHome(path); path == "" || filepath.IsAbs(path) || storage.IsURL(path) {
			return path
		}
		return filepath.Join(folder, path)
	}
	c.Path, c.Model = anchored(c.Path), anchored(c.Model)
	for i, argument := range c.Against {
		source := discover.ParseSource(argument)
		c.Against[i] = strings.TrimPrefix(source.Name+"="+anchored(source.Path), "=")
	}
	// A bare word that is no file is the name of a built-in tokenizer.
	if _, err := os.Stat(anchored(c.Tokenizer)); err == nil || strings.ContainsAny(c.Tokenizer, "/.") {
		c.Tokenizer = anchored(c.Tokenizer)
	}
}
