package laltweb

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the bottom up. A package, with those below
// its folder, imports only itself and the ones before it.
var layers = []string{
	"internal/fixedseed",
	"internal/pythontest",
	"internal/pool",
	"internal/budget",
	"internal/peer",
	"internal/storage",
	"internal/lorenzo",
	"internal/tensor",
	"internal/npy",
	"internal/pickle",
	"internal/vocab",
	"internal/encode",
	"internal/chat",
	"internal/dataset",
	"internal/scan",
	"internal/jobs",
	"internal/format",
	"internal/analysis",
	"internal/order",
	"internal/export",
	"internal/discover",
	"internal/catalog",
	"internal/query",
	"internal/demo",
	"web",
	".",
	"internal/api",
	"cmd",
	"bench",
}

func layerOf(folder string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return strings.HasPrefix(folder+"/", layer+"/") })
}

func TestPackagesImportOnlyThoseBelowThem(t *testing.T) {
	err := filepath.WalkDir(".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "node_modules" {
			return fs.SkipDir
		} else if err != nil || !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") {
			return err
		}
		layer := layerOf(path.Dir(filepath.ToSlash(file)))
		if layer < 0 {
			t.Errorf("%s is in no layer; add its package to the list", file)
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			if rest, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "laltweb"); ours && layerOf(path.Clean("."+rest)) > layer {
				t.Errorf("%s imports %s, which is above it", file, spec.Path.Value)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
