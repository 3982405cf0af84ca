package arrow

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"laltweb/internal/format"
	"laltweb/internal/storage"
)

// save_to_disk lists a dataset's files in state.json, and the splits of a
// dataset dict, each a folder, in dataset_dict.json. Their names are only
// compared with those in the folder, so none can lead outside it.
const (
	stateName       = "state.json"
	dictName        = "dataset_dict.json"
	maxManifestSize = 16 << 20
)

// numbered matches the names from which a missing shard can be told without the manifest.
var numbered = regexp.MustCompile(`^data-\d{5,}-of-\d{5,}\.arrow$`)

type manifest struct {
	Files []struct {
		Name string `json:"filename"`
	} `json:"_data_files"`
	Splits []string `json:"splits"`
}

// IsManifest reports whether [Probe] wants to see a JSON file of this name.
func IsManifest(name string) bool {
	return strings.EqualFold(name, stateName) || strings.EqualFold(name, dictName)
}

func readManifest(file *storage.File) (m manifest, err error) {
	data, err := file.ReadText(maxManifestSize)
	if err != nil {
		return m, err
	}
	if err := json.Unmarshal(data, &m); err != nil {
		return m, fmt.Errorf("%s is not as save_to_disk writes it: %w", file.Name(), err)
	}
	return m, nil
}

// listedFiles returns the lower-case names in the folder's state.json, or nil if it has no list.
func listedFiles(c *format.Candidate) (map[string]bool, error) {
	return format.PerFolder(c, stateName, func() (map[string]bool, error) {
		file := c.File.Folder().File(stateName)
		if file == nil {
			return nil, nil
		}
		m, err := readManifest(file)
		if m.Files == nil {
			return nil, err
		}
		names := map[string]bool{}
		for _, listed := range m.Files {
			names[strings.ToLower(listed.Name)] = true
		}
		return names, err
	})
}

// checkListed passes over an Arrow file that its folder's state.json leaves out, unless the user named it.
func checkListed(c *format.Candidate) error {
	if c.Named {
		return nil
	}
	listed, err := listedFiles(c)
	if err == nil && listed != nil && !listed[strings.ToLower(c.File.Name())] {
		return format.NotData("an Arrow file that state.json does not list")
	}
	return err
}

// checkManifest fails on a manifest that lists something whose absence would
// otherwise go unseen. Other programs use these names too, so one that does not parse is let be.
func checkManifest(c *format.Candidate) error {
	if !IsManifest(c.File.Name()) {
		return nil
	}
	folder := c.File.Folder()
	m, _ := readManifest(c.File)
	var files, absent []string
	for _, listed := range m.Files {
		files = append(files, listed.Name)
		if folder.File(listed.Name) == nil {
			absent = append(absent, listed.Name)
		}
	}
	if len(absent) < len(files) {
		absent = slices.DeleteFunc(absent, numbered.MatchString)
	}
	if strings.EqualFold(c.File.Name(), dictName) {
		absent = slices.DeleteFunc(m.Splits, func(split string) bool {
			return split != ".." && !strings.ContainsAny(split, `/\`) && folder.Sub(split).File(stateName) != nil
		})
	}
	switch {
	case len(absent) > 0:
		return fmt.Errorf("it lists %q, which is missing from the folder %s (%d missing in all)", absent[0], folder.Name(), len(absent))
	case m.Files != nil || m.Splits != nil:
		return format.NotData("a manifest of save_to_disk's (give its folder)")
	}
	return nil
}
