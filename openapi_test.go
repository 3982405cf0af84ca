package laltweb

import (
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
)

// Validation also holds each example to its schema.
func TestOpenAPIIsValid(t *testing.T) {
	doc, err := openapi3.NewLoader().LoadFromData(OpenAPI)
	if err != nil {
		t.Fatal(err)
	}
	if err := doc.Validate(t.Context()); err != nil {
		t.Fatal(err)
	}
}
