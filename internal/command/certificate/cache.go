package certificate

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/crypto/acme/autocert"
)

// A cache keeps what one ACME directory has issued, in a folder of its own, so
// that a certificate from a trial with a staging authority is never served for good.
type cache struct {
	autocert.DirCache
	unsorted    autocert.DirCache // the folder above, which all directories once shared
	letsEncrypt bool
	roots       *x509.CertPool // nil for the system's
	log         *slog.Logger
}

func openCache(folder, directory string, log *slog.Logger) (*cache, error) {
	address, err := url.Parse(directory)
	if err != nil || address.Hostname() == "" {
		return nil, fmt.Errorf("the ACME directory %q is not a URL such as %s", directory, autocert.DefaultACMEDirectory)
	}
	sum := sha256.Sum256([]byte(directory))
	own := filepath.Join(folder, fmt.Sprintf("%s-%x", strings.ReplaceAll(address.Hostname(), ":", "-"), sum[:4]))
	// Without a cache each start would ask anew, and soon be rate-limited.
	if err := os.MkdirAll(own, 0o700); err != nil {
		return nil, err
	}
	return &cache{
		DirCache: autocert.DirCache(own), unsorted: autocert.DirCache(folder),
		letsEncrypt: directory == autocert.DefaultACMEDirectory, log: log,
	}, nil
}

// Get falls back on the unsorted folder: for the account's key, which suits any
// authority, and for a certificate that may be this one's.
func (c *cache) Get(ctx context.Context, name string) ([]byte, error) {
	data, err := c.DirCache.Get(ctx, name)
	if !errors.Is(err, autocert.ErrCacheMiss) {
		return data, err
	}
	data, err = c.unsorted.Get(ctx, name)
	if err == nil && !strings.HasPrefix(name, "acme_account") && !c.mayHaveIssued(data) {
		return nil, autocert.ErrCacheMiss
	}
	return data, err
}

// mayHaveIssued knows Let's Encrypt by its name, which its staging authority does
// not share. Of another authority it knows only that a trial's is not trusted.
func (c *cache) mayHaveIssued(keyAndChain []byte) bool {
	pair, err := tls.X509KeyPair(keyAndChain, keyAndChain)
	if err != nil {
		return false
	}
	if byLetsEncrypt := slices.Contains(pair.Leaf.Issuer.Organization, "Let's Encrypt"); byLetsEncrypt || c.letsEncrypt {
		return byLetsEncrypt && c.letsEncrypt
	}
	intermediates := x509.NewCertPool()
	intermediates.AppendCertsFromPEM(keyAndChain)
	_, err = pair.Leaf.Verify(x509.VerifyOptions{Roots: c.roots, Intermediates: intermediates})
	return err == nil
}

// Put logs a failure, which autocert would not.
func (c *cache) Put(ctx context.Context, name string, data []byte) error {
	err := c.DirCache.Put(ctx, name, data)
	if err != nil {
		c.log.Error("cannot store what the certificate authority gave", "error", err)
	}
	return err
}
