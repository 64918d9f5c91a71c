package certificate

import (
	"cmp"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/acme"
	"golang.org/x/crypto/acme/autocert"
	"golang.org/x/time/rate"
)

// ACME says where certificates come from and where they are kept.
type ACME struct {
	Directory string // empty for Let's Encrypt
	Email     string
	Cache     string
}

// Config gets a certificate at the first visit and renews it in time. The
// authority checks the name through the same TLS port.
func (a ACME) Config(domain string, log *slog.Logger) (*tls.Config, error) {
	directory := cmp.Or(a.Directory, autocert.DefaultACMEDirectory)
	cache, err := openCache(a.Cache, directory, log)
	if err != nil {
		return nil, err
	}
	manager := &autocert.Manager{
		Prompt:     autocert.AcceptTOS,
		HostPolicy: autocert.HostWhitelist(domain),
		Cache:      cache,
		Email:      a.Email,
		Client:     &acme.Client{DirectoryURL: directory, HTTPClient: &http.Client{Transport: witness{log}}},
	}
	config := manager.TLSConfig()
	sometimes := &rate.Sometimes{Interval: 10 * time.Second}
	expiry := newExpiryWatch(log)
	config.GetCertificate = func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		certificate, err := manager.GetCertificate(hello)
		if err == nil && !slices.Contains(hello.SupportedProtos, acme.ALPNProto) {
			expiry.check(certificate)
		} else if err != nil && strings.EqualFold(hello.ServerName, domain) {
			sometimes.Do(func() { log.Error("cannot get a certificate", "domain", domain, "error", err) })
		}
		return certificate, err
	}
	return config, nil
}

// Redirect sends all plain HTTP requests at an address on to origin, until stop
// is called. It is a courtesy, so a port that cannot be had is only logged.
func Redirect(address netip.AddrPort, origin string, log *slog.Logger) (stop func()) {
	listener, err := net.Listen("tcp", address.String())
	if err != nil {
		log.Warn("not redirecting HTTP to HTTPS", "error", err)
		return func() {}
	}
	server := &http.Server{
		ReadTimeout:  10 * time.Second,
		WriteTimeout: 10 * time.Second,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, origin+"/"+strings.TrimPrefix(r.URL.RequestURI(), "/"), http.StatusPermanentRedirect)
		}),
	}
	go server.Serve(listener) //nolint:errcheck // it ends only by Close
	return func() { server.Close() }
}
