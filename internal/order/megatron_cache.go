package order

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"laltweb/internal/order/settings"
	"laltweb/internal/storage"
)

// A description is the file by which Megatron knows one dataset's cached
// indexes, or a blend's. Their names start with its MD5, which also covers the
// tokenizer's arguments, so it is matched by its fields instead.
type description struct {
	Path       string          `json:"dataset_path"`
	OldPath    string          `json:"path_prefix"`
	Requested  int64           `json:"num_samples"`
	IndexSplit string          `json:"index_split"`
	Seed       uint64          `json:"random_seed"`
	SeqLength  int64           `json:"sequence_length"`
	Split      string          `json:"split"`
	Members    []description   `json:"datasets"`
	Weights    []float64       `json:"weights"`
	Size       int64           `json:"size"`
	folder     *storage.Folder // Its indexes lie here, under names that start with stem.
	stem       string
}

// readDescriptions returns those of training splits in a folder, which may be nil.
func readDescriptions(folder *storage.Folder) (found []description, err error) {
	if folder == nil {
		return nil, nil
	}
	for _, name := range folder.Names() {
		stem, ok := strings.CutSuffix(name, "description.txt")
		if !ok || strings.HasSuffix(stem, "-valid-") || strings.HasSuffix(stem, "-test-") {
			continue
		}
		d := description{folder: folder, stem: stem}
		text, err := folder.File(name).ReadAll(settings.MaxFileBytes)
		if storage.IsTransient(err) {
			return nil, err
		}
		if json.Unmarshal(text, &d) == nil && (d.IndexSplit == "train" || len(d.Members) > 0 && d.Members[0].IndexSplit == "train") {
			found = append(found, d)
		}
	}
	return found, nil
}

// likeness says how surely a description is of the file at a prefix: by the
// number of path elements in which their ends agree, as data gets moved. It is
// math.MaxInt if one path ends with all of the other.
func (d description) likeness(prefix string) int {
	elements := func(name string) []string {
		return strings.Split(strings.TrimLeft(path.Clean(filepath.ToSlash(name)), "./"), "/")
	}
	a, b := elements(cmp.Or(d.Path, d.OldPath)), elements(prefix)
	for shared := range min(len(a), len(b)) {
		if a[len(a)-1-shared] != b[len(b)-1-shared] {
			return shared
		}
	}
	return math.MaxInt
}

// difference names a setting in which a description is not of a member, or returns "".
func (m *megatron) difference(d description, member *packedStream) string {
	shares, _ := parseSplit(d.Split)
	switch {
	case d.Seed != m.seed:
		return fmt.Sprintf("seed %d, not %d", d.Seed, m.seed)
	case d.SeqLength != m.seqLength:
		return fmt.Sprintf("seq_length %d, not %d", d.SeqLength, m.seqLength)
	case d.Requested != member.requested:
		return fmt.Sprintf("%d samples asked for, not %d", d.Requested, member.requested)
	case m.shares != nil && !slices.Equal(shares, m.shares) || m.shares == nil && d.Split != "":
		return fmt.Sprintf("split %.40q", d.Split)
	}
	return ""
}

// A megatronCache finds a run's cached indexes, and notes what became of them.
type megatronCache struct {
	*megatron
	cacheReport
	// shared are the descriptions in data_cache_path.
	shared []description
}

func (m *megatron) openCache(b *builder) (c *megatronCache, err error) {
	c = &megatronCache{megatron: m}
	if m.cacheFolder != "" {
		c.shared, err = readDescriptions(b.folder(m.cacheFolder))
	}
	return c, err
}

func (c *megatronCache) useForMembers(b *builder, members []*packedStream) (err error) {
	if c.preCore() {
		return c.useIndexMaps(b, &c.cacheReport, members, func(int) string { return "train" })
	}
	for i, member := range members {
		candidates := c.shared
		if c.cacheFolder == "" {
			beside := strings.TrimSuffix(member.file.shard().Files[0].Path(), ".bin") + "/cache/GPTDataset_indices"
			if candidates, err = readDescriptions(b.folder(beside)); err != nil {
				return err
			}
		}
		d, likeness, difference := c.closest(candidates, i, member)
		if likeness == 0 {
			continue
		} else if difference != "" {
			c.foreign = append(c.foreign, fmt.Sprintf("%s (%s)", member.file.Dataset, difference))
			continue
		}
		files := packedFiles{d.folder, d.stem + "document_index.npy", d.stem + "sample_index.npy", d.stem + "shuffle_index.npy"}
		cached, differs, err := member.following(b, files)
		if likeness < math.MaxInt && (errors.Is(err, errStale) || err == nil && cached.total != member.total) {
			continue // They are of another file of the same name.
		} else if err == nil {
			*member = cached
		}
		if err := c.add(b, member.file.Dataset, differs, err); err != nil {
			return err
		}
	}
	return nil
}

func (c *megatronCache) useForBlend(b *builder, mix *blend) error {
	if mix.memberAt == nil {
		return nil
	}
	i := slices.IndexFunc(c.shared, func(d description) bool { return c.describesBlend(d, mix) })
	if i < 0 {
		b.assume("a trainer built for x86, as one built for Arm may break near ties in the blend otherwise")
		return nil
	}
	differs, err := mix.adopt(b, c.shared[i])
	return c.add(b, "the blend", differs, err)
}

// closest returns the description that is most like member i's, and how it differs in its settings.
func (m *megatron) closest(candidates []description, i int, member *packedStream) (best description, likeness int, difference string) {
	for _, d := range candidates {
		like := d.likeness(m.prefixes[i])
		if d.Members != nil || like < max(likeness, 1) {
			continue
		}
		if differs := m.difference(d, member); like > likeness || difference != "" && differs == "" {
			best, likeness, difference = d, like, differs
		}
	}
	return best, likeness, difference
}

func (m *megatron) describesBlend(d description, mix *blend) bool {
	if d.Size != mix.length || len(d.Members) != len(mix.members) || len(d.Weights) != len(mix.weights) {
		return false
	}
	for i, member := range d.Members {
		if member.likeness(m.prefixes[i]) == 0 || m.difference(member, mix.members[i]) != "" || math.Abs(d.Weights[i]-mix.weights[i]) > 1e-12 {
			return false
		}
	}
	return true
}

// adopt makes a blend follow its cached indexes, and reports whether they differ from what the settings gave.
func (m *blend) adopt(b *builder, d description) (differs bool, err error) {
	members, membersErr := openArray(d.folder, d.stem+"dataset_index.npy")
	items, itemsErr := openArray(d.folder, d.stem+"dataset_sample_index.npy")
	if err := errors.Join(membersErr, itemsErr); err != nil {
		return false, err
	}
	memberAt, membersErr := load[uint16](b.ctx, members, int64(len(m.memberAt)), int64(len(m.members)))
	itemAt, itemsErr := load[uint32](b.ctx, items, int64(len(m.itemAt)), maxItems)
	if err := errors.Join(membersErr, itemsErr); err != nil {
		return false, err
	}
	differs = !slices.Equal(memberAt, m.memberAt) || !slices.Equal(itemAt, m.itemAt)
	m.memberAt, m.itemAt = memberAt, itemAt
	return differs, nil
}
