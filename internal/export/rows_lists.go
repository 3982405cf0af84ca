package export

import (
	"context"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"laltweb/internal/dataset"
)

// A shard's first rows, up to so many and so many tokens, tell which lists have a value for each token.
const surveyedRows, surveyedTokens = 1000, 1 << 20

// mayBePerToken reports whether a column is lists of numbers, or of a tokenizer's pairs of
// offsets. Other lists, such as an image's patches, may be as long as a padded row by chance.
func mayBePerToken(field arrow.Field) bool {
	element, ok := listElement(field.Type)
	return ok && (arrow.IsInteger(element.ID()) || arrow.IsFloating(element.ID()) || element.ID() == arrow.BOOL || field.Name == "offset_mapping")
}

// findPerTokenLists returns the columns that are to be cut with the samples. A list
// of scores may be as long as its row by chance, so a column counts only if most of its lists are.
func (p *Plan) findPerTokenLists(ctx context.Context) (map[string]bool, error) {
	perToken, others := map[string]bool{}, map[string]*listSurvey{}
	for _, shard := range p.Data.Shards {
		if !hasRows(shard) || shard.Table == nil {
			continue
		}
		schema, err := shard.Schema()
		if err != nil {
			return nil, err
		}
		for _, field := range schema.Fields() {
			switch name := field.Name; {
			case !mayBePerToken(field):
			case isUsed(shard, name):
				perToken[name] = true
			case others[name] == nil || others[name].lists == 0:
				if others[name], err = surveyLists(ctx, shard, name); err != nil {
					return nil, err
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(others)) {
		if found := others[name]; found.lists == 0 || 2*found.asLongAsRow > found.lists {
			perToken[name] = true
			if found.lists > 0 && !slices.Contains(tokenizerColumns, name) {
				p.note("the column %q has a value for each token, so it is cut to match the samples", name)
			}
		}
	}
	return perToken, nil
}

// tokenizerColumns are those that Hugging Face's tokenizers and collators give each token.
var tokenizerColumns = []string{"token_type_ids", "special_tokens_mask", "offset_mapping", "position_ids"}

// A listSurvey counts a column's lists that are not empty.
type listSurvey struct{ lists, asLongAsRow int }

func surveyLists(ctx context.Context, shard *dataset.Shard, column string) (*listSurvey, error) {
	rows := dataset.Run{End: min(shard.Index.Len(), surveyedRows)}
	if shard.Index.Tokens() > surveyedTokens {
		last, _ := shard.Index.Locate(surveyedTokens)
		rows.End = min(rows.End, last+1)
	}
	survey, row := &listSurvey{}, int64(0)
	return survey, shard.Records(ctx, rows, []string{column}, func(batch arrow.RecordBatch) error {
		lists := batch.Column(0).(array.ListLike)
		for i := range lists.Len() {
			_, rowLength := shard.Index.Span(row + int64(i))
			if from, to := lists.ValueOffsets(i); lists.IsValid(i) && to > from {
				if survey.lists++; to-from == rowLength {
					survey.asLongAsRow++
				}
			}
		}
		row += batch.NumRows()
		return nil
	})
}

// cutElement returns the type of the elements of a column that is cut with the samples.
func (l *rowLayout) cutElement(name string, t arrow.DataType) (element arrow.DataType, isCut bool) {
	element, isList := listElement(t)
	return element, isList && l.perToken[name]
}

// cutLists cuts each list that has a value for each token of its row to the part that the sample is.
func cutLists(p *piece, lists array.ListLike, element arrow.DataType) (arrow.Array, error) {
	offsets, valid, parts := []int32{0}, make([]byte, bitutil.BytesForBits(int64(lists.Len()))), []arrow.Array{}
	for i, index := range p.indices {
		var from, to int64
		if bitutil.SetBitTo(valid, i, lists.IsValid(i)); lists.IsValid(i) {
			from, to = lists.ValueOffsets(i)
		}
		sample := index - p.base
		if _, rowLength := p.shard.Index.Span(p.shard.Row(sample)); to-from == rowLength {
			_, length := p.shard.Samples().Span(sample)
			from += p.shard.StartInRow(sample)
			to = from + length
		}
		offsets, parts = append(offsets, offsets[i]+int32(to-from)), append(parts, array.NewSlice(lists.ListValues(), from, to))
	}
	elements, err := array.Concatenate(parts, memory.DefaultAllocator)
	if err != nil {
		return nil, err
	}
	return newList(arrow.ListOf(element), memory.NewBufferBytes(valid), offsets, elements.Data()), nil
}
