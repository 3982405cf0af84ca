package query

import (
	"context"
	"net/url"
	"strconv"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
)

// filterKinds are the ways to choose samples, in the order in which they apply.
// Each gives a parameter to every route that filters, and a flag to every such command.
var filterKinds = []filterKind{
	lengthFilter,
	whereFilter,
	numbersFilter,
	matchFilter,
	inFilter,
	leakingFilter,
	findingFilter,
	dedupFilter,
}

// A filterKind turns the values of its parameters into conditions, or none if none is given.
type filterKind struct {
	parameters []Parameter
	parse      func(Values) ([]condition, error)
}

// A Parameter is named as HTTP spells it. Its flag has hyphens for the underscores.
type Parameter struct {
	Name        string
	Form        Form
	Placeholder string
	Help        string
}

// A Form says how a parameter's values are written.
type Form int

// The forms.
const (
	Single        Form = iota // one value, exactly as given
	Switch                    // on or off
	List                      // words, separated by commas
	Repeated                  // a value each time that it is given, with commas as plain text
	SampleNumbers             // a List over HTTP, and a file of them on the command line
	OtherDataset              // a dataset's name, or on the command line also its path
)

// Values has the values of each parameter that is given. A switch that is on has none.
type Values map[string][]string

func (v Values) has(name string) bool {
	_, given := v[name]
	return given
}

// first returns the value of a parameter that takes one, or "".
func (v Values) first(name string) string { return url.Values(v).Get(name) }

// A condition keeps some samples.
type condition struct {
	// label spells the condition as a user would, and is equal only for equal conditions.
	label string
	// names returns the samples that the condition is about. They must not be changed.
	names func(context.Context, *catalog.Entry) (*dataset.Selection, error)
	// drops is set if it keeps all samples but those named.
	drops bool
	// bound is set for a limit, such as on length, which both sides of a pair must keep to. Other conditions are met by either side.
	bound bool
	// dependsOn, unless nil, identifies whatever shapes the result besides the dataset and the label.
	dependsOn func(context.Context, *catalog.Entry) (string, error)
	// caveats, unless nil, says what names could not look at, or took on a guess.
	caveats func(context.Context, *catalog.Entry) ([]string, error)
}

// A Filter keeps the samples that meet all its conditions. The zero Filter keeps every sample.
type Filter struct {
	conditions []condition
	// lengths is set if the only condition is a range of lengths, which the table of lengths can answer.
	lengths *dataset.Range
	// bothSides is set where no side of a pair is singled out.
	bothSides bool
}

// OnBothSides returns a filter that judges a pair by both its sides, and not only by the side that is asked.
func (f Filter) OnBothSides() Filter { return Filter{conditions: f.conditions, bothSides: true} }

// FilterParameters returns all that [ParseFilter] reads.
func FilterParameters() (parameters []Parameter) {
	for _, kind := range filterKinds {
		parameters = append(parameters, kind.parameters...)
	}
	return parameters
}

// ParseFilter returns the filter that the values describe, or an [Invalid] error.
func ParseFilter(values Values) (filter Filter, err error) {
	for _, kind := range filterKinds {
		conditions, err := kind.parse(values)
		if err != nil {
			return Filter{}, Invalid(err.Error())
		}
		filter.conditions = append(filter.conditions, conditions...)
	}
	if lengths, _ := dataset.ParseRange(values.first("length")); lengths != dataset.AnyLength && len(filter.conditions) == 1 {
		filter.lengths = &lengths
	}
	return filter, nil
}

// KeepsAll reports whether the filter has no condition.
func (f Filter) KeepsAll() bool { return len(f.conditions) == 0 }

// onlyLengths returns the range of lengths that the filter keeps, if it asks nothing else.
func (f Filter) onlyLengths() (dataset.Range, bool) {
	if f.lengths != nil {
		return *f.lengths, true
	}
	return dataset.AnyLength, f.KeepsAll()
}

// Tag is equal for filters that keep the same samples of one version of a
// dataset. It changes when another dataset that the filter refers to does.
func (f Filter) Tag(ctx context.Context, e *catalog.Entry) (string, error) {
	var tag []byte
	if f.bothSides {
		tag = append(tag, "both sides "...)
	}
	for _, c := range f.conditions {
		tag = strconv.AppendQuote(tag, c.label)
		if c.dependsOn != nil {
			version, err := c.dependsOn(ctx, e)
			if err != nil {
				return "", err
			}
			tag = strconv.AppendQuote(tag, version)
		}
	}
	return string(tag), nil
}

// caveats returns those of all conditions, each after its label.
func (f Filter) caveats(ctx context.Context, e *catalog.Entry) (all []string, _ error) {
	for _, c := range f.conditions {
		if c.caveats == nil {
			continue
		}
		caveats, err := c.caveats(ctx, e)
		if err != nil {
			return nil, err
		}
		for _, caveat := range caveats {
			all = append(all, c.label+": "+caveat)
		}
	}
	return all, nil
}
