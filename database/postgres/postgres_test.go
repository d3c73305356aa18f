//go:build unix

package postgres_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "github.com/goml/goml/database/postgres"
	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/check"
	"github.com/goml/goml/pipeline"
	"github.com/goml/goml/rdd"
)

func TestPostgres(t *testing.T) {
	s := start(t)
	t.Run("types", s.testTypes)
	t.Run("queries only read", s.testReadOnly)
	t.Run("a query runs once", s.testOnce)
	t.Run("writing", s.testWriting)
	t.Run("modes", s.testModes)
	t.Run("pipelines", s.testPipeline)
	t.Run("passwords", s.testPasswords)
}

func printed(ctx context.Context, f frame.Frame) string {
	var b strings.Builder
	check.Must(0, datasets.WriteTo(ctx, f, &b, "jsonl"))
	return b.String()
}

func (s *server) query(ctx context.Context, query string) (frame.Frame, error) {
	return datasets.Open(ctx, datasets.Source{Url: s.url, Query: query})
}

func (s *server) testTypes(t *testing.T) {
	for values, want := range map[string]string{
		`(9007199254740993), (-9223372036854775807 - 1)`: `int 9007199254740993 -9223372036854775808`,
		`(-2::int2)`: `int -2`,
		`(-3::int4)`: `int -3`,
		`(0.1::float8 + 0.2), ('NaN'), ('-Infinity')`:    `float 0.30000000000000004 "NaN" "-Infinity"`,
		`(0.1234567::real), (3)`:                         `float 0.1234567 3.0`,
		`(1::numeric), (12.50), ('NaN')`:                 `float 1.0 12.5 "NaN"`,
		`(9007199254740993::numeric(20))`:                `int 9007199254740993`,
		`(7), (12345678901234567890123)`:                 `text "7" "12345678901234567890123"`,
		`(true), (false)`:                                `bool true false`,
		`('007'), (''), ('é')`:                           `text "007" "" "é"`,
		`('a'::char(3))`:                                 `text "a"`,
		`('2024-03-04'::date), ('infinity')`:             `text "2024-03-04" "infinity"`,
		`('2024-03-04 05:06:07.5'::timestamp)`:           `text "2024-03-04T05:06:07.5"`,
		`('2024-03-04 05:06:07+02'::timestamptz)`:        `text "2024-03-04T03:06:07Z"`,
		`('{"a": 1}'::jsonb)`:                            `text "{\"a\": 1}"`,
		`(array[0.5, null]::float8[]), (array[1, 2])`:    `vector [0.5,"NaN"] [1.0,2.0]`,
		`(array[0.1, 2]::real[])`:                        `vector [0.1,2.0]`,
		`(array[1, 2]), ('{}'), (array[3])`:              `list ["1","2"] [] ["3"]`,
		`(array[1]), (array[9007199254740993])`:          `list ["1"] ["9007199254740993"]`,
		`(array['a,b', 'NULL', '"']), ('{}')`:            `list ["a,b","NULL","\""] []`,
		`(array[0.5]), (array[1, 2])`:                    `opaque null null`,
		`(array[[1], [2]])`:                              `opaque null`,
		`(array['a', null])`:                             `opaque null`,
		`('\xff'::bytea)`:                                `opaque null`,
		`(null::text)`:                                   `text null`,
		`(null::int8)`:                                   `int null`,
		`('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid)`: `text "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"`,
	} {
		f := check.Must(s.query(t.Context(), "SELECT column1 AS c FROM (VALUES (null), "+values+", (null)) v"))
		cells := strings.NewReplacer(`{"c":`, " ", "}\n", "").Replace(printed(t.Context(), f))
		kind, want, _ := strings.Cut(want, " ")
		if got := string(f.Schema()[0].Type) + cells; got != kind+" null "+want+" null" {
			t.Errorf("%s: got %s, want %s %s", values, got, kind, want)
		}
	}
	declared := datasets.Source{
		Url: s.url, Query: `SELECT '[1, 2]' AS v, array[1, 2] AS l, 1.50 AS t, x AS n FROM unnest('{3,many}'::text[]) x`,
		Types: map[string]frame.Type{"v": frame.Vector, "l": frame.List, "t": frame.Text, "n": frame.Int},
	}
	_, err := datasets.Open(t.Context(), declared)
	check.Error(t, err, s.url+`: row 2: column "n": "many" is not a number`)
	declared.Options.Mode = datasets.DropMalformed
	if got := printed(t.Context(), check.Must(datasets.Open(t.Context(), declared))); got != `{"v":[1.0,2.0],"l":["1","2"],"t":"1.50","n":3}`+"\n" {
		t.Errorf("declared types give %s", got)
	}
}

func (s *server) testReadOnly(t *testing.T) {
	s.sql("CREATE TABLE kept AS SELECT 1 AS a")
	for query, want := range map[string]string{
		"DELETE FROM kept RETURNING a":                             "may only read",
		"WITH d AS (DELETE FROM kept RETURNING a) SELECT * FROM d": "may only read",
		"COMMIT; DELETE FROM kept":                                 "multiple commands",
		"DROP TABLE kept":                                          "gives no columns",
		"SELECT a, a FROM kept":                                    "rename one with AS",
		"SELECT b FROM kept":                                       `column "b" does not exist, at character 8`,
		"SELECT 1 / (20000 - i) FROM generate_series(1, 20000) i":  "division by zero",
	} {
		_, err := s.query(t.Context(), query)
		check.Error(t, err, s.url, want)
	}
	if s.sql("SELECT * FROM kept") != "1" {
		t.Error("a query changed the table")
	}
	if f := check.Must(s.query(t.Context(), "SELECT * FROM kept WHERE false; -- none")); check.Must(f.Count(t.Context())) != 0 || f.Schema()[0].Type != frame.Int {
		t.Errorf("no rows give %v", f.Schema())
	}
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := s.query(ctx, "SELECT pg_sleep(600)"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a cancelled query gives %v", err)
	}
}

func (s *server) testOnce(t *testing.T) {
	source := datasets.Source{Url: s.url, Query: "SELECT random() AS x, i FROM generate_series(1, 20000) i", Types: map[string]frame.Type{"i": frame.Text}}.Once()
	var first string
	for _, config := range []rdd.Config{{}, {NoCache: true}, {Processes: 2}} {
		engine := rdd.NewEngine(config)
		defer engine.Close()
		ctx := rdd.WithEngine(t.Context(), engine)
		f := check.Must(datasets.Open(ctx, source))
		if first == "" {
			first = printed(ctx, f)
		}
		if printed(ctx, f) != first || strings.Count(first, "\n") != 20000 {
			t.Errorf("%+v gives other rows", config)
		}
	}
	if _, err := datasets.Peek(datasets.Source{Url: s.url, Query: "SELECT 1 / i FROM generate_series(0, 1) i"}); err != nil {
		t.Errorf("Peek runs the query: %v", err)
	}
}

type row struct {
	ID     int64   `goml:"id"`
	Text   *string `goml:"a \"b\"; --"`
	Number *float64
	Flag   bool
	Vector frame.Vec
	List   []string
}

func (s *server) testWriting(t *testing.T) {
	f := check.Must(frame.FromStructs([]row{
		{math.MaxInt64, new("\\N\t\r\n\\.\n'é"), new(0.1 + 1e-17), true, frame.Vec{Size: 2, Values: []float64{math.Inf(1), 1e-300}}, []string{"", "NULL", `{"\,`, "\t"}},
		{-1, new(""), new(math.NaN()), false, frame.Vec{Size: 2, Values: []float64{1e300, -2}}, []string{}},
		{Vector: frame.Vec{Size: 2, Values: []float64{0, 0}}},
	}))
	s.sql(`CREATE SCHEMA "Odd"`)
	check.Must(0, datasets.WriteTable(t.Context(), f, datasets.Table{URL: s.url, Name: `Odd.my "table"; --`}))
	if got, want := printed(t.Context(), check.Must(s.query(t.Context(), `SELECT * FROM "Odd"."my ""table""; --"`))), printed(t.Context(), f); got != want {
		t.Errorf("got back\n%s\nwant\n%s", got, want)
	}
	check.Error(t, datasets.WriteTable(t.Context(), f, datasets.Table{URL: s.url, Name: strings.Repeat("x", 64)}), "limit of 63")
	zero := check.Must(frame.FromStructs([]struct{ A string }{{"a"}, {"\x00"}}))
	check.Error(t, datasets.WriteTable(t.Context(), zero, datasets.Table{URL: s.url, Name: "zero"}), `row 2: column "A"`)
	if s.sql("SELECT to_regclass('zero')") != "" {
		t.Error("a failed write left a table")
	}
}

func (s *server) testModes(t *testing.T) {
	s.sql("CREATE TABLE scores (at timestamp DEFAULT now(), score int, id int PRIMARY KEY); CREATE VIEW counted AS SELECT count(*) FROM scores")
	write := func(mode string, from, to int) error {
		f := check.Must(s.query(t.Context(), fmt.Sprintf("SELECT i AS id, 1e9::float8 AS score FROM generate_series(%d, %d) i", from, to)))
		return datasets.WriteTable(t.Context(), f, datasets.Table{URL: s.url, Name: "scores", Mode: mode})
	}
	for _, c := range []struct {
		mode     string
		from, to int
		fault    string
		rows     string
	}{
		{"", 1, 2, "the table exists", "0"},
		{datasets.Append, 20000, 20001, "", "2"},
		{datasets.Append, 1, 60000, "Key (id)=(20000) already exists", "2"},
		{datasets.Overwrite, 1<<31 - 9000, 1 << 31, "out of range", "2"},
		{datasets.Overwrite, 1, 20000, "", "20000"},
		{"replace", 1, 2, "unknown mode", "20000"},
	} {
		if err := write(c.mode, c.from, c.to); c.fault != "" {
			check.Error(t, err, c.fault)
		} else if err != nil {
			t.Fatal(err)
		}
		if got := s.sql("SELECT * FROM counted"); got != c.rows {
			t.Errorf("%+v leaves %s rows", c, got)
		}
	}
}

func (s *server) testPipeline(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	check.Must(0, datasets.WriteTable(ctx, check.Must(datasets.Load(ctx, "penguins")), datasets.Table{URL: s.url, Name: "penguins"}))
	t.Setenv("SHOP", strings.Replace(s.url, "@", ":"+s.password+"@", 1))
	t.Setenv("PGPASSWORD", "")
	train := func(data string) (*pipeline.Run, []byte) {
		path := filepath.Join(dir, "p.yaml")
		check.Must(0, os.WriteFile(path, []byte(data+"\nstages: [{type: AutoFeatures, labelCol: species}, {type: LogisticRegression, labelCol: species, regParam: 0.1}]"), 0o600))
		run := check.Must(check.Must(pipeline.Load(path)).Train(ctx))
		var model bytes.Buffer
		check.Must(0, run.Model.Write(&model))
		return run, model.Bytes()
	}
	_, want := train("data: {dataset: penguins}")
	run, got := train("data: {url: 'env:SHOP', query: SELECT * FROM penguins}\ntest: {query: SELECT * FROM penguins LIMIT 200}")
	if !bytes.Equal(got, want) || run.Record.EvaluatedRows != 200 {
		t.Errorf("the table gives another model than the file, or %d test rows", run.Record.EvaluatedRows)
	}
	check.Must(0, run.Save(ctx, dir, nil))
	for _, file := range check.Must(filepath.Glob(dir + "/*")) {
		if bytes.Contains(check.Must(os.ReadFile(file)), []byte(s.password)) {
			t.Errorf("%s holds the password", file)
		}
	}
	run.Input.Query = "SELECT island, sex, year::text, bill_length_mm::numeric, bill_depth_mm, flipper_length_mm, body_mass_g + 0.5 AS body_mass_g FROM penguins LIMIT 2"
	_, short, err := run.Score(ctx, "env:SHOP")
	check.Must(0, err)
	check.Must(0, datasets.WriteTable(ctx, short, datasets.Table{URL: "env:SHOP", Name: "verdicts"}))
	if got := s.sql(`SELECT prediction, "probability_Adelie" > 0.5 FROM verdicts`); got != "Adelie|t\nAdelie|t" {
		t.Errorf("the predictions are %s", got)
	}
}

func (s *server) testPasswords(t *testing.T) {
	const secret = "hunter2"
	host := strings.TrimPrefix(s.url, "postgres://ana@")
	refused := func(url, want string) {
		t.Helper()
		_, err := datasets.Open(t.Context(), datasets.Source{Url: url, Query: "SELECT 1"})
		if check.Error(t, err, want); strings.Contains(err.Error(), secret) {
			t.Errorf("the error tells the password: %v", err)
		}
	}
	t.Setenv("PGPASSWORD", secret)
	refused(s.url, "set PGPASSWORD")
	for url, want := range map[string]string{
		"postgres://ana:" + secret + "@" + host:                     "authentication failed",
		"postgres://ana:" + secret + "@" + host + "?sslmode=always": "the URL is not valid",
		"postgres://ana:%" + secret + "@" + host:                    "the URL is not valid",
		"postgres://ana:1/" + secret + "@" + host:                   "%2F",
		"postgres://ana:a@" + secret + "@" + host:                   "%40",
		s.url + "?password=" + secret:                               "authentication failed",
		"password=" + secret:                                        "must hold a URL",
	} {
		t.Setenv("SHOP", url)
		refused("env:SHOP", want)
		refused(url, "env:")
	}
	refused("env:UNSET", "UNSET is not set")
}
