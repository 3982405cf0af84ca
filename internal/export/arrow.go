package export

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"regexp"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/zeebo/xxh3"

	"laltweb/internal/tensor"
)

// arrowFormat is a folder as Hugging Face's save_to_disk writes it.
var arrowFormat = &format{
	name: "arrow", holds: holdsColumns, prepare: prepareTable, files: arrowFiles,
	related: func(_ shardName, name string) bool { return savedArrowFile.MatchString(name) },
}

// savedArrowFile matches a shard, and the results of map and filter that datasets keeps beside it.
var savedArrowFile = regexp.MustCompile(`^(data-\d+-of-\d+|cache-\w+)\.arrow$`)

func arrowShardName(i, n int) string { return "data" + shardNumber(i, n) + ".arrow" }

func arrowFiles(s *outputShard) []File {
	files := []File{{Name: arrowShardName(s.number, len(s.shards)), readsTokens: s.tokens, Write: s.writeArrow}}
	if s.number == len(s.shards)-1 {
		// datasets takes the features from the shards' schema.
		files = append(files, textFile("dataset_info.json", "{}\n"), textFile("state.json", s.savedState()))
	}
	return files
}

func (s *outputShard) writeArrow(ctx context.Context, out io.Writer) error {
	buffered := bufio.NewWriterSize(out, writeBufferSize)
	stream := ipc.NewWriter(buffered, ipc.WithSchema(s.rows.schema))
	if err := s.writeBatches(ctx, stream.Write); err != nil {
		return err
	}
	return cmp.Or(stream.Close(), buffered.Flush())
}

func (p *Plan) savedState() string {
	var files []map[string]string
	for i := range p.shards {
		files = append(files, map[string]string{"filename": arrowShardName(i, len(p.shards))})
	}
	state, _ := json.MarshalIndent(map[string]any{ // It has only plain values.
		"_data_files": files, "_fingerprint": p.fingerprint(), "_split": nil,
		"_format_columns": nil, "_format_kwargs": struct{}{}, "_format_type": nil, "_output_all_columns": false,
	}, "", "  ")
	return string(state) + "\n"
}

// fingerprint differs for different contents, as datasets caches the results of map by it.
func (p *Plan) fingerprint() string {
	hash := xxh3.New()
	fmt.Fprint(hash, p.Options)
	for _, shard := range p.Data.Shards {
		fmt.Fprint(hash, shard.Key)
	}
	if p.Selection != nil {
		_, _ = hash.Write(tensor.Bytes(p.Selection.Bitmap()))
	}
	return fmt.Sprintf("%016x", hash.Sum64())
}
