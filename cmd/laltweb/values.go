package main

import (
	"fmt"
	"os"
	"reflect"
	"strconv"
	"strings"

	"laltweb/internal/storage"

	"github.com/alecthomas/kong"
)

// valuesAsTyped makes the parser read flags' values as people type them.
func valuesAsTyped() []kong.Option {
	return []kong.Option{
		kong.NamedMapper("location", rewritten(storage.ExpandHome)),
		kong.NamedMapper("word", rewritten(strings.ToLower)),
		kong.TypeMapper(reflect.TypeFor[int64](), kong.MapperFunc(decodeDecimal)),
	}
}

func rewritten(rewrite func(string) string) kong.MapperFunc {
	return func(ctx *kong.DecodeContext, target reflect.Value) error {
		var text string
		err := ctx.Scan.PopValueInto("string", &text)
		target.SetString(rewrite(text))
		return err
	}
}

// decodeDecimal stands in for kong's own, which reads 0512 as octal.
func decodeDecimal(ctx *kong.DecodeContext, target reflect.Value) error {
	var text string
	if err := ctx.Scan.PopValueInto("integer", &text); err != nil {
		return err
	}
	n, err := strconv.ParseInt(strings.ReplaceAll(strings.TrimSpace(text), "_", ""), 10, 64)
	if err != nil {
		return fmt.Errorf("%q is not a whole number, such as 2048", text)
	}
	target.SetInt(n)
	return nil
}

// dropEmptyVariables makes LALTWEB_NAME= mean "not set", as templates for containers and jobs leave it.
func dropEmptyVariables() {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); value == "" && (strings.HasPrefix(name, "LALTWEB_") || name == "AWS_REQUEST_PAYER") {
			_ = os.Unsetenv(name)
		}
	}
}
