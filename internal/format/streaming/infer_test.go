package streaming

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format/formattest"
	"laltweb/internal/tensor"
)

// The columns around the ids decide whether those are found from a row's start, from its end or by offsets of their own.
func TestIDsAreFoundAmongAnyColumns(t *testing.T) {
	cases := map[string]formattest.Case{}
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		columns := []string{"id int 8", "score float32 4", "text str null", "title str null"}
		random.Shuffle(len(columns), func(i, j int) { columns[i], columns[j] = columns[j], columns[i] })
		const shaped, fixed = "tokens ndarray:uint16 null", "tokens ndarray:uint16:3 6"
		ids := []string{shaped, fixed}[random.IntN(2)]
		columns = append(columns[:random.IntN(4)], ids)
		random.Shuffle(len(columns), func(i, j int) { columns[i], columns[j] = columns[j], columns[i] })

		want := make([][]int64, 1+random.IntN(2*inferredAtOnce))
		rows := make([][]byte, len(want))
		for i := range want {
			length, shape := 3, []byte(nil)
			if ids == shaped {
				length = 1 + random.IntN(1<<random.IntN(10))
				if shape = pack("\x04", uint8(length)); length >= 1<<8 {
					shape = pack("\x05", uint16(length))
				}
			}
			for range length {
				want[i] = append(want[i], random.Int64N(50_000))
			}
			var sizes []uint32
			var cells []byte
			for _, column := range columns {
				cell := map[string][]byte{
					"id": pack(int64(i)), "score": pack(float32(i)), "tokens": pack(shape, datasettest.Encode(tensor.Uint16, want[i]...)),
					"text": []byte(strings.Repeat("x", random.IntN(9))), "title": []byte(fmt.Sprint(i)),
				}[strings.Fields(column)[0]]
				if cells = append(cells, cell...); strings.HasSuffix(column, "null") {
					sizes = append(sizes, uint32(len(cell)))
				}
			}
			rows[i] = pack(sizes, cells)
		}
		for _, codec := range []string{"", "snappy"} {
			cases[fmt.Sprint(seed, columns, codec)] = gives(mds(strings.Join(columns, "|"), codec, rows...), want, nil)
		}
	}
	formattest.Run(t, Probe, cases)
}
