package order

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// useIndexMaps makes each member follow the indexes that GPT-NeoX, or Megatron
// before its core, cached beside its file. Their names hold the settings:
//
//	PREFIX_train_0_indexmap_590ns_64sl_1234s_packedpi_ac_doc_idx.npy
//
// Older versions leave out packedpi_ac. Role gives the part such as train_0.
func (p packer) useIndexMaps(b *builder, report *cacheReport, members []*packedStream, role func(i int) string) error {
	for i, member := range members {
		tokens := member.file.shard().Files[0]
		folder := b.folder(tokens.Folder().Path())
		if folder == nil {
			continue
		}
		requested := "None"
		if member.requested > 0 {
			requested = strconv.FormatInt(member.requested, 10)
		}
		family := fmt.Sprintf("%s_%s_indexmap_", strings.TrimSuffix(tokens.Name(), ".bin"), role(i))
		stem := fmt.Sprintf("%s%sns_%dsl_%ds_", family, requested, p.seqLength, p.seed)
		if folder.File(stem+"packedpi_ac_doc_idx.npy") != nil {
			stem += "packedpi_ac_"
		} else if folder.File(stem+"doc_idx.npy") == nil {
			if slices.ContainsFunc(folder.Names(), func(name string) bool { return strings.HasPrefix(name, family) }) {
				report.foreign = append(report.foreign, member.file.Dataset)
			}
			continue
		}
		cached, differs, err := member.following(b, packedFiles{folder, stem + "doc_idx.npy", stem + "sample_idx.npy", stem + "shuffle_idx.npy"})
		if err == nil {
			*member = cached
		}
		if err := report.add(b, member.file.Dataset, differs, err); err != nil {
			return err
		}
	}
	return nil
}
