package discover

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"laltweb/internal/format"
	"laltweb/internal/format/arrow"
	"laltweb/internal/format/jsonl"
	"laltweb/internal/format/safetensors"
	"laltweb/internal/format/streaming"
	"laltweb/internal/pool"
	"laltweb/internal/storage"
	"laltweb/internal/vocab"
)

// neverData are the extensions that a search passes over unopened.
var neverData = []string{
	".txt", ".md", ".log", ".out", ".err", ".yaml", ".yml", ".toml", ".csv", ".tsv", ".html", ".xml", ".css", ".pdf",
	".py", ".pyc", ".ipynb", ".sh", ".go", ".c", ".h", ".cc", ".cpp", ".cu", ".rs", ".java", ".js", ".o", ".so",
	".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".bmp", ".tif", ".tiff",
	".wav", ".mp3", ".flac", ".ogg", ".opus", ".m4a", ".mp4", ".mkv", ".webm", ".avi", ".mov",
	".lock", ".tmp", ".laltweb",
}

// usuallyData are the extensions of files that count as a failed dataset when
// they cannot be read. Any other may well be a sidecar, or somebody's notes.
var usuallyData = []string{".bin", ".lalt", ".ds", ".npy", ".arrow", ".parquet", ".mds"}

// maxJSONFiles bounds the .json files in which a search looks for lines of ids.
const maxJSONFiles = 2000

const (
	errTokenizer     = format.NotData("a tokenizer (give it to --tokenizer)")
	errUnknownFormat = format.NotData("in no format that laltweb knows")
)

// A foundShard is a recognised file and how it was reached.
type foundShard struct {
	format.Member
	source *Source
	// root is the folder at which the search began.
	root *storage.Folder
	// via is the file that was probed, which may be a sidecar.
	via  *storage.File
	name fileName
	// named is set when the user named this very file.
	named bool
	// headerless is set when only the last probe took it.
	headerless bool
	// head is the first bytes of a file that may turn out to be a log.
	head []byte
}

// mayBeData is false for a file that cannot be read, and that nothing marks as data.
func (s *foundShard) mayBeData() bool {
	return s.named || !storage.IsReadError(s.Err) || hasExtension(s.Files[0].Name(), usuallyData)
}

func hasExtension(name string, extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

// isManifest reports whether a probe wants to see a JSON file of this name.
func isManifest(name string) bool {
	return arrow.IsManifest(name) || safetensors.IsIndex(name) || streaming.IsManifest(name)
}

// probeAll looks at each file that a source matches.
func (r *searcher) probeAll(source *Source, match storage.Match) {
	entries := match.Entries
	if match.Named == nil {
		entries = slices.DeleteFunc(r.dropLeftovers(source, match), func(e storage.Entry) bool { return hasExtension(e.Name, neverData) })
		entries = r.limitJSON(source, match, entries)
	}
	earlier := len(r.shards)
	inParallel(len(entries), func(i int) {
		c := &format.Candidate{File: match.Named, Named: match.Named != nil, Root: match.Root, Shared: &r.shared}
		if !c.Named {
			c.File = entries[i].Folder.Peek(entries[i].Name)
		}
		r.examine(source, c)
	})
	slices.SortFunc(r.shards[earlier:], func(a, b *foundShard) int { return compareFiles(a.via, b.via) })
	for _, folder := range match.Unlisted {
		if source.Name == "" {
			r.passOverUnread(source, match.Root, folder, folder.Check())
			continue
		}
		// The user's dataset lacks whatever is in there, so it must not pass for whole.
		member := format.Member{Header: &format.Header{Files: []*storage.File{folder}}, Path: folder.Name(), Err: folder.Check()}
		r.shards = append(r.shards, &foundShard{Member: member, source: source, root: match.Root, name: splitName(folder.Name()), named: true})
	}
}

// limitJSON leaves a search's .json files unopened if there are very many, as beside images.
func (r *searcher) limitJSON(source *Source, match storage.Match, entries []storage.Entry) []storage.Entry {
	isJSON := func(e storage.Entry) bool { return hasExtension(e.Name, []string{".json"}) && !isManifest(e.Name) }
	others := slices.DeleteFunc(slices.Clone(entries), isJSON)
	count := len(entries) - len(others)
	if count <= maxJSONFiles || match.Glob && strings.HasSuffix(source.Path, ".json") {
		return entries
	}
	first := entries[slices.IndexFunc(entries, isJSON)]
	r.passOver(source, match.Root, first.Folder.Peek(first.Name),
		fmt.Errorf("it is one of %d .json files, too many to look into; name those that hold ids with a glob that ends in .json", count))
	return others
}

// examine notes a file as a shard, as a tensor file, as both or as neither.
func (r *searcher) examine(source *Source, c *format.Candidate) {
	shard := probe(c)
	var tensors *TensorFile
	if r.Only != Datasets {
		tensors = probeTensors(c.File, c.Head, source)
	}
	if tensors != nil && shard.Err == nil && !tensors.Listable() {
		tensors = nil // NeMo's packed rows are an .npy, but no tensor.
	}
	_, notData := errors.AsType[format.NotData](shard.Err)

	r.mu.Lock()
	defer r.mu.Unlock()
	if tensors != nil {
		c.File.Watch()
		r.found.Tensors = append(r.found.Tensors, tensors)
	}
	switch {
	case notData && tensors != nil:
	case notData && !c.Named:
		r.noteOther(source, c, shard.Err)
	case r.Only == Tensors:
		c.File.Watch()
	default:
		shard.source, shard.root, shard.via, shard.named = source, c.Root, c.File, c.Named
		shard.Path, shard.name, shard.Partitions = pathFrom(c.Root, shard.Files[0].Path()), splitName(shard.TokenFile()), partitions(shard.Files[0])
		r.shards = append(r.shards, shard)
	}
}

// pathFrom returns a file's path as users see it.
func pathFrom(root *storage.Folder, path string) string {
	return strings.TrimLeft(filepath.ToSlash(strings.TrimPrefix(path, root.Path())), "/")
}

// probe tries each format. Where none takes the file, the shard has an error and only that file.
func probe(c *format.Candidate) *foundShard {
	shard := &foundShard{}
	err := pool.Recover(func() (err error) {
		if c.Head, err = c.File.Head(format.HeadSize); err != nil {
			return err
		}
		if vocab.IsTokenizerFile(c.File.Name(), c.Head) {
			return errTokenizer
		}
		for i, probe := range probes {
			if shard.Header, err = probe(c); shard.Header != nil || err != nil {
				shard.headerless = i == len(probes)-1
				return err
			}
		}
		return errUnknownFormat
	})
	if err != nil {
		shard.Member = format.Member{Header: &format.Header{Files: []*storage.File{c.File}}, Err: err}
	} else if c.File != shard.Files[0] {
		c.File.Watch() // It is a sidecar.
	}
	if shard.Format == jsonl.Name {
		shard.head = c.Head
	}
	return shard
}
