// Package serve scores rows over HTTP, with a model that can be replaced under load.
//
//	POST /predict    a JSON object for one row, or an array of them
//	POST /recommend  top-k lists from an ALS model; also GET, as in /recommend?user=7&k=5
//	GET  /schema     the columns that go in and come out
//	GET  /health
//	GET  /metrics    for Prometheus
package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/goml/goml/predict"
)

// The limits of a [Config] that leaves them 0.
const (
	DefaultMaxBody = 8 << 20
	DefaultMaxRows = 10_000
	DefaultTimeout = 10 * time.Second
)

// Config says whom a server answers, and within what limits.
type Config struct {
	// Token is what clients must send as "Authorization: Bearer TOKEN". Without one, only programs on this machine are
	// answered, and no web page.
	Token string
	// Unguarded answers anyone, for a handler behind an authentication of your own.
	Unguarded bool

	MaxBody int64         // the bytes of a request
	MaxRows int           // the rows of a request
	Timeout time.Duration // for each of receiving a request, scoring it and sending the answer
	Log     *slog.Logger  // for changes of the model and the server's own faults; by default slog's
}

func (c Config) resolve() (Config, error) {
	const shortestToken, largestBody = 16, 1 << 30
	c.MaxBody, c.MaxRows, c.Timeout = cmp.Or(c.MaxBody, DefaultMaxBody), cmp.Or(c.MaxRows, DefaultMaxRows), cmp.Or(c.Timeout, DefaultTimeout)
	c.Log = cmp.Or(c.Log, slog.Default())
	switch {
	case c.MaxBody < 0 || c.MaxRows < 0 || c.Timeout < 0:
		return c, errors.New("a limit cannot be negative")
	case c.MaxBody > largestBody:
		return c, errors.New("the limit on a request's body can be at most 1 GiB")
	case c.Token != "" && c.Unguarded:
		return c, errors.New("give Token or Unguarded, not both")
	case c.Token != "" && (len(c.Token) < shortestToken || strings.ContainsFunc(c.Token, func(r rune) bool { return r <= ' ' || r > '~' })):
		return c, fmt.Errorf("a token needs %d or more ASCII characters, with no blank; make one with: openssl rand -hex 16", shortestToken)
	}
	return c, nil
}

// Validate reports what is wrong with the configuration.
func (c Config) Validate() error {
	_, err := c.resolve()
	return err
}

// A Server is an [http.Handler] that scores with one model at a time. A request sees one model from start to end.
type Server struct {
	config  Config
	model   atomic.Pointer[model]
	refused atomic.Pointer[string] // why the last replacement was not taken; nil if it was
	file    *modelFile             // nil for a model from Go
	turns   chan struct{}          // bounds the requests being scored, and so their memory
	routes  map[string]*route
	metrics *metrics
}

type route struct {
	methods []string
	public  bool // it needs no token
	answer  func(*exchange) error
}

// New returns a server of a model, which must work row by row.
func New(m *predict.Model, c Config) (*Server, error) {
	s, err := newServer(c)
	if err == nil {
		err = s.Swap(m)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func newServer(c Config) (*Server, error) {
	c, err := c.resolve()
	s := &Server{config: c, turns: make(chan struct{}, 2*runtime.GOMAXPROCS(0))}
	get, post := []string{http.MethodGet, http.MethodHead}, []string{http.MethodPost}
	s.routes = map[string]*route{
		"/predict":   {methods: post, answer: s.predict},
		"/recommend": {methods: slices.Concat(post, get), answer: s.recommend},
		"/schema":    {methods: get, answer: s.schema},
		"/health":    {methods: get, answer: s.health, public: true},
		"/metrics":   {methods: get, answer: func(e *exchange) error { return s.metrics.answer(e) }},
	}
	s.metrics = newMetrics(s)
	return s, err
}

// ServeHTTP answers a request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	began, e := time.Now(), newExchange(w, r, s.model.Load())
	defer e.release()
	path, status := r.URL.Path, http.StatusOK
	if err := s.answer(e); err != nil {
		status = e.fail(err)
	}
	if s.routes[path] == nil {
		path = "other"
	}
	s.metrics.observe(path, status, time.Since(began))
}

func (s *Server) answer(e *exchange) (err error) {
	defer func() {
		if p := recover(); p != nil {
			s.config.Log.Error("a request failed", "path", e.request.URL.Path, "model", e.model.id, "panic", p, "stack", string(debug.Stack()))
			err = refuse(http.StatusInternalServerError, "the model failed on this request; see the server's log")
		}
	}()
	route := s.routes[e.request.URL.Path]
	denied := s.config.admit(e)
	switch e.admitted = denied == nil; {
	case denied != nil && (route == nil || !route.public):
		return denied
	case route == nil:
		return refuse(http.StatusNotFound, "there is no such path; choose from /predict, /recommend, /schema, /health and /metrics")
	case !slices.Contains(route.methods, e.request.Method):
		e.header.Set("Allow", strings.Join(route.methods, ", "))
		return refuse(http.StatusMethodNotAllowed, "use %s", route.methods[0])
	}
	if e.admitted {
		e.header["Goml-Model"] = e.model.idHeader
	}
	return route.answer(e)
}

// inTurn runs work, which is to fill e.out, when there is a processor for it. It then sends the answer.
func (s *Server) inTurn(e *exchange, work func() error) error {
	e.deadline = time.Now().Add(s.config.Timeout)
	select {
	case s.turns <- struct{}{}:
	default:
		select {
		case s.turns <- struct{}{}:
		case <-e.request.Context().Done():
			return e.goOn()
		case <-time.After(s.config.Timeout):
			e.header.Set("Retry-After", "1")
			return refuse(http.StatusServiceUnavailable, "the server is too busy; try again")
		}
	}
	err := func() error {
		defer func() { <-s.turns }()
		return work()
	}()
	if err == nil {
		e.send(http.StatusOK)
	}
	return err
}

// Serve answers the listener's connections, and drops clients that are slower than the time limit. When ctx ends it
// takes no more, finishes the requests under way, and returns nil. Any address but a loopback one needs a token.
func (s *Server) Serve(ctx context.Context, l net.Listener) error {
	defer l.Close()
	if err := s.config.CheckAddress(l.Addr()); err != nil {
		return err
	}
	limit := s.config.Timeout
	server := &http.Server{
		Handler: s, ErrorLog: slog.NewLogLogger(s.config.Log.Handler(), slog.LevelWarn), MaxHeaderBytes: 64 << 10,
		ReadTimeout: limit, WriteTimeout: 3 * limit, IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), server.WriteTimeout)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		s.config.Log.Warn("closing connections that did not finish in time")
		return server.Close()
	}
	return nil
}
