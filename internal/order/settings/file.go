package settings

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// MaxFileBytes bounds a config file, and one line of a log.
const MaxFileBytes = 64 << 20

// AddFile adds the settings in a trainer's own file, given as UTF-8. Its name
// tells YAML, JSON and Python from a log.
func (s *Set) AddFile(name string, text io.Reader) (err error) {
	switch {
	case isYAML(name):
		err = s.addDocument(text, parseYAML)
	case hasExtension(name, ".py"):
		err = s.addDocument(text, parsePython)
	case hasExtension(name, ".bin", ".pt"):
		err = errors.New("it is a pickle of the trainer's classes; save the arguments as JSON")
	default:
		err = s.addLog(text)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// IsLog reports whether [Set.AddFile] takes a file of that name for a log.
func IsLog(name string) bool { return !isYAML(name) && !hasExtension(name, ".py") }

func isYAML(name string) bool { return hasExtension(name, ".yml", ".yaml", ".json") }

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

func (s *Set) addDocument(text io.Reader, parse func([]byte) (map[string]any, error)) error {
	data, err := io.ReadAll(io.LimitReader(text, MaxFileBytes+1))
	if err != nil {
		return err
	} else if len(data) > MaxFileBytes {
		return fmt.Errorf("it is over the limit of %d bytes for a file of settings", MaxFileBytes)
	}
	values, err := parse(data)
	if err == nil && len(s.addLayer(values)) == 0 {
		return errors.New("it holds no settings")
	}
	return err
}

// parseYAML also reads JSON. A repeated key takes its last value, as in Python.
func parseYAML(data []byte) (map[string]any, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(data, &document); err != nil || len(document.Content) == 0 {
		return nil, err
	}
	dropRepeatedKeys(&document)
	var values map[string]any
	return values, document.Decode(&values)
}

func dropRepeatedKeys(node *yaml.Node) {
	for _, child := range node.Content {
		dropRepeatedKeys(child)
	}
	if node.Kind != yaml.MappingNode {
		return
	}
	var kept []*yaml.Node
	places := map[string]int{}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		if place, repeated := places[key.Value]; repeated {
			kept[place+1] = value
		} else {
			places[key.Value], kept = len(kept), append(kept, key, value)
		}
	}
	node.Content = kept
}

// parsePython reads the assignments of a config such as nanoGPT's. A value that
// is neither a literal nor a product of integers stays text, and fails when read.
func parsePython(data []byte) (map[string]any, error) {
	values := map[string]any{}
	for _, match := range regexp.MustCompile(`(?m)^([ \t]*)(\w+)[ \t]*(\S*=)[ \t]*('[^'\n]*'|"[^"\n]*"|[^#\n]*)`).FindAllSubmatch(data, -1) {
		name, value := string(match[2]), strings.TrimSpace(string(match[4]))
		if len(match[1]) > 0 || string(match[3]) != "=" {
			values[name] = "set by code: " + strings.TrimSpace(string(match[0]))
		} else if product, ok := multiply(value); ok {
			values[name] = product
		} else {
			values[name] = strings.Trim(value, `'"`)
		}
	}
	return values, nil
}

func multiply(expression string) (float64, bool) {
	product := 1.0
	for factor := range strings.SplitSeq(expression, "*") {
		number, err := strconv.ParseFloat(strings.TrimSpace(factor), 64)
		if err != nil {
			return 0, false
		}
		product *= number
	}
	return product, true
}

// parseLiteral reads a list or a dict as Python or JSON prints it. Anything else stays text.
func parseLiteral(text string) any {
	var value any
	if strings.IndexAny(text, "[{") != 0 || yaml.Unmarshal([]byte(text), &value) != nil {
		return text
	}
	return value
}

// addLog reads the arguments that Megatron and GPT-NeoX print as they start,
// behind whatever a launcher puts at the start of each line:
//
//	seq_length ...................................... 2048
//	seq_length ...................... 2048........................updated
//
// A log of a run that was restarted has them several times.
func (s *Set) addLog(text io.Reader) error {
	argument := regexp.MustCompile(`(?:^|\s)(\w+) \.{2,} (.*?)(?:\.{2,} ?(?:default|updated))?\s*$`)
	printed, rivals := map[string]string{}, map[string]string{}
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, MaxFileBytes)
	for inside := true; lines.Scan(); {
		switch line := lines.Text(); {
		case strings.Contains(line, "-- arguments --"):
			inside = true
		case strings.Contains(line, "-- end of arguments --"):
			inside = false
		case inside && strings.Contains(line, " .."):
			if match := argument.FindStringSubmatch(line); match != nil {
				name, value := Canonical(match[1]), strings.TrimSuffix(strings.TrimSuffix(match[2], "]updated"), "]default")
				if value != match[2] { // GPT-NeoX puts no dots after a long list.
					value += "]"
				}
				if earlier, ok := printed[name]; ok && earlier != value {
					rivals[name] = earlier
				}
				printed[name] = value
			}
		}
	}
	if lines.Err() != nil {
		return lines.Err()
	} else if len(printed) == 0 {
		return errors.New("it holds no arguments as Megatron or GPT-NeoX print them; a config file's name must end in .yaml, .yml, .json or .py")
	}
	s.layers++
	for name, value := range printed {
		s.entries[name] = entry{value: parseLiteral(value), layer: s.layers, rival: rivals[name]}
	}
	return nil
}
