// Package hubtest is a bare client of the hub, for tests and benchmarks that
// need to see or to send single messages.
package hubtest

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"net/http"

	"github.com/coder/websocket"

	"example.com/pathcast/internal/codec/hubwire"
)

// A Client is one connection.
type Client struct {
	*websocket.Conn
	Network   string
	Key       ed25519.PrivateKey
	Challenge hubwire.Challenge
	Servers   hubwire.Servers // set by Prove
	Members   hubwire.Members // set by Prove
	Pings     int             // that Expect has answered
}

// Dial connects to the hub of the page at pageURL, which ends in a slash, and
// reads the challenge. The client gets a new key.
func Dial(ctx context.Context, pageURL, network string, options *websocket.DialOptions) (*Client, error) {
	conn, _, err := websocket.Dial(ctx, pageURL+"signal?network="+network, options) //nolint:bodyclose // it belongs to conn
	if err != nil {
		return nil, err
	}
	c := &Client{Conn: conn, Network: network}
	if _, c.Key, err = ed25519.GenerateKey(nil); err == nil {
		c.Challenge, err = Expect[hubwire.Challenge](ctx, c)
	}
	if err != nil {
		conn.CloseNow()
		return nil, err
	}
	return c, nil
}

// Join is Dial and then Prove.
func Join(ctx context.Context, pageURL, network string, options *websocket.DialOptions) (*Client, error) {
	c, err := Dial(ctx, pageURL, network, options)
	if err != nil {
		return nil, err
	}
	if err := c.Prove(ctx); err != nil {
		c.CloseNow()
		return nil, err
	}
	return c, nil
}

// From names a client's address as a proxy in front of either hub would.
func From(address string) *websocket.DialOptions {
	return &websocket.DialOptions{HTTPHeader: http.Header{"X-Forwarded-For": {address}, "Cf-Connecting-Ip": {address}}}
}

// ID returns the client's point on the ring.
func (c *Client) ID() hubwire.ID {
	return hubwire.Hello{Key: [ed25519.PublicKeySize]byte(c.Key[ed25519.SeedSize:])}.ID()
}

// Prove answers the challenge and reads the welcome.
func (c *Client) Prove(ctx context.Context) (err error) {
	if err := c.Send(ctx, c.Challenge.Answer(c.Key, c.Network)); err != nil {
		return err
	}
	if c.Servers, err = Expect[hubwire.Servers](ctx, c); err != nil {
		return err
	}
	c.Members, err = Expect[hubwire.Members](ctx, c)
	return err
}

// Send writes one message.
func (c *Client) Send(ctx context.Context, m hubwire.Message) error {
	if hubwire.IsText(m) {
		return c.Write(ctx, websocket.MessageText, hubwire.Encode(m))
	}
	return c.Write(ctx, websocket.MessageBinary, hubwire.Encode(m))
}

// Expect reads the next message, which must be an M. It answers pings on the
// way, and returns a refusal as the error.
func Expect[M hubwire.Message](ctx context.Context, c *Client) (expected M, err error) {
	for {
		_, frame, err := c.Read(ctx)
		if err != nil {
			return expected, err
		}
		message, err := hubwire.Decode(frame)
		if err != nil {
			return expected, err
		}
		_, isPing := message.(hubwire.Ping)
		if isPing {
			c.Pings++
			if err := c.Send(ctx, hubwire.Pong{}); err != nil {
				return expected, err
			}
		}
		if m, ok := message.(M); ok {
			return m, nil
		} else if refusal, ok := message.(hubwire.Refusal); ok {
			return expected, refusal
		} else if !isPing {
			return expected, fmt.Errorf("got a %T where a %T was due", message, expected)
		}
	}
}
