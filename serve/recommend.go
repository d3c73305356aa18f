package serve

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/goml/goml/internal/suggest"
	"github.com/goml/goml/ml/recommendation"
)

// maxK bounds the length of a list.
const maxK = 1000

// An id is a JSON string or whole number, as it was written.
type id string

var errNoID = errors.New("not an id")

func (i *id) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, (*string)(i))
	}
	// A table of ids with gaps has floats, and writes 7 as 7.0.
	if *i = id(bytes.TrimSuffix(text, []byte(".0"))); strings.Trim(string(*i), "-0123456789") != "" {
		return errNoID
	}
	return nil
}

// An ask is the request for one list.
type ask struct {
	subject     string // the field that says whose list it is
	id          id
	rated       map[string]*float64
	k           int
	keepSeen    bool
	allow, deny []id
}

type askField struct {
	to   func(*ask) any
	want string
}

const anID, someIDs = "an id: text or a whole number", "an array of ids"

var askFields = map[string]askField{
	"user":     {func(a *ask) any { return &a.id }, anID},
	"item":     {func(a *ask) any { return &a.id }, anID},
	"similar":  {func(a *ask) any { return &a.id }, anID},
	"rated":    {func(a *ask) any { return &a.rated }, `an object of items and their ratings, such as {"318": 4.5}`},
	"k":        {func(a *ask) any { return &a.k }, "a whole number from 1 to " + strconv.Itoa(maxK)},
	"keepSeen": {func(a *ask) any { return &a.keepSeen }, "true or false"},
	"allow":    {func(a *ask) any { return &a.allow }, someIDs},
	"deny":     {func(a *ask) any { return &a.deny }, someIDs},
}

var subjects = []string{"user", "item", "similar", "rated"}

func readAsk(row int, text json.RawMessage) (a ask, _ error) {
	bad := func(field, reason string) (ask, error) {
		return a, refuseCell(http.StatusBadRequest, row, field, reason)
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(text, &fields) != nil {
		return bad("", `give an object, such as {"user": 7, "k": 10}`)
	}
	a.k = 10
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		f, known := askFields[name]
		switch isSubject := slices.Contains(subjects, name); {
		case !known:
			return bad(name, "there is no such field"+suggest.Hint(name, slices.Sorted(maps.Keys(askFields))))
		case json.Unmarshal(fields[name], f.to(&a)) != nil || a.k < 1 || a.k > maxK || slices.Contains(slices.Collect(maps.Values(a.rated)), nil):
			return bad(name, "give "+f.want)
		case isSubject && a.subject != "":
			return bad(name, "cannot stand beside "+a.subject+"; keep one")
		case isSubject:
			a.subject = name
		}
	}
	if a.subject == "" {
		return bad("user", "the row lacks it; give one of user, item, similar and rated")
	}
	return a, nil
}

// askOfURL returns a URL's query as the object that a body would hold.
func askOfURL(query string) (json.RawMessage, error) {
	values, err := url.ParseQuery(query)
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "%v", err)
	}
	fields := map[string]any{}
	for name, given := range values {
		switch text := given[0]; {
		case name == "allow" || name == "deny":
			fields[name] = strings.Split(strings.Join(given, ","), ",")
		case len(given) > 1:
			return nil, refuseCell(http.StatusBadRequest, 0, name, "it is given twice; for several lists, POST an array")
		case (name == "k" || name == "keepSeen") && json.Valid([]byte(text)):
			fields[name] = json.RawMessage(text)
		default:
			fields[name] = text
		}
	}
	return json.Marshal(fields)
}

func (s *Server) recommend(e *exchange) (err error) {
	if e.model.als == nil {
		return refuse(http.StatusNotFound, "the model has no ALS stage; use /predict")
	}
	var text json.RawMessage
	switch {
	case e.request.Method != http.MethodPost:
		text, err = askOfURL(e.request.URL.RawQuery)
	case e.request.URL.RawQuery != "":
		err = refuse(http.StatusBadRequest, "with POST, put the fields in the body")
	default:
		err = e.read(s.config.MaxBody)
		text = bytes.TrimSpace(bytes.TrimPrefix(e.body.Bytes(), []byte("\uFEFF")))
	}
	if err != nil {
		return err
	}
	return s.inTurn(e, func() error {
		rows, isArray := []json.RawMessage{nil}, bytes.HasPrefix(text, []byte("["))
		into := any(&rows[0])
		if isArray {
			into, e.out = &rows, append(e.out, '[')
		}
		if err := json.Unmarshal(text, into); err != nil {
			return refuse(http.StatusBadRequest, "the body is not JSON: %v", err)
		}
		if len(rows) > s.config.MaxRows {
			return tooManyRows(s.config.MaxRows)
		}
		for row, text := range rows {
			if row > 0 {
				e.out = append(e.out, ',')
			}
			if err := e.addList(row, text); err != nil {
				return err
			}
		}
		if isArray {
			e.out = append(e.out, ']')
		}
		s.metrics.lists.Add(float64(len(rows)))
		return nil
	})
}

// addList adds the answer to one ask.
func (e *exchange) addList(row int, text json.RawMessage) error {
	a, err := readAsk(row, text)
	if err == nil {
		err = e.goOn()
	}
	if err != nil {
		return err
	}
	list, err := e.model.list(a)
	if errors.Is(err, recommendation.ErrUnknownID) {
		return refuseCell(http.StatusNotFound, row, a.subject, recommendation.ErrUnknownID.Error())
	} else if err != nil {
		return refuseCell(http.StatusBadRequest, row, a.subject, err.Error())
	}
	listed := e.model.als.Items.IDs
	if a.subject == "item" {
		listed = e.model.als.Users.IDs
	}
	type match struct {
		ID    any     `json:"id"`
		Score float64 `json:"score"`
	}
	matches := make([]match, len(list.Matches))
	for i, m := range list.Matches {
		if matches[i] = (match{m.ID, m.Score}); len(listed.Ints) > 0 {
			matches[i].ID = json.Number(m.ID)
		}
	}
	answer, err := json.Marshal(struct {
		Matches  []match `json:"matches"`
		Fallback bool    `json:"fallback"`
	}{matches, list.Fallback})
	e.out = append(e.out, answer...)
	return err
}
