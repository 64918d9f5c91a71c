// Package web fetches what a feed's address leads to, and nothing that it must not lead to.
package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"syscall"
	"time"

	"example.com/pathcast/internal/codec/publicip"
)

// A Refusal is a failure in words that quote nothing, and so give no address away.
type Refusal string

func (r Refusal) Error() string { return string(r) }

const (
	ErrPrivate Refusal = "it leads from a public address to a private one"
	ErrScheme  Refusal = "it leads to an address that is not http or https"
)

// Config says how to ask.
type Config struct {
	Timeout   time.Duration // bounds one fetch, body included
	UserAgent string
	Header    http.Header // only for the server of an address that the user gave

	// Tests put their own in the place of the machine's, so that they send nothing beyond loopback.
	IsPublic func(netip.Addr) bool
	Proxy    func(*http.Request) (*url.URL, error)
	Resolver *net.Resolver
}

// A Client is safe for concurrent use.
type Client struct {
	Config
	// Each keeps its own connections, so that none to a private address is used again for a public feed.
	anywhere, publicOnly *http.Transport
}

func NewClient(cfg Config) *Client {
	c := &Client{Config: cfg}
	c.UserAgent = cmp.Or(cfg.UserAgent, cfg.Header.Get("User-Agent"), "pathcast (feed watcher)")
	if c.IsPublic == nil {
		c.IsPublic = isPublic
	}
	if c.Proxy == nil {
		c.Proxy = http.ProxyFromEnvironment
	}
	c.anywhere = c.transport(nil)
	// The check is of the address that is dialled, since a name may resolve otherwise the next time.
	c.publicOnly = c.transport(func(_, address string, _ syscall.RawConn) error {
		if to, err := netip.ParseAddrPort(address); err != nil || !c.IsPublic(to.Addr()) {
			return ErrPrivate
		}
		return nil
	})
	return c
}

func (c *Client) transport(control func(network, address string, _ syscall.RawConn) error) *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.Proxy, t.DialContext = c.Proxy, (&net.Dialer{Control: control, Resolver: c.Resolver}).DialContext
	return t
}

// Close ends the connections that are idle.
func (c *Client) Close() {
	c.anywhere.CloseIdleConnections()
	c.publicOnly.CloseIdleConnections()
}

// nat64 is how a network with only IPv6 reaches every server that has only IPv4.
var nat64 = netip.MustParsePrefix("64:ff9b::/96")

func isPublic(address netip.Addr) bool {
	if bytes := address.As16(); nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(bytes[12:]))
	}
	return publicip.Is(address)
}

// explain returns a Refusal if err is or wraps one, and otherwise err without the address that it repeats.
func (c *Client) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return Refusal(fmt.Sprintf("no complete answer within %v", c.Timeout))
	}
	if refusal, ok := errors.AsType[Refusal](err); ok {
		return refusal
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err
	}
	return err
}
