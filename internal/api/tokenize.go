package api

import (
	"bytes"
	"net/http"

	"laltweb/internal/export"
	"laltweb/internal/query"
)

const (
	maxTokenizeBytes = 1 << 20
	// tokenizeMemory is the memory that one byte of text can take, as a token with a span of its own.
	tokenizeMemory = 128
)

func tokenize(rq *request) error {
	text := rq.raw("text")
	if len(text) > maxTokenizeBytes {
		return overLimit("text has %d bytes, over the limit of %d; send it in parts", len(text), maxTokenizeBytes)
	}
	d, err := rq.open()
	if err != nil {
		return err
	}
	if err := rq.reserveWithTurn(tokenizeMemory*int64(len(text)), "send less text"); err != nil {
		return err
	}
	ids, err := query.Tokenize(d, text)
	if err != nil {
		return err
	}
	var body bytes.Buffer
	var encoder export.Encoder
	encoder.Reset(&body)
	encoder.Tokenized(d.Vocabulary, ids)
	_ = encoder.Flush() // A buffer takes all that is written.
	return rq.send(http.StatusOK, jsonType, body.Bytes())
}
