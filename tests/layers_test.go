package tests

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

const module = "stsql"

// layers lists the packages from the top down. One may import only those on later lines. A package
// that is not listed belongs to the nearest folder above it that is, and imports freely within it.
var layers = [][]string{
	{"cmd/stsql"},
	{"repl", "internal/sqltest", "internal/server", "internal/flink"},
	{"."},
	{"internal/engine"},
	{"internal/help"},
	{"internal/background", "internal/diagnose"},
	{"exec"},
	{"window"},
	{"join"},
	{"internal/over"},
	{"internal/order"},
	{"internal/group"},
	{"planner"},
	{"internal/source"},
	{"internal/connector"},
	{"internal/sink"},
	{"internal/format"},
	{"catalog"},
	{"parser"},
	{"parser/ast"},
	{"internal/spill"},
	{"internal/operator"},
	{"internal/function"},
	{"internal/aggregate"},
	{"internal/expr"},
	{"internal/state"},
	{"internal/store"},
	{"internal/stats"},
	{"internal/convert"},
	{"internal/column"},
	{"internal/vfs"},
	{"internal/clock"},
	{"internal/calendar"},
	{"internal/decimal"},
	{"internal/diag", "internal/simd"},
}

// layerOf returns the entry of layers to which a folder belongs and its line, or -1.
func layerOf(folder string) (entry string, line int) {
	for {
		line = slices.IndexFunc(layers, func(entries []string) bool { return slices.Contains(entries, folder) })
		if line >= 0 || !strings.Contains(folder, "/") {
			return folder, line
		}
		folder = path.Dir(folder)
	}
}

func within(name, folder string) bool { return strings.HasPrefix(name+"/", folder+"/") }

func TestImportsPointDown(t *testing.T) {
	for file, imports := range importsByFile(t) {
		if within(file, "bench") || within(file, "tests") || strings.HasSuffix(file, "_test.go") {
			continue
		}
		entry, line := layerOf(path.Dir(file))
		if line < 0 {
			t.Errorf("%s is in no layer; add its package to the list", file)
			continue
		}
		for _, imported := range imports {
			if !within(imported, module) {
				continue
			}
			target, targetLine := layerOf(path.Join(".", strings.TrimPrefix(imported, module)))
			if target != entry && targetLine <= line {
				t.Errorf("%s imports %s, which is not below it", file, imported)
			}
		}
	}
}

func TestOnlyTheParserImportsTiDB(t *testing.T) {
	for file, imports := range importsByFile(t) {
		for _, imported := range imports {
			if within(imported, "github.com/pingcap/tidb") && path.Dir(file) != "parser" {
				t.Errorf("%s imports %s", file, imported)
			}
		}
	}
}

// importsByFile reads the sources itself, which covers every build tag and lets go test see
// when its cached result is stale.
func importsByFile(t *testing.T) map[string][]string {
	t.Helper()
	const root = ".."
	imports := make(map[string][]string)
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != root && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "testdata"):
			return fs.SkipDir
		case entry.IsDir() || filepath.Ext(name) != ".go":
			return nil
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		file := strings.TrimPrefix(filepath.ToSlash(name), root+"/")
		imports[file] = nil
		for _, spec := range parsed.Imports {
			imports[file] = append(imports[file], strings.Trim(spec.Path.Value, `"`))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return imports
}
