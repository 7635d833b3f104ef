package server

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

type metrics struct {
	registry *prometheus.Registry
	requests *prometheus.CounterVec
	duration *prometheus.HistogramVec
	inFlight prometheus.Gauge
}

func newMetrics() *metrics {
	m := &metrics{
		registry: prometheus.NewRegistry(),
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "terrahook_requests_total", Help: "Hook requests, by route and HTTP status code.",
		}, []string{"route", "code"}),
		duration: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "terrahook_request_duration_seconds", Help: "Time taken to answer a hook request, by route.",
			Buckets: prometheus.ExponentialBuckets(0.00025, 4, 8),
		}, []string{"route"}),
		inFlight: prometheus.NewGauge(prometheus.GaugeOpts{
			Name: "terrahook_requests_in_flight", Help: "Hook requests that are being answered.",
		}),
	}
	m.registry.MustRegister(m.requests, m.duration, m.inFlight,
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

func (m *metrics) instrument(route string, handler http.Handler) http.Handler {
	labels := prometheus.Labels{"route": route}
	handler = promhttp.InstrumentHandlerCounter(m.requests.MustCurryWith(labels), handler)
	handler = promhttp.InstrumentHandlerDuration(m.duration.MustCurryWith(labels), handler)
	return promhttp.InstrumentHandlerInFlight(m.inFlight, handler)
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}
