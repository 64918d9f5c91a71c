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
	again    chan struct{} // holds a call of GreetAgain
}

// A Greeting begins each connection.
type Greeting struct {
	Dialled    time.Time // by this machine's clock
	ServerTime time.Time // at some moment since
}

// A Listener hears what a Client does, on one goroutine.
type Listener struct {
	Greeted func(Greeting)
	Heard   func(hubwire.Message) // Servers, Members or a Signal
	Lost    func(error)           // the hub cannot be reached, or has hung up
}

// New returns a client of the WebSocket at url, which has no query.
func New(url, network string, key ed25519.PrivateKey) *Client {
	return &Client{
		dial:    func(ctx context.Context) (transport, error) { return dial(ctx, url+"?network="+network) },
		network: network, key: key, outgoing: make(chan hubwire.Message, queueLength), again: make(chan struct{}, 1),
	}
}

// Send queues a message. It is dropped if the queue is full or the hub is away.
func (c *Client) Send(m hubwire.Message) {
	select {
	case c.outgoing <- m:
	default:
	}
}

// GreetAgain has a new connection take the place of the present one, for its Greeting.
func (c *Client) GreetAgain() {
	select {
	case c.again <- struct{}{}:
	default:
	}
}

// Run returns when ctx ends, or after a loss that is Final.
func (c *Client) Run(ctx context.Context, to Listener) {
	for pause := firstPause; ; pause *= 2 {
		began := time.Now()
		err := c.stayConnected(ctx, to)
		if ctx.Err() != nil {
			return
		}
		to.Lost(err)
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

// stayConnected goes from line to line, until there is no next one.
func (c *Client) stayConnected(ctx context.Context, to Listener) (err error) {
	for l := (*line)(nil); err == nil; {
		if l != nil {
			l, err = c.converse(ctx, l, to)
			continue
		}
		select {
		case <-c.again: // this call answers it
		default:
		}
		l, err = c.call(ctx, greetingTimeout)
	}
	return err
}

// Final reports whether connecting again would not help.
func Final(err error) bool {
	refusal, _ := errors.AsType[hubwire.Refusal](err)
	return refusal.Reason == hubwire.Replaced || refusal.Reason == hubwire.NotServed || OtherVersion(err)
}

// OtherVersion reports whether the server speaks another protocol.
func OtherVersion(err error) bool {
	refusal, _ := errors.AsType[hubwire.Refusal](err)
	return refusal.Reason == hubwire.OtherVersion || errors.Is(err, hubwire.ErrVersion)
}
