package sql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/stats"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/sql/internal/expr"
	"github.com/goml/goml/sql/internal/plan"
)

// What a stage's statement may use, as it may be anyone's. A step is one instruction of SQLite's, or one value of a function.
var (
	leastSteps int64 = 500_000_000
	leastBytes int64 = 512 << 20 // for SQLite, and again for the result
)

const (
	stepsPerRow  = 10_000
	bytesPerByte = 32                              // of the input
	maxHeap      = min(4<<30-1<<20, math.MaxInt/4) // SQLite's addresses have 32 bits
	stepsPerPoll = 1000                            // how often SQLite asks whether to go on
)

// An allowance is the size of some input.
type allowance struct{ rows, bytes int64 }

func (a *allowance) add(b frame.Batch) {
	a.rows, a.bytes = a.rows+int64(b.Len), a.bytes+int64(8*b.Len*max(len(b.Cols), 1))
	for _, c := range b.Cols {
		a.bytes += int64(12 * len(c.Vectors.Values))
		for i := 0; i < len(c.Codes) && (c.Type == frame.Text || c.Type == frame.List); i++ {
			a.bytes += int64(len(c.Dict[c.Codes[i]]))
		}
	}
}

// A database is SQLite in memory, for one statement.
type database struct {
	*sqlite3.Conn
	bounded          bool
	inputs           map[int]allowance // by table, so that naming one twice earns no more
	steps, mostSteps int64
	mostBytes        int64
	fault            error // of a function, which SQLite passes on only as text
}

// allow raises the limits for a table of the given size.
func (db *database) allow(table int, size allowance) {
	old := db.inputs[table]
	size = allowance{max(size.rows, old.rows), max(size.bytes, old.bytes)}
	if db.inputs[table] = size; db.bounded {
		db.mostSteps += stepsPerRow * (size.rows - old.rows)
		db.mostBytes += bytesPerByte * (size.bytes - old.bytes)
		db.HardHeapLimit(min(db.mostBytes, maxHeap))
	}
}

func (db *database) spent() error {
	if db.bounded && db.steps > db.mostSteps {
		return fmt.Errorf("the statement took over %s steps, the limit for an input of this size; does a join lack its ON?", humanize.Comma(db.mostSteps))
	}
	return nil
}

func (db *database) fail(ctx sqlite3.Context, err error) {
	db.fault = cmp.Or(db.fault, err)
	ctx.ResultError(err)
}

// A meter is a context that counts SQLite's steps by how often it is asked for its error.
type meter struct {
	context.Context
	db *database
}

func (m meter) Err() error {
	m.db.steps += stepsPerPoll
	return cmp.Or(m.Context.Err(), m.db.spent())
}

var errMemory = errors.New("the statement needs too much memory")

// execute runs a plan that is not row-wise. If bounded, its work and memory are limited by the size of its input.
func execute(ctx context.Context, p *plan.Plan, tables []source, bounded bool) (result frame.Frame, err error) {
	conn, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, maxHeap), ":memory:")
	if err != nil {
		return result, err
	}
	db := &database{Conn: conn, bounded: bounded, inputs: map[int]allowance{}, mostSteps: leastSteps, mostBytes: leastBytes}
	defer db.close()
	if err = guarded(func() (err error) {
		err = db.prepare(p)
		for id := 0; err == nil && id < len(p.Scans); id++ {
			err = db.load(ctx, id, p.Scans[id], tables[p.Scans[id].Table])
		}
		if err == nil {
			result, err = db.query(ctx, p)
		}
		return err
	}); err != nil {
		return frame.Frame{}, cmp.Or(ctx.Err(), db.fault, db.spent(), db.explain(err))
	}
	return result, nil
}

// guarded calls f, and makes an error of the panic by which the library runs out of memory.
func guarded(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			if e, ok := p.(error); !ok || !strings.Contains(e.Error(), "out of memory") {
				panic(p)
			}
			err = errMemory
		}
	}()
	return f()
}

// close frees SQLite's memory. A statement that failed repeats its error as it is closed.
func (db *database) close() {
	for _, statement := range slices.Collect(db.Stmts()) {
		_ = guarded(statement.Close)
	}
	_ = guarded(db.Close)
}

// explain puts SQLite's errors in the statement's terms.
func (db *database) explain(err error) error {
	fault, ok := errors.AsType[*sqlite3.Error](err)
	switch {
	case errors.Is(err, errMemory) || errors.Is(err, sqlite3.NOMEM) || errors.Is(err, sqlite3.TOOBIG):
		most := int64(maxHeap)
		if db.bounded {
			most = min(db.mostBytes, most)
		}
		return fmt.Errorf("%w, over %s; select fewer columns or rows, and check that each join has its ON", errMemory, humanize.IBytes(uint64(most)))
	case ok && strings.Contains(fault.Error(), "integer overflow"):
		return errors.New("a sum does not fit a BIGINT; CAST its argument to DOUBLE")
	}
	return err
}

// prepare keeps SQLite from any file, and gives it the plan's functions.
func (db *database) prepare(p *plan.Plan) error {
	db.allow(0, allowance{})
	db.Limit(sqlite3.LIMIT_ATTACHED, 0)
	err := errors.Join(db.Exec("PRAGMA temp_store = MEMORY; PRAGMA journal_mode = OFF; PRAGMA page_size = 16384; BEGIN"), stats.Register(db.Conn))
	for _, name := range []string{"first", "last", "only"} {
		err = errors.Join(err, db.CreateWindowFunction(name, 1, 0, func() sqlite3.AggregateFunction { return &picker{db: db, name: name} }))
	}
	for i, program := range p.Functions {
		err = errors.Join(err, db.CreateFunction(fmt.Sprint("f", i), len(program.Inputs), sqlite3.DETERMINISTIC, db.function(program)))
	}
	return err
}

// onlyReading is a second guard, as the text that SQLite gets is goml's own.
func onlyReading(action sqlite3.AuthorizerActionCode, _, _, _, _ string) sqlite3.AuthorizerReturnCode {
	if action == sqlite3.AUTH_SELECT || action == sqlite3.AUTH_READ || action == sqlite3.AUTH_FUNCTION {
		return sqlite3.AUTH_OK
	}
	return sqlite3.AUTH_DENY
}

func (db *database) query(ctx context.Context, p *plan.Plan) (frame.Frame, error) {
	if err := db.SetAuthorizer(onlyReading); err != nil {
		return frame.Frame{}, err
	}
	db.SetInterrupt(meter{ctx, db})
	statement, _, err := db.Prepare(p.SQL)
	for i := 0; err == nil && i < min(len(p.Constants), statement.BindCount()); i++ {
		err = bind(statement, i+1, p.Constants[i].Kind, p.Constants[i].Constant, 0)
	}
	if err != nil {
		return frame.Frame{}, err
	}
	schema, values := schemaOf(p), make([]expr.Values, len(p.Columns))
	most := frame.BatchRows(len(schema))
	var batches []frame.Batch
	for first, bytes, more := int64(1), int64(0), true; more; {
		for k, col := range p.Columns {
			values[k].Reset(col.Result.Kind, most)
			clear(values[k].Texts)
		}
		b := frame.Batch{Cols: make([]frame.Column, len(schema)), Origin: frame.Origin{First: first}}
		for start := bytes; b.Len < most && bytes-start < 16*frame.MaxBatchValues; b.Len++ {
			if more = statement.Step(); !more {
				break
			}
			db.steps -= stepsPerPoll // each row is a poll too
			for k, col := range p.Columns {
				take(&values[k], b.Len, col.Result.Kind, statement.ColumnValue(k))
				if bytes += 8; col.Result.Kind.InTexts() {
					bytes += int64(8 + len(values[k].Texts[b.Len]))
				}
			}
		}
		if db.bounded && bytes > db.mostBytes {
			return frame.Frame{}, errMemory
		}
		for k, col := range p.Columns {
			expr.Begin(&b.Cols[k], col.Result, b.Len)
			expr.Append(&b.Cols[k], 0, col.Result, new(values[k].Slice(0, b.Len)), b.Len)
			expr.Finish(&b.Cols[k], b.Len)
		}
		if first += int64(b.Len); b.Len > 0 {
			batches = append(batches, b)
		}
	}
	return frame.FromBatches(schema, batches), statement.Err()
}

func schemaOf(p *plan.Plan) frame.Schema {
	schema := make(frame.Schema, len(p.Columns))
	for i, col := range p.Columns {
		schema[i] = col.Result.Describe(col.Name)
	}
	return schema
}
