package serve

import (
	"maps"
	"slices"

	"github.com/goml/goml/ml/recommendation"
)

// A listKind is a recommender that serves many requests.
type listKind struct {
	subject  string
	k        int
	keepSeen bool
}

// sharedLengths are those that lists are cut from. A recommender holds a copy of the vectors, so there are few.
var sharedLengths = []int{16, 128, maxK}

// list makes the list that an ask describes.
func (m *model) list(a ask) (list recommendation.List, err error) {
	r, err := m.recommenderFor(a)
	if err != nil {
		return list, err
	}
	if a.subject == "rated" {
		var history []recommendation.Rating
		for _, item := range slices.Sorted(maps.Keys(a.rated)) {
			history = append(history, recommendation.Rating{ID: item, Value: *a.rated[item]})
		}
		list, err = r.ForNew(history)
	} else {
		list, err = r.For(string(a.id))
	}
	denied := make(map[id]bool, len(a.deny))
	for _, i := range a.deny {
		denied[i] = true
	}
	list.Matches = slices.DeleteFunc(list.Matches, func(m recommendation.Match) bool { return denied[id(m.ID)] })
	list.Matches = list.Matches[:min(len(list.Matches), a.k)]
	return list, err
}

// recommenderFor returns one whose lists hold a's first matches, once those that a denies are taken out.
func (m *model) recommenderFor(a ask) (*recommendation.Recommender, error) {
	build, kind := m.als.ItemsForUsers, listKind{subject: "user", keepSeen: a.keepSeen}
	switch a.subject {
	case "item":
		build, kind.subject = m.als.UsersForItems, a.subject
	case "similar":
		build, kind.subject = m.als.SimilarItems, a.subject
	}
	at, _ := slices.BinarySearch(sharedLengths, a.k+len(a.deny))
	if a.allow != nil || at == len(sharedLengths) {
		return build(recommendation.Query{K: a.k, KeepSeen: a.keepSeen, Allow: texts(a.allow), Deny: texts(a.deny)})
	}
	kind.k = sharedLengths[at]
	return m.recommenders.get(kind, func() (*recommendation.Recommender, error) {
		return build(recommendation.Query{K: kind.k, KeepSeen: a.keepSeen})
	})
}

// texts keeps nil apart from no ids, which allow nothing.
func texts(ids []id) []string {
	if ids == nil {
		return nil
	}
	all := make([]string, len(ids))
	for k, i := range ids {
		all[k] = string(i)
	}
	return all
}
