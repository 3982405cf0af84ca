package safetensors

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// IsIndex reports whether a file's name is that of a sharded model's index.
func IsIndex(fileName string) bool { return strings.HasSuffix(strings.ToLower(fileName), indexSuffix) }

// readIndex lists a sharded model shard by shard. The tensors of a shard that
// cannot be read are still listed, each with the reason.
func readIndex(file *storage.File) *tensor.Store {
	store := &tensor.Store{Format: name}
	var weightMap map[string]string
	if weightMap, store.Damage = readWeightMap(file); store.Damage != nil {
		return store
	}
	byShard := map[string][]string{}
	for key, shard := range weightMap {
		byShard[shard] = append(byShard[shard], key)
	}
	for _, shard := range slices.Sorted(maps.Keys(byShard)) {
		var tensors []*tensor.Tensor
		part, err := findShard(file, shard)
		if err == nil {
			store.Parts = append(store.Parts, part)
			tensors, err = readHeader(part)
		}
		for _, t := range tensors {
			if listed, ok := weightMap[t.Name]; ok && listed == shard {
				t.External = true
				store.Tensors = append(store.Tensors, t)
				delete(weightMap, t.Name)
			}
		}
		if err == nil {
			err = fmt.Errorf("the index puts it in %.200q, which does not have it", shard)
		}
		for _, key := range slices.Sorted(slices.Values(byShard[shard])) {
			if _, missing := weightMap[key]; missing {
				store.Tensors = append(store.Tensors, &tensor.Tensor{Name: key, External: true, Err: err})
			}
		}
	}
	return store
}

func readWeightMap(file *storage.File) (map[string]string, error) {
	data, err := file.ReadText(maxHeader)
	if err != nil {
		return nil, err
	}
	var index struct {
		WeightMap map[string]string `json:"weight_map"`
	}
	switch err := json.Unmarshal(data, &index); {
	case err != nil:
		return nil, fmt.Errorf("%s is not an index of shards: %w", file.Name(), err)
	case index.WeightMap == nil:
		return nil, fmt.Errorf("%s has no weight_map", file.Name())
	case len(index.WeightMap) > tensor.MaxTensors:
		return nil, fmt.Errorf("%s has %d tensors, over the limit of %d", file.Name(), len(index.WeightMap), tensor.MaxTensors)
	}
	return index.WeightMap, nil
}

// findShard returns a file that the index names. It lets a shard beside the index be a link to anywhere, as in Hugging
// Face's cache: a search of the folder would serve it too.
func findShard(index *storage.File, shard string) (*storage.File, error) {
	folder := index.Folder()
	if file := folder.File(shard); file != nil && strings.HasSuffix(strings.ToLower(shard), "."+name) {
		return file, nil
	}
	file, err := folder.Inside(shard, index)
	if err != nil {
		return nil, fmt.Errorf("shard %w", err)
	}
	return file, nil
}
