// Package servertest runs the server inside a test's process.
package servertest

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"testing"
	"time"

	"example.com/pathcast/signaling/server"
	"example.com/pathcast/www"
)

// A Server stops when its test ends.
type Server struct {
	URL string // of the page, ending in a slash

	tb      testing.TB
	cfg     server.Config
	running *server.Server
}

var page = sync.OnceValues(func() (http.Handler, error) { return www.Handler(context.Background()) })

// Start serves the hub and the page on a free port of the loopback address.
func Start(tb testing.TB) *Server {
	tb.Helper()
	return StartWith(tb, server.Config{})
}

// StartWith is Start with some settings. Unless cfg has a Page, the peer is
// compiled when the page is first asked for, so tests of native peers never wait.
func StartWith(tb testing.TB, cfg server.Config) *Server {
	tb.Helper()
	cfg.Listen = cmp.Or(cfg.Listen, "127.0.0.1:0")
	if cfg.Page == nil {
		cfg.Page = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			handler, err := page()
			if err != nil {
				tb.Error(err)
				http.Error(w, err.Error(), http.StatusInternalServerError)
				return
			}
			handler.ServeHTTP(w, r)
		})
	}
	s := &Server{tb: tb, cfg: cfg}
	s.Restart()
	tb.Cleanup(s.Stop)
	s.cfg.Listen = s.running.Addr().String()
	s.URL = "http://" + s.cfg.Listen + "/"
	return s
}

// Stop shuts the server down, if it is running.
func (s *Server) Stop() {
	s.tb.Helper()
	if s.running == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if err := s.running.Shutdown(ctx); err != nil {
		s.tb.Error(err)
	}
	s.running = nil
}

// Restart starts a new server on the same port, after stopping any that runs.
func (s *Server) Restart() {
	s.tb.Helper()
	s.Stop()
	var err error
	if s.running, err = server.Start(s.cfg); err != nil {
		s.tb.Fatal(err)
	}
}
