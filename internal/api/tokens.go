package api

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"

	"laltweb/internal/analysis"
	"laltweb/internal/analysis/checks"
	"laltweb/internal/analysis/counts"
	"laltweb/internal/export"
	"laltweb/internal/query"
	"laltweb/internal/vocab"
)

type tokenCount struct {
	ID    json.Number `json:"id"`
	Piece *string     `json:"piece"`
	Count int64       `json:"count"`
}

func idNumber(naming analysis.Naming, id int64) json.Number { return json.Number(naming.Digits(id)) }

func pieceOf(naming analysis.Naming, id int64) *string {
	if piece, ok := naming.Piece(id); ok {
		return &piece
	}
	return nil
}

// tokenID reads an id as the dataset's type has it: unsigned ones go up to 2^64-1.
func tokenID(text string, unsigned bool) (int64, error) {
	if id, err := strconv.ParseUint(text, 10, 64); unsigned && err == nil {
		return int64(id), nil
	}
	if id, ok := parseInteger(text); ok && (id >= 0 || !unsigned) {
		return id, nil
	}
	return 0, badValue("%.60q is not an id; give a whole number that the dataset's type can hold", text)
}

func tokenIDs(texts []string, naming analysis.Naming) (ids []int64, err error) {
	for _, text := range texts {
		id, err := tokenID(text, naming.Unsigned)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// findingCode reads the parameter finding, if it is given.
func (p *params) findingCode() string {
	typed := p.text("finding")
	code, err := checks.ParseCode(typed)
	if typed != "" && err != nil {
		p.reject("finding: %v", err)
	}
	return code
}

func listTokens(rq *request) error {
	page, part, wanted := rq.page(), rq.raw("q"), rq.list("ids")
	order := choice(&rq.params, "sort", counts.CommonestFirst, counts.RarestFirst, counts.ByID)
	code := rq.findingCode()
	if code != "" && wanted != nil {
		rq.reject("give ids or finding, and not both")
	}
	d, err := rq.open()
	if err != nil {
		return err
	}
	if part != "" && d.Vocabulary == nil {
		return badValue("q looks in the tokens' pieces, and this dataset has no tokenizer; start with --tokenizer")
	}
	naming := analysis.NamingOf(d)
	ids, err := tokenIDs(wanted, naming)
	if err != nil {
		return err
	}
	found, err := query.Counts(rq.ctx, rq.entry)
	if err != nil {
		return err
	} else if err := found.Err(); err != nil {
		return err
	}
	if code != "" {
		atFault, err := query.FindingTokens(rq.ctx, rq.entry, code)
		if err != nil {
			return err
		}
		ids = append([]int64{}, atFault...)
	}

	if part != "" { // The whole vocabulary is searched.
		if err := rq.awaitTurn(); err != nil {
			return err
		}
	}
	list := found.List(order, ids, part)
	if err := rq.reservePage(page, list.Len); err != nil {
		return err
	}
	reply := struct {
		listing
		Distinct int          `json:"n_distinct"`
		MinID    *json.Number `json:"min_id"`
		MaxID    *json.Number `json:"max_id"`
		Entropy  *float64     `json:"entropy_bits"`
		Trained  *int64       `json:"n_trained_tokens"`
		Tokens   []tokenCount `json:"tokens"`
	}{listing: rq.listing(page, list.Len), Distinct: len(found.Used), Tokens: []tokenCount{}}
	if used := found.Used; len(used) > 0 {
		reply.MinID, reply.MaxID = new(idNumber(naming, used[0].ID)), new(idNumber(naming, used[len(used)-1].ID))
		reply.Entropy = &found.Entropy
	}
	if d.MaskName() != "" {
		reply.Trained = &found.Trained
	}
	for i, to := page.of(list.Len); i < to; i++ {
		token := list.At(i)
		reply.Tokens = append(reply.Tokens, tokenCount{idNumber(naming, token.ID), pieceOf(naming, token.ID), token.Count})
	}
	return rq.json(reply)
}

type tokenDetail struct {
	tokenCount
	Hex       *string    `json:"hex"`
	Kind      string     `json:"kind"`
	Embedding *embedding `json:"embedding"`
	// EmbeddingNote says why a model that was given has no row for the token.
	EmbeddingNote string `json:"embedding_note,omitempty"`
}

type embedding struct {
	Norm      export.Float `json:"norm"`
	Neighbors []neighbor   `json:"neighbors"`
}

type neighbor struct {
	ID     int64   `json:"id"`
	Piece  *string `json:"piece"`
	Cosine float64 `json:"cosine"`
}

func getToken(rq *request) error {
	d, err := rq.open()
	if err != nil {
		return err
	}
	naming := analysis.NamingOf(d)
	id, err := tokenID(rq.pathValue("id"), naming.Unsigned)
	if err != nil {
		return err
	}
	found, err := query.Counts(rq.ctx, rq.entry)
	if err != nil {
		return err
	}
	if !found.Knows(id) {
		return found.Err()
	}
	token := tokenDetail{tokenCount: tokenCount{idNumber(naming, id), pieceOf(naming, id), found.Of(id)}, Kind: vocab.Outside.String()}
	if d.Vocabulary != nil {
		token.Kind = d.Vocabulary.Kind(id).String()
	}
	if token.Piece != nil {
		token.Hex = new(hex.EncodeToString(d.Vocabulary.Bytes(id)))
	}
	near, err := query.NeighborhoodOf(rq.ctx, rq.entry, id)
	if err != nil {
		return err
	}
	switch model := rq.entry.Embedding; {
	case model.Missing != nil:
		token.EmbeddingNote = model.Missing.Error()
	case model.Table != nil && near == nil:
		token.EmbeddingNote = fmt.Sprintf("%s has %d rows, and none for this id", model.Table.Name, model.Table.Shape[0])
	case near != nil:
		token.Embedding = &embedding{Norm: export.Float(near.Norm), Neighbors: []neighbor{}}
		for _, n := range near.Nearest {
			token.Embedding.Neighbors = append(token.Embedding.Neighbors, neighbor{n.Row, pieceOf(naming, n.Row), n.Cosine})
		}
	}
	return rq.json(token)
}
