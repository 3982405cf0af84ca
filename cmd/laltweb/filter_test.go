package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/demo"
	"laltweb/internal/encode"
	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/vocab"
)

func TestNoFilterIsDroppedInSilence(t *testing.T) {
	inFolderOfTexts(t, map[string][]byte{"one": []byte("0"), "two": []byte("1")}, "a", "bb", "ccc")
	for args, want := range map[string]string{
		"--drop one --drop two":     "--drop is given 2 times",
		"--length 2.. --length ..2": "--length is given 2 times",
		"--keep=":                   "--keep is empty",
		"--not-in=":                 "--not-in is empty",
	} {
		if code, _, errOut := laltweb(t, strings.Fields("show a.bin "+args)...); code != exitUsage || !strings.Contains(errOut, want) {
			t.Errorf("%s: exit %d: %s", args, code, errOut)
		}
	}
}

func TestColumnsAreComparedExactly(t *testing.T) {
	var lines []byte
	for _, row := range [][3]string{
		{"18446744073709551614", "-4611686018427387905", `"x"`},
		{"18446744073709551615", "4611686018427387905", `7`},
		{"18446744073709551613", "-4611686018427387906", `"7"`},
		{"3", "4611686018427387904", `null`},
	} {
		lines = fmt.Appendf(lines, `{"input_ids": [1], "hash": %s, "id": %s, "mixed": %s}`+"\n", row[0], row[1], row[2])
	}
	inFolder(t, map[string][]byte{"a.bin": lines})
	for flag, want := range map[string][]int64{
		"--where=hash=18446744073709551614": {0},
		"--where=hash>18446744073709551613": {0, 1},
		"--where=hash<>3":                   {0, 1, 2},
		"--where=id<-4611686018427387905":   {2},
		"--where=id>0.5":                    {1, 3},
		"--where=mixed=x":                   {0},
		"--where=mixed=7":                   {1, 2},
		"--sort=hash":                       {3, 2, 0, 1},
		"--sort=-id":                        {1, 3, 0, 2},
	} {
		if got := shownIndices(t, flag); !slices.Equal(got, want) {
			t.Errorf("%s gives %v, not %v", flag, got, want)
		}
	}
}

func TestMeasuresBringJunkToTheTopOfRealText(t *testing.T) {
	texts := demoTexts(t)
	random := rand.NewChaCha8([32]byte{})
	noise, digits := make([]byte, 1500), make([]byte, 2000)
	_, _ = random.Read(noise)
	for i := range digits {
		digits[i] = '0' + byte(random.Uint64()%10)
	}
	looped, inBase64, inDigits := int64(len(texts)), int64(len(texts)+1), int64(len(texts)+2)
	texts = append(texts, strings.Repeat("Click here to subscribe to our newsletter.\n", 300), base64.StdEncoding.EncodeToString(noise), string(digits))
	inFolder(t, map[string][]byte{"a.bin": encodedWithGPT2(t, texts)})
	for order, want := range map[string][]int64{"-repeated": {looped}, "distinct": {looped}, "-surprisal": {inBase64, inDigits}} {
		got := shownIndices(t, "--sort="+order, fmt.Sprint("--limit=", len(want)))
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s brings up %v, not %v", order, got, want)
		}
	}
}

func encodedWithGPT2(t *testing.T, texts []string) []byte {
	t.Helper()
	gpt2, err := vocab.NewLibrary().Builtin("gpt2")
	if err != nil {
		t.Fatal(err)
	}
	encoder, err := encode.For(gpt2)
	samples := make([][]int64, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		samples[i], err = encoder.Append(nil, texts[i])
	}
	if err != nil {
		t.Fatal(err)
	}
	return lalttest.File(50257, samples...)
}

// demoTexts returns the text of each of the clean demo's samples.
func demoTexts(t *testing.T) (texts []string) {
	t.Helper()
	files := map[string][]byte{}
	for _, name := range []string{"demo.bin", "demo.model"} {
		files[name], _ = fs.ReadFile(demo.Files, name)
	}
	inFolder(t, files)
	_, out, errOut := laltweb(t, "show", "demo.bin", "--tokenizer=demo.model", "--json", "--limit=2000")
	var list struct{ Samples []struct{ Text string } }
	if err := json.Unmarshal([]byte(out), &list); err != nil || len(list.Samples) < 100 {
		t.Fatalf("%d samples, %v: %s", len(list.Samples), err, errOut)
	}
	for _, sample := range list.Samples {
		texts = append(texts, sample.Text)
	}
	return texts
}
