package streaming

import (
	"errors"
	"regexp"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/format/jsonvalue"
	"laltweb/internal/format/rowwise"
	"laltweb/internal/tensor"
)

var tokensName = regexp.MustCompile(`(?i)(^|_)(tokens?|ids|labels|masks?)($|_)`)

// namesTokens reports whether a column's name suggests a value for each token.
func namesTokens(name string) bool { return tokensName.MatchString(name) }

// applyFoundryConventions reads the columns as llm-foundry, MDS's main user, means them.
func (s *shard) applyFoundryConventions(described *schema) {
	byName := map[string]*column{}
	for i := range described.Columns {
		c := &described.Columns[i]
		if byName[c.Name] = c; c.Encoding == "bytes" && namesTokens(c.Name) {
			c.Kind, c.DType, c.Untyped = numbers, guessType(s.firstCells(described, c)), true
		}
	}
	ids, labels, turns := byName["input_ids"], byName["labels"], byName["turns"]
	switch {
	case ids == nil && turns != nil && holdsTurns(turns):
		turns.Used = true
		described.Columns = append(described.Columns,
			column{Name: "input_ids", Kind: turnIDs, First: turns.First, End: turns.End, DType: tensor.Int64},
			column{Name: "completion_mask", Kind: turnMask, First: turns.First, End: turns.End, DType: tensor.Int64})
		described.Assumed = append(described.Assumed,
			`a sample is the input_ids and then the labels of each of its "turns"; only the last answer is trained, as by default in llm-foundry`)
	case ids != nil && labels != nil && s.holdsAnswers(described, ids, labels):
		ids.Name, labels.Name = "prompt_ids", "completion_ids"
		described.Assumed = append(described.Assumed,
			`"input_ids" is a prompt and "labels" its answer, as in llm-foundry's older sets, so they are called "prompt_ids" and "completion_ids"`)
	}
}

// guessType returns the widest type under which cells of bare bytes mostly hold plausible ids or labels.
// llm-foundry writes int64, but other scripts write narrower types, and none records which.
func guessType(cells [][]byte) tensor.DType {
	const plausibleIDs = 1 << 20
	for _, dtype := range []tensor.DType{tensor.Int64, tensor.Int32} {
		var all, plausible int
		for _, data := range cells {
			values := make([]int64, len(data)/dtype.Size())
			tensor.Convert(values, dtype, data)
			if all += len(values) + len(data)%dtype.Size(); len(data)%dtype.Size() == 0 {
				plausible += len(slices.DeleteFunc(values, func(v int64) bool { return v < -plausibleIDs || v >= plausibleIDs }))
			}
		}
		if 4*plausible >= 3*all {
			return dtype
		}
	}
	if joined := slices.Concat(cells...); slices.Max(joined) <= 1 {
		return tensor.Uint8
	}
	return tensor.Uint16
}

// holdsAnswers reports whether labels mostly differ in length from the ids, and mask nothing.
func (s *shard) holdsAnswers(described *schema, ids, labels *column) bool {
	if ids.Kind != numbers || labels.Kind != numbers {
		return false
	}
	prompts, differing := s.firstCells(described, ids), 0
	for i, data := range s.firstCells(described, labels) {
		prompt, promptErr := ids.checkedArray(prompts[i], nil)
		answer, err := labels.checkedArray(data, nil)
		if err != nil || promptErr != nil {
			continue
		}
		values := make([]int64, answer.length)
		if tensor.Convert(values, answer.dtype, data[answer.start:]); slices.Contains(values, dataset.IgnoredLabel) {
			return false
		} else if answer.length != prompt.length && answer.length > 1 { // One value would be a class.
			differing++
		}
	}
	return 2*differing > len(prompts)
}

func holdsTurns(c *column) bool {
	return c.Kind == jsonText && c.JSON.Kinds == jsonvalue.List && c.JSON.Element.Member("input_ids") != nil && c.JSON.Element.Member("labels") != nil
}

var errNotTurns = errors.New("it is not a list of turns, each with the integer lists input_ids and labels")

// readTurns returns the ids, or the mask, of the list of turns with which data starts.
func readTurns(kind kind, data []byte) (dst []int64, _ error) {
	var outer, parser jsonvalue.Parser
	if list, err := outer.ParseStart(data); err != nil || !list.HoldsOnly(jsonvalue.Object) {
		return nil, errNotTurns
	}
	turns := outer.Members
	for i, element := range turns {
		turn := data[element.Start:element.End]
		_, err := parser.Parse(turn, nil)
		for _, name := range []string{"input_ids", "labels"} {
			list := parser.Member(name)
			if err != nil || !list.HoldsOnly(jsonvalue.Int) {
				return nil, errNotTurns
			}
			dst = append(dst, make([]int64, list.Length)...)
			switch values := dst[int64(len(dst))-list.Length:]; {
			case kind == turnIDs:
				jsonvalue.DecodeIntegers(values, turn[list.Start+1:], 0)
			case name == "labels" && i == len(turns)-1:
				for k := range values {
					values[k] = 1
				}
			}
		}
	}
	return dst, nil
}

func turnsEncoding(kind kind) rowwise.Encoding {
	return rowwise.Encoding{Decode: func(dst, stored []byte, skip int64) bool {
		values, err := readTurns(kind, stored)
		return err == nil && skip <= int64(len(values)) && copy(dst, tensor.Bytes(values[skip:])) == len(dst)
	}}
}
