package serve

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics are those of one server. No label takes its value from a request, so the series are few.
type metrics struct {
	requests, reloads      *prometheus.CounterVec
	seconds                *prometheus.HistogramVec
	scored, skipped, lists prometheus.Counter
	handler                http.Handler
}

func newMetrics(s *Server) *metrics {
	registry := prometheus.NewRegistry()
	counters := func(name, help string, labels ...string) *prometheus.CounterVec {
		c := prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
		registry.MustRegister(c)
		return c
	}
	rows := counters("goml_rows_total", "Rows that were scored, or that a stage skipped.", "result")
	m := &metrics{
		requests: counters("goml_requests_total", "Requests, by path and status.", "path", "code"),
		reloads:  counters("goml_reloads_total", "Replacements of the model that were taken or refused.", "result"),
		scored:   rows.WithLabelValues("scored"),
		skipped:  rows.WithLabelValues("skipped"),
		lists:    counters("goml_lists_total", "Lists of recommendations.").WithLabelValues(),
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "goml_request_duration_seconds", Help: "The time from a request's headers to its answer.",
			Buckets: []float64{25e-6, 1e-4, 25e-5, 1e-3, 25e-4, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10},
		}, []string{"path"}),
		handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
	}
	m.reloads.WithLabelValues("ok") // a rate needs the series before its first event
	m.reloads.WithLabelValues("refused")
	registry.MustRegister(m.seconds, modelCollector{s}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

func (m *metrics) observe(path string, status int, took time.Duration) {
	code := "200"
	if status != http.StatusOK {
		code = strconv.Itoa(status)
	}
	m.requests.WithLabelValues(path, code).Inc()
	m.seconds.WithLabelValues(path).Observe(took.Seconds())
}

func (m *metrics) answer(e *exchange) error {
	m.handler.ServeHTTP(e.writer, e.request)
	return nil
}

// A modelCollector tells of the present model only, so that replacements leave no series behind.
type modelCollector struct{ server *Server }

var (
	loadedAt = prometheus.NewDesc("goml_model_loaded_timestamp_seconds", "When the present model was loaded.", []string{"model"}, nil)
	isStale  = prometheus.NewDesc("goml_model_stale", "1 while the model file holds a replacement that was refused.", nil, nil)
)

func (c modelCollector) Describe(to chan<- *prometheus.Desc) {
	to <- loadedAt
	to <- isStale
}

func (c modelCollector) Collect(to chan<- prometheus.Metric) {
	m, stale := c.server.model.Load(), 0.0
	if c.server.refused.Load() != nil {
		stale = 1
	}
	to <- prometheus.MustNewConstMetric(loadedAt, prometheus.GaugeValue, float64(m.since.Unix()), m.id)
	to <- prometheus.MustNewConstMetric(isStale, prometheus.GaugeValue, stale)
}
