package nemo

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"laltweb/internal/npy"
	"laltweb/internal/pickle"
	"laltweb/internal/tensor"
)

// maxDepth also ends a list that holds itself.
const maxDepth = 16

var (
	errTooLarge = errors.New("the pickle reuses its values until they are far larger than the file")
	errNumpy    = errors.New("the pickle has a numpy value that is not plain numbers")
)

// An encoder writes pickled values as JSON, up to a limit of bytes.
type encoder struct {
	text  []byte
	limit int64
}

func (e *encoder) value(value any, depth int) error {
	if depth > maxDepth || int64(len(e.text)) > e.limit {
		return errTooLarge
	}
	switch value := value.(type) {
	case int64:
		e.text = strconv.AppendInt(e.text, value, 10)
	case bool:
		e.text = strconv.AppendBool(e.text, value)
	case float64:
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return e.value(nil, depth)
		}
		e.text = strconv.AppendFloat(e.text, value, 'f', -1, 64)
	case string:
		e.text, _ = jsontext.AppendQuote(e.text, value) // It fails on bad UTF-8, having replaced it.
	case *pickle.List:
		return e.list(*value, depth)
	case pickle.Dict:
		return e.dict(value, depth)
	case *pickle.Object:
		numbers, err := fromNumpy(value)
		if err != nil {
			return err
		}
		return e.value(numbers, depth)
	default:
		e.text = append(e.text, "null"...)
	}
	return nil
}

// list writes booleans as 0 and 1, as NeMo's masks mix them with numbers.
func (e *encoder) list(items pickle.List, depth int) error {
	e.text = append(e.text, '[')
	for i, item := range items {
		if i > 0 {
			e.text = append(e.text, ',')
		}
		if set, isBool := item.(bool); isBool && set {
			item = int64(1)
		} else if isBool {
			item = int64(0)
		}
		if err := e.value(item, depth+1); err != nil {
			return err
		}
	}
	e.text = append(e.text, ']')
	return nil
}

func (e *encoder) dict(dict pickle.Dict, depth int) error {
	byName := map[string]any{}
	for key, value := range dict {
		name, ok := key.(string)
		if !ok {
			return fmt.Errorf("the pickle has a dict with a key of type %T", key)
		}
		byName[name] = value
	}
	e.text = append(e.text, '{')
	for i, name := range slices.Sorted(maps.Keys(byName)) {
		if i > 0 {
			e.text = append(e.text, ',')
		}
		e.text, _ = jsontext.AppendQuote(e.text, name)
		e.text = append(e.text, ':')
		if err := e.value(byName[name], depth+1); err != nil {
			return err
		}
	}
	e.text = append(e.text, '}')
	return nil
}

// fromNumpy returns the number that a numpy scalar holds, or the list that a vector does.
// A scalar is made from (dtype, bytes). An array's state is (version, shape, dtype, Fortran order, bytes).
func fromNumpy(object *pickle.Object) (any, error) {
	if strings.HasSuffix(object.Name, ".scalar") && len(object.Args) == 2 {
		if numbers, ok := decodeNumbers(object.Args[0], object.Args[1]); ok && len(numbers) == 1 {
			return numbers[0], nil
		}
	}
	if state, _ := object.State.(*pickle.List); state != nil && len(*state) == 5 {
		shape, _ := (*state)[1].(*pickle.List)
		if numbers, ok := decodeNumbers((*state)[2], (*state)[4]); ok && shape != nil && len(*shape) == 1 {
			return &numbers, nil
		}
	}
	return nil, errNumpy
}

// decodeNumbers reads bytes under a pickled dtype, which is made from its code and has its byte order second in its state.
func decodeNumbers(pickledType, pickledBytes any) (numbers pickle.List, ok bool) {
	object, _ := pickledType.(*pickle.Object)
	data, ok := pickledBytes.(string)
	if !ok || object == nil || len(object.Args) == 0 {
		return nil, false
	}
	code, _ := object.Args[0].(string)
	state, _ := object.State.(*pickle.List)
	dtype, err := npy.ParseDescr("", code)
	if err != nil || state == nil || len(*state) < 2 {
		return nil, false
	} else if order, _ := (*state)[1].(string); order == ">" {
		return nil, false
	}
	if dtype.IsInteger() {
		return convert[int64](dtype, data), true
	}
	return convert[float64](dtype, data), true
}

func convert[T int64 | float64](dtype tensor.DType, data string) (numbers pickle.List) {
	values := make([]T, len(data)/dtype.Size())
	tensor.Convert(values, dtype, []byte(data))
	for _, value := range values {
		numbers = append(numbers, value)
	}
	return numbers
}
