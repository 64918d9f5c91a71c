//go:build !js

package hubclient

import (
	"context"
	"crypto/ed25519"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/internal/codec/hubwire"
	"example.com/pathcast/internal/harness/servertest"
)

// A running client reports messages and errors in one stream.
type running struct {
	*Client
	news    chan any
	stopped chan struct{}
}

func run(t *testing.T, url string, seed byte) *running {
	key := ed25519.NewKeyFromSeed(append(make([]byte, ed25519.SeedSize-1), seed))
	r := &running{New(strings.TrimSuffix(url, "/")+"/signal", "network", key), make(chan any, 100), make(chan struct{})}
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer close(r.stopped)
		r.Run(ctx, Listener{
			Greeted: func(Greeting) {}, Heard: func(m hubwire.Message) { r.news <- m }, Lost: func(err error) { r.news <- err },
		})
	}()
	t.Cleanup(func() {
		cancel()
		<-r.stopped
	})
	return r
}

func next[T any](t *testing.T, r *running) T {
	t.Helper()
	for timeout := time.After(time.Minute); ; {
		select {
		case news := <-r.news:
			if wanted, ok := news.(T); ok {
				return wanted
			}
		case <-timeout:
			t.Fatalf("no %T came", new(T))
		}
	}
}

func TestSignalsFlowAgainAfterARestart(t *testing.T) {
	server := servertest.Start(t)
	a, b := run(t, server.URL, 1), run(t, server.URL, 2)
	for range 2 {
		next[hubwire.Members](t, a)
		next[hubwire.Members](t, b)
		a.Send(hubwire.Ask{})
		members := next[hubwire.Members](t, a)
		if len(members) != 1 {
			t.Fatalf("members: %x", members)
		}
		a.Send(hubwire.Signal{Peer: members[0], Payload: []byte("offer")})
		if got := next[hubwire.Signal](t, b); string(got.Payload) != "offer" {
			t.Fatalf("got %q", got.Payload)
		}
		server.Restart()
		if err := next[error](t, a); Final(err) {
			t.Fatalf("gave up after %v", err)
		}
	}
}

func TestAReplacedClientStops(t *testing.T) {
	server := servertest.Start(t)
	first := run(t, server.URL, 1)
	next[hubwire.Members](t, first)
	run(t, server.URL, 1)
	if err := next[error](t, first); !Final(err) {
		t.Fatalf("goes on after %v", err)
	}
	<-first.stopped
}

func TestAnotherKindOfServerIsNamed(t *testing.T) {
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	if err := next[error](t, run(t, other.URL, 1)); !strings.Contains(err.Error(), "HTTP 404") {
		t.Errorf("got %v", err)
	}
}
