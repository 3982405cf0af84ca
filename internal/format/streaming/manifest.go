package streaming

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"laltweb/internal/format"
	"laltweb/internal/format/rows"
	"laltweb/internal/format/rowwise"
	"laltweb/internal/storage"
)

const (
	indexName = "index.json"
	// maxIndexSize is enough for half a million shards.
	maxIndexSize = 256 << 20
)

// IsManifest reports whether [Probe] wants to see a JSON file of this name.
func IsManifest(name string) bool { return strings.EqualFold(name, indexName) }

// AwaitsManifest reports whether a name is one that the writers give the files of a set, whose index.json they write last.
func AwaitsManifest(name string) bool {
	name = strings.ToLower(name)
	return name == indexName || chunkName.MatchString(name) || strings.HasPrefix(name, "shard.") && mdsName.MatchString(name)
}

// A manifest is an index.json of either format.
type manifest struct {
	format.Manifest
	format string
	// entries has each file that is listed and present. That of a shard's other copy is nil.
	entries map[*storage.File]*entry
}

// An entry is what is known of a shard before it is read.
type entry struct {
	place       int
	compression string
	// rows and size are the claimed counts, or -1. size is that of a compressed file.
	rows, size int64
	// describe returns the schema that key identifies.
	describe func(*shard) (*schema, error)
	key      string
	// refusal is set for a shard that is not to be read.
	refusal error
}

// readManifest returns nil for a folder that has no index.json of these formats.
func readManifest(c *format.Candidate, folder *storage.Folder) (*manifest, error) {
	file := folder.File(indexName)
	if file == nil {
		return nil, nil
	}
	return format.PerFolder(&format.Candidate{File: file, Shared: c.Shared}, indexName, func() (*manifest, error) {
		data, err := file.ReadText(maxIndexSize)
		if err != nil {
			return nil, err
		}
		var index struct {
			Shards []mdsShard
			Chunks []litdataChunk
			Config *litdataConfig
		}
		if err := json.Unmarshal(data, &index); err != nil {
			return nil, fmt.Errorf("%s is not as MDS or litdata writes it: %w", file.Name(), err)
		}
		m := &manifest{Manifest: format.Manifest{File: file}, entries: map[*storage.File]*entry{}}
		switch {
		case len(index.Shards) > 0 && index.Shards[0].RawData.Basename != "":
			return m, m.addMDS(index.Shards)
		case len(index.Chunks) > 0 && index.Config != nil && index.Config.ItemLoader != "ParquetLoader":
			m.addLitdata(index.Chunks, index.Config)
			return m, nil
		}
		return nil, nil
	})
}

// find returns a listed file, or nil. Names are only compared with those in the folders below, so none leads outside.
func (m *manifest) find(relative string) *storage.File {
	if !filepath.IsLocal(relative) {
		return nil
	}
	folder := m.File.Folder()
	dir, name := path.Split(path.Clean(relative))
	for part := range strings.FieldsFuncSeq(dir, func(r rune) bool { return r == '/' }) {
		folder = folder.Sub(part)
	}
	return folder.File(name)
}

// add lists a shard, which is missing if file is nil.
func (m *manifest) add(name string, file *storage.File, e entry) {
	if file == nil {
		m.Missing = append(m.Missing, fmt.Sprintf("%.200s, which %s lists, is missing", name, m.File.Name()))
	} else if m.entries[file] == nil {
		e.place, m.entries[file], m.Shards = len(m.Shards), &e, append(m.Shards, file)
	}
}

func keyOf(description any) string {
	encoded, _ := json.Marshal(description) // It was read from JSON.
	return fmt.Sprintf(" %x", xxh3.Hash(encoded))
}

// manifestOf returns the outermost manifest within the search that lists a file,
// as a merged index repeats those of its folders. Failing that, it returns the one beside the file.
func manifestOf(c *format.Candidate) (*manifest, error) {
	folder := c.File.Folder()
	found, err := readManifest(c, folder)
	for c.Root != nil && folder != c.Root && folder != folder.Parent() {
		folder = folder.Parent()
		outer, outerErr := readManifest(c, folder)
		if storage.IsReadError(outerErr) {
			return nil, outerErr
		} else if outer != nil && outerErr == nil && outer.lists(c.File) {
			found, err = outer, nil
		}
	}
	return found, err
}

func (m *manifest) lists(file *storage.File) bool {
	_, listed := m.entries[file]
	return listed
}

// Probe takes the shards that an index.json lists, and an MDS shard that has none.
func Probe(c *format.Candidate) (*format.Header, error) {
	if IsManifest(c.File.Name()) {
		return nil, checkManifest(c)
	}
	mds, chunk := mdsName.FindStringSubmatch(strings.ToLower(c.File.Name())), chunkName.MatchString(c.File.Name())
	if mds == nil && !chunk {
		return nil, nil
	}
	m, err := manifestOf(c)
	switch {
	case err != nil:
		return nil, err
	case m != nil && m.entries[c.File] != nil:
		e := m.entries[c.File]
		header := newHeader(c, m.format, e)
		header.Listing = format.Listing{Manifest: &m.Manifest, Place: e.place, Entry: fmt.Sprint(e.key, e.compression, e.rows, e.size)}
		return header, nil
	case mds != nil && (c.Named || m == nil && (mds[1] == "" || c.Sibling("") == nil)):
		return newHeader(c, "mds", &entry{compression: mds[1], rows: -1, size: -1, describe: describeUnlistedMDS}), nil
	case m == nil && mds != nil, m != nil && m.lists(c.File):
		return nil, format.NotData("another copy of a shard, compressed or unpacked")
	case m != nil:
		return nil, format.NotData("a shard that " + indexName + " does not list")
	case startsWithOffsets(c.Head) || strings.Contains(c.File.Name(), ".zstd."):
		return nil, fmt.Errorf("it is a litdata chunk, but %s, which has its types, is missing; the writer was probably interrupted", indexName)
	}
	return nil, nil
}

// checkManifest fails on an index.json none of whose shards are there. Other programs use the
// name too, so one that does not parse is let be unless it is a merged one that was cut.
func checkManifest(c *format.Candidate) error {
	switch m, err := readManifest(c, c.File.Folder()); {
	case storage.IsReadError(err) || m != nil && err != nil:
		return err
	case isCutMergedIndex(c, err):
		return errors.New("it should join the sets in the sub-folders, but is cut short or corrupt; merge their indexes again")
	case m == nil:
		return nil
	case len(m.Shards) == 0:
		return fmt.Errorf("%s (%d missing in all)", m.Missing[0], len(m.Missing))
	}
	return format.NotData("the index of an MDS or litdata set (give its folder)")
}

// isCutMergedIndex reports whether an index.json that gave err lies above sets, with no index above to stand
// for it. One that lies beside shards needs no report of its own, as they fail with its error.
func isCutMergedIndex(c *format.Candidate, err error) bool {
	hasManifest := func(folder *storage.Folder) bool {
		m, err := readManifest(c, folder)
		return m != nil && err == nil
	}
	folder := c.File.Folder()
	if _, isCut := errors.AsType[*json.SyntaxError](err); !isCut || !slices.ContainsFunc(folder.Subfolders(), hasManifest) {
		return false
	}
	for c.Root != nil && folder != c.Root && folder != folder.Parent() {
		if folder = folder.Parent(); hasManifest(folder) {
			return false
		}
	}
	return true
}

// newHeader leaves a shard's faults to its reader, so that it stays in its dataset.
func newHeader(c *format.Candidate, name string, e *entry) *format.Header {
	decode, err := rowwise.Decoder(e.compression)
	if decode == nil || strings.HasPrefix(string(c.Head), "version ") {
		err = cmp.Or(err, storage.CheckNotPlaceholder("it", c.Head))
	}
	claims := map[string]any{"compression": cmp.Or(e.compression, "none")}
	if e.rows >= 0 {
		claims["n_samples"] = e.rows
	}
	reader := rows.Reader{Table: newShard(rowwise.Open(c.File, decode), e, cmp.Or(e.refusal, err))}
	return &format.Header{Format: name, Files: []*storage.File{c.File}, Claims: claims, Reader: reader}
}
