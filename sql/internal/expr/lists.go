package expr

import (
	"fmt"
	"sort"
	"strings"
)

func defineLists() {
	define("size cardinality array_size", "l>i", total(size))
	define("array_contains", "ls>b", total2(func(list, text string) int64 {
		for entry := range entries(list) {
			if entry == text {
				return 1
			}
		}
		return 0
	}))
	define("element_at try_element_at", "li>s", two(func(list string, at int64) (string, error) {
		if at == 0 {
			return "", errFromOne
		} else if at < 0 {
			return entry(list, size(list)+at)
		}
		return entry(list, at-1)
	}))
	form("[]", 2, 2, func(_ string, a []*Expr) *Expr {
		switch a[0].Kind {
		case Vector:
			return vectorEntry(a[0], a[1])
		case Null: // its type is not yet known
			return a[0]
		}
		return apply("[]", Text, two(entry), Coerce(a[0], List, "[]"), Coerce(a[1], Int, "[]"))
	})
	form("get", 2, 2, func(name string, a []*Expr) *Expr {
		return apply("try_get", Text, two(entry), Coerce(a[0], List, name), Coerce(a[1], Int, name))
	})
	define("array_join", "ls>s", growing(func(dst []byte, in []*Values, i, room int) ([]byte, bool) {
		gap := ""
		for entry := range entries(in[0].Texts[i]) {
			if dst, gap = append(append(dst, gap...), entry...), in[1].Texts[i]; len(dst) > room {
				return nil, false
			}
		}
		return dst, true
	}))
	form("concat_ws", 1, many, func(name string, a []*Expr) *Expr {
		lists := []*Expr{constant(List, "")}
		for _, e := range a[1:] {
			if e.Kind != List {
				e = ListOf(Coerce(e, Text, name))
			}
			lists = append(lists, Call("coalesce", e, lists[0]))
		}
		return Call("array_join", Call("concat", lists...), a[0])
	})
}

// ListOf returns the list of one text, or null. Lists that are joined as texts make a list of all their entries.
func ListOf(text *Expr) *Expr {
	return apply("list", List, growing(func(dst []byte, in []*Values, i, _ int) ([]byte, bool) {
		return append(append(dst, in[0].Texts[i]...), listEnd...), true
	}), text)
}

func size(list string) int64 { return int64(strings.Count(list, listEnd)) }

func entry(list string, at int64) (string, error) {
	k := at
	for entry := range entries(list) {
		if k--; k == -1 {
			return entry, nil
		}
	}
	return "", fmt.Errorf("a list of %d has no such entry; get and try_element_at give null instead", size(list))
}

func vectorEntry(vector, index *Expr) *Expr {
	at := index.Whole("the index of a vector")
	if size := vector.Field.Size; at < 0 || size >= 0 && at >= int64(size) {
		Refuse("a vector of size %d has no entry %d; they count from 0", size, at)
	}
	return apply("entry", Float, total(func(packed string) float64 {
		k, found := sort.Find(len(packed)/entrySize, func(k int) int {
			index, _ := entryAt(packed, k)
			return int(at) - index
		})
		if !found {
			return 0
		}
		_, value := entryAt(packed, k)
		return value
	}), vector, index)
}
