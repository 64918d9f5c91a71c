package certificate

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/acme/autocert"
)

const (
	domain  = "alerts.test"
	staging = "https://staging.test/directory"
	day     = 24 * time.Hour
)

var visit = &tls.ClientHelloInfo{ServerName: domain, CipherSuites: []uint16{tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256}}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// issued returns a key and its certificate for 90 days, as autocert stores them.
func issued(t *testing.T, issuer string, left time.Duration) []byte {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{Organization: []string{issuer}}, DNSNames: []string{domain},
		NotBefore: time.Now().Add(left - 90*day), NotAfter: time.Now().Add(left),
	}
	certificate, signErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	encodedKey, keyErr := x509.MarshalECPrivateKey(key)
	check(t, errors.Join(signErr, keyErr))
	return append(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: encodedKey}),
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})...)
}

// logLines takes a logger's output.
type logLines chan string

func newLog() (*slog.Logger, logLines) {
	lines := make(logLines, 100)
	return slog.New(slog.NewTextHandler(lines, nil)), lines
}

func (l logLines) Write(line []byte) (int, error) {
	select {
	case l <- string(line):
	default:
	}
	return len(line), nil
}

func (l logLines) await(t *testing.T, text string) {
	t.Helper()
	for timeout := time.After(20 * time.Second); ; {
		select {
		case line := <-l:
			if strings.Contains(line, text) {
				return
			}
		case <-timeout:
			t.Fatalf("%q was not logged", text)
		}
	}
}

func TestAnUnsortedCertificateServesOnlyItsOwnAuthority(t *testing.T) {
	for _, test := range []struct {
		issuer, directory string
		trusted, kept     bool
	}{
		{"Let's Encrypt", autocert.DefaultACMEDirectory, false, true},
		{"Let's Encrypt", staging, true, false},
		{"(STAGING) Let's Encrypt", autocert.DefaultACMEDirectory, false, false},
		{"Another", autocert.DefaultACMEDirectory, true, false},
		{"Another", "https://another.test/directory", true, true},
		{"Another's trials", "https://another.test/directory", false, false},
	} {
		folder, stored := t.TempDir(), issued(t, test.issuer, 80*day)
		check(t, os.WriteFile(filepath.Join(folder, domain), stored, 0o600))
		check(t, os.WriteFile(filepath.Join(folder, "acme_account+key"), []byte("key"), 0o600))
		c, err := openCache(folder, test.directory, slog.Default())
		check(t, err)
		if c.roots = x509.NewCertPool(); test.trusted {
			c.roots.AppendCertsFromPEM(stored)
		}
		if _, err := c.Get(t.Context(), domain); test.kept && err != nil || !test.kept && !errors.Is(err, autocert.ErrCacheMiss) {
			t.Errorf("%+v: %v", test, err)
		}
		if key, err := c.Get(t.Context(), "acme_account+key"); string(key) != "key" {
			t.Errorf("%+v: the account is lost: %v", test, err)
		}
	}
}

// authority answers an order with a status and a body, and its authorization with a failed challenge.
func authority(t *testing.T, status int, order string) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Replay-Nonce", "nonce")
		w.Header().Set("Location", "http://"+r.Host+r.URL.Path)
		body := "{}"
		switch r.URL.Path {
		case "/":
			body = `{"newNonce": "HERE/nonce", "newAccount": "HERE/account", "newOrder": "HERE/order"}`
		case "/order":
			w.WriteHeader(status)
			body = order
		case "/authorization":
			body = `{"status": "invalid", "challenges": [{"type": "tls-alpn-01", "error": {"detail": "port 443 is closed"}}]}`
		}
		fmt.Fprint(w, strings.ReplaceAll(body, "HERE", "http://"+r.Host))
	}))
	t.Cleanup(server.Close)
	return server
}

func TestAFailedRenewalIsLoggedWithItsCause(t *testing.T) {
	gone := authority(t, 0, "")
	for cause, server := range map[string]*httptest.Server{
		"the name is banned": authority(t, http.StatusForbidden, `{"detail": "the name is banned"}`),
		"port 443 is closed": authority(t, http.StatusCreated, `{"status": "pending", "authorizations": ["HERE/authorization"]}`),
		"refused":            gone,
	} {
		gone.Close()
		log, lines := newLog()
		folder := t.TempDir()
		c, err := openCache(folder, server.URL, log)
		check(t, err)
		check(t, c.Put(t.Context(), domain, issued(t, "Another", 20*day)))
		config, err := ACME{Directory: server.URL, Cache: folder}.Config(domain, log)
		check(t, err)
		_, err = config.GetCertificate(visit)
		check(t, err)
		lines.await(t, cause)
	}
}

func TestFilesThatNobodyRenewsAreLogged(t *testing.T) {
	for left, want := range map[time.Duration]int{20 * day: 0, 10 * day: 1, -day: 1} {
		log, lines := newLog()
		file := filepath.Join(t.TempDir(), "both.pem")
		check(t, os.WriteFile(file, issued(t, "Another", left), 0o600))
		files, err := OpenFiles(file, file, log)
		check(t, err)
		for range 3 {
			_, err = files.Get(visit)
			check(t, err)
		}
		if len(lines) != want {
			t.Errorf("with %v left, %d lines were logged, want %d", left, len(lines), want)
		}
	}
}
