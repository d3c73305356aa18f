//go:build unix

package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/goml/goml/internal/check"
)

const module = "github.com/goml/goml/"

// packages has the import paths of the module's public packages, by name.
var packages = sync.OnceValue(func() map[string]string {
	paths := map[string]string{}
	for _, file := range append(check.Must(filepath.Glob(repository+"/*/*.go")), check.Must(filepath.Glob(repository+"/*/*/*.go"))...) {
		dir := strings.TrimPrefix(filepath.Dir(file), repository+"/")
		if !regexp.MustCompile(`\b(internal|cmd|examples|bench|testdata)\b`).MatchString(dir) {
			paths[filepath.Base(dir)] = module + dir
		}
	}
	return paths
})

// unsaid are the other packages that a block may use without an import.
var unsaid = []string{"context", "errors", "fmt", "log", "math", "net/http", "os", "slices", "strings", "time", "gonum.org/v1/gonum/mat"}

var (
	importLine = regexp.MustCompile(`(?m)^import (\w+ )?"(.+)".*$`)
	printLine  = regexp.MustCompile(`(?m)fmt\.(Print\w*)\((.*)\) +// (.*)$`)
)

const snippetsMain = `package main

import ("context"; "fmt"; "os"; "strings")

var pages = map[string]func(context.Context) error{}

func main() { mustSucceed(pages[os.Args[1]](context.Background())) }

func mustSucceed(err error) {
	if err != nil { panic(err) }
}

func mustPrint(got, want string) {
	if strings.TrimSpace(got) != want { panic(fmt.Sprintf("printed %q, not %q", got, want)) }
}
`

func (b block) isGo() bool { return b.language == "go" }

// snippets builds one program, as linking is slow, which runs the Go blocks of the page that its argument names.
// A block sees ctx and what the earlier ones declared. Each err that it sets must be nil, and a comment after a
// call of fmt.Print… is what that prints. A block that declares a function stands at the top level.
func snippets(t *testing.T, pages []page) (program string) {
	dir := t.TempDir()
	program = filepath.Join(dir, "snippets")
	args := []string{"build", "-gcflags=command-line-arguments=-N -l -dwarf=false", "-ldflags=-s -w", "-o", program}
	add := func(name, source string) {
		args = append(args, filepath.Join(dir, name+"_.go"))
		check.Must(0, os.WriteFile(args[len(args)-1], []byte(source), 0o600))
	}
	add("main", snippetsMain)
	for _, p := range pages {
		add(filepath.Base(p.path), p.source(t))
	}
	if printed, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	return program
}

// source returns a Go file of the page's blocks.
func (p page) source(t *testing.T) string {
	known := maps.Clone(packages())
	for _, path := range unsaid {
		known[filepath.Base(path)] = path
	}
	var imports, declarations, body, ends string
	for _, b := range p.blocks {
		if !b.isGo() {
			continue
		}
		for _, m := range importLine.FindAllStringSubmatch(b.text, -1) {
			if name := cmp.Or(strings.TrimSpace(m[1]), filepath.Base(m[2])); name == "_" {
				imports += m[0] + "\n"
			} else {
				known[name] = m[2]
			}
		}
		text := "\n//line " + b.where + "\n" + printLine.ReplaceAllStringFunc(importLine.ReplaceAllString(b.text, ""), func(line string) string {
			m := printLine.FindStringSubmatch(line)
			return fmt.Sprintf("mustPrint(fmt.S%s(%s), %s)", strings.ToLower(m[1]), m[2], strconv.Quote(m[3]))
		})
		switch {
		case strings.Contains(text, "\nfunc "):
			declarations += text
		case needs.MatchString(b.text):
			body += "if false {" + checked(t, text) + "}\n"
		default:
			body, ends = body+"{"+checked(t, text), ends+"}"
		}
	}
	code := fmt.Sprintf("func init() { pages[%q] = func(ctx context.Context) error {\n%s%s\nreturn nil } }\n%s", p.path, body, ends, declarations)
	ast.Inspect(parse(t, "package main;"+code), func(n ast.Node) bool {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			if x, ok := selector.X.(*ast.Ident); ok && known[x.Name] != "" {
				imports += fmt.Sprintf("import %s %q\n", x.Name, known[x.Name])
				delete(known, x.Name)
			}
		}
		return true
	})
	return "package main\n" + imports + code
}

// checked adds to statements what a manual leaves out: a use of each variable, and a check of each error.
func checked(t *testing.T, statements string) (result string) {
	const head = "package main; func _() {"
	done := 0
	for _, s := range parse(t, head+statements+"}").Decls[0].(*ast.FuncDecl).Body.List {
		assignment, ok := s.(*ast.AssignStmt)
		if !ok {
			continue
		}
		end := int(s.End()) - 1 - len(head)
		result, done = result+statements[done:end], end
		for _, left := range assignment.Lhs {
			switch name, ok := left.(*ast.Ident); {
			case ok && name.Name == "err":
				result += "; mustSucceed(err)"
			case ok && name.Name != "_":
				result += "; _ = " + name.Name
			}
		}
	}
	return result + statements[done:]
}

func parse(t *testing.T, source string) *ast.File {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	return file
}
