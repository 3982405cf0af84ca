// Package laltweb holds the description of laltweb's HTTP API.
package laltweb

import _ "embed" // for go:embed

// OpenAPI is openapi.yaml, the reference for every route.
//
//go:embed openapi.yaml
var OpenAPI []byte
