package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"github.com/goml/goml/internal/check"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"goml": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", check.Must(filepath.Abs("../..")))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// status N goml ARGS… runs a command line and checks its exit status.
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				got := "exit status 0"
				if err := ts.Exec(args[1], args[2:]...); err != nil {
					got = err.Error()
				}
				if got != "exit status "+args[0] {
					ts.Fatalf("got %s", got)
				}
			},
		},
	})
}

func output(t *testing.T, args ...string) []byte {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if status := run(t.Context(), args, &stdout, &stderr); status != 0 {
		t.Fatalf("goml %v: status %d: %s", args, status, &stderr)
	}
	return stdout.Bytes()
}

// fitsSchema checks a pipeline file against what `goml schema` prints.
func fitsSchema(t *testing.T, file []byte) error {
	compileSchema.Do(func() {
		compiler := jsonschema.NewCompiler()
		check.Must(0, compiler.AddResource("schema.json", check.Must(jsonschema.UnmarshalJSON(bytes.NewReader(output(t, "schema"))))))
		compiledSchema = check.Must(compiler.Compile("schema.json"))
	})
	var document any
	check.Must(0, yaml.Unmarshal(file, &document))
	return compiledSchema.Validate(check.Must(jsonschema.UnmarshalJSON(bytes.NewReader(check.Must(json.Marshal(document))))))
}

var (
	compileSchema  sync.Once
	compiledSchema *jsonschema.Schema
)

func TestExamplesTrainAndFitTheSchema(t *testing.T) {
	for _, path := range check.Must(filepath.Glob("../../examples/*.yaml")) {
		if err := fitsSchema(t, check.Must(os.ReadFile(path))); err != nil {
			t.Errorf("%s: %v", path, err)
		}
		output(t, "train", path, "-o", t.TempDir())
	}
	for stage, want := range map[string]string{"{type: KMeans, k: 1}": "minimum", "{type: KMeans, regParam: 1}": "regParam", "{type: KMean}": "type"} {
		check.Error(t, fitsSchema(t, []byte("data: a.csv\nstages: ["+stage+"]")), want)
	}
}

func TestStageReferenceIsCurrent(t *testing.T) {
	if !bytes.Equal(output(t, "stages", "--markdown"), check.Must(os.ReadFile("../../docs/stages.md"))) {
		t.Error("run: go run ./cmd/goml stages --markdown > docs/stages.md")
	}
}

func TestQueryMayStartWithAComment(t *testing.T) {
	for _, query := range []string{"-- a = b\nSELECT 7 AS n", "--note\r\nSELECT 7 AS n;\r\n"} {
		if got := string(output(t, "sql", query)); got != "n\n7\n" {
			t.Errorf("%q gives %q", query, got)
		}
	}
}
