// Package server is the native host of the hub: WebSockets, the page, health and
// metrics on one port, and STUN and TURN on another.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"example.com/pathcast/signaling"
	"example.com/pathcast/signaling/internal/relay"
)

// DefaultMaxConnections is the default of Config.MaxConnections.
const DefaultMaxConnections = 50_000

// Config sets up a Server. Only Listen is required.
type Config struct {
	Listen string       // HOST:PORT; port 0 takes a free one
	TLS    *tls.Config  // nil for plain HTTP
	Page   http.Handler // answers every GET that is not the server's own
	API    http.Handler // if set, answers all under /api/
	Log    *slog.Logger
	// Now gives the time of day, which peers take for the network's. It is time.Now unless it is set.
	Now func() time.Time

	OnlyNetwork string // if set, the name of the one network that may connect

	Limits         signaling.Limits // PerAddress counts over all networks
	MaxConnections int
	TrustedProxies []netip.Prefix // whose X-Forwarded-For is believed

	Relay      *Relay                // the built-in STUN and TURN server; nil for none
	ICEServers []signaling.ICEServer // outside ones
}

// DefaultRelayRate is the default of Relay.BytesPerSecond.
const DefaultRelayRate = relay.DefaultRate

// Relay sets up the built-in STUN and TURN server.
type Relay = relay.Config

// A Server is running until Shutdown.
type Server struct {
	cfg      Config
	listener net.Listener
	http     *http.Server
	relay    *relay.Server
	metrics  *metrics

	stopping context.Context
	stop     context.CancelFunc
	failed   chan error
	running  sync.WaitGroup

	mu        sync.Mutex
	networks  map[string]*network
	sockets   map[*socket]struct{}
	byAddress map[string]int
}

// Start listens, and serves in the background.
func Start(cfg Config) (*Server, error) {
	cfg.Log = cmp.Or(cfg.Log, slog.New(slog.DiscardHandler))
	cfg.MaxConnections = cmp.Or(cfg.MaxConnections, DefaultMaxConnections)
	cfg.Limits.PerAddress = cmp.Or(cfg.Limits.PerAddress, signaling.DefaultPerAddress)
	if cfg.Now == nil {
		cfg.Now = time.Now
	}
	s := &Server{
		cfg:       cfg,
		failed:    make(chan error, 1),
		networks:  map[string]*network{},
		sockets:   map[*socket]struct{}{},
		byAddress: map[string]int{},
	}
	var err error
	if s.listener, err = net.Listen("tcp", cfg.Listen); err != nil {
		return nil, err
	}
	if cfg.Relay != nil {
		if s.relay, err = relay.Start(*cfg.Relay); err != nil {
			s.listener.Close()
			return nil, fmt.Errorf("starting STUN and TURN: %w", err)
		}
	}
	s.stopping, s.stop = context.WithCancel(context.Background())
	s.metrics = newMetrics(s)
	s.http = &http.Server{
		Handler:        s.routes(),
		TLSConfig:      cfg.TLS,
		ErrorLog:       slog.NewLogLogger(cfg.Log.Handler(), slog.LevelDebug), // mostly scanners' handshakes
		MaxHeaderBytes: 32 << 10,
		ReadTimeout:    15 * time.Second,
		WriteTimeout:   5 * time.Minute, // the WebAssembly at 50 kbit/s
		IdleTimeout:    time.Minute,
	}
	s.running.Go(s.serve)
	s.running.Go(s.tick)
	return s, nil
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /signal", s.signal)
	mux.Handle("GET /metrics", s.metrics.handler)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		fmt.Fprintln(w, "ok")
	})
	if s.cfg.Page != nil {
		mux.Handle("GET /", s.cfg.Page)
	}
	for _, method := range []string{"GET", "POST", "DELETE"} {
		if s.cfg.API != nil {
			mux.Handle(method+" /api/", s.cfg.API)
		}
	}
	return mux
}

func (s *Server) serve() {
	if s.cfg.TLS != nil {
		s.failed <- s.http.ServeTLS(s.listener, "", "")
	} else {
		s.failed <- s.http.Serve(s.listener)
	}
}

// Addr returns the address of the page and the hub.
func (s *Server) Addr() netip.AddrPort {
	return s.listener.Addr().(*net.TCPAddr).AddrPort()
}

// Inside returns a link for a peer in this process. It has a port of its own on
// loopback, where it needs neither the server's name nor its certificate.
func (s *Server) Inside() (link string, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	hub := http.NewServeMux()
	hub.HandleFunc("GET /signal", s.signal)
	inside := &http.Server{Handler: hub, ReadHeaderTimeout: s.http.ReadTimeout, ErrorLog: s.http.ErrorLog}
	context.AfterFunc(s.stopping, func() { _ = inside.Close() })
	s.running.Go(func() { _ = inside.Serve(listener) }) // its peer tells if it cannot connect
	return "http://" + listener.Addr().String(), nil
}

// RelayPort returns the UDP and TCP port of STUN and TURN, or 0.
func (s *Server) RelayPort() int {
	if s.relay == nil {
		return 0
	}
	return s.relay.Port()
}

// Failed yields the reason when the server stops accepting connections.
func (s *Server) Failed() <-chan error { return s.failed }

// Shutdown tells the peers that the server is stopping and lets downloads
// finish. When ctx ends it cuts off whatever is left.
func (s *Server) Shutdown(ctx context.Context) error {
	s.mu.Lock()
	s.stop()
	for socket := range s.sockets {
		socket.refuse(shuttingDown)
	}
	s.mu.Unlock()

	defer context.AfterFunc(ctx, s.abort)()
	err := s.http.Shutdown(ctx)
	if ctx.Err() != nil {
		err = s.http.Close()
	}
	s.running.Wait()
	if s.relay != nil {
		err = errors.Join(err, s.relay.Close())
	}
	return err
}

func (s *Server) abort() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for socket := range s.sockets {
		socket.abort()
	}
}
