package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding"

	"laltweb/internal/dataset"
)

type document struct {
	IDs  []int32 `parquet:"input_ids,list"`
	Text *string `parquet:"text,optional"`
}

// longDocuments have over 8 MiB of different texts. Some are null, empty, repeated or longer than a segment.
func longDocuments() []document {
	random, rows := rand.New(rand.NewPCG(3, 4)), make([]document, 1500)
	for i := range rows {
		text := strings.Repeat(fmt.Sprintf("<%04d>", i), random.IntN(3000))
		rows[i] = document{[]int32{int32(i)}, &text}
		switch kind := random.IntN(10); {
		case i%500 == 7:
			text = strings.Repeat(fmt.Sprintf("<%04d>", i), segmentSize/2)
		case kind == 0:
			rows[i].Text = nil
		case kind == 1:
			text = ""
		case kind == 2 || i/20 == 30:
			rows[i].Text = rows[random.IntN(i+1)].Text
		case i/20 == 40:
			rows[i].Text = rows[7].Text
		}
	}
	return rows
}

func inOnePage(t *testing.T, rows []document, values encoding.Encoding, codec compress.Codec, version int) []byte {
	t.Helper()
	schema := parquet.NewSchema("test", parquet.Group{
		"input_ids": parquet.List(parquet.Int(32)), "text": parquet.Optional(parquet.Encoded(parquet.String(), values)),
	})
	var out bytes.Buffer
	w := parquet.NewGenericWriter[document](&out, schema, parquet.PageBufferSize(1<<27), parquet.Compression(codec),
		parquet.DataPageVersion(version), parquet.SkipPageBounds("text"), parquet.SkipPageStatistics("text"))
	if _, err := w.Write(rows); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func compareTexts(t *testing.T, shard *dataset.Shard, run dataset.Run, want []document) error {
	t.Helper()
	row := run.First
	err := shard.Records(t.Context(), run, []string{"text"}, func(batch arrow.RecordBatch) error {
		got := batch.Column(0).(*array.String)
		for i := range got.Len() {
			if text := want[row].Text; got.IsNull(i) != (text == nil) || text != nil && got.Value(i) != *text {
				t.Fatalf("row %d is wrong", row)
			}
			row++
		}
		return nil
	})
	if err == nil && row != run.End {
		t.Errorf("the rows %v end at %d", run, row)
	}
	return err
}

func TestLargePagesOfText(t *testing.T) {
	rows := longDocuments()
	for _, values := range []encoding.Encoding{&parquet.Plain, &parquet.RLEDictionary} {
		for i, codec := range []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Zstd, &parquet.Lz4Raw} {
			t.Run(fmt.Sprint(values, " ", codec), func(t *testing.T) {
				d, err := files.Open(t, inOnePage(t, rows, values, codec, 1+i%2), "")
				if err != nil {
					t.Fatal(err)
				}
				random, n := rand.New(rand.NewPCG(5, 6)), int64(len(rows))
				var runs []dataset.Run
				for range 30 {
					first := random.Int64N(n)
					runs = append(runs, dataset.Run{First: first, End: min(first+1+random.Int64N(40), n)})
				}
				for _, run := range append(runs, dataset.Run{End: n}) {
					if err := compareTexts(t, d.Shards[0], run, rows); err != nil {
						t.Fatal(err)
					}
				}
			})
		}
	}
}

func TestLargePageOfTextWithAWrongLength(t *testing.T) {
	rows := longDocuments()
	file := inOnePage(t, rows, &parquet.Plain, &parquet.Uncompressed, 1)
	at := bytes.Index(file, []byte("<1007>")) - 4
	damaged := slices.Concat(file[:at], binary.LittleEndian.AppendUint32(nil, 1<<31), file[at+4:])
	d, err := files.Open(t, withoutChecksums(t, damaged), "")
	if err != nil {
		t.Fatal(err)
	}
	if err := compareTexts(t, d.Shards[0], dataset.Run{End: 1000}, rows); err != nil {
		t.Errorf("the rows before the damage: %v", err)
	}
	if err := compareTexts(t, d.Shards[0], dataset.Run{First: 1400, End: 1401}, rows); err == nil || !strings.Contains(err.Error(), "corrupt after") {
		t.Errorf("a row after the damage: %v", err)
	}
}
