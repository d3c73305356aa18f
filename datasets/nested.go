package datasets

import (
	"fmt"

	"github.com/goml/goml/datasets/internal/parquetfile"
	"github.com/goml/goml/internal/datafile"
	"github.com/goml/goml/internal/vfs"
)

// A Leaf is the values at one place of a nested Parquet schema: Numbers or Texts, cut into rows by the offsets Rows.
// Where lists lie within lists, Items has for each row the offsets of its outer list's items.
type Leaf = parquetfile.Leaf

// ReadLeaves reads into memory a Parquet file or folder whose structs, maps and nested lists no frame can hold, as the
// tables of a model that Spark saved are. The keys are paths of fields, such as "split.featureIndex" or "counts.key".
func ReadLeaves(path string) (leaves map[string]*Leaf, rows int, err error) {
	files, err := datafile.List(path)
	if err != nil {
		return nil, 0, err
	}
	leaves = map[string]*Leaf{}
	for _, file := range files {
		data, err := vfs.ReadFile(file)
		if err == nil {
			err = parquetfile.AppendLeaves(leaves, file, data)
		}
		if err != nil {
			return nil, 0, err
		}
	}
	for _, leaf := range leaves {
		rows = max(rows, len(leaf.Rows)-1)
	}
	for _, leaf := range leaves {
		if len(leaf.Rows)-1 != rows || leaf.Items != nil && len(leaf.Items) != rows {
			return nil, 0, fmt.Errorf("%s: the files do not all have the same columns", path)
		}
	}
	return leaves, rows, nil
}
