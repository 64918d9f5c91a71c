// Package certificate keeps the server's TLS certificate current, from files or by ACME.
package certificate

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"
)

// Files is a certificate and its key, which another program may renew.
type Files struct {
	certFile, keyFile string
	log               *slog.Logger
	expiry            *expiryWatch

	mu       sync.Mutex
	current  *tls.Certificate
	modified [2]time.Time
}

// OpenFiles reads a pair of PEM files.
func OpenFiles(certFile, keyFile string, log *slog.Logger) (*Files, error) {
	f := &Files{certFile: certFile, keyFile: keyFile, log: log, expiry: newExpiryWatch(log)}
	return f, f.refresh()
}

// Name returns a host name that the certificate is for, if it has one.
func (f *Files) Name() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, name := range f.current.Leaf.DNSNames {
		if !strings.HasPrefix(name, "*") {
			return name
		}
	}
	return ""
}

// Get is a tls.Config's GetCertificate. While a renewal has replaced only one
// of the files, it goes on with the old pair.
func (f *Files) Get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.refresh(); err != nil {
		f.log.Warn("keeping the old certificate", "error", err)
	}
	f.expiry.check(f.current)
	return f.current, nil
}

func (f *Files) refresh() error {
	var modified [2]time.Time
	for i, name := range []string{f.certFile, f.keyFile} {
		if info, err := os.Stat(name); err == nil {
			modified[i] = info.ModTime()
		}
	}
	if f.current != nil && modified == f.modified {
		return nil
	}
	f.modified = modified
	pair, err := tls.LoadX509KeyPair(f.certFile, f.keyFile)
	if err != nil {
		return fmt.Errorf("reading the certificate %s and its key %s: %w", f.certFile, f.keyFile, err)
	}
	f.current = &pair
	return nil
}
