package web_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// matrices returns a safetensors file of tensors of one shape. The values count up from 0.25, through them all.
func matrices(shape [3]int, names ...string) []byte {
	size := shape[0] * shape[1] * shape[2]
	entries, values := make([]string, len(names)), make([]float32, size*len(names))
	for i, name := range names {
		entries[i] = script(`%v:{"dtype":"F32","shape":%v,"data_offsets":%v}`, name, shape, []int{4 * size * i, 4 * size * (i + 1)})
	}
	for i := range values {
		values[i] = float32(i) + 0.25
	}
	header := "{" + strings.Join(entries, ",") + "}"
	return pack(uint64(len(header)), []byte(header), values)
}

func TestTensorShowsItsOwnIndicesAndExactValues(t *testing.T) {
	p := serve(t, files{"m.safetensors": matrices([3]int{2, 500, 150}, "w")}, setup{})
	p.open("tensors/m.safetensors/w?select=0,301:304:2,-49:-51:-1")
	p.wantTexts(".grid th", "", "101", "100", "301", "303")
	p.wantTexts(".grid tr:nth-child(2) .rounded", "45251.3", "45250.3")
	p.hover(".grid td a", "45250")
	p.waitForText("#tooltip", "45250.25")
	p.wantFigure("argmax", "[303, 101]")

	// This page of the reduction crosses from one row of the result to the next.
	p.open("tensors/m.safetensors/w?select=:,10:,:&axis=0&offset=100")
	p.wantTexts(".list tr:nth-child(51) td:nth-child(-n+2)", "11, 0", fmt.Sprint(11*150, ".3"))
	p.click(".pager a", "Last")
	p.waitForText(".list tr:last-child td", "499, 149")
}

func TestTensorIsKnownByItsName(t *testing.T) {
	p := serve(t, files{"m.safetensors": matrices([3]int{1, 1, 1}, "w")}, setup{})
	p.refusals = true // The server may see the file half written.
	p.open("tensors/m.safetensors/0")
	if err := os.WriteFile(filepath.Join(p.folder, "m.safetensors"), matrices([3]int{1, 1, 1}, "front", "w"), 0o600); err != nil {
		t.Fatal(err)
	}
	p.click("#banner button", "Refresh")
	p.waitForText(".grid td", "1.25")
	p.wantTexts("h1", "w")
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
