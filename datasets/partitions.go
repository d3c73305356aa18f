package datasets

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goml/goml/datasets/internal/csv"
	"github.com/goml/goml/datasets/internal/textfile"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/datafile"
	"github.com/goml/goml/internal/vfs"
)

// hiveNull is the value that Hive and Spark give the folder of a null.
const hiveNull = "__HIVE_DEFAULT_PARTITION__"

// partitions returns the columns that folders such as year=2024 give and the files lack, with a row for each file.
func (in input) partitions(have, like frame.Schema) (frame.Schema, []frame.Column, error) {
	if in.data != nil || in.Url != "" {
		return nil, nil, nil
	}
	var schema frame.Schema
	var values [][]string // of each column
	for i, file := range in.files {
		keys, texts := in.keysOf(file, have, like)
		if i == 0 {
			values = make([][]string, len(keys))
			for _, key := range keys {
				schema = append(schema, frame.Field{Name: key})
			}
		}
		if !slices.Equal(keys, schema.Names()) {
			return nil, nil, fmt.Errorf("%s is in folders that give the columns %q, and %s %q; choose files of one layout with a glob", in.files[0], schema.Names(), file, keys)
		}
		for j, text := range texts {
			values[j] = append(values[j], text)
		}
	}
	for j := range schema {
		f := &schema[j]
		given, _ := like.Field(f.Name)
		if f.Type = csv.TypeOf(values[j]); given.Type.IsScalar() && (given.Type != frame.Int || f.Type != frame.Float) {
			f.Type = given.Type
		}
	}
	columns := textfile.Columns(schema, len(in.files))
	for j := range columns {
		for i, text := range values[j] {
			if fault := csv.Store(&columns[j], i, len(in.files), []byte(text)); fault != "" {
				return nil, nil, fmt.Errorf("%s: the folder's %s, %q, %s", in.files[i], schema[j].Name, text, fault)
			}
		}
	}
	return schema, columns, nil
}

// keysOf returns the keys and values of a file's folders. Those that the path itself spells out count only if a
// column of that name is expected, so that one partition can be scored.
func (in input) keysOf(file string, have, like frame.Schema) (keys, values []string) {
	spelt := strings.Split(filepath.ToSlash(vfs.Clean(in.Path)), "/")
	found := len(spelt)
	if i := slices.IndexFunc(spelt, vfs.IsGlob); i >= 0 && file != in.Path {
		found = i
	}
	for i, name := range strings.Split(filepath.ToSlash(vfs.Dir(file)), "/") {
		key, value, _ := strings.Cut(name, "=")
		if key, value = unescape(key), unescape(value); value == hiveNull {
			value = ""
		}
		switch at := slices.Index(keys, key); {
		case !datafile.IsPartition(name) || have.Index(key) >= 0 || i < found && like.Index(key) < 0:
		case at >= 0:
			values[at] = value
		default:
			keys, values = append(keys, key), append(values, value)
		}
	}
	return keys, values
}

// unescape reads %2F as a slash, and leaves a name such as 5% as it is.
func unescape(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		return plain
	}
	return name
}
