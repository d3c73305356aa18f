package parquetfile

import "github.com/goml/goml/frame"

// A table is cut into about aimedPartitions, within limits on the values of each.
const (
	aimedPartitions = 32
	leastValues     = 1 << 18
	mostValues      = 1 << 22
	maxSplits       = 64 // of one group, as each part steps over the page headers before it
)

// A span is rows from to to of a file's group.
type span struct {
	file, group int
	from, to    int64
}

// partition joins small groups and splits large ones, by the data alone.
func (t *Table) partition() {
	var total int64
	for i := range t.files {
		f := &t.files[i]
		for g := range f.groups {
			total += t.weight(f, &f.groups[g])
		}
	}
	aim := min(max(total/aimedPartitions, leastValues), mostValues)
	t.partitions = make([][]span, 1)
	var held int64
	for i := range t.files {
		f := &t.files[i]
		for g := range f.groups {
			group := &f.groups[g]
			weight, parts := t.weight(f, group), int64(1)
			if t.isSplittable(f, group) {
				parts = min(max(weight/aim, 1), maxSplits, group.rows)
			}
			for p := range parts {
				if held > 0 && held+weight/parts/2 >= aim {
					t.partitions, held = append(t.partitions, nil), 0
				}
				last := &t.partitions[len(t.partitions)-1]
				*last = append(*last, span{i, g, p * group.rows / parts, (p + 1) * group.rows / parts})
				held += weight / parts
			}
		}
	}
}

// isSplittable reports whether page headers tell where a row starts. They count entries, so every row must have as many.
func (t *Table) isSplittable(f *file, g *group) bool {
	for j, field := range t.fields {
		leaves := f.columns[j].leaves
		if len(leaves) > 0 && (field.Type == frame.List || field.Type == frame.Vector && (len(leaves) > 1 || g.chunks[leaves[0].index].values != g.rows*int64(field.Size))) {
			return false
		}
	}
	return true
}

// width returns the numbers in a row of a group, on average.
func (t *Table) width(f *file, g *group) int {
	var width int64
	for j, field := range t.fields {
		switch leaves := f.columns[j].leaves; {
		case field.Type.IsScalar() || field.Type == frame.Opaque || len(leaves) == 0:
			width++
		case len(leaves) == 1 && field.Size > 0:
			width += int64(field.Size)
		default:
			width += ceilDiv(g.chunks[leaves[len(leaves)-1].index].values, g.rows)
		}
	}
	return int(min(max(width, 1), 1<<30))
}

// weight returns a group's values. Long text counts as the numbers that would fill its bytes.
func (t *Table) weight(f *file, g *group) int64 {
	var bytes int64
	for j, field := range t.fields {
		if leaves := f.columns[j].leaves; (field.Type == frame.Text || field.Type == frame.List) && len(leaves) > 0 {
			bytes += g.chunks[leaves[0].index].bytes
		}
	}
	return min(max(g.rows*int64(t.width(f, g)), bytes/8), 1<<40)
}
