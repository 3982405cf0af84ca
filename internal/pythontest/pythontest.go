// Package pythontest finds the Python that tests use as an oracle.
package pythontest

import (
	"os"
	"testing"
)

// Path returns the interpreter that LALTWEB_PYTHON names, and skips the test if there is none.
func Path(tb testing.TB) string {
	tb.Helper()
	python := os.Getenv("LALTWEB_PYTHON")
	if python == "" {
		tb.Skip("LALTWEB_PYTHON is not set")
	}
	return python
}
