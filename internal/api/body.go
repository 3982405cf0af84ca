package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

const (
	maxBodyBytes = 4 << 20
	// bodyMemory is about what one byte of a body takes once it is parsed, as in a list of numbers.
	bodyMemory = 16
)

// withJSONBody reads a JSON object in the body as more parameters.
func withJSONBody(h handler) handler {
	return func(rq *request) error {
		if err := rq.readBody(); err != nil {
			return err
		}
		_ = http.NewResponseController(&rq.client).SetReadDeadline(time.Time{}) // It would end a long wait.
		return h(rq)
	}
}

// readBody parses the body. A large one waits for memory before it is read, and for a turn before it is parsed.
func (rq *request) readBody() error {
	const smallBody = smallReply / bodyMemory
	var data bytes.Buffer
	body := http.MaxBytesReader(&rq.client, rq.Body, maxBodyBytes)
	_, err := io.CopyN(&data, body, smallBody)
	if err == nil {
		size := rq.ContentLength
		if size < 0 {
			size = maxBodyBytes
		}
		if err := rq.reserveInput(min(size, maxBodyBytes) * bodyMemory); err != nil {
			return err
		}
		for err == nil {
			rq.client.watchdog.enter(largeTransfer)
			_, err = io.CopyN(&data, body, pieceBytes)
		}
		rq.client.watchdog.enter(handlerWork)
		rq.input = int64(data.Len()) * bodyMemory
		rq.inputHold.Shrink(rq.input) // A chunked body was taken to be the largest.
		if err := rq.awaitTurn(); err != nil {
			return err
		}
		defer rq.turn.give()
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return overLimit("the body is over %d bytes; ask for fewer samples at a time", maxBodyBytes)
	} else if err != nil && !errors.Is(err, io.EOF) {
		return badValue("the body did not arrive whole: %v", err)
	}
	return rq.parseJSON(&data)
}

// parseJSON adds the members of a JSON object to the parameters. A null is one not given.
func (p *params) parseJSON(body io.Reader) error {
	var object map[string]any
	decoder := json.NewDecoder(body)
	decoder.UseNumber()
	if err := decoder.Decode(&object); err != nil && !errors.Is(err, io.EOF) || decoder.More() {
		return badValue(`the body must be one JSON object, such as {"indices": [0, 5]}`)
	}

	if p.values == nil {
		p.values = url.Values{}
	}
	for name, value := range object {
		// The URL wins, so that a list's next page can be asked for with the same body.
		if !p.values.Has(name) {
			p.addJSON(name, value)
		}
	}
	return nil
}

func (p *params) addJSON(name string, value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		p.reject("%.60q is an object; give a number, a string or a list", name)
	case []any:
		if len(value) == 0 {
			p.values.Add(name, "[]") // An empty list of samples differs from none given.
		}
		for _, item := range value {
			p.addJSON(name, item)
		}
	case json.Number:
		p.values.Add(name, value.String())
	default:
		p.values.Add(name, fmt.Sprint(value))
	}
}
