package web_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"laltweb/internal/api"
	"laltweb/internal/catalog"
	"laltweb/internal/storage/storagetest"
)

// The ids of the test tokenizer. The 256 byte tokens follow them.
const (
	unk = iota
	bos
	eos
	the
	cat
	dog
	sat
	markup
	quotes
	newline
	rightToLeft
	firstByte
	vocabSize = firstByte + 256
)

var pieces = []string{"<unk>", "<s>", "</s>", "▁the", "▁cat", "▁dog", "▁sat", "a<b><img/src=x>", `"'&amp;`, "\n", "\u200f"}

type object = map[string]any

// tokenizerJSON returns the test tokenizer, with any more special tokens at its end.
func tokenizerJSON(more ...string) []byte {
	ids, added := map[string]int{}, []object{}
	for id, piece := range pieces {
		if ids[piece] = id; id <= eos {
			added = append(added, object{"id": id, "content": piece, "special": true})
		}
	}
	for b := range 256 {
		ids[fmt.Sprintf("<0x%02X>", b)] = firstByte + b
	}
	for i, piece := range more {
		added = append(added, object{"id": vocabSize + i, "content": piece, "special": true})
	}
	data, _ := json.Marshal(object{
		"added_tokens":  added,
		"pre_tokenizer": object{"type": "Metaspace", "replacement": "▁", "prepend_scheme": "never", "split": true},
		"model": object{
			"type": "BPE", "vocab": ids, "merges": []string{}, "ignore_merges": true, "byte_fallback": true, "unk_token": "<unk>",
		},
		"decoder": object{"type": "Sequence", "decoders": []object{
			{"type": "Replace", "pattern": object{"String": "▁"}, "content": " "}, {"type": "ByteFallback"},
		}},
	})
	return data
}

// pack joins values in little-endian order.
func pack(values ...any) []byte {
	var out bytes.Buffer
	for _, value := range values {
		if err := binary.Write(&out, binary.LittleEndian, value); err != nil {
			panic(err)
		}
	}
	return out.Bytes()
}

func lalt(samples ...[]int32) []byte {
	file := pack([]byte("LALT"), int32(len(samples)), int32(vocabSize))
	for _, sample := range samples {
		file = append(file, pack(int32(len(sample)), sample)...)
	}
	return file
}

func npyInt64(shape string, values ...int64) []byte {
	header := fmt.Sprintf("%-117s\n", "{'descr': '<i8', 'fortran_order': False, 'shape': "+shape+", }")
	return pack([]byte("\x93NUMPY\x01\x00"), uint16(len(header)), []byte(header), values)
}

// model holds "grid", which is 2 x 3, and an embedding table in which only cat and dog are alike.
func model() []byte {
	table := slices.Repeat([]float32{0, 1}, vocabSize)
	copy(table[2*cat:], []float32{3, 0, 4, 0})
	header := fmt.Sprintf(`{"grid":{"dtype":"F32","shape":[2,3],"data_offsets":[0,24]},`+
		`"wte":{"dtype":"F32","shape":[%d,2],"data_offsets":[24,%d]}}`, vocabSize, 24+4*len(table))
	return pack(uint64(len(header)), []byte(header), []float32{1, -2, 3, 4, 0.5, float32(math.NaN())}, table)
}

// pets has samples of 4 to 7 tokens. Sample 3 repeats sample 0, and sample 4 has two BOS.
var pets = [][]int32{
	{bos, the, cat, sat, eos},
	{bos, the, dog, eos},
	{bos, the, dog, sat, the, cat, eos},
	{bos, the, cat, sat, eos},
	{bos, bos, the, cat, sat, eos},
}

type files map[string][]byte

// withTokenizer adds the tokenizer where datasets find it.
func (f files) withTokenizer() files {
	f["tokenizer.json"] = tokenizerJSON()
	return f
}

// A site is the real server on a folder of its own, and a tab that looks at it.
type site struct {
	*tab
	folder string
	// outage makes the server drop every connection.
	outage atomic.Bool
}

type setup struct {
	basePath string
	model    string
	accept   []string
	// key makes the browser another user, who needs it.
	key string
	// generatedKey is as if laltweb had made the key.
	generatedKey bool
	// before may answer a request in the server's place, and reports whether it has.
	before func(http.ResponseWriter, *http.Request) bool
}

func serve(t testing.TB, content files, with setup) *site {
	t.Helper()
	s, url := startSite(t, content, with)
	s.tab = newTab(t, url)
	return s
}

// startSite returns a site that has no tab yet, and the page's URL.
func startSite(t testing.TB, content files, with setup) (*site, string) {
	t.Helper()
	s := &site{folder: t.TempDir()}
	storagetest.Write(t, s.folder, content)
	options := catalog.Options{Sources: []catalog.Source{{Path: s.folder}}, Watch: true}
	options.Settings.Accept = with.accept
	if with.model != "" {
		options.Settings.Model = filepath.Join(s.folder, with.model)
	}
	c, err := catalog.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	if err := c.WaitIndexed(t.Context()); err != nil {
		t.Fatal(err)
	}

	handler := api.New(c, api.Options{BasePath: with.basePath, APIKey: with.key, KeyIsGenerated: with.generatedKey}).Handler
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.outage.Load() {
			panic(http.ErrAbortHandler)
		}
		if with.before == nil || !with.before(w, r) {
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return s, server.URL + with.basePath + "/"
}

func servePets(t testing.TB) *site {
	t.Helper()
	return serve(t, files{"pets.bin": lalt(pets...), "val.bin": lalt(pets[1], []int32{bos, dog, dog, eos})}.withTokenizer(), setup{})
}
