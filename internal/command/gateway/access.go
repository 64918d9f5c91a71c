package gateway

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Listen opens address, which is HOST:PORT, :PORT or PORT. Without a token it
// opens only loopback, which is also what a missing host then means.
func Listen(ctx context.Context, address, token string) (net.Listener, error) {
	if strings.Trim(address, "0123456789") == "" {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if token == "" {
		if host == "" {
			host = "127.0.0.1"
		}
		if !isLoopback(host) {
			return nil, fmt.Errorf("%s is open to other machines, which needs a token: set --token or PATHCAST_TOKEN, or use 127.0.0.1:%s", address, port)
		}
	}
	return new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, port))
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

// guard keeps out web pages, which can reach loopback from the user's own
// browser, and with a token everyone who lacks it.
func guard(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		secure(w)
		switch {
		case fromPage(r):
			refuse(w, http.StatusForbidden, "web pages cannot use this gateway; a page joins the network with pathcast.js")
		case token == "" && !isLoopback((&url.URL{Host: r.Host}).Hostname()):
			// A site can point its own name at 127.0.0.1, but cannot choose the Host header.
			refuse(w, http.StatusForbidden, "without a token this gateway answers only as localhost or a loopback address")
		case token != "" && !bears(r, token):
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, "send the gateway's token in the header Authorization: Bearer TOKEN")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// fromPage reports whether a page caused r. The gateway serves none of its own.
func fromPage(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	return r.Header.Get("Origin") != "" || site != "" && site != "none"
}

func secure(w http.ResponseWriter) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
}

func bearer(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return token
	}
	return ""
}

func bears(r *http.Request, token string) bool {
	got, want := sha256.Sum256([]byte(bearer(r))), sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}
