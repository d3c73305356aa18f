package goml_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/goml/goml/internal/check"
)

const module = "github.com/goml/goml/"

// layers lists the trees from the bottom up. A package imports its own tree and those before it.
var layers = []string{"internal", "storage", "rdd", "frame", "datasets", "ml", "graph", "predict", "pipeline", "report", "database", "sql", "sparkml", "serve", "stream", "cmd", "examples", "bench"}

func list(args ...string) []string {
	return strings.Split(strings.TrimSpace(string(check.Must(exec.Command("go", append([]string{"list"}, args...)...).Output()))), "\n")
}

func isDriver(path string) bool {
	return strings.HasPrefix(path, module+"storage/") || strings.HasPrefix(path, module+"database/") && !strings.Contains(path, "/internal/")
}

func TestImportsPointDown(t *testing.T) {
	layer := func(path string) int {
		tree, _, _ := strings.Cut(strings.TrimPrefix(path, module), "/")
		return slices.Index(layers, tree)
	}
	for _, line := range list("-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...") {
		paths := strings.Fields(line)
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) && (layer(imported) < 0 || layer(imported) > layer(paths[0])) {
				t.Errorf("%s imports %s", paths[0], imported)
			}
			if isDriver(imported) && paths[0] != module+"cmd/goml" {
				t.Errorf("%s imports %s, which only the command may link", paths[0], imported)
			}
		}
	}
}

func TestScoringLinksLittle(t *testing.T) {
	for _, path := range list("-deps", "./predict") {
		for _, heavy := range []string{
			"cobra", "mpb", "echarts", "parquet", "yaml", "net/http", "database/sql", "sqlite", "pgx", "prometheus", "franz-go", "kafka",
			module + "datasets", module + "storage", module + "database", module + "sql", module + "serve", module + "stream",
		} {
			if strings.Contains(path, heavy) {
				t.Errorf("predict links %s", path)
			}
		}
	}
}
