package page

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	bt "example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/shareddata"
)

// A meter counts the bytes that a listener's connections send.
type meter struct {
	net.Listener
	sent atomic.Int64
}

type meteredConn struct {
	net.Conn
	sent *atomic.Int64
}

func (m *meter) Accept() (net.Conn, error) {
	conn, err := m.Listener.Accept()
	return meteredConn{conn, &m.sent}, err
}

func (c meteredConn) Write(data []byte) (int, error) {
	c.sent.Add(int64(len(data)))
	return c.Conn.Write(data)
}

// Browsers take Brotli over HTTPS and from localhost, as here.
func TestWeightOnTheWire(t *testing.T) {
	const budget = 1_900_000
	t.Setenv("PATHCAST_QUICK_BUILD", "")
	browser := bt.Launch(t)
	target, err := url.Parse(bt.Serve(t).URL)
	must(t, err)
	var wasmRequests atomic.Int64
	proxy := httputil.NewSingleHostReverseProxy(target)
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".wasm") {
			wasmRequests.Add(1)
		}
		proxy.ServeHTTP(w, r)
	}))
	wire := &meter{Listener: front.Listener}
	front.Listener = wire
	front.Start()
	t.Cleanup(front.Close)

	u := newUser(t, browser, laptop).join(front.URL)
	u.WaitFor("navigator.serviceWorker.ready") // which has then kept every file
	first := wire.sent.Load()
	t.Logf("the first load is %d bytes, headers included", first)
	if first > budget {
		t.Errorf("the first load is %d bytes, over the budget of %d", first, budget)
	}
	u.Reload()
	u.waitStatus("Connected")
	newUser(t, browser, laptop).join(front.URL)
	t.Logf("a later load is %d bytes", (wire.sent.Load()-first)/2)
	equal(t, "the number of requests for the wasm in three loads", wasmRequests.Load(), 1)
}

// Firefox cannot be driven as Chromium is, so its page answers documents by itself.
func TestFirefoxAndChromium(t *testing.T) {
	t.Parallel()
	browser, server := bt.Launch(t), bt.Serve(t)
	u := newUser(t, browser, laptop).join(server.URL)
	u.subscribe("/firefox")

	// This proxy adds one script to the real page.
	target, err := url.Parse(server.URL)
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	static := filepath.Join(shareddata.Checkout(t), "www", "static")
	index := readFile(t, filepath.Join(static, "index.html")) + `<script type="module" src="echo.js"></script>`
	mux := http.NewServeMux()
	mux.Handle("/", proxy)
	mux.Handle("/echo.js", http.FileServer(http.Dir("testdata")))
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, index) })
	front := httptest.NewServer(mux)
	t.Cleanup(front.Close)

	bt.OpenInFirefox(t, front.URL)

	u.list("Notifications").WaitItem("from-firefox.xml", "Ready")
	large := "<chromium><title>Grüße</title>" + strings.Repeat("<line>filler</line>", 50_000) + "</chromium>"
	u.publish("from-chromium.xml", large, "delivered to 1")
	u.list("Notifications").WaitItem("from-firefox.xml", "Firefox read Grüße")
}
