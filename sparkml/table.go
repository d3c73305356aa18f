package sparkml

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/internal/vfs"
)

// maxCells bounds a vector or matrix, as a sparse one of any size is a few bytes.
const maxCells = 1 << 28

// dense is the type of a vector or matrix that lists every value.
const dense = 1

// A record is a row of one of a stage's tables, or an item of that row's lists.
type record struct {
	stage  *stage
	leaves map[string]*datasets.Leaf
	row    int
	item   int // from 1; 0 for the whole row
}

// A table is the rows of a folder of Parquet files.
type table struct {
	first record
	rows  int
}

func (t table) at(row int) record { return record{t.first.stage, t.first.leaves, row, 0} }

func (s *stage) table(path ...string) table {
	t, folder := table{first: record{stage: s}}, vfs.Join(s.folder, path...)
	if s.err == nil {
		s.fail(checkParts(folder))
	}
	if s.err == nil {
		t.first.leaves, t.rows, s.err = datasets.ReadLeaves(folder)
	}
	return t
}

// checkParts finds a lost file by the checksum that Hadoop left beside it. The numbers of the files cannot tell, as an
// empty partition has none.
func checkParts(folder string) error {
	entries, err := vfs.ReadDir(folder)
	if err != nil {
		return fmt.Errorf("the model is incomplete: %w; copy it again", err)
	}
	present := map[string]bool{}
	for _, entry := range entries {
		present[entry.Name()] = true
	}
	for _, entry := range entries {
		name := entry.Name()
		if part, ok := strings.CutSuffix(name[1:], ".crc"); ok && strings.HasPrefix(name, ".part-") && !present[part] {
			return fmt.Errorf("the model is incomplete, as %s is missing; copy it again", vfs.Join(folder, part))
		}
		if name == "_temporary" {
			return fmt.Errorf("the model is incomplete, as Spark had not finished writing %s; save it again", folder)
		}
	}
	return nil
}

// data returns the one row in which most stages keep what they learned.
func (s *stage) data() record {
	t := s.table("data")
	s.require(t.rows == 1, "its data is not one row")
	return t.first
}

// at returns item k of the row's lists.
func (r record) at(k int) record { return record{r.stage, r.leaves, r.row, k + 1} }

// span returns the leaf at a path, and where the record's values are in it.
func (r record) span(path string) (leaf *datasets.Leaf, from, to int) {
	leaf = r.leaves[path]
	switch {
	case r.stage.err != nil:
	case leaf == nil || r.row >= len(leaf.Rows)-1:
		r.stage.require(false, fmt.Sprintf("its data lacks %q", path))
	case r.item == 0:
		return leaf, leaf.Rows[r.row], leaf.Rows[r.row+1]
	case !r.stage.require(r.item <= r.count(path), "its lists differ in length"):
	case leaf.Items != nil:
		return leaf, leaf.Items[r.row][r.item-1], leaf.Items[r.row][r.item]
	default:
		return leaf, leaf.Rows[r.row] + r.item - 1, leaf.Rows[r.row] + r.item
	}
	return &datasets.Leaf{}, 0, 0
}

// count returns the length of the row's outermost list on a path.
func (r record) count(path string) int {
	r.item = 0
	leaf, from, to := r.span(path)
	if leaf.Items != nil {
		return len(leaf.Items[r.row]) - 1
	}
	return to - from
}

func (r record) numbers(path string) []float64 {
	leaf, from, to := r.span(path)
	if !r.stage.require(to <= len(leaf.Numbers), "it has text for numbers") {
		return nil
	}
	return leaf.Numbers[from:to:to]
}

func (r record) texts(path string) []string {
	leaf, from, to := r.span(path)
	if !r.stage.require(to <= len(leaf.Texts), "it has numbers for text") {
		return nil
	}
	return leaf.Texts[from:to:to]
}

func (r record) number(path string) float64 {
	values := r.numbers(path)
	if len(values) != 1 {
		r.stage.require(false, fmt.Sprintf("its data lacks %q", path))
		return 0
	}
	return values[0]
}

func (r record) int(path string) int { return int(r.number(path)) }

func (r record) vector(path string) []float64 {
	isDense, size := r.int(path+".type") == dense, 0
	if !isDense {
		size = r.int(path + ".size")
	}
	values, err := expand(isDense, size, r.numbers(path+".indices"), r.numbers(path+".values"))
	r.stage.fail(err)
	return values
}

var errSparse = errors.New("the model is damaged, or holds a vector or matrix of more than 2^28 numbers")

// expand returns all the entries of a vector.
func expand(isDense bool, size int, indices, values []float64) ([]float64, error) {
	if isDense {
		return values, nil
	}
	if size < 0 || size > maxCells || len(indices) != len(values) || slices.ContainsFunc(indices, func(j float64) bool { return !isIndex(j, size) }) {
		return nil, errSparse
	}
	all := make([]float64, size)
	for k, j := range indices {
		all[int(j)] = values[k]
	}
	return all, nil
}

func isIndex(x float64, size int) bool { return x >= 0 && x < float64(size) && x == math.Trunc(x) }

// rows returns the rows of a matrix, and columns its columns.
func (r record) rows(path string) [][]float64    { return r.lines(path, true) }
func (r record) columns(path string) [][]float64 { return r.lines(path, false) }

func (r record) lines(path string, byRows bool) [][]float64 {
	// The values lie line after line: in columns or, if the matrix is transposed, in rows.
	count, length, transposed := r.int(path+".numCols"), r.int(path+".numRows"), r.int(path+".isTransposed") != 0
	if transposed {
		count, length = length, count
	}
	values, starts, indices := r.numbers(path+".values"), r.numbers(path+".colPtrs"), r.numbers(path+".rowIndices")
	if count == 0 || length == 0 {
		return nil
	}
	sound := count > 0 && length > 0 && count <= maxCells/length
	if sound && r.int(path+".type") != dense {
		sound = len(starts) == count+1 && starts[0] == 0 && slices.IsSorted(starts) && starts[count] == float64(len(values)) && len(indices) == len(values)
		stored := values
		values = nil
		for line := 0; line < count && sound; line++ {
			from, to := int(starts[line]), int(starts[line+1])
			all, err := expand(false, length, indices[from:to], stored[from:to])
			values, sound = append(values, all...), err == nil
		}
	}
	if !sound || len(values) != count*length {
		r.stage.fail(errSparse)
		return nil
	}
	if byRows == transposed {
		return slices.Collect(slices.Chunk(values, length))
	}
	crossed := make([]float64, len(values))
	for at, v := range values {
		crossed[at%length*count+at/length] = v
	}
	return slices.Collect(slices.Chunk(crossed, count))
}

// width returns the length of a matrix's rows.
func width(rows [][]float64) int {
	if len(rows) == 0 {
		return 0
	}
	return len(rows[0])
}

// as converts numbers to another type.
func as[T int | int32 | int64 | uint32 | float32](numbers []float64) []T {
	converted := make([]T, len(numbers))
	for i, x := range numbers {
		converted[i] = T(x)
	}
	return converted
}
