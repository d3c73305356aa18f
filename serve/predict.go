package serve

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
)

func (s *Server) predict(e *exchange) error {
	if err := e.read(s.config.MaxBody); err != nil {
		return err
	}
	return s.inTurn(e, func() error {
		v, err := e.model.viewFor(e.request.URL.RawQuery)
		if err != nil {
			return err
		}
		decoder := v.decoders.Get().(*datasets.JSONDecoder)
		message, err := decoder.Decode(e.body.Bytes())
		if e.isUsual() {
			defer v.decoders.Put(decoder)
		}
		if errors.Is(err, datasets.ErrTooManyRows) {
			return tooManyRows(s.config.MaxRows)
		} else if err != nil {
			return refuseData(http.StatusBadRequest, err)
		}
		p, err := v.programFor(message.Schema)
		if err != nil {
			return refuse(http.StatusUnprocessableEntity, "%v", err)
		}
		scored, err := p.score(e, message)
		if err != nil {
			return err
		}
		s.metrics.scored.Add(float64(scored))
		if s.metrics.skipped.Add(float64(message.Rows - scored)); scored == 0 && !message.IsArray {
			return refuseCell(http.StatusUnprocessableEntity, 0, "", "a stage skips the row, as handleInvalid: skip does for a missing or unseen value, and a WHERE or JOIN for a row that fails it")
		}
		return nil
	})
}

// viewFor returns the view that a URL's query selects.
func (m *model) viewFor(query string) (*view, error) {
	if query == "" {
		return m.usual, nil
	}
	return m.views.get(query, func() (*view, error) {
		values, err := url.ParseQuery(query)
		if err != nil || len(values) != 1 || !values.Has("select") {
			return nil, refuse(http.StatusBadRequest, "the only parameter is select, as in /predict?select=id,prediction")
		}
		var columns []string
		for name := range strings.SplitSeq(strings.Join(values["select"], ","), ",") {
			if !slices.Contains(columns, name) {
				columns = append(columns, name)
			}
		}
		v, err := m.newView(columns)
		if err != nil {
			return nil, &refusal{status: http.StatusBadRequest, Message: "select: " + err.Error(), Field: "select"}
		}
		return v, nil
	})
}

// score writes the answer to a message, with null for each row that a stage skips. It returns how many others there are.
func (p *program) score(e *exchange, m datasets.JSONMessage) (scored int, _ error) {
	w := p.workers.Get().(*worker)
	if m.IsArray {
		e.out = append(e.out, '[')
	}
	for n, in := range m.Batches {
		if n > 0 {
			if err := e.goOn(); err != nil {
				return 0, err
			}
		}
		out, err := w.runner.Run(in)
		if err != nil {
			return 0, refuseData(http.StatusUnprocessableEntity, err)
		}
		next := 0
		for i := range in.Len {
			if n+i > 0 {
				e.out = append(e.out, ',')
			}
			if next < out.Len && sourceRow(&out, next) == i {
				e.out, next = w.printer.AppendRow(e.out, out.Cols, next), next+1
			} else {
				e.out = append(e.out, "null"...)
			}
		}
		scored += out.Len
	}
	if m.IsArray {
		e.out = append(e.out, ']')
	}
	if e.isUsual() { // and not after a fault, which may have left it halfway
		p.workers.Put(w)
	}
	return scored, nil
}

// sourceRow returns which row of the input a row of the result is.
func sourceRow(b *frame.Batch, i int) int {
	if len(b.Origin.Offsets) > 0 {
		return int(b.Origin.Offsets[i])
	}
	return i
}
