package api

import (
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"laltweb/internal/catalog"
)

type metrics struct {
	handler   http.Handler
	requests  *prometheus.CounterVec
	durations *prometheus.HistogramVec
}

func newMetrics(c *catalog.Catalog) *metrics {
	m := &metrics{
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "laltweb_http_requests_total", Help: "Requests answered.",
		}, []string{"route", "code"}),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "laltweb_http_request_duration_seconds", Help: "Time to answer a request.",
			Buckets: prometheus.ExponentialBuckets(25e-6, 4, 12),
		}, []string{"route"}),
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.requests, m.durations, newDatasetCollector(c),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.handler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true}) // The server compresses.
	return m
}

// forRoute returns what records one route's requests. The usual series are
// looked up once, and only when first needed, so that unused routes have none.
func (m *metrics) forRoute(route string) func(status int, took time.Duration) {
	duration := sync.OnceValue(func() prometheus.Observer { return m.durations.WithLabelValues(route) })
	succeeded := sync.OnceValue(func() prometheus.Counter { return m.requests.WithLabelValues(route, "200") })
	return func(status int, took time.Duration) {
		duration().Observe(took.Seconds())
		if status == http.StatusOK || status == 0 {
			succeeded().Inc()
		} else {
			m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
		}
	}
}

func serveMetrics(rq *request) error {
	rq.server.metrics.handler.ServeHTTP(&rq.w, rq.Request)
	return nil
}
