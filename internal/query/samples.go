package query

import (
	"fmt"

	"laltweb/internal/dataset"
)

// SampleAt returns the sample that an index names. A negative one counts from the end.
func SampleAt(d *dataset.Dataset, index int64) (int64, error) {
	switch {
	case index < -d.Len() || index >= d.Len():
		return 0, fmt.Errorf("there is no sample %d; the dataset has %d, counted from 0", index, d.Len())
	case index < 0:
		return index + d.Len(), nil
	}
	return index, nil
}
