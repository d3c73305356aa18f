package serve_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/goml/goml/internal/check"
	"github.com/goml/goml/ml/recommendation"
	"github.com/goml/goml/pipeline"
	"github.com/goml/goml/serve"
)

func TestListsAreTheRecommenders(t *testing.T) {
	run := train(t, "r.csv", string(check.Must(os.ReadFile("../examples/ratings.csv"))), "[{type: ALS, rank: 4, maxIter: 3}]")
	s := check.Must(serve.New(run.Model, quiet))
	als, _ := pipeline.Find[*recommendation.ALSModel](run.Model)
	type query = recommendation.Query
	forUser := func(q query, id string) recommendation.List {
		return check.Must(check.Must(als.ItemsForUsers(q)).For(id))
	}
	best := forUser(query{}, "7").Matches[0].ID
	for body, want := range map[string]recommendation.List{
		`{"user": 7}`:                                  forUser(query{}, "7"),
		`{"user": "7", "k": 40}`:                       forUser(query{K: 40}, "7"),
		`{"user": 7.0, "k": 1000, "deny": [1]}`:        forUser(query{K: 1000, Deny: []string{"1"}}, "7"),
		`{"user": 7, "keepSeen": true}`:                forUser(query{KeepSeen: true}, "7"),
		`{"user": 7, "k": 16, "deny": [` + best + `]}`: forUser(query{K: 16, Deny: []string{best}}, "7"),
		`{"user": 7, "allow": [1, "2", 3]}`:            forUser(query{Allow: []string{"1", "2", "3"}}, "7"),
		`{"user": 7, "allow": []}`:                     {},
		`{"user": "007"}`:                              forUser(query{}, "stranger"),
		`{"item": 3}`:                                  check.Must(check.Must(als.UsersForItems(query{})).For("3")),
		`{"similar": 3}`:                               check.Must(check.Must(als.SimilarItems(query{})).For("3")),
		`{"rated": {"3": 4.5}}`:                        check.Must(check.Must(als.ItemsForUsers(query{})).ForNew([]recommendation.Rating{{ID: "3", Value: 4.5}})),
	} {
		var got struct {
			Matches []struct {
				ID    int64
				Score float64
			}
			Fallback bool
		}
		check.Must(0, json.Unmarshal([]byte(expect(t, s, request("/recommend", body), 200, "'matches':[")), &got))
		var matches []recommendation.Match
		for _, m := range got.Matches {
			matches = append(matches, recommendation.Match{ID: fmt.Sprint(m.ID), Score: m.Score})
		}
		if !slices.Equal(matches, want.Matches) || got.Fallback != want.Fallback {
			t.Errorf("%s: got %v, want %v", body, got, want)
		}
	}
	_, one := answer(s, request("/recommend?user=7&k=2&deny="+best, ""))
	if _, both := answer(s, request("/recommend", fmt.Sprintf(`[%s, %[1]s]`, `{"user": 7, "k": 2, "deny": [`+best+`]}`))); both != "["+one+","+one+"]" {
		t.Errorf("GET gives %s, and a batch %s", one, both)
	}
}

func TestBadAsksNameTheField(t *testing.T) {
	s := check.Must(serve.New(train(t, "r.csv", "user,item,rating\n9007199254740992,007,1\n9007199254740993,7,5\n", "[{type: ALS, rank: 1, coldStartStrategy: nan}]").Model, serve.Config{MaxRows: 2}))
	expect(t, s, request("/recommend", `{"user": 9007199254740993}`), 200, "[{'id':'007',")
	expect(t, s, request("/recommend?item=007", ""), 200, "[{'id':9007199254740993,")
	expect(t, s, request("/recommend", `{"user": 1}`), 404, "'field':'user'")
	expect(t, s, request("/recommend", `[{}, {}, {}]`), 413)
	expect(t, s, request("/recommend?user=1&k=many", ""), 400, "'field':'k'")
	for body, want := range map[string]string{
		`{"usr": 1}`:                    "did you mean 'user'",
		`{"k": 1}`:                      "give one of user",
		`{"user": null}`:                "field 'user': give an id",
		`{"user": 1.5}`:                 "field 'user': give an id",
		`{"user": 1, "item": 1}`:        "keep one",
		`{"user": 1, "k": 0}`:           "from 1 to 1000",
		`{"user": 1, "deny": 7}`:        "field 'deny'",
		`{"rated": {"7": null}}`:        "field 'rated'",
		`[{"item": "7"}, 3]`:            "row 2: give an object",
		`{"similar": 7, "keepSeen": 1}`: "true or false",
		`{"user": `:                     "not JSON",
	} {
		expect(t, s, request("/recommend", body), 400, want)
	}
}
