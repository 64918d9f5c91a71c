package main

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"example.com/pathcast/internal/command/certificate"
)

type httpsOptions struct {
	acme              certificate.ACME
	domain            string
	certFile, keyFile string

	name string // for the link, once config has run
}

func (o *httpsOptions) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.domain, "domain", "", "serve HTTPS for this `name`, with a certificate by ACME; accepts the authority's terms")
	flags.StringVar(&o.acme.Email, "acme-email", "", "an `address` at which the authority can reach you")
	flags.StringVar(&o.acme.Directory, "acme-directory", "", "the authority's `URL` (default Let's Encrypt)")
	flags.StringVar(&o.acme.Cache, "acme-cache", "", "the `folder` for the account and certificates (default pathcast/acme in the user's configuration folder)")
	flags.StringVar(&o.certFile, "tls-cert", "", "serve HTTPS with this PEM `file`, read again when it changes")
	flags.StringVar(&o.keyFile, "tls-key", "", "the PEM `file` with the certificate's key")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	cmd.MarkFlagsMutuallyExclusive("domain", "tls-cert")
}

// config returns nil for plain HTTP.
func (o *httpsOptions) config(log *slog.Logger) (*tls.Config, error) {
	switch {
	case o.certFile != "":
		files, err := certificate.OpenFiles(o.certFile, o.keyFile, log)
		if err != nil {
			return nil, err
		}
		o.name = files.Name()
		return &tls.Config{GetCertificate: files.Get}, nil
	case o.domain != "":
		if _, err := netip.ParseAddr(o.domain); err == nil || !strings.Contains(o.domain, ".") || strings.ContainsAny(o.domain, ":/* ") {
			return nil, fmt.Errorf("--domain %q is not a bare name such as alerts.example.org", o.domain)
		}
		if o.acme.Cache == "" {
			dir, err := os.UserConfigDir()
			if err != nil {
				return nil, fmt.Errorf("%w; name a folder with --acme-cache", err)
			}
			o.acme.Cache = filepath.Join(dir, "pathcast", "acme")
		}
		o.name = strings.TrimSuffix(o.domain, ".")
		return o.acme.Config(o.name, log)
	}
	return nil, nil
}

// redirect sends those who type the bare name on to HTTPS, if that is on its usual port.
func (o *httpsOptions) redirect(address netip.AddrPort, log *slog.Logger) (stop func()) {
	if o.name == "" || address.Port() != 443 {
		return func() {}
	}
	return certificate.Redirect(netip.AddrPortFrom(address.Addr(), 80), "https://"+o.name, log)
}
