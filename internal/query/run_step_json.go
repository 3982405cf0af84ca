package query

import (
	"context"
	"encoding/json"
	"fmt"

	"laltweb/internal/export"
)

// flushBytes is how much JSON is gathered before it is sent.
const flushBytes = 256 << 10

// Encode adds the step as a JSON object, which also has head's members, each followed by a comma.
func (s *Step) Encode(ctx context.Context, out *export.Encoder, head string) error {
	out.Raw(fmt.Sprintf(`{%s"step":%d,"skipped":%s,"rows":[`, head, s.Number, mustMarshal(s.Skipped())))
	defer out.Raw("]}\n")
	// What is included of tokens comes for the whole row, and what is included of a sample for each piece.
	ofRow := export.Include{Text: s.Include.Text, Spans: s.Include.Spans, Labels: s.Include.Labels, Attention: s.Include.Attention}
	ofPiece := s.Include
	ofPiece.Text, ofPiece.Spans, ofPiece.Labels, ofPiece.Attention = false, false, false, false
	separator := ""
	return s.Each(ctx, s.Include.Extras(), func(row *ReadRow) error {
		out.Raw(separator)
		separator = ","
		out.Raw(fmt.Sprintf(`{"row":%d,"micro":%d,"rank":%d,"length":%d,"dataset":`, row.Place, row.Micro, row.Rank, row.Len()))
		out.String(s.Sources[row.Source].Name)
		if row.Unusual != nil {
			out.Raw(`,"unusual":` + string(mustMarshal(row.Unusual)))
		}
		out.Raw(`,"pieces":[`)
		if ofPiece == (export.Include{}) {
			s.encodePlaces(out, row)
		} else if err := s.encodeSamples(ctx, out, row, ofPiece); err != nil {
			return err
		}
		out.Raw("],")
		out.Fields(row.Data, &row.Joined, ofRow)
		out.Raw("}")
		if out.Buffered() >= flushBytes {
			return out.Flush()
		}
		return nil
	})
}

// encodePlaces adds where each of a row's pieces lies.
func (s *Step) encodePlaces(out *export.Encoder, row *ReadRow) {
	for i, piece := range row.Pieces {
		if i > 0 {
			out.Raw(",")
		}
		out.Raw(`{"index":`)
		out.Int(piece.Index)
		out.Raw(`,"start":`)
		out.Int(piece.Start)
		out.Raw(`,"end":`)
		out.Int(piece.End)
		if s.Findings {
			out.Raw(`,"findings":` + string(mustMarshal(s.FindingsOf(row.StepRow, piece))))
		}
		out.Raw("}")
	}
}

// encodeSamples adds each of a row's pieces as a sample is written anywhere, with its end.
func (s *Step) encodeSamples(ctx context.Context, out *export.Encoder, row *ReadRow, include export.Include) (err error) {
	var measures [][]byte
	if include.Measures {
		indices := make([]int64, len(row.Pieces))
		for i, piece := range row.Pieces {
			indices[i] = piece.Index
		}
		if measures, err = Measures(ctx, s.entries[row.Source], indices); err != nil {
			return err
		}
	}
	return out.Samples(ctx, row.Data, row.Parts, include, func(i int) []export.Member {
		members := []export.Member{export.Number("end", row.Pieces[i].End)}
		if s.Findings {
			members = append(members, export.Member{Name: "findings", JSON: mustMarshal(s.FindingsOf(row.StepRow, row.Pieces[i]))})
		}
		if include.Measures {
			members = append(members, export.Member{Name: "measures", JSON: measures[i]})
		}
		return members
	})
}

// mustMarshal is for values that hold only strings and finite numbers.
func mustMarshal(value any) []byte {
	encoded, _ := json.Marshal(value)
	return encoded
}
