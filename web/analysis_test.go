package web_test

import (
	"slices"
	"testing"
)

func TestFindingsLeadToTheirSamples(t *testing.T) {
	p := serve(t, files{"pets.bin": lalt(pets[0], []int32{bos, the, 40000, eos}, pets[1])}.withTokenizer(), setup{})
	p.open("datasets/pets/findings")
	p.wantTexts(".findings h3", "id_out_of_range")
	p.waitForText(".facts", "--model")

	p.wantTexts(".excerpt .marked", "#40000")
	p.waitForText(".advice", "What to do")

	p.click(".findings a.chip", "1")
	p.waitForView("datasets/pets/samples/1?finding=id_out_of_range&mark=2")
	p.wantTexts(".marked", "#40000")
	got := p.download(func() {
		p.click(".notice button", "Export without")
		p.click("dialog button", "Download")
	})
	if want := string(lalt(pets[0], pets[1])); got != want {
		t.Errorf("the mended copy is %q, want %q", got, want)
	}

	p.open("datasets/pets/findings")
	p.click(".findings a", "List all")
	p.waitForView("datasets/pets/samples?finding=id_out_of_range")
	p.wantTexts("td:first-child", "1")
}

func TestEverySampleOfAFindingIsMarked(t *testing.T) {
	p := serve(t, files{"pets.bin": lalt(slices.Repeat(pets, 30)...)}.withTokenizer(), setup{})
	p.open("datasets/pets/samples?finding=double_bos&offset=25")
	p.click(".preview", "")
	p.waitForText("h1", "Sample 129")
	p.waitForText(".marked", "<s>")

	p.open("datasets/pets/samples/8?finding=duplicate_sample")
	p.waitForText(".notice.finding", "The original is sample 0")
}

func TestSkippedChecksAreNoAllClear(t *testing.T) {
	p := serve(t, files{"flat.npy": npyInt64("(2, 3)", 3, 4, 5, 6, 7, 8)}, setup{})
	for _, address := range []string{"", "datasets/flat", "datasets/flat/findings"} {
		p.open(address)
		p.waitFor(`/(not|could not) run/.test(document.querySelector("main").innerText)`)
		p.waitFor(`!document.querySelector(".good") && !/no findings/i.test(document.body.innerText)`)
	}
}

func TestCleanSetHasNoFindings(t *testing.T) {
	p := serve(t, files{"clean.bin": lalt(pets[:3]...)}.withTokenizer(), setup{})
	p.open("")
	p.waitForText(".badge.good", "no findings")
	p.open("datasets/clean/findings")
	p.waitForText(".notice.good", "No findings")
}

func TestAcceptedFindingIsNoWarning(t *testing.T) {
	p := serve(t, files{"pets.bin": lalt(pets...)}.withTokenizer(), setup{accept: []string{"double_bos"}})
	p.open("datasets/pets/findings")
	p.wantTexts("h2 .badge", "1 warning", "1 accepted")
}

func TestSearchByPattern(t *testing.T) {
	p := serve(t, files{"mail.bin": lalt(pets[0], document("write to ada@example.org now"))}.withTokenizer(), setup{})
	p.open("datasets/mail/search?by=regex")
	p.click("a.chip", "email")
	p.waitForText(".hit mark", "ada@example.org")
	p.click("a", "List the samples")
	p.waitForText(".condition", "email")
	p.wantTexts("td:first-child", "1")
}

func TestTokenizeCountsEachToken(t *testing.T) {
	p := serve(t, files{"text.bin": lalt(document("aab"))}.withTokenizer(), setup{})
	p.open("datasets/text/tokenize")
	p.enter("text", "az")
	p.waitForText("h2", "2 tokens")
	p.wantTexts("td:nth-child(3)", "2", "never")
}

func TestUnusedShareIsOfTheVocabulary(t *testing.T) {
	outside := make([]int32, 100)
	for i := range outside {
		outside[i] = int32(1000 + i)
	}
	p := serve(t, files{"odd.bin": lalt(append(outside, the))}.withTokenizer(), setup{})
	p.open("datasets/odd/tokens")
	p.waitForText(".figures", "99.6% of the vocabulary")
	p.open("datasets/odd/findings")
	p.click("a", "List the ids")
	p.waitForText(".pager", "of 100")
}

func TestSearch(t *testing.T) {
	p := servePets(t)
	p.open("datasets/pets/search")
	p.press("/")
	p.wantCount("[name=q]:focus", 1)
	p.enter("q", "E DOG")
	p.waitForText(".empty", "No match")
	p.click("label", "Ignore case")
	p.waitForText("h2", "2 matches in 2 samples")

	p.click(".hit mark", "")
	p.waitForView("datasets/pets/samples/1?mark=1..2")
	p.wantTexts(".marked", "·the", "·dog")

	p.open("datasets/pets/search?by=ids")
	p.enter("ids", "[3, 4]")
	p.waitForText("h2", "4 matches in 4 samples")
	p.wantTexts("tr:has(.token) .number", "3", "1")
}

func TestDuplicates(t *testing.T) {
	p := servePets(t)
	p.open("datasets/pets/duplicates")
	p.wantFigure("Repeats", "1")
	p.wantTexts(".preview", "<s> the cat sat</s>")
	p.wantTexts("a.chip", "0", "3")

	p.open("datasets/val/duplicates")
	p.waitForText(".notice", "No duplicates")
}

func TestCompare(t *testing.T) {
	p := servePets(t)
	p.open("datasets/val/compare")
	p.choose("main select", "pets")
	p.waitForView("datasets/val/compare?other=pets")
	p.wantFigure("Overlap", "50%")
	p.waitForText("tr:first-child:has(.shift)", "dog")
	p.click("a.chip", "1")
	p.waitForView("datasets/pets/samples/1")
}

func TestVocabulary(t *testing.T) {
	p := servePets(t)
	p.open("datasets/pets/tokens")
	p.wantFigure("Ids in use", "6")
	p.wantFigure("Unused", "261")
	p.wantCount(".dot", 6)
	p.hover(".dot:last-child", "")
	p.waitForText("#tooltip", "rank 6 · 2 times")

	p.click(".figures a", "261")
	p.waitForText("tbody tr:first-child", "unused")
	p.enter("q", "dog")
	p.waitForView("datasets/pets/tokens?sort=count&q=dog")
	p.wantTexts("td:first-child", "5")
}

func TestTokenContextsAndNeighbours(t *testing.T) {
	content := files{"pets.bin": lalt(pets...), "model.safetensors": model()}.withTokenizer()
	p := serve(t, content, setup{model: "model.safetensors"})
	p.open("datasets/pets/tokens/4")
	p.wantFigure("Count", "4")
	p.wantFigure("Bytes", "20 63 61 74")
	p.wantFigure("Embedding norm", "3")
	p.wantCount(".hit", 4)
	p.waitForText(".card:last-child tbody tr:first-child", "dog1")
}

func TestTokenSaysWhyItHasNoEmbedding(t *testing.T) {
	header := script(`{"a":{"dtype":"U8","shape":[%[1]v,1],"data_offsets":[0,%[1]v]},`+
		`"b":{"dtype":"U8","shape":[%[1]v,1],"data_offsets":[%[1]v,%[2]v]}}`, vocabSize, 2*vocabSize)
	twoTables := pack(uint64(len(header)), []byte(header), make([]byte, 2*vocabSize))
	p := serve(t, files{"pets.bin": lalt(pets...), "two.safetensors": twoTables}.withTokenizer(), setup{model: "two.safetensors"})
	p.open("datasets/pets/tokens/4")
	p.waitForText(".card .note", "--embedding")
}
