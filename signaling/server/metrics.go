package server

import (
	"log/slog"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/time/rate"

	"example.com/pathcast/internal/codec/hubwire"
	"example.com/pathcast/signaling"
)

// metrics are public, so they are totals: none names a network or an address.
type metrics struct {
	handler                            http.Handler
	accepted, messages, bytes, dropped prometheus.Counter
	refusals                           *prometheus.CounterVec

	log     *slog.Logger
	logRate *rate.Limiter
}

func newMetrics(s *Server) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	counter := func(name, help string) prometheus.CounterOpts {
		return prometheus.CounterOpts{Namespace: "pathcast", Name: name, Help: help}
	}
	gauge := func(name, help string, value func() int) {
		add.NewGaugeFunc(prometheus.GaugeOpts(counter(name, help)), func() float64 { return float64(value()) })
	}

	gauge("connections", "Open signaling connections.", func() int {
		s.mu.Lock()
		defer s.mu.Unlock()
		return len(s.sockets)
	})
	gauge("networks", "Networks with a connection.", func() (n int) {
		s.eachHub(func(*signaling.Hub) { n++ })
		return n
	})
	gauge("members", "Connections that have proved a key.", func() (n int) {
		s.eachHub(func(hub *signaling.Hub) { n += hub.Members() })
		return n
	})
	if s.relay != nil {
		gauge("turn_allocations", "Open TURN allocations.", s.relay.Allocations)
		add.NewCounterFunc(counter("turn_bytes_total", "Bytes relayed by TURN."), func() float64 { return float64(s.relay.Relayed.Load()) })
		add.NewCounterFunc(counter("turn_refusals_total", "Allocations and permissions refused."), func() float64 { return float64(s.relay.Refused.Load()) })
		add.NewCounterFunc(counter("turn_dropped_total", "Packets over a rate or for a forbidden port."), func() float64 { return float64(s.relay.Dropped.Load()) })
	}
	return &metrics{
		handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}),
		accepted: add.NewCounter(counter("connections_total", "Signaling connections accepted.")),
		messages: add.NewCounter(counter("messages_total", "Signaling messages received.")),
		bytes:    add.NewCounter(counter("message_bytes_total", "Bytes of signaling messages received.")),
		dropped:  add.NewCounter(counter("dropped_total", "Signaling messages dropped because their receiver was slow.")),
		refusals: add.NewCounterVec(counter("refusals_total", "Connections that the server ended."), []string{"reason"}),
		log:      s.cfg.Log,
		logRate:  rate.NewLimiter(rate.Every(time.Second), 20),
	}
}

// refused counts every refusal but logs only some, or a stranger could fill the disk.
func (m *metrics) refused(reason, address string) {
	m.refusals.WithLabelValues(reason).Inc()
	switch reason {
	case hubwire.Replaced.String(), hubwire.Silent.String(), hubwire.ShuttingDown.String(): // routine
	default:
		if m.logRate.Allow() {
			m.log.Warn("refused a connection", "reason", reason, "address", address)
		}
	}
}
