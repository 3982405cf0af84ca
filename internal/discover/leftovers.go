package discover

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"laltweb/internal/format"
	"laltweb/internal/storage"
)

const (
	deltaLog = "_delta_log"
	// maxDeltaCommit is enough for a commit of a million files.
	maxDeltaCommit = 1 << 30
)

// housekeeping are the names under which Spark, Delta Lake and Dask keep what is not the table's rows.
var housekeeping = []string{"_temporary", deltaLog, "_change_data", "_spark_metadata", "_metadata", "_common_metadata"}

// dropLeftovers passes over the files that their writer does not count among a table's rows, and returns the rest.
func (r *searcher) dropLeftovers(source *Source, match storage.Match) []storage.Entry {
	removed := map[storage.Entry]bool{}
	for _, e := range match.Entries {
		if e.Folder.Name() != deltaLog || path.Ext(e.Name) != ".json" {
			continue
		}
		commit := e.Folder.File(e.Name)
		if err := replayCommit(commit, removed); err != nil {
			r.passOverUnread(source, match.Root, commit, fmt.Errorf("the files that it removes from the Delta table are not known: %w", err))
		}
	}
	return slices.DeleteFunc(match.Entries, func(e storage.Entry) bool {
		var reason format.NotData
		for name := range strings.SplitSeq(pathFrom(match.Root, e.Folder.Path()+"/"+e.Name), "/") {
			if slices.Contains(housekeeping, name) {
				reason = format.NotData("part of its writer's " + name)
			}
		}
		if removed[e] {
			reason = "a file of an earlier version, which " + deltaLog + " has removed"
		}
		if reason != "" && hasExtension(e.Name, usuallyData) {
			r.passOver(source, match.Root, e.Folder.Peek(e.Name), reason)
		}
		return reason != ""
	})
}

// replayCommit notes the files that a commit removes from a Delta table, or
// adds again. They stay in its folders until it is vacuumed.
func replayCommit(commit *storage.File, removed map[storage.Entry]bool) error {
	entryAt := func(relative string) storage.Entry {
		parts := strings.Split(unescape(relative), "/")
		folder := commit.Folder().Parent()
		for _, name := range parts[:len(parts)-1] {
			folder = folder.Sub(name)
		}
		return storage.Entry{Folder: folder, Name: parts[len(parts)-1]}
	}
	data, err := commit.ReadAll(maxDeltaCommit)
	for actions := json.NewDecoder(bytes.NewReader(data)); err == nil && actions.More(); {
		var action struct{ Add, Remove *struct{ Path string } }
		if err = actions.Decode(&action); action.Remove != nil {
			removed[entryAt(action.Remove.Path)] = true
		} else if action.Add != nil {
			delete(removed, entryAt(action.Add.Path))
		}
	}
	return err
}
