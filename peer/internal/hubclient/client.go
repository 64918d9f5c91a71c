// Package hubclient keeps a peer connected to the signaling server.
package hubclient

import (
	"context"
	"crypto/ed25519"
	"errors"
	"math/rand/v2"
	"time"

	"example.com/pathcast/internal/codec/hubwire"
)

const (
	queueLength = 128

	// The pause between two attempts doubles. It stays short while the server
	// cannot be reached, since the network may be back at any moment.
	firstPause   = 250 * time.Millisecond
	longestPause = 4 * time.Second
	refusedPause = 30 * time.Second
)

// A Client is a connection to the hub that is made again whenever it ends.
type Client struct {
	dial     func(context.Context) (transport, error)
	network  string
	key      ed25519.PrivateKey
	outgoing chan hubwire.Message
}

// New returns a client of the WebSocket at url, which has no query.
func New(url, network string, key ed25519.PrivateKey) *Client {
	return &Client{
		dial:    func(ctx context.Context) (transport, error) { return dial(ctx, url+"?network="+network) },
		network: network, key: key, outgoing: make(chan hubwire.Message, queueLength),
	}
}

// Send queues a message. It is dropped if the queue is full or the hub is away.
func (c *Client) Send(m hubwire.Message) {
	select {
	case c.outgoing <- m:
	default:
	}
}

// Run passes to handle the Challenge that begins each connection, and the hub's
// Servers, Members and Signals. It passes the cause to lost whenever the hub cannot
// be reached or hangs up. It returns when ctx ends, or after a cause that is Final.
func (c *Client) Run(ctx context.Context, handle func(hubwire.Message), lost func(error)) {
	for pause := firstPause; ; pause *= 2 {
		began := time.Now()
		l, err := c.call(ctx, greetingTimeout)
		for err == nil {
			l, err = c.converse(ctx, l, handle)
		}
		if ctx.Err() != nil {
			return
		}
		lost(err)
		if Final(err) {
			return
		}
		switch _, refused := errors.AsType[hubwire.Refusal](err); {
		case time.Since(began) > 2*greetingTimeout, errors.Is(err, errSilent): // which was a pause already
			pause = firstPause
		case refused:
			pause = min(pause, refusedPause)
		default:
			pause = min(pause, longestPause)
		}
		// The jitter spreads the crowd that a restarted server has dropped.
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause/2 + rand.N(pause/2)):
		}
	}
}

// Final reports whether connecting again would not help.
func Final(err error) bool {
	refusal, _ := errors.AsType[hubwire.Refusal](err)
	return refusal.Reason == hubwire.Replaced || OtherVersion(err)
}

// OtherVersion reports whether the server speaks another protocol.
func OtherVersion(err error) bool {
	refusal, _ := errors.AsType[hubwire.Refusal](err)
	return refusal.Reason == hubwire.OtherVersion || errors.Is(err, hubwire.ErrVersion)
}
