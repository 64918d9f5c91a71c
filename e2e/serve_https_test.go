package e2e

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/internal/harness/browsertest"
)

// A pemPair is a self-signed certificate for localhost, and its key.
type pemPair struct{ certificate, key string }

func newPEMPair(t *testing.T) pemPair {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{DNSNames: []string{"localhost"}, NotAfter: time.Now().Add(time.Hour)}
	certificate, signErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	encodedKey, keyErr := x509.MarshalPKCS8PrivateKey(key)
	if err := errors.Join(signErr, keyErr); err != nil {
		t.Fatal(err)
	}
	return pemPair{
		certificate: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})),
		key:         string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encodedKey})),
	}
}

// trusting returns a client with one root, to which every name is loopback.
func trusting(root string) *http.Client {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(root))
	return &http.Client{Transport: &http.Transport{
		TLSClientConfig:   &tls.Config{RootCAs: roots},
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, "127.0.0.1:"+portOf(address))
		},
	}}
}

func portOf(address string) string { return address[strings.LastIndex(address, ":")+1:] }

func TestServeWithCertificateFiles(t *testing.T) {
	t.Parallel()
	old, renewed := newPEMPair(t), newPEMPair(t)
	certFile, keyFile := hostFile(t, "cert.pem", old.certificate), hostFile(t, "key.pem", old.key)
	link := browsertest.Start(t, "serve", "--listen", "127.0.0.1:0", "--tls-cert", certFile, "--tls-key", keyFile).WaitLines(1)[0]
	provePageWorks(t, browsertest.Launch(t, "ignore-certificate-errors"), link)

	for _, step := range []struct {
		file, content string
		served        pemPair
	}{{certFile, renewed.certificate, old}, {keyFile, renewed.key, renewed}} {
		if err := os.WriteFile(step.file, []byte(step.content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := download(trusting(step.served.certificate), link+"/healthz"); err != nil {
			t.Errorf("after %s was renewed: %v", step.file, err)
		}
	}
}

// An authority is Pebble, which Let's Encrypt makes for tests. It really checks the challenge.
type authority struct {
	*browsertest.Process
	directory string
	root      string // of what it issues
	ownFile   string // has the certificate of its own HTTPS
}

func startAuthority(t *testing.T) authority {
	t.Helper()
	free := func() string { return browsertest.FreeAddress(t, "127.0.0.1") }
	dns, directory, management := free(), free(), free()
	own := newPEMPair(t)
	a := authority{directory: "https://localhost:" + portOf(directory) + "/dir", ownFile: hostFile(t, "cert.pem", own.certificate)}

	browsertest.StartCommand(t, hostProgram(t, "pebble-challtestsrv",
		"-dns01", dns, "-defaultIPv6", "", "-management", free(), "-http01", "", "-https01", "", "-tlsalpn01", "")).WaitText("management server")
	pebble := hostProgram(t, "pebble", "-dnsserver", dns, "-config", hostFile(t, "pebble.json", fmt.Sprintf(
		`{"pebble": {"listenAddress": %q, "managementListenAddress": %q, "certificate": %q, "privateKey": %q, "httpPort": 80, "tlsPort": 443}}`,
		directory, management, a.ownFile, hostFile(t, "key.pem", own.key))))
	pebble.Env = []string{"PEBBLE_VA_NOSLEEP=1", "PEBBLE_WFE_NONCEREJECT=0"}
	a.Process = browsertest.StartCommand(t, pebble)
	a.WaitText("ACME directory available")
	browsertest.Eventually(t, func() (err error) {
		a.root, err = download(trusting(own.certificate), "https://localhost:"+portOf(management)+"/roots/0")
		return err
	})
	return a
}

func TestServeGetsACertificateByACME(t *testing.T) {
	t.Parallel()
	staging, production, cache := startAuthority(t), startAuthority(t), t.TempDir()
	t.Run("as a host", func(t *testing.T) { proveHostWithDomain(t, staging) }) // it needs the same ports
	for _, step := range []struct {
		when string
		authority
	}{{"in a trial", staging}, {"after a trial", production}, {"with the authority gone", production}} {
		cmd := exec.Command(browsertest.Binary(t), "serve", "--domain", "alerts.test", "--no-turn",
			"--acme-directory", step.directory, "--acme-cache", cache)
		cmd.Env = append(cmd.Environ(), "SSL_CERT_FILE="+step.ownFile)
		server := browsertest.StartCommand(t, cmd)
		if link := server.WaitLines(1)[0]; link != "https://alerts.test" {
			t.Errorf("the link is %s", link)
		}
		if body, err := download(trusting(step.root), "http://alerts.test/healthz"); body != "ok\n" {
			t.Fatalf("%s, by way of the redirect: %q, %v", step.when, body, err)
		}
		if _, err := download(trusting(step.root), "https://other.test/healthz"); err == nil {
			t.Error("another name is served too")
		}
		if server.Interrupt(); strings.Contains(server.Stderr(), "level=ERROR") {
			t.Errorf("%s, an error was logged", step.when)
		}
		step.Kill()
	}
}

func proveHostWithDomain(t *testing.T, a authority) {
	cmd := exec.Command(browsertest.Binary(t), "host", "--data", t.TempDir(), "--domain", "alerts.test", "--acme-directory", a.directory,
		"--turn-listen", ":0") // another test's server may have 3478
	cmd.Env = append(cmd.Environ(), "SSL_CERT_FILE="+a.ownFile)
	link := browsertest.StartCommand(t, cmd).WaitLines(1)[0]
	if body, err := download(trusting(a.root), "https://alerts.test/healthz"); body != "ok\n" || !strings.HasPrefix(link, "https://alerts.test/#group.") {
		t.Fatalf("the link is %s, and its server says %q, %v", link, body, err)
	}
	tab := browsertest.Launch(t, "ignore-certificate-errors", "host-resolver-rules=MAP alerts.test 127.0.0.1").Open(link)
	tab.Find("status", "Network").WaitText("1 other peer")
}
