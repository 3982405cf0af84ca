package web_test

import "testing"

func TestFindingsLeadToTheirSamples(t *testing.T) {
	p := serve(t, files{"pets.bin": lalt(pets[0], []int32{bos, the, 40000, eos}, pets[1])}.withTokenizer(), setup{})
	p.open("datasets/pets/findings")
	p.wantTexts(".findings h3", "id_out_of_range")
	p.waitForText(".facts", "--model")

	p.click(".findings a.chip", "1")
	p.waitForView("datasets/pets/samples/1?mark=2")
	p.wantTexts(".marked", "#40000")

	p.open("datasets/pets/findings")
	p.click(".findings a", "List all")
	p.waitForView("datasets/pets/samples?finding=id_out_of_range")
	p.wantTexts("td:first-child", "1")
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

func TestTensors(t *testing.T) {
	p := serve(t, files{"model.safetensors": model()}, setup{})
	p.open("tensors")
	p.click("a.name", "model.safetensors")
	p.click("td a", "grid")
	p.waitForView("tensors/model.safetensors/grid")
	p.wantTexts(".grid td", "1", "-2", "3", "4", "0.5", "NaN")
	p.wantTexts(".grid .down", "-2")
	p.wantFigure("nan_count", "1")

	p.enter("select", ":,0:2")
	p.waitForView("tensors/model.safetensors/grid?select=:,0:2")
	p.wantFigure("sum", "3.5")
	p.click("label", "Transpose")
	p.waitForView("tensors/model.safetensors/grid?select=:,0:2&transpose=true")
	p.wantTexts(".grid td", "1", "4", "-2", "0.5")

	p.open("tensors/model.safetensors/grid?axis=0")
	p.wantTexts(".list td:nth-child(3)", "4", "0.5", "NaN")
}
