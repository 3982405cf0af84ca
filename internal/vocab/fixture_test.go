package vocab

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
)

// files maps a name to its content.
type files map[string]string

func (f files) bytes() map[string][]byte {
	converted := map[string][]byte{}
	for name, content := range f {
		converted[name] = []byte(content)
	}
	return converted
}

func (f files) folder(tb testing.TB) *storage.Folder { return storagetest.Memory(tb, f.bytes()) }

func (f files) load(tb testing.TB, name string) (*Vocabulary, error) {
	return NewLibrary().file(f.folder(tb).File(name))
}

func (f files) mustLoad(tb testing.TB, name string) *Vocabulary {
	tb.Helper()
	v, err := f.load(tb, name)
	if err != nil {
		tb.Fatal(err)
	}
	return v
}

func mustLoad(tb testing.TB, content string) *Vocabulary {
	tb.Helper()
	return files{"file": content}.mustLoad(tb, "file")
}

func open(tb testing.TB, l *Library, spec string) (*Vocabulary, error) {
	store := storage.NewStore()
	defer store.Close()
	return l.Open(store.Snapshot(tb.Context()), spec)
}

func mustOpen(tb testing.TB, spec string) *Vocabulary {
	tb.Helper()
	v, err := open(tb, NewLibrary(), spec)
	if err != nil {
		tb.Fatal(err)
	}
	return v
}

// describe spells out a vocabulary as "piece|piece:kind BOS EOS pad", and "dummy" if it has a dummy space.
func describe(v *Vocabulary) string {
	pieces := make([]string, v.Size())
	for id := range int64(v.Size()) {
		if pieces[id] = v.Piece(id); v.Kind(id) != Text {
			pieces[id] += ":" + v.Kind(id).String()
		}
	}
	description := fmt.Sprint(strings.Join(pieces, "|"), " ", v.BOS, v.EOS, v.Pad)
	if v.DummySpace() {
		description += " dummy"
	}
	return description
}

// field is a protobuf field that holds bytes, given its tag.
func field(tag byte, content string) string {
	return string(binary.AppendUvarint([]byte{tag}, uint64(len(content)))) + content
}

// piece has a text, a score of 0 and a type.
func piece(text string, pieceType byte) string {
	return field(0x0A, field(0x0A, text)+"\x15\x00\x00\x00\x00\x18"+string(pieceType))
}

func model(pieces, trainer, normalizer string) string {
	return pieces + field(0x12, trainer) + field(0x1A, normalizer)
}

// charsMapOf compiles a rule with the keys "a" and "ab", to "1" and "22".
func charsMapOf() string {
	units := make([]uint32, 1024)
	// The root's children are at 256 ^ byte, those of "a" at 512 ^ byte, and those of "ab" one far step on.
	units[0] = 256 << 10
	units[256^'a'] = 'a' | 1<<8 | (256^'a'^512)<<10
	units[512^'b'] = 'b' | 1<<8 | 1<<9 | 1<<10
	units[512], units[512^'b'^256] = 1<<31, 1<<31|2
	blob, _ := binary.Append(nil, binary.LittleEndian, slices.Insert(units, 0, 4*1024))
	return string(blob) + "1\x0022\x00"
}

func ranks(tokens ...string) string {
	var file strings.Builder
	for id, token := range tokens {
		fmt.Fprintln(&file, base64.StdEncoding.EncodeToString([]byte(token)), id)
	}
	return file.String()
}

// ranksOfSize is a rank file of n tokens that start with prefix.
func ranksOfSize(prefix string, n int) string {
	tokens := make([]string, n)
	for id := range tokens {
		tokens[id] = fmt.Sprint(prefix, id)
	}
	return ranks(tokens...)
}

func llmc(version, size, endOfText int32, tokens string) string {
	header, _ := binary.Append(nil, binary.LittleEndian, [256]int32{20240328, version, size, endOfText})
	return string(header) + tokens
}

// hf is a tokenizer.json with the given members, whose model has these pieces in order.
func hf(members, modelMembers string, pieces ...string) string {
	var vocab bytes.Buffer
	for id, p := range pieces {
		fmt.Fprintf(&vocab, ",%q:%d", p, id)
	}
	return `{"version":"1.0",` + members + `"model":{` + modelMembers + `"vocab":{` + vocab.String()[1:] + `}}}`
}

var (
	specialPieces = piece("<unk>", 2) + piece("<s>", 3) + piece("</s>", 3)

	goodModel  = model(specialPieces+piece("<0xE5>", 6)+piece("▁a▁b", 1)+piece("<0x41>", 4), "", "")
	goodList   = "<unk>\t0\n<s>\t0\n</s>\t0\n\n\t0\n\t\t0\n<0xE5>\t0\n▁a\t-1.5\n;\r\t-2\n"
	goodJSON   = hf(`"added_tokens":[{"id":3,"content":"<|endoftext|>","special":true}],"decoder":{"type":"ByteLevel"},`, "", "a", "Ġb", "åľ")
	goodMap    = `{"Ġb": 1, "a": 0, "ĊŃ": 2, "<|endoftext|>": 3}`
	goodRanks  = ranks("a", " b", "\xe5\x9c")
	goodWords  = "[PAD]\n[UNK]\n[CLS]\n[SEP]\na\n##b\n.\n"
	goodTekken = `{"config":{"default_vocab_size":5,"default_num_special_tokens":4},"vocab":[{"rank":0,"token_bytes":"YQ=="},{"rank":1,"token_bytes":"Yg=="}]}`
	goodLLMC   = llmc(2, 3, 2, "\x01a\x02\xe5\x9c\x03EOT")
	goodPickle = "\x80\x04\x95\x00\x00\x00\x00\x00\x00\x00\x00" + // protocol 4, a frame
		"}\x94(\x8c\x0avocab_size\x94K\x02" +
		"\x8c\x04itos\x94}\x94(K\x00\x8c\x01\n\x94K\x01\x8c\x02é\x94u" +
		"\x8c\x04stoi\x94}\x94(h\x04K\x00h\x05K\x01uu."
)
