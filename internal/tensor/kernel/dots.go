package kernel

// A Dot has a row's dot products with a query and with itself, in float32.
type Dot struct{ Product, Squares float32 }

type rowKind int

const (
	float32Rows rowKind = iota
	float16Rows
	bfloat16Rows
)

// Dots fills dots from as many rows that lie end to end. Each is as long as
// query, which must be finite.
func Dots(dots []Dot, query, rows []float32) { dotsOf(dots, query, rows, float32Rows, Convert) }

// DotsFloat16 is [Dots] for IEEE half-precision floats.
func DotsFloat16(dots []Dot, query []float32, rows []uint16) {
	dotsOf(dots, query, rows, float16Rows, Float16)
}

// DotsBFloat16 is [Dots] for the upper halves of float32s.
func DotsBFloat16(dots []Dot, query []float32, rows []uint16) {
	dotsOf(dots, query, rows, bfloat16Rows, BFloat16)
}

func dotsOf[T Number](dots []Dot, query []float32, rows []T, kind rowKind, widen func([]float32, []T)) {
	cols := len(query)
	rows = rows[:len(dots)*cols]
	if vectorDots(dots, query, rows, kind) {
		return
	}
	row := make([]float32, cols)
	for i := range dots {
		widen(row, rows[i*cols:][:cols])
		var product, squares float32
		for j, x := range row {
			product += query[j] * x
			squares += x * x
		}
		dots[i] = Dot{product, squares}
	}
}
