package export

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"laltweb/internal/dataset"
	"laltweb/internal/pool"
)

// surveyedLists is how many of a shard's lists tell whether their column has a value for each token.
const surveyedLists = 1000

// tokenizerColumns are those that Hugging Face's tokenizers and collators give each token.
var tokenizerColumns = []string{"token_type_ids", "special_tokens_mask", "offset_mapping", "position_ids"}

// A shardColumn is a column of one shard.
type shardColumn struct {
	shard *dataset.Shard
	name  string
}

// mayBePerToken reports whether a column is lists of numbers, or of a tokenizer's pairs of
// offsets. Other lists, such as an image's patches, may be as long as a padded row by chance.
func mayBePerToken(field arrow.Field) bool {
	element, ok := listElement(field.Type)
	return ok && (arrow.IsInteger(element.ID()) || arrow.IsFloating(element.ID()) || element.ID() == arrow.BOOL || field.Name == "offset_mapping")
}

// findPerTokenLists returns the columns that are to be cut with the samples. A list of scores
// may be as long as its row by chance, so a shard's column counts only if most of its lists are.
func (p *Plan) findPerTokenLists(ctx context.Context) (map[shardColumn]bool, error) {
	perToken := map[shardColumn]bool{}
	var doubtful []shardColumn
	for _, shard := range p.Data.Shards {
		if !hasRows(shard) {
			continue
		}
		schema, err := shard.Schema()
		if err != nil {
			return nil, err
		}
		for _, field := range schema.Fields() {
			switch column := (shardColumn{shard, field.Name}); {
			case !mayBePerToken(field):
			case isUsed(shard, field.Name) || slices.Contains(tokenizerColumns, field.Name):
				perToken[column] = true
			default:
				doubtful = append(doubtful, column)
			}
		}
	}
	surveys := make([]listSurvey, len(doubtful))
	err := pool.Each(ctx, len(doubtful), pool.Workers(), func(ctx context.Context, _, i int) error { return surveys[i].read(ctx, doubtful[i]) })
	for i, column := range doubtful {
		if perToken[column] = 2*surveys[i].asLongAsRow > surveys[i].lists; perToken[column] {
			p.note("the column %q is cut to match the samples where it has a value for each token", column.name)
		} else if surveys[i].asLongAsRow > 0 {
			p.note("the column %q is copied whole where at most half of its lists have a value for each token", column.name)
		}
	}
	return perToken, err
}

// A listSurvey counts a column's first lists that are not empty.
type listSurvey struct{ lists, asLongAsRow int }

var errSurveyed = errors.New("enough lists have been seen")

func (s *listSurvey) read(ctx context.Context, column shardColumn) error {
	rows, first := column.shard.Index, int64(0)
	err := column.shard.Records(ctx, dataset.Run{End: rows.Len()}, []string{column.name}, func(batch arrow.RecordBatch) error {
		lists := batch.Column(0).(array.ListLike)
		for i := range lists.Len() {
			if from, to := lists.ValueOffsets(i); lists.IsValid(i) && to > from {
				if _, rowLength := rows.Span(first + int64(i)); to-from == rowLength {
					s.asLongAsRow++
				}
				if s.lists++; s.lists == surveyedLists {
					return errSurveyed
				}
			}
		}
		first += batch.NumRows()
		return nil
	})
	if errors.Is(err, errSurveyed) {
		return nil
	}
	return err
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
