// Package jsonvalue checks JSON texts, infers their type and converts them to
// Arrow. It is made for rows that are mostly lists of integers, which it checks
// and counts eight bytes at a time. As Python does, it accepts NaN and Infinity.
package jsonvalue

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

// Kinds is a set of the kinds of value. Null is the empty set.
type Kinds uint8

// The kinds.
const (
	Bool Kinds = 1 << iota
	Int
	Uint // an integer that only uint64 holds
	Float
	String
	List
	Object

	Integers = Int | Uint
	// Numbers has booleans too, as masks mix them with 0 and 1.
	Numbers = Bool | Integers | Float
	mixed   = ^Kinds(0)
)

// maxMembers bounds a struct. An object with more keys is a map, and is kept as text.
const maxMembers = 1024

// A Type describes all the values that it has learnt. The zero Type has seen only null.
type Type struct {
	Kinds Kinds
	// Negative says that some integer is below 0.
	Negative bool     `json:",omitempty"`
	Element  *Type    `json:",omitempty"`
	Members  []Member `json:",omitempty"`
}

// A Member is one key of an object's type.
type Member struct {
	Name string
	*Type
}

// Member returns the type under a key, or nil.
func (t *Type) Member(name string) *Type {
	if i := slices.IndexFunc(t.Members, func(m Member) bool { return m.Name == name }); i >= 0 {
		return t.Members[i].Type
	}
	return nil
}

// Merge widens t to hold the values of other too.
func (t *Type) Merge(other *Type) {
	t.Kinds, t.Negative = t.Kinds|other.Kinds, t.Negative || other.Negative
	if other.Element != nil {
		if t.Element == nil {
			t.Element = &Type{}
		}
		t.Element.Merge(other.Element)
	}
	for _, m := range other.Members {
		if member := t.learnMember(m.Name); member != nil {
			member.Merge(m.Type)
		}
	}
}

// learnMember returns the type under a key, which it adds if need be. It returns nil once there are too many.
func (t *Type) learnMember(name string) *Type {
	member := t.Member(name)
	if member == nil && len(t.Members) == maxMembers {
		t.Kinds = mixed
	} else if member == nil {
		member = &Type{}
		t.Members = append(t.Members, Member{name, member})
	}
	return member
}

// Overflowed reports whether the objects had more keys than a type keeps.
func (t *Type) Overflowed() bool { return t.Kinds == mixed }

// DType returns the type that holds numbers of these kinds, or 0 if some are no numbers.
func (k Kinds) DType() tensor.DType {
	switch {
	case k&^Numbers != 0:
		return 0
	case k&Float != 0:
		return tensor.Float64
	case k&Uint != 0:
		return tensor.Uint64
	case k == Bool:
		return tensor.Bool
	}
	return tensor.Int64
}

// dtype is that of its kinds, or 0 if the integers fit neither int64 nor uint64.
func (t *Type) dtype() tensor.DType {
	if dtype := t.Kinds.DType(); dtype != tensor.Uint64 || !t.Negative {
		return dtype
	}
	return 0
}

// Arrow returns the type of a column of these values. One that mixes kinds holds their JSON as text.
func (t *Type) Arrow() arrow.DataType {
	switch {
	case t.Kinds == 0:
		return arrow.Null
	case t.Kinds == List:
		return arrow.ListOf(t.Element.Arrow())
	case t.Kinds == Object && len(t.Members) > 0:
		return arrow.StructOf(t.ArrowFields()...)
	}
	if numbers := numberTypes[t.dtype()]; numbers != nil {
		return numbers
	}
	return arrow.BinaryTypes.String
}

var numberTypes = [...]arrow.DataType{
	tensor.Bool: arrow.FixedWidthTypes.Boolean, tensor.Int64: arrow.PrimitiveTypes.Int64,
	tensor.Uint64: arrow.PrimitiveTypes.Uint64, tensor.Float64: arrow.PrimitiveTypes.Float64,
}

// ArrowFields returns a field for each member.
func (t *Type) ArrowFields() (fields []arrow.Field) {
	for _, m := range t.Members {
		fields = append(fields, arrow.Field{Name: m.Name, Type: m.Arrow(), Nullable: true})
	}
	return fields
}

// Field describes a column of these values.
func (t *Type) Field(name string) dataset.Field {
	switch {
	case t.Kinds == 0:
		return dataset.Field{Name: name, Type: "null"}
	case t.Kinds == List && t.Element.Kinds == 0:
		return dataset.Field{Name: name, Type: "list<int64>", Depth: 1, DType: tensor.Int64}
	case t.Kinds == List:
		field := t.Element.Field(name)
		field.Type, field.Depth = "list<"+field.Type+">", field.Depth+1
		return field
	case t.Kinds == Object && len(t.Members) > 0:
		return dataset.Field{Name: name, Type: "struct"}
	case t.Kinds == String:
		return dataset.Field{Name: name, Type: "string", Text: true}
	case t.dtype() != 0:
		return dataset.Field{Name: name, Type: t.dtype().String(), DType: t.dtype()}
	}
	return dataset.Field{Name: name, Type: "json", Text: true}
}
