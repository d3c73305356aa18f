package serve

import (
	"net/http"
	"time"

	"github.com/goml/goml/frame"
)

// health answers 200 even if a replacement was refused: the server still scores, and restarting it would end that.
// Anyone may ask, as a probe has no token, but only a client that is admitted learns more than the status.
func (s *Server) health(e *exchange) error {
	var h struct {
		Status  string `json:"status"`
		Model   string `json:"model,omitempty"`
		Since   string `json:"since,omitempty"`
		Refused string `json:"refused,omitempty"`
	}
	if h.Status = "ok"; e.admitted {
		h.Model, h.Since = e.model.id, e.model.since.UTC().Format(time.RFC3339)
	}
	if reason := s.refused.Load(); reason != nil {
		if h.Status = "stale"; e.admitted {
			h.Refused = *reason
		}
	}
	e.sendValue(http.StatusOK, h)
	return nil
}

type column struct {
	Name   string     `json:"name"`
	Type   frame.Type `json:"type"`
	Size   int        `json:"size,omitempty"`
	Labels []string   `json:"labels,omitempty"`
}

func describe(schema frame.Schema) []column {
	columns := make([]column, len(schema))
	for j, f := range schema {
		columns[j] = column{f.Name, f.Type, f.Size, f.Levels}
	}
	return columns
}

func (s *Server) schema(e *exchange) error {
	v, err := e.model.viewFor(e.request.URL.RawQuery)
	if err != nil {
		return err
	}
	e.sendValue(http.StatusOK, struct {
		Model      string   `json:"model"`
		Input      []column `json:"input"`
		Output     []column `json:"output"`
		Recommends bool     `json:"recommends"`
		MaxBody    int64    `json:"maxBody"`
		MaxRows    int      `json:"maxRows"`
	}{e.model.id, describe(v.in), describe(v.out), e.model.als != nil, s.config.MaxBody, s.config.MaxRows})
	return nil
}
