package gateway

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestGuard(t *testing.T) {
	for _, test := range []struct {
		token, host, header string
		want                int
	}{
		{"", "127.0.0.1:8081", "", 200},
		{"", "localhost:8081", "", 200},
		{"", "[::1]:8081", "", 200},
		{"", "localhost", "Sec-Fetch-Site: none", 200}, // typed into the address bar
		{"", "site.example:8081", "", 403},
		{"", "127.0.0.1.site.example", "", 403},
		{"", "127.0.0.1:8081", "Origin: https://site.example", 403},
		{"", "127.0.0.1:8081", "Origin: null", 403},
		{"", "127.0.0.1:8081", "Sec-Fetch-Site: cross-site", 403},
		{"", "127.0.0.1:8081", "Sec-Fetch-Site: same-site", 403},
		{"key", "127.0.0.1:8081", "", 401},
		{"key", "site.example", "Authorization: Bearer keys", 401},
		{"key", "site.example", "Authorization: Basic key", 401},
		{"key", "site.example", "Authorization: bearer key", 200},
	} {
		request, recorder := httptest.NewRequest(http.MethodGet, "/subscribe", nil), httptest.NewRecorder()
		request.Host = test.host
		if name, value, ok := strings.Cut(test.header, ": "); ok {
			request.Header.Set(name, value)
		}
		guard(test.token, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})).ServeHTTP(recorder, request)
		if recorder.Code != test.want {
			t.Errorf("%+v: got %d", test, recorder.Code)
		}
	}
}

func TestWithoutATokenOnlyLoopbackIsOpened(t *testing.T) {
	for _, address := range []string{"0", ":0", "127.0.0.1:0"} {
		listener, err := Listen(t.Context(), address, "")
		if err != nil {
			t.Fatal(err)
		}
		if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
			t.Errorf("%s opened %s", address, listener.Addr())
		}
		listener.Close()
	}
	for _, address := range []string{"0.0.0.0:0", "[::]:0"} {
		if _, err := Listen(t.Context(), address, ""); err == nil || !strings.Contains(err.Error(), "token") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}
