package tensor

import (
	"slices"
	"strings"
)

// An Op is a fold. Each gives what numpy's function of that name does by
// default, with sums kept in float64.
type Op string

// The folds. Norm is the Euclidean one, and Var and Std are the population's.
const (
	Sum      Op = "sum"
	Mean     Op = "mean"
	Min      Op = "min"
	Max      Op = "max"
	ArgMin   Op = "argmin"
	ArgMax   Op = "argmax"
	Var      Op = "var"
	Std      Op = "std"
	Norm     Op = "norm"
	NaNCount Op = "nan_count"
	InfCount Op = "inf_count"
)

var allOps = []Op{Sum, Mean, Min, Max, ArgMin, ArgMax, Var, Std, Norm, NaNCount, InfCount}

// ParseOps returns the folds with these names, each once, or with none all of them.
func ParseOps(names []string) ([]Op, error) {
	if len(names) == 0 {
		return slices.Clone(allOps), nil
	}
	var ops []Op
	for _, name := range names {
		op := Op(strings.ToLower(name))
		if !slices.Contains(allOps, op) {
			return nil, badRequest("op: %.40q is not one of %v", name, allOps)
		}
		if !slices.Contains(ops, op) {
			ops = append(ops, op)
		}
	}
	return ops, nil
}

// hasIdentity reports whether the fold of no elements exists. It is then 0.
func (op Op) hasIdentity() bool { return anyOf([]Op{op}, Sum, Norm, NaNCount, InfCount) }

func anyOf(ops []Op, wanted ...Op) bool {
	return slices.ContainsFunc(ops, func(op Op) bool { return slices.Contains(wanted, op) })
}
