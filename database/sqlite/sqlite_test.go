package sqlite_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	_ "github.com/goml/goml/database/sqlite"
	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/check"
)

func Example() {
	ctx, dir := context.Background(), check.Must(os.MkdirTemp("", "goml"))
	defer os.RemoveAll(dir)
	url := "sqlite:" + filepath.Join(dir, "birds.db")
	if err := datasets.WriteTable(ctx, check.Must(datasets.Load(ctx, "penguins")), datasets.Table{URL: url, Name: "penguins"}); err != nil {
		log.Panic(err)
	}
	heavy, err := datasets.Open(ctx, datasets.Source{Url: url, Query: "SELECT * FROM penguins WHERE body_mass_g > 6000"})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(heavy.Count(ctx))
	// Output: 2 <nil>
}

// create returns the URL of a new database, made by the statements.
func create(t testing.TB, statements string) string {
	path := filepath.Join(t.TempDir(), "a ?#%.db")
	conn := check.Must(sqlite3.OpenFlags(path, 0))
	defer conn.Close()
	check.Must(0, conn.Exec(statements))
	return "sqlite:" + path
}

func printed(f frame.Frame) string {
	var b strings.Builder
	check.Must(0, datasets.WriteTo(context.Background(), f, &b, "jsonl"))
	return b.String()
}

func query(url, query string) (frame.Frame, error) {
	return datasets.Open(context.Background(), datasets.Source{Url: url, Query: query})
}

func TestTypes(t *testing.T) {
	for _, c := range [][3]string{
		{"INTEGER", "(9007199254740993), (''), (null)", "int 9007199254740993 null null"},
		{"NUMERIC", "(1), (2.5), (3), (' ')", "float 1.0 2.5 3.0 null"},
		{"", "(9007199254740993), (0.5)", `text "9007199254740993" "0.5"`},
		{"", "(0.5), (9007199254740993)", `text "0.5" "9007199254740993"`},
		{"REAL", "(null), (1), ('n/a'), (2.5)", `text null "1" "n/a" "2.5"`},
		{"BOOLEAN", "(1), (0), (null)", "bool true false null"},
		{"TEXT", "('007'), (''), (null)", `text "007" "" null`},
		{"DATE", "('2024-03-04')", `text "2024-03-04"`},
		{"VARCHAR(9)", "(null)", "text null"},
		{"", "(null)", "float null"},
		{"", "(1), (x'00'), ('a')", "opaque null null null"},
	} {
		f := check.Must(query(create(t, "CREATE TABLE t (c "+c[0]+"); INSERT INTO t VALUES "+c[1]), "SELECT * FROM t"))
		if got := string(f.Schema()[0].Type) + strings.NewReplacer(`{"c":`, " ", "}\n", "").Replace(printed(f)); got != c[2] {
			t.Errorf("%s %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestTextWhereAModelExpectsIntegers(t *testing.T) {
	url := create(t, "CREATE TABLE t (a TEXT, b TEXT); INSERT INTO t VALUES ('9007199254740993', '1'), (' ', '2.5'), (null, null)")
	like := frame.Schema{{Name: "a", Type: frame.Int}, {Name: "b", Type: frame.Int}}
	got := printed(check.Must(datasets.Open(t.Context(), datasets.Source{Url: url, Query: "SELECT * FROM t", Like: like})))
	if want := `{"a":9007199254740993,"b":1.0} {"a":null,"b":2.5} {"a":null,"b":null} `; strings.ReplaceAll(got, "\n", " ") != want {
		t.Errorf("got %s", got)
	}
}

func TestAFileThatIsReadAsText(t *testing.T) {
	path, _ := datasets.SQLitePath(create(t, "CREATE TABLE t (a)"))
	t.Chdir(filepath.Dir(path))
	check.Must(0, os.Rename(path, "shop.db"))
	_, err := datasets.Open(t.Context(), datasets.Source{Path: "shop.db", Format: "csv"})
	check.Error(t, err, "sqlite:shop.db")
}

func TestQueriesOnlyRead(t *testing.T) {
	url := create(t, "PRAGMA journal_mode = WAL; CREATE TABLE t AS SELECT 1 AS a")
	copied := filepath.Join(t.TempDir(), "copy.db")
	for text, want := range map[string]string{
		"DELETE FROM t RETURNING a":      "may only read",
		"VACUUM INTO '" + copied + "'":   "may only read",
		"ATTACH '" + copied + "' AS c":   "gives no columns",
		"SELECT * FROM t; DELETE FROM t": "several statements",
		"-- nothing":                     "gives no columns",
		"SELECT * FROM t WHERE a = :a":   "has a parameter",
		`SELECT "b" FROM t`:              "no such column",
	} {
		_, err := query(url, text)
		check.Error(t, err, url, want)
	}
	_, err := query("sqlite://"+copied, "SELECT 1")
	check.Error(t, err, "cannot open "+copied)
	if got := printed(check.Must(query(url, "SELECT * FROM t; -- all"))); got != "{\"a\":1}\n" {
		t.Errorf("the table holds %s", got)
	}
}

func TestValuesComeBack(t *testing.T) {
	f := check.Must(frame.FromStructs([]struct {
		ID     int64
		Text   *string `goml:"a \"b\"; --"`
		Number *float64
		Flag   bool
		Vector []float64
		List   []string
	}{
		{math.MaxInt64, new("'é\x00<"), new(math.Inf(1)), true, []float64{math.Inf(-1), math.NaN()}, []string{"", `"7"`}},
		{-1, new(""), new(2.0), false, []float64{1e300, 0.1}, []string{}},
		{Vector: []float64{0, 0}},
	}))
	url := "sqlite:" + filepath.Join(t.TempDir(), "new.db")
	check.Must(0, datasets.WriteTable(t.Context(), f, datasets.Table{URL: url, Name: `my "table"; --`}))
	got := check.Must(datasets.Open(t.Context(), datasets.Source{Url: url, Query: `SELECT * FROM "my ""table""; --"`, Like: f.Schema()}))
	if got := printed(got); got != printed(f) {
		t.Errorf("got back\n%s\nwant\n%s", got, printed(f))
	}
}

func TestModes(t *testing.T) {
	url := create(t, "CREATE TABLE Scores (note TEXT, id INTEGER PRIMARY KEY CHECK (id < 9000))")
	for _, c := range []struct {
		mode     string
		from, to int
		fault    string
		rows     int
	}{
		{"", 1, 2, "the table exists", 0},
		{datasets.Append, 5, 6, "", 2},
		{datasets.Append, 1, 9, "row 5: sqlite3: constraint failed", 2},
		{datasets.Overwrite, 1, 9000, "row 9000", 2},
		{datasets.Overwrite, 1, 7, "", 7},
	} {
		f := check.Must(query(url, fmt.Sprintf("WITH RECURSIVE n(id) AS (SELECT %d UNION ALL SELECT id + 1 FROM n WHERE id < %d) SELECT * FROM n", c.from, c.to)))
		if err := datasets.WriteTable(t.Context(), f, datasets.Table{URL: url, Name: "scores", Mode: c.mode}); c.fault != "" {
			check.Error(t, err, c.fault)
		} else if err != nil {
			t.Fatal(err)
		}
		if got := check.Must(check.Must(query(url, "SELECT * FROM scores")).Count(t.Context())); got != int64(c.rows) {
			t.Errorf("%+v leaves %d rows", c, got)
		}
	}
	check.Error(t, datasets.WriteTable(t.Context(), check.Must(query(url, "SELECT 1 AS id, 2 AS ID")), datasets.Table{URL: url, Name: "scores", Mode: datasets.Append}), "for one")
}

func BenchmarkQuery(b *testing.B) {
	url := create(b, "CREATE TABLE t AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000) SELECT i, i / 7.0 AS x, 'level ' || (i % 9) AS c FROM n")
	for b.Loop() {
		check.Must(query(url, "SELECT * FROM t"))
	}
}

func BenchmarkWrite(b *testing.B) {
	url := create(b, "")
	f := check.Must(query(url, "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000) SELECT i, i / 7.0 AS x, 'a' || (i % 9) AS a, 'b' || (random() % 2) AS b, 'c' || (i % 2) AS c, 'id' || i AS d FROM n"))
	for b.Loop() {
		check.Must(0, datasets.WriteTable(b.Context(), f, datasets.Table{URL: url, Name: "t", Mode: datasets.Overwrite}))
	}
}
