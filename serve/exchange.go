package serve

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/goml/goml/frame"
)

// An exchange is one request and its answer.
type exchange struct {
	request  *http.Request
	writer   http.ResponseWriter
	header   http.Header
	model    *model
	admitted bool
	deadline time.Time
	body     bytes.Buffer
	out      []byte
}

var exchanges = sync.Pool{New: func() any { return new(exchange) }}

func newExchange(w http.ResponseWriter, r *http.Request, m *model) *exchange {
	e := exchanges.Get().(*exchange)
	e.request, e.writer, e.header, e.model = r, w, w.Header(), m
	return e
}

// isUsual reports whether the buffers of this request are worth keeping. One huge request must not hold its memory for ever.
func (e *exchange) isUsual() bool { return e.body.Len()+len(e.out) <= 2<<20 }

func (e *exchange) release() {
	if e.isUsual() {
		e.body.Reset()
		*e = exchange{body: e.body, out: e.out[:0]}
		exchanges.Put(e)
	}
}

// read reads the body. Its buffer grows only as bytes arrive, whatever length the client claims.
func (e *exchange) read(limit int64) error {
	// A web page cannot send this type to another site without asking first.
	if kind, _, _ := strings.Cut(e.request.Header.Get("Content-Type"), ";"); !strings.EqualFold(strings.TrimSpace(kind), "application/json") {
		return refuse(http.StatusUnsupportedMediaType, "send JSON, with the header Content-Type: application/json")
	}
	if coding := e.request.Header.Get("Content-Encoding"); coding != "" && coding != "identity" {
		return refuse(http.StatusUnsupportedMediaType, "send the body uncompressed")
	}
	var err error
	if e.request.ContentLength <= limit {
		_, err = e.body.ReadFrom(http.MaxBytesReader(e.writer, e.request.Body, limit))
	}
	switch _, cut := errors.AsType[*http.MaxBytesError](err); {
	case cut || e.request.ContentLength > limit:
		return refuse(http.StatusRequestEntityTooLarge, "the body is above the limit of %s; send fewer rows at a time", humanize.IBytes(uint64(limit)))
	case errors.Is(err, os.ErrDeadlineExceeded):
		return refuse(http.StatusRequestTimeout, "the body did not arrive within the time limit")
	case err != nil:
		return refuse(http.StatusBadRequest, "the body could not be read: %v", err)
	case len(bytes.TrimSpace(e.body.Bytes())) == 0:
		return refuse(http.StatusBadRequest, "the body is empty; send a JSON object, or an array of them")
	}
	return nil
}

// statusGone is what proxies record for a client that left before its answer.
const statusGone = 499

// maxAnswer bounds an answer, as a short row can give a long vector or list.
const maxAnswer = 256 << 20

// goOn returns an error if the client has left, or the answer has run past a limit.
func (e *exchange) goOn() error {
	if len(e.out) > maxAnswer {
		return refuse(http.StatusRequestEntityTooLarge, "the answer is above the limit of %d MiB; send fewer rows at a time", maxAnswer>>20)
	}
	if e.request.Context().Err() != nil {
		return refuse(statusGone, "the request was cancelled")
	}
	if time.Now().After(e.deadline) {
		return refuse(http.StatusServiceUnavailable, "the request took longer than the time limit; send fewer rows at a time")
	}
	return nil
}

var jsonType, noSniff = []string{"application/json"}, []string{"nosniff"}

// send sends e.out.
func (e *exchange) send(status int) {
	e.out = append(e.out, '\n')
	e.header["Content-Type"], e.header["X-Content-Type-Options"] = jsonType, noSniff
	e.header["Content-Length"] = []string{strconv.Itoa(len(e.out))}
	e.writer.WriteHeader(status)
	_, _ = e.writer.Write(e.out) // there is no one to tell
}

func (e *exchange) sendValue(status int, v any) {
	e.out, _ = json.Marshal(v) // this package's own texts and integers cannot fail
	e.send(status)
}

// A refusal is the answer to a request that cannot be met.
type refusal struct {
	status  int
	Message string `json:"error"`
	Row     int    `json:"row,omitempty"` // from 1
	Field   string `json:"field,omitempty"`
}

func (r *refusal) Error() string { return r.Message }

func refuse(status int, format string, args ...any) *refusal {
	return &refusal{status: status, Message: fmt.Sprintf(format, args...)}
}

func tooManyRows(limit int) error {
	return refuse(http.StatusRequestEntityTooLarge, "there are more rows than the limit of %s; send fewer at a time", humanize.Comma(int64(limit)))
}

// refuseCell refuses a row, counted from 0, for one of its fields or, if that is empty, as a whole.
func refuseCell(status, row int, field, reason string) *refusal {
	r := refuse(status, "row %d: field %q: %s", row+1, field, reason)
	if field == "" {
		r = refuse(status, "row %d: %s", row+1, reason)
	}
	r.Row, r.Field = row+1, field
	return r
}

// refuseData refuses rows for an error of reading or scoring them.
func refuseData(status int, err error) *refusal {
	var row int
	if cell, ok := errors.AsType[*frame.CellError](err); ok {
		if _, err := fmt.Sscanf(cell.Where, "row %d", &row); err == nil { // its Row counts only those that filters left
			return refuseCell(status, row-1, cell.Column, cell.Reason)
		}
	}
	return refuse(status, "%v", err)
}

// fail answers with an error, and returns its status.
func (e *exchange) fail(err error) int {
	r, ok := errors.AsType[*refusal](err)
	if !ok {
		r = refuse(http.StatusInternalServerError, "%v", err)
	}
	e.sendValue(r.status, r)
	return r.status
}
