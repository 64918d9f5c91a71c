// Package gateway lets programs that speak only HTTP publish and subscribe
// through a peer.
package gateway

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/peer"
)

// Limits of one gateway.
const (
	maxUploads       = 16 // documents in memory at once; more wait their turn
	maxStreams       = 1000
	maxSubscriptions = 10_000
	maxStreamQueries = 100
	maxHeaderBytes   = 64 << 10
)

// Config says how a gateway behaves.
type Config struct {
	Token   string        // if set, every request must bear it
	Timeout time.Duration // bounds an upload, a receipt, a confirmation, and a write to a stream
	Linger  time.Duration // how long a subscription outlives its last stream
	Alone   bool          // publish even if the peer has never met a member
}

type gateway struct {
	Config
	peer             *peer.Peer
	subscriptions    *subscriptions
	attempts         attempts
	uploads, streams chan struct{} // semaphores
}

// Routes answers whoever asks, until ctx ends. Its caller guards them, and calls stop before the peer leaves.
func Routes(ctx context.Context, p *peer.Peer, cfg Config) (handler http.Handler, stop func(), err error) {
	subscriptions, err := adoptSubscriptions(p, cfg.Linger)
	if err != nil {
		return nil, nil, err
	}
	g := &gateway{
		Config: cfg, peer: p, subscriptions: subscriptions,
		uploads: make(chan struct{}, maxUploads), streams: make(chan struct{}, maxStreams),
		attempts: attempts{byKey: map[attemptKey]*attempt{}, weight: map[attemptKey]int{}},
	}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /publish", g.publish)
	routes.HandleFunc("GET /subscribe", g.subscribe)
	routes.HandleFunc("GET /search", g.search)
	routes.HandleFunc("GET /feed", g.feed)
	measured := g.measure(routes)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		measured.ServeHTTP(w, r.WithContext(request))
	}), subscriptions.close, nil
}

// Serve answers requests until ctx ends.
func Serve(ctx context.Context, listener net.Listener, p *peer.Peer, cfg Config) error {
	routes, stop, err := Routes(ctx, p, cfg)
	if err != nil {
		return err
	}
	defer stop()
	server := &http.Server{
		Handler:           guard(cfg.Token, routes),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    maxHeaderBytes,
	}
	served := make(chan error, 1)
	go func() { served <- server.Serve(listener) }()
	select {
	case err := <-served:
		return err
	case <-ctx.Done():
	}
	lastAnswers, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if server.Shutdown(lastAnswers) != nil {
		return server.Close()
	}
	return nil
}

func answer(w http.ResponseWriter, status int, body any) {
	line, err := report.JSON(body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(line) // a client that has gone needs no answer
}

func refuse(w http.ResponseWriter, status int, cause string) {
	answer(w, status, report.Failure{Error: cause})
}

// statusOf picks the status for one of the peer's errors. What a limit means
// depends on the route.
func statusOf(err error, pastLimit int) int {
	if e, ok := errors.AsType[*peer.Error](err); ok {
		switch e.Code {
		case peer.CodeDocument, peer.CodeQuery, peer.CodeArgument:
			return http.StatusBadRequest
		case peer.CodeNotAllowed:
			return http.StatusForbidden
		case peer.CodeLimit:
			return pastLimit
		case peer.CodeStorage:
			return http.StatusInsufficientStorage
		}
	}
	return http.StatusServiceUnavailable
}
