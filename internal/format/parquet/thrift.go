package parquet

import (
	"errors"

	"laltweb/internal/pool"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

const maxNesting = 64

var errNesting = errors.New("it is nested in a way that Parquet's never is")

// unmarshal decodes the Thrift struct that starts data, and returns its size.
func unmarshal(data []byte, target any) (int64, error) {
	r := &depthLimiter{bytesReader: new(thrift.CompactProtocol).NewReaderFromBytes(data).(bytesReader)}
	err := pool.Recover(func() error { return thrift.NewDecoder(r).Decode(target) })
	return int64(r.BytesRead()), err
}

type bytesReader interface {
	thrift.BytesReader
	Discard(n int) (int, error)
}

// A depthLimiter bounds nesting. The decoder recurses into whatever it skips,
// and a stack overflow cannot be recovered from.
type depthLimiter struct {
	bytesReader
	// open has, for each level, the structs that have yet to end.
	open []int32
}

func (r *depthLimiter) enter(kind thrift.Type, count int32) error {
	if kind == thrift.STRUCT && count > 0 {
		r.open = append(r.open, count)
	}
	if len(r.open) > maxNesting || kind == thrift.MAP || kind == thrift.SET {
		return errNesting
	}
	return nil
}

func (r *depthLimiter) ReadField() (thrift.Field, error) {
	field, err := r.bytesReader.ReadField()
	if err != nil {
		return field, err
	}
	if last := len(r.open) - 1; field.Type == thrift.STOP && last >= 0 {
		r.open[last]--
		if r.open[last] == 0 {
			r.open = r.open[:last]
		}
	}
	return field, r.enter(field.Type, 1)
}

func (r *depthLimiter) ReadList() (thrift.List, error) {
	list, err := r.bytesReader.ReadList()
	if err != nil {
		return list, err
	}
	if list.Type == thrift.LIST {
		return list, errNesting
	}
	return list, r.enter(list.Type, list.Size)
}
