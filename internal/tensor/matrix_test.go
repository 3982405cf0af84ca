package tensor

import (
	"bytes"
	"slices"
	"testing"
	"unsafe"
)

func TestMatrixViews(t *testing.T) {
	for _, shape := range [][2]int{{0, 0}, {3, 0}, {0, 5}, {1, 1}, {4, 8}, {7, 13}, {300, 513}, {2, 40000}} {
		rows, cols := shape[0], shape[1]
		m := NewMatrix[int32](rows, cols)
		byRow, byCol := make([]int32, rows*cols), make([]int32, rows*cols)
		for r := range rows {
			row := m.Row(r)
			if cols > 0 && uintptr(unsafe.Pointer(&row[0]))%32 != 0 {
				t.Fatalf("%v: row %d is not aligned", shape, r)
			}
			for c := range row {
				row[c] = int32(r*cols + c + 1)
				byRow[r*cols+c], byCol[c*rows+r] = row[c], row[c]
			}
		}
		for _, view := range []struct {
			Matrix[int32]
			rows, cols int
			want       []int32
		}{{m, rows, cols, byRow}, {m.Transposed(), cols, rows, byCol}, {m.Transposed().Transposed(), rows, cols, byRow}} {
			var out bytes.Buffer
			n, err := view.WriteTo(&out)
			if err != nil || n != int64(out.Len()) || !bytes.Equal(out.Bytes(), Bytes(view.want)) {
				t.Errorf("%v as %d by %d: wrong elements written (%d bytes, %v)", shape, view.rows, view.cols, n, err)
			}
			if view.Rows() != view.rows || view.Cols() != view.cols {
				t.Errorf("got %d by %d, want %d by %d", view.Rows(), view.Cols(), view.rows, view.cols)
			}
			if last := view.rows - 1; last >= 0 && !slices.Equal(view.Row(last), view.want[last*view.cols:]) {
				t.Errorf("%v as %d by %d: wrong last row", shape, view.rows, view.cols)
			}
		}
	}
}
