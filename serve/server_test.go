package serve_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/check"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/predict"
	"github.com/goml/goml/serve"
)

func TestWithoutATokenOnlyLocalProgramsAreAnswered(t *testing.T) {
	s := check.Must(serve.Open(penguinModel, quiet))
	for host, status := range map[string]int{"127.0.0.1:80": 200, "[::1]:80": 200, "LOCALHOST": 200, "shop.example:80": 403, "localhost.example": 403, "": 403} {
		r := request("/predict", penguin)
		r.Host = host
		expect(t, s, r, status)
	}
	remote := request("/schema", "")
	remote.RemoteAddr = "192.0.2.1:50000"
	expect(t, s, remote, 403)
	expect(t, s, request("/predict", penguin, "Origin", "https://shop.example"), 403, "no web page")
	expect(t, s, request("/schema", "", "Sec-Fetch-Site", "cross-site"), 403)
	expect(t, s, request("/schema", "", "Sec-Fetch-Site", "none"), 200)
	expect(t, s, request("/predict", penguin, "Content-Type", "text/plain"), 415, "application/json")
	expect(t, s, request("/predict", penguin, "Content-Type", "Application/JSON; charset=utf-8"), 200)
	expect(t, check.Must(serve.Open(penguinModel, serve.Config{Unguarded: true})), remote, 200)

	check.Error(t, quiet.CheckAddress(&net.TCPAddr{Port: 80}), "needs a token")
	check.Error(t, quiet.CheckAddress(&net.TCPAddr{IP: net.IPv6unspecified, Port: 80}), "needs a token")
}

func TestToken(t *testing.T) {
	token := strings.Repeat("ab", 16)
	s := check.Must(serve.Open(penguinModel, serve.Config{Token: token}))
	for _, path := range []string{"/predict", "/recommend", "/schema", "/metrics", "/other"} {
		for _, given := range []string{"", "Bearer", "Bearer " + token[1:], "Basic " + token, token} {
			expect(t, s, request(path, "", "Authorization", given), 401, "Bearer TOKEN")
		}
	}
	expect(t, s, request("/predict", penguin, "Authorization", "bearer "+token), 200)
	expect(t, s, request("/health", ""), 200, "{'status':'ok'}")
	expect(t, s, request("/health", "", "Authorization", "Bearer "+token), 200, s.ModelID())
	check.Error(t, serve.Config{Token: "short"}.Validate(), "16 or more")
}

func TestMetricsHaveFewSeries(t *testing.T) {
	s := check.Must(serve.Open(penguinModel, quiet))
	for i := range 50 {
		expect(t, s, request(fmt.Sprint("/", i), ""), 404)
		expect(t, s, request(fmt.Sprint("/predict?select=", i), penguin), 400)
	}
	body := expect(t, s, request("/metrics", ""), 200, "goml_requests_total{code='404',path='other'} 50\n", "goml_request_duration_seconds_count{path='/predict'} 50\n", "go_goroutines")
	if n := strings.Count(body, "\ngoml_requests_total"); n != 2 {
		t.Errorf("there are %d series of requests", n)
	}
}

func TestReplacementsUnderLoad(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, predict.FileName)
	var files [2][]byte
	answers := map[string]string{} // by the model's id
	for i, data := range []string{"c\na\na\nb\n", "c\na\nb\nb\n"} {
		check.Must(0, train(t, "a.csv", data, "[{type: StringIndexer, inputCol: c, outputCol: at}]").Model.Save(path))
		files[i], answers[check.Must(serve.Open(dir, quiet)).ModelID()] = check.Must(os.ReadFile(path)), fmt.Sprintf("{\"at\":%d.0}\n", i)
	}
	var log bytes.Buffer
	s := check.Must(serve.Open(dir, serve.Config{Log: slog.New(slog.NewTextHandler(&log, nil))}))
	ctx, stop := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	for range 3 {
		clients.Go(func() {
			for ctx.Err() == nil {
				w := httptest.NewRecorder()
				if s.ServeHTTP(w, request("/predict", `{"c": "a"}`)); w.Body.String() != answers[w.Header().Get("Goml-Model")] {
					t.Errorf("got %d %s from %s", w.Code, w.Body, w.Header())
					return
				}
			}
		})
	}
	graph := check.Must(os.ReadFile("../predict/testdata/v1-graph.goml"))
	for i, bad := range [][]byte{files[0][:len(files[0])/2], {}, graph, nil} {
		before := s.ModelID()
		if check.Must(0, os.WriteFile(path, bad, 0o600)); bad == nil {
			check.Must(0, os.Remove(path))
		}
		check.Error(t, s.Reload(), predict.FileName)
		check.Error(t, s.Reload(), predict.FileName)
		expect(t, s, request("/health", ""), 200, "'status':'stale','model':'"+before, "'refused':")
		expect(t, s, request("/metrics", ""), 200, "goml_model_stale 1", fmt.Sprint("goml_reloads_total{result='refused'} ", i+1))

		check.Must(0, os.WriteFile(path, files[i%2], 0o600))
		check.Must(0, s.Reload())
		expect(t, s, request("/predict", `{"c": "a"}`), 200, fmt.Sprint("'at':", i%2))
		expect(t, s, request("/metrics", ""), 200, "goml_model_stale 0", fmt.Sprint("goml_reloads_total{result='ok'} ", i+1), "{model='"+s.ModelID())
	}
	stop()
	clients.Wait()
	if text := log.String(); strings.Count(text, "keeping the present model") != 4 || !strings.Contains(text, "cut short") {
		t.Errorf("the log is %s", text)
	}
}

// listen serves on loopback. stop returns when the server has.
func listen(t *testing.T, s *serve.Server) (address string, stop func() error) {
	l := check.Must(net.Listen("tcp", "127.0.0.1:0"))
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- s.Serve(ctx, l) }()
	return l.Addr().String(), func() error {
		cancel()
		return <-done
	}
}

// begin sends a request's headers, and returns once the handler waits for the body.
func begin(t *testing.T, address string) (net.Conn, *bufio.Reader) {
	conn := check.Must(net.Dial("tcp", address))
	t.Cleanup(func() { conn.Close() })
	fmt.Fprintf(conn, "POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", len(penguin))
	r := bufio.NewReader(conn)
	check.Must(http.ReadResponse(r, nil))
	return conn, r
}

func TestSlowClientsAreDropped(t *testing.T) {
	address, stop := listen(t, check.Must(serve.Open(penguinModel, serve.Config{Timeout: 400 * time.Millisecond})))
	silent := check.Must(net.Dial("tcp", address))
	defer silent.Close()
	_, r := begin(t, address)
	if answer := check.Must(http.ReadResponse(r, nil)); answer.StatusCode != http.StatusRequestTimeout {
		t.Errorf("a body that never comes gives %s", answer.Status)
	}
	check.Must(io.ReadAll(silent)) // the server closes it
	check.Must(0, stop())
}

func TestShutdownFinishesRequests(t *testing.T) {
	address, stop := listen(t, check.Must(serve.Open(penguinModel, quiet)))
	conn, r := begin(t, address)
	stopped := make(chan error)
	go func() { stopped <- stop() }()
	for {
		probe, err := net.Dial("tcp", address)
		if err != nil {
			break
		}
		probe.Close()
		time.Sleep(time.Millisecond)
	}
	check.Must(io.WriteString(conn, penguin))
	if body := check.Must(io.ReadAll(check.Must(http.ReadResponse(r, nil)).Body)); !bytes.Contains(body, []byte("Gentoo")) {
		t.Errorf("got %s", body)
	}
	check.Must(0, <-stopped)
}

// Faulty panics on a negative number.
type Faulty struct{}

func init() { ml.RegisterTransformer[Faulty]("Panics.") }

func (Faulty) Bind(frame.Schema) ([]frame.Op, error) {
	return []frame.Op{{In: []string{"x"}, Out: frame.Field{Name: "y", Type: frame.Int}, Apply: func(out *frame.Column, in []*frame.Column, n int) error {
		for i := range out.ResetInts(n) {
			out.Ints[i] = int64(len(make([]byte, int(in[0].Number(i)))))
		}
		return nil
	}}}, nil
}

func TestAPanicOrATimeLimitCostsOneRequest(t *testing.T) {
	m := &predict.Model{Input: frame.Schema{{Name: "x", Type: frame.Int}}, Stages: []predict.Stage{{Name: "faulty", Transformer: Faulty{}}}}
	s := check.Must(serve.New(m, serve.Config{Log: quiet.Log, Timeout: time.Nanosecond}))
	for range 300 { // more than are scored at once
		expect(t, s, request("/predict", `{"x": -1}`), 500, "see the server's log")
	}
	expect(t, s, request("/predict", "["+strings.Repeat(`{"x": 1},`, 5000)+`{"x": 1}]`), 503, "time limit")
	expect(t, s, request("/predict", `{"x": 2}`), 200, "{'y':2}")
}
