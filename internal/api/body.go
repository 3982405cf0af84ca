package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

const maxBodyBytes = 4 << 20

// parseJSON adds the members of a JSON object to the parameters. A null is one not given.
func (p *params) parseJSON(body io.Reader) error {
	var object map[string]any
	decoder := json.NewDecoder(body)
	decoder.UseNumber()
	err := decoder.Decode(&object)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return overLimit("the body is over %d bytes; ask for fewer samples at a time", maxBodyBytes)
	} else if err != nil && !errors.Is(err, io.EOF) || decoder.More() {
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
	default:
		p.values.Add(name, fmt.Sprint(value))
	}
}
