package benchmark

import (
	"bytes"
	"compress/gzip"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/parquet-go/parquet-go"

	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
)

const (
	first  = `How many sheep, if any, does the old farmer keep?`
	second = `Name the river; it runs through the capital of Peru`
)

func read(tb testing.TB, name, content string, wanted ...string) (*Benchmark, error) {
	file := storagetest.Memory(tb, map[string][]byte{name: []byte(content)}).File(name)
	return Read(tb.Context(), []*storage.File{file}, wanted, 1<<16)
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func parquetFile(t *testing.T) string {
	type answer struct {
		Text []string `parquet:"text,list"`
	}
	type row struct {
		ID      int64  `parquet:"id"`
		Q       string `parquet:"q"`
		Image   []byte `parquet:"image"`
		Answers answer `parquet:"a"`
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, []row{{1, first, []byte("png"), answer{[]string{"two"}}}, {2, second, nil, answer{[]string{"Rímac"}}}}); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func arrowFile(t testing.TB, text arrow.DataType) string {
	schema := arrow.NewSchema([]arrow.Field{{Name: "id", Type: arrow.PrimitiveTypes.Int64}, {Name: "q", Type: text}, {Name: "a", Type: arrow.ListOf(text)}}, nil)
	var file bytes.Buffer
	w := ipc.NewWriter(&file, ipc.WithSchema(schema))
	for _, row := range []string{`[{"id":1,"q":"` + first + `","a":["two"]}]`, `[{"id":2,"q":"` + second + `","a":["Rímac"]}]`} {
		batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(row))
		if err != nil {
			t.Fatal(err)
		} else if err := w.Write(batch); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestACutArrowFileIsRefused(t *testing.T) {
	whole := arrowFile(t, arrow.BinaryTypes.String)
	for size := range len(whole) {
		if got, err := read(t, "a.arrow", whole[:size]); err == nil && len(got.Items) < 2 {
			t.Errorf("%d of %d bytes give %q", size, len(whole), got.Items)
		}
	}
}

func TestEveryWayToSaveTheSameItems(t *testing.T) {
	fill := strings.NewReplacer("$1", first, "$2", second).Replace
	lines := fill(`{"id":1,"q":"$1","a":"two"}` + "\n\n" + `{"id":2,"q":"$2","a":"Rímac"}`)
	for name, content := range map[string]string{
		"plain.jsonl":     lines,
		"bom.jsonl":       "\uFEFF" + strings.ReplaceAll(lines, "\n", "\r\n"),
		"utf16.jsonl":     string(tensor.Bytes(utf16.Encode([]rune("\uFEFF" + lines)))),
		"packed.JSONL.gz": gzipped(lines),
		"lines.json":      lines,
		"nested.jsonl":    fill(`{"x":{"q":["$1"]},"a":{"text":["two"],"at":[3]}} {"m":[{"role":"system","q":"Be brief"},{"q":"$2"},{"a":"Rímac"}]}`),
		"list.jsonl":      fill(`[{"q":"$1","a":"two"},{"q":"$2","a":"Rímac"}]`),
		"list.json":       fill(`[{"q":"$1","a":"two"},{"q":"$2","a":"Rímac"}]`),
		"wrapped.json":    fill(`{"name":"quiz","tags":["x"],"examples":[{"q":"$1","a":"two"},{"q":"$2","a":"Rímac"}]}`),
		"keyed.json":      fill(`{"x7":{"q":"$1","a":"two"},"x3":{"q":"$2","a":"Rímac"}}`),
		"columns.json":    fill(`{"q":["$1","$2"],"a":["two","Rímac"]}`),
		"pandas.json":     fill(`{"q":{"0":"$1","1":"$2"},"a":{"0":"two","1":"Rímac"}}`),
		"plain.csv":       fill("q,a\n\"$1\",two\n$2,Rímac"),
		"excel.csv":       fill("\uFEFFThe quiz;\r\n;\r\n Q ;a\r\n$1;two\r\n;\r\n\"$2\";Rímac\r\n"),
		"mac.csv":         fill("q, a\r\"$1\", \"two\"\r$2, Rímac\r"),
		"tabs.tsv":        fill("q\ta\n$1\ttwo\n$2\tRímac\n"),
		"table.parquet":   parquetFile(t),
		"datasets.arrow":  arrowFile(t, arrow.BinaryTypes.String),
		"polars.feather":  arrowFile(t, arrow.BinaryTypes.StringView),
	} {
		t.Run(name, func(t *testing.T) {
			for _, test := range []struct {
				fields []string
				want   [][]string
			}{{nil, [][]string{{first, "two"}, {second, "Rímac"}}}, {[]string{"q"}, [][]string{{first}, {second}}}} {
				got, err := read(t, name, content, test.fields...)
				if err != nil || !slices.EqualFunc(got.Items, test.want, slices.Equal) {
					t.Errorf("fields %q: got %q, error %v", test.fields, got, err)
				}
			}
		})
	}
}

func TestNoRowIsLost(t *testing.T) {
	for name, content := range map[string]string{
		"lines.txt":      first + "\r\n \r\n" + second,
		"no_header.csv":  `"` + first + "\",A\n" + second + ",B\n",
		"one_column.csv": "question\n" + first + "\n" + second,
		"quotes.tsv":     "q\ta\n" + first + "\t\"two\" he said\n" + second + "\t\"\n",
		"strings.json":   `["` + first + `","` + second + `"]`,
		"two_lists.json": `{"a":[{"q":"` + first + `"}],"tags":["x"],"more":{"b":["` + second + `"]}}`,
		"keys.json":      `{"` + first + `":"two","` + second + `":["Rímac","Lima"]}`,
		"late.jsonl":     `{"q":"` + first + "\"}\n" + `{"q":"` + second + `","n":NaN}`,
		"python.jl":      `{"n":NaN,"q":"` + first + "\"}\n" + `{"q":"` + second + `","n":[-Infinity],"a":"\"NaN"}`,
		"split.jsonl":    `{"tokens":["` + strings.ReplaceAll(first, " ", `","`) + "\"]}\n" + `{"q":"` + second + `"}`,
	} {
		got, err := read(t, name, content)
		if err != nil || len(got.Items) != 2 || got.Items[0][0] != first || got.Items[1][0] != second {
			t.Errorf("%s: got %q, error %v", name, got, err)
		}
	}
}

func TestAColumnOfBytesIsNamed(t *testing.T) {
	if got, err := read(t, "a.parquet", parquetFile(t)); err != nil || !slices.Equal(got.Unread, []string{`the binary column "image"`}) {
		t.Errorf("got %q, error %v", got, err)
	}
}

func TestHuggingFacesCachesAreNoItems(t *testing.T) {
	if !IsCompanion("cache-3427fa48d732a1df.arrow") || IsCompanion("data-00000-of-00001.arrow") {
		t.Error("the data and its cache are not told apart")
	}
}

func TestUnusableFiles(t *testing.T) {
	for _, test := range []struct{ name, content, field, want string }{
		{"a.txt", "\n \n", "", "no text"},
		{"a.csv", "q,a\n", "", "no text"},
		{"a.jsonl", `{"input_ids":[1,2]}`, "", "no text"},
		{"a.jsonl", `{"question":"Why"}`, "prompt", `the fields with text are ["question"]`},
		{"a.jsonl", "{\"q\":\"Why\"}\n{\"q\":", "", "line 2 is not JSON"},
		{"a.csv", "q,a\n\"Why,1\nHow,2\n", "", "line 2"},
		{"a.txt", "one\ncaf\xe9", "", "line 2 is not UTF-8"},
		{"a.bin", "LALT\x01\x00", "", "not text"},
		{"a.parquet", "PAR1", "", "a.parquet"},
		{"a.feather", "FEA1\x00\x00\x00\x00", "", "first version"},
		{"a.arrow", "version https://git-lfs.github.com/spec/v1\n", "", "LFS"},
		{"a.arrow.gz", gzipped(arrowFile(t, arrow.BinaryTypes.String)), "", "decompress it"},
		{"a.txt.gz", gzipped(strings.Repeat("a", 1<<17)), "", "raise --memory"},
	} {
		if _, err := read(t, test.name, test.content, strings.Fields(test.field)...); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s with %.20q: got %v, want %q", test.name, test.content, err, test.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`{"q":{"0":"a b"},"a":["c"]}`)
	f.Add("title;\nq;a\n\"b\";c")
	f.Add(`{"q":"a","n":[NaN,-Infinity]}`)
	f.Add(arrowFile(f, arrow.BinaryTypes.String))
	f.Fuzz(func(t *testing.T, content string) {
		for _, name := range []string{"a.txt", "a.json", "a.jsonl", "a.csv", "a.arrow"} {
			if got, err := read(t, name, content); err == nil && len(got.Items) == 0 {
				t.Errorf("%s has no items, and no error", name)
			}
		}
	})
}
