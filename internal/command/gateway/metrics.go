package gateway

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"example.com/pathcast/peer"
)

// measure adds /metrics to the routes, and counts their requests.
func (g *gateway) measure(routes *http.ServeMux) http.Handler {
	requests := prometheus.NewCounterVec(prometheus.CounterOpts{Name: "pathcast_gateway_requests_total", Help: "Requests that have ended."}, []string{"method", "code"})
	registry := prometheus.NewRegistry()
	registry.MustRegister(requests, collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	for _, m := range []struct {
		name, help string
		counter    bool
		value      func(peer.Status) float64
	}{
		{"gateway_streams", "Open event streams.", false, func(peer.Status) float64 { return float64(len(g.streams)) }},
		{"peer_connected", "1 if the peer is in its network.", false, func(s peer.Status) float64 { return map[peer.State]float64{peer.Connected: 1}[s.State] }},
		{"peer_neighbours", "Members in its leaf set.", false, func(s peer.Status) float64 { return float64(s.Neighbours) }},
		{"peer_pending", "Publications without a receipt.", false, func(s peer.Status) float64 { return float64(s.Pending) }},
		{"peer_records", "Records held for the network.", false, func(s peer.Status) float64 { return float64(s.Records) }},
		{"peer_history_documents", "Documents kept for the network.", false, func(s peer.Status) float64 { return float64(s.History) }},
		{"peer_history_bytes", "Their size.", false, func(s peer.Status) float64 { return float64(s.HistoryBytes) }},
		{"peer_sent_bytes_total", "Bytes sent on all links.", true, func(s peer.Status) float64 { return float64(s.BytesSent) }},
		{"peer_received_bytes_total", "Bytes received on all links.", true, func(s peer.Status) float64 { return float64(s.BytesReceived) }},
	} {
		opts, value := prometheus.Opts{Namespace: "pathcast", Name: m.name, Help: m.help}, func() float64 { return m.value(g.peer.Status()) }
		if m.counter {
			registry.MustRegister(prometheus.NewCounterFunc(prometheus.CounterOpts(opts), value))
		} else {
			registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts(opts), value))
		}
	}
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	return promhttp.InstrumentHandlerCounter(requests, routes)
}
