package discover

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"laltweb/internal/format"
	"laltweb/internal/storage"
)

// otherData are the extensions of data that laltweb does not read, or not without being told to.
var otherData = []string{
	".idx", ".dat", ".tokens", ".u16", ".u32", ".memmap", ".mmap", ".npz", ".pkl", ".pickle", ".h5", ".hdf5",
	".tfrecord", ".tfrecords", ".array_record", ".avro", ".orc", ".lance", ".feather", ".lalt", ".lalt16",
	".tar", ".zip", ".gz", ".zst", ".zstd", ".bz2", ".xz", ".lz4",
}

const (
	// maxWatchedUnrelated bounds the unrelated files that are polled, in case they are data in the making.
	maxWatchedUnrelated = 128
	// A file's first line is taken to be complete once it has longLine bytes.
	longLine = 1 << 20
)

// PassedOver is a file that may hold data, and that is in no dataset.
type PassedOver struct {
	// Path starts at the folder that the user gave.
	Path   string `json:"path"`
	Reason string `json:"reason"`

	// file is nil once the search is over.
	file   *storage.File
	source *Source
}

type unrelatedFile struct {
	*storage.File
	// head, if set, is the bytes that settle that it is no data, whatever follows them.
	head []byte
}

func (r *searcher) passOver(source *Source, root *storage.Folder, file *storage.File, reason error) {
	if r.Only != Tensors {
		text := strings.TrimPrefix(reason.Error(), file.Name()+": ")
		r.found.PassedOver = append(r.found.PassedOver, PassedOver{Path: pathFrom(root, file.Path()), Reason: text, file: file, source: source})
	}
}

func (r *searcher) passOverUnread(source *Source, root *storage.Folder, file *storage.File, err error) {
	r.found.Unread = append(r.found.Unread, err)
	r.passOver(source, root, file, err)
}

// noteOther deals with a file in a folder that no format takes.
func (r *searcher) noteOther(source *Source, c *format.Candidate, reason error) {
	name := c.File.Name()
	switch {
	case errors.Is(reason, errTokenizer) || isManifest(name):
		c.File.Watch()
		return
	case hasExtension(name, usuallyData):
		c.File.Watch()
	case len(c.Head) < format.HeadSize:
		r.unrelated = append(r.unrelated, unrelatedFile{File: c.File})
	default:
		r.unrelated = append(r.unrelated, unrelatedFile{c.File, c.Head})
	}
	if !errors.Is(reason, errUnknownFormat) || hasExtension(name, otherData) {
		r.passOver(source, c.Root, c.File, reason)
	}
}

// keepOrPassOver has a shard's file watched, and with a reason, notes that it is in no dataset.
func (r *searcher) keepOrPassOver(shard *foundShard, reason error) {
	file := shard.Files[0]
	// Lines that follow cannot give ids to a log whose first line has none.
	if reason != nil && shard.head != nil && (bytes.Contains(shard.head, []byte("}\n")) || file.Size() > longLine) {
		r.unrelated = append(r.unrelated, unrelatedFile{file, shard.head})
	} else {
		file.Watch()
	}
	if storage.IsReadError(reason) {
		r.passOverUnread(shard.source, shard.root, file, shard.Err)
	} else if reason != nil {
		r.passOver(shard.source, shard.root, file, reason)
	}
}

// watchNewestUnrelated keeps a large tree from costing a poll of each file.
func (r *searcher) watchNewestUnrelated() {
	slices.SortFunc(r.unrelated, func(a, b unrelatedFile) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range r.unrelated[:min(len(r.unrelated), maxWatchedUnrelated)] {
		if file.head == nil {
			file.Watch()
		} else {
			file.WatchHead(file.head)
		}
	}
}

// settlePassedOver puts the lists in order, and drops the files that a dataset or a model does read, such as labels.
func (r *searcher) settlePassedOver() {
	slices.SortStableFunc(r.found.Tensors, func(a, b *TensorFile) int { return compareFiles(a.File, b.File) })
	seen := map[*storage.File]bool{}
	for _, g := range r.found.Groups {
		for _, m := range g.Members {
			for _, file := range m.Files {
				seen[file] = true
			}
		}
	}
	for _, f := range r.found.Tensors {
		for _, file := range f.Parts {
			seen[file] = true
		}
	}
	slices.SortStableFunc(r.found.PassedOver, func(a, b PassedOver) int { return compareFiles(a.file, b.file) })
	r.found.PassedOver = slices.DeleteFunc(r.found.PassedOver, func(p PassedOver) bool {
		defer func() { seen[p.file] = true }()
		return seen[p.file]
	})
}
