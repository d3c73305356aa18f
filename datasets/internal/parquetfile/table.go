// Package parquetfile reads Parquet files as batches, and writes them.
//
// It uses parquet-go's metadata types and encodings but handles the pages itself. That way no value is boxed, a page
// passes through buffers that stay in the processor's cache, row groups are split and encoded in tasks, and a count in a
// damaged file is checked before anything is allocated for it.
package parquetfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/vfs"
)

// A Table is Parquet files whose columns are bound by name, and cut into partitions. It is plain data, and immutable.
type Table struct {
	files      []file // each with its columns in the order of fields
	fields     []field
	partitions [][]span
}

type field struct {
	frame.Field
	size      vectorSize
	fallbacks []frame.Type // the types to try next if a value does not fit
}

// Open reads the footers of some files, and the first rows of their vector columns. A column takes the type of its
// namesake in like if its values allow. If data is not nil, it is the content of the one path. Open gives up when stop
// returns an error.
func Open(paths []string, data []byte, like frame.Schema, stop func() error) (Table, error) {
	t := Table{files: make([]file, len(paths))}
	if err := vfs.Each(paths[0], len(paths), func(i int) (err error) {
		if err = stop(); err == nil {
			t.files[i], err = readFooter(paths[i], data)
		}
		return err
	}); err != nil {
		return Table{}, err
	}
	if err := t.bind(); err != nil {
		return Table{}, err
	}
	wanted := map[string]frame.Field{}
	for _, f := range like {
		wanted[f.Name] = f
	}
	for j := range t.fields {
		like := wanted[t.fields[j].Name]
		if t.choose(j, like.Type); t.fields[j].Type == frame.Vector {
			if err := t.measure(j, like.Size, stop); err != nil {
				return Table{}, err
			}
		}
	}
	t.partition()
	return t, nil
}

// Schema describes the columns.
func (t Table) Schema() frame.Schema {
	schema := make(frame.Schema, len(t.fields))
	for j, f := range t.fields {
		schema[j] = f.Field
	}
	return schema
}

// Partitions returns the number of partitions, which is at least 1.
func (t Table) Partitions() int { return len(t.partitions) }

// Retyped returns the table in which each column with a reason, from [Misfits], has its next type. The last is
// [frame.Opaque], which everything fits.
func (t Table) Retyped(reasons []string) Table {
	t.fields = slices.Clone(t.fields)
	for j, reason := range reasons {
		if reason != "" {
			t.fields[j].fallBack(reason)
		}
	}
	t.partition()
	return t
}

func (f *field) fallBack(reason string) {
	if len(f.fallbacks) > 0 {
		if f.fallbacks[0] == frame.List {
			f.Size, f.Note = 0, reason
		}
		f.Type, f.fallbacks = f.fallbacks[0], f.fallbacks[1:]
	} else {
		f.Field = frame.Field{Name: f.Name, Type: frame.Opaque, Note: reason}
	}
}

// bind lists the columns of all the files, and aligns each file's with them. A column that a file lacks is null there.
func (t *Table) bind() error {
	at := map[string]int{}
	for _, f := range t.files {
		if len(f.columns) == 0 {
			return fmt.Errorf("%s: the file has no columns", f.path)
		}
		seen := map[string]bool{}
		for _, c := range f.columns {
			if seen[c.name] {
				return fmt.Errorf("%s: two columns are named %q; rename one", f.path, c.name)
			}
			seen[c.name] = true
			if _, ok := at[c.name]; !ok {
				at[c.name] = len(t.fields)
				t.fields = append(t.fields, field{Field: frame.Field{Name: c.name}})
			}
		}
	}
	for i, f := range t.files {
		t.files[i].columns = make([]column, len(t.fields))
		for _, c := range f.columns {
			t.files[i].columns[at[c.name]] = c
		}
	}
	return nil
}

// choose sets the types to try for a column: the wanted one, the one that all the files allow, and then text.
func (t *Table) choose(j int, wanted frame.Type) {
	f := &t.fields[j]
	var common frame.Type
	var first string
	ids := true
	for _, file := range t.files {
		c := &file.columns[j]
		switch ids = ids && (c.typ == "" || c.isWholeList() || wanted == frame.List && c.isNumberList()); {
		case c.typ == frame.Opaque:
			f.fallBack(file.path + ": " + c.note)
			return
		case c.typ == "" || c.typ == common:
		case common == "":
			common, first = c.typ, file.path
		case isNumber(c.typ) && isNumber(common):
			common = frame.Float
		case c.typ.IsScalar() && common.IsScalar():
			common = frame.Text
		default:
			f.fallBack(fmt.Sprintf("%s: its type is %s, and in %s it is %s", file.path, c.typ, first, common))
			return
		}
	}
	if wanted == frame.Opaque {
		wanted = ""
	}
	types := []frame.Type{cmp.Or(common, wanted, frame.Text)}
	if isNumber(common) && isNumber(wanted) || wanted == frame.Text && common.IsScalar() || wanted == frame.List && ids {
		types = slices.Insert(types, 0, wanted)
	}
	if isNumber(common) {
		types = append(types, frame.Text)
	}
	if ids && common != "" && wanted != frame.Vector {
		types = append(types, frame.List)
	}
	types = slices.Compact(types)
	f.Type, f.fallbacks = types[0], types[1:]
}

// measure sets a vector column's size from its first rows that have one, or else to the expected size.
func (t *Table) measure(j, expected int, stop func() error) error {
	f := &t.fields[j]
	for i := 0; i < len(t.files) && f.size.n == 0; i++ {
		err := t.probe(&t.files[i], j, stop)
		if reason, ok := errors.AsType[misfit](err); ok {
			f.fallBack(t.files[i].path + ": " + string(reason))
			return nil
		} else if err != nil {
			return err
		}
	}
	if f.Size = cmp.Or(f.size.n, max(expected, 0)); f.Size == 0 {
		f.fallBack(t.files[0].path + ": no row has a vector to tell the size")
	}
	f.size.n = f.Size
	return nil
}

// probe reads a file's column until its size is known.
func (t *Table) probe(f *file, j int, stop func() error) error {
	c, size := &f.columns[j], &t.fields[j].size
	if len(c.leaves) == 0 {
		return nil
	}
	in, err := f.open()
	if err != nil {
		return err
	}
	defer in.Close()
	for i := 0; i < len(f.groups) && size.n == 0 && err == nil; i++ {
		g := &f.groups[i]
		s := source{in, f, g, 0, g.rows, stop}
		step := min(frame.BatchRows(t.width(f, g)), 64) // enough to find most ragged columns before a whole pass is wasted
		err = s.read(c, frame.Vector, size, step, func(frame.Column) bool { return size.n == 0 })
	}
	return err
}
