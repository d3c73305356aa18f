package param

import "testing"

func TestAs(t *testing.T) {
	type stage struct {
		Name        string
		Depth, Bins *int
		Own         bool
	}
	type shared struct {
		Name              string
		Depth, Bins, Seed int
	}
	given := stage{Name: "tree", Depth: new(5), Own: true}
	for _, s := range []any{given, &given} {
		if got, want := As[shared](s), (shared{Name: "tree", Depth: 5}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
