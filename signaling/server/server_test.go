package server

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"example.com/pathcast/internal/codec/hubwire"
	"example.com/pathcast/internal/harness/hubtest"
	"example.com/pathcast/signaling"
)

var loopback = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}

func start(t *testing.T, cfg Config) (s *Server, url string) {
	t.Helper()
	cfg.Listen = "127.0.0.1:0"
	s, err := Start(cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Shutdown(t.Context()) }) // which has ended, so nothing is waited for
	return s, "http://" + s.Addr().String() + "/"
}

func join(t *testing.T, url, network string, options *websocket.DialOptions) *hubtest.Client {
	t.Helper()
	c, err := hubtest.Join(t.Context(), url, network, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.CloseNow() })
	return c
}

func get(url string) (string, error) {
	response, err := http.Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func wantRefusal(t *testing.T, err error, want hubwire.Reason) {
	t.Helper()
	if refusal, _ := errors.AsType[hubwire.Refusal](err); refusal.Reason != want {
		t.Errorf("got %v, want a refusal as %v", err, want)
	}
}

func TestLimitsSpanNetworks(t *testing.T) {
	_, url := start(t, Config{MaxConnections: 3, Limits: signaling.Limits{PerAddress: 2}, TrustedProxies: loopback})
	join(t, url, "secret-a", hubtest.From("192.0.2.1"))
	join(t, url, "secret-b", hubtest.From("192.0.2.1"))
	_, err := hubtest.Join(t.Context(), url, "secret-c", hubtest.From("192.0.2.1"))
	wantRefusal(t, err, hubwire.AddressFull)
	join(t, url, "secret-a", hubtest.From("192.0.2.2"))
	_, err = hubtest.Join(t.Context(), url, "secret-c", hubtest.From("192.0.2.3"))
	wantRefusal(t, err, hubwire.ServerFull)

	metrics, err := get(url + "metrics")
	for _, line := range []string{"pathcast_members 3", "pathcast_networks 2", "pathcast_connections 3", `pathcast_refusals_total{reason="address_full"} 1`} {
		if !strings.Contains(metrics, "\n"+line+"\n") {
			t.Errorf("the metrics lack %q (%v)", line, err)
		}
	}
	if strings.Contains(metrics, "secret") || strings.Contains(metrics, "192.0.2") {
		t.Error("the metrics name a network or an address")
	}
}

func TestOnlyTrustedProxiesNameTheClient(t *testing.T) {
	s := &Server{cfg: Config{TrustedProxies: append(loopback, netip.MustParsePrefix("10.0.0.0/8"))}}
	for _, test := range []struct{ direct, forwarded, want string }{
		{"192.0.2.1:1", "192.0.2.9", "192.0.2.1"},
		{"127.0.0.1:1", "", "127.0.0.1"},
		{"127.0.0.1:1", "nonsense", "127.0.0.1"},
		{"127.0.0.1:1", "192.0.2.9, 192.0.2.1", "192.0.2.1"},
		{"[::ffff:127.0.0.1]:1", "192.0.2.9, 192.0.2.1, 10.0.0.7", "192.0.2.1"},
		{"[2001:db8::5]:1", "", "2001:db8::/64"},
	} {
		r := httptest.NewRequest(http.MethodGet, "/signal", nil)
		r.RemoteAddr = test.direct
		r.Header.Set("X-Forwarded-For", test.forwarded)
		if got := s.addressOf(r); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestPagesOfOtherOriginsMayJoin(t *testing.T) {
	_, url := start(t, Config{})
	c := join(t, url, "n", &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {"https://elsewhere.test"}}})
	if len(c.Members) != 0 {
		t.Errorf("the first member is told of %x", c.Members)
	}
}

func TestAClientThatDoesNotReadStallsNobody(t *testing.T) {
	_, url := start(t, Config{})
	deaf := join(t, url, "n", nil)
	signal := hubwire.Signal{Peer: deaf.ID(), Payload: make([]byte, hubwire.MaxSignal)}
	for range 40 { // up to 100 MB, which is more than the system buffers
		c := join(t, url, "n", nil)
		var err error
		for range 150 {
			err = errors.Join(err, c.Send(t.Context(), signal))
		}
		err = errors.Join(err, c.Send(t.Context(), hubwire.Ask{}))
		if _, answerErr := hubtest.Expect[hubwire.Members](t.Context(), c); err != nil || answerErr != nil {
			t.Fatal(err, answerErr)
		}
		if metrics, err := get(url + "metrics"); err == nil && !strings.Contains(metrics, "\npathcast_dropped_total 0\n") {
			return
		}
	}
	t.Error("nothing was dropped, so the queue has no bound")
}

func TestShutdownWarnsPeersAndFinishesDownloads(t *testing.T) {
	begun, mayEnd := make(chan struct{}), make(chan struct{})
	s, url := start(t, Config{Page: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		close(begun)
		<-mayEnd
		_, _ = io.WriteString(w, "whole")
	})})
	c := join(t, url, "n", nil)
	downloaded, stopped := make(chan string), make(chan error)
	go func() {
		body, _ := get(url)
		downloaded <- body
	}()
	<-begun
	go func() { stopped <- s.Shutdown(context.WithoutCancel(t.Context())) }()

	_, err := hubtest.Expect[hubwire.Members](t.Context(), c)
	wantRefusal(t, err, hubwire.ShuttingDown)
	if _, _, err := c.Read(t.Context()); websocket.CloseStatus(err) != websocket.StatusNormalClosure {
		t.Errorf("the socket ended with %v", err)
	}
	close(mayEnd)
	if body, err := <-downloaded, <-stopped; body != "whole" || err != nil {
		t.Errorf("downloaded %q; Shutdown: %v", body, err)
	}
	if left := len(s.sockets) + len(s.networks) + len(s.byAddress); left > 0 {
		t.Errorf("%d entries outlive their connections", left)
	}
}
