package rows

import (
	"laltweb/internal/dataset"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// realigned returns a shifted mask with each entry moved on to the token that it
// governs. Nothing governs an example's first token, so that is not trained.
func realigned(layout *dataset.Layout, mask dataset.Column) dataset.Column {
	size := int64(mask.DType.Size())
	return dataset.Column{DType: mask.DType, Source: derived(func(ranges []storage.Range, fetch fetcher) error {
		earlier := make([]storage.Range, 0, len(ranges))
		for _, r := range ranges {
			if skip := max(size-r.Offset, 0); int64(len(r.Dst)) > skip {
				earlier = append(earlier, storage.Range{Offset: r.Offset + skip - size, Dst: r.Dst[skip:]})
			}
		}
		if err := fetch(mask, earlier); err != nil {
			return err
		}
		for _, r := range ranges {
			if len(r.Dst) == 0 {
				continue
			}
			if r.Offset == 0 {
				clear(r.Dst[:size])
			}
			for start := range layout.ExampleStarts(r.Offset/size, (r.Offset+int64(len(r.Dst)))/size) {
				clear(r.Dst[start*size-r.Offset:][:size])
			}
		}
		return nil
	})}
}

// intersected returns the mask that is 1 where all of the masks are. A value
// other than 0 and 1 comes through, so that the scan can report it.
func intersected(masks []dataset.Column) dataset.Column {
	if len(masks) == 1 {
		return masks[0]
	}
	const size = 4
	return dataset.Column{DType: tensor.Int32, Source: derived(func(ranges []storage.Range, fetch fetcher) error {
		var next []int32
		for k, mask := range masks {
			err := fetchMatching(mask, ranges, size, fetch, func(dst, stored []byte) {
				next = tensor.Resize(next, len(dst)/size)
				if tensor.Convert(next, mask.DType, stored); k == 0 {
					copy(dst, tensor.Bytes(next))
					return
				}
				values := tensor.Cast[int32](dst)
				for i, value := range next {
					if value != 1 && uint32(values[i]) <= 1 {
						values[i] = value
					}
				}
			})
			if err != nil {
				return err
			}
		}
		return nil
	})}
}
