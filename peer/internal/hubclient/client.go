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
	greetingTimeout = 15 * time.Second
	firstPause      = 250 * time.Millisecond
	longestPause    = 10 * time.Second
	queueLength     = 128
)

var errSilent = errors.New("the server does not answer")

// A Client is a connection to the hub that is made again whenever it ends.
type Client struct {
	url, network string
	key          ed25519.PrivateKey
	outgoing     chan hubwire.Message
}

// New returns a client of the WebSocket at url, which has no query.
func New(url, network string, key ed25519.PrivateKey) *Client {
	return &Client{url + "?network=" + network, network, key, make(chan hubwire.Message, queueLength)}
}

// Send queues a message. It is dropped if the queue is full or the hub is away.
func (c *Client) Send(m hubwire.Message) {
	select {
	case c.outgoing <- m:
	default:
	}
}

// Run passes the hub's Servers, Members and Signals to handle, and the cause to
// lost whenever a connection fails or ends. It returns when ctx ends, or after a
// cause that is Final.
func (c *Client) Run(ctx context.Context, handle func(hubwire.Message), lost func(error)) {
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		began := time.Now()
		err := c.converse(ctx, handle)
		if ctx.Err() != nil {
			return
		}
		lost(err)
		if Final(err) {
			return
		}
		if time.Since(began) > 2*greetingTimeout {
			pause = firstPause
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

// converse serves one connection, and returns why it ended.
func (c *Client) converse(ctx context.Context, handle func(hubwire.Message)) (err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	watchdog := time.AfterFunc(greetingTimeout, func() { cancel(errSilent) })
	defer func() {
		watchdog.Stop()
		cancel(err)
		err = context.Cause(ctx)
	}()
	socket, err := dial(ctx, c.url)
	if err != nil {
		return err
	}
	defer socket.close()

	greeted := false
	for {
		frame, err := socket.read(ctx)
		if err != nil {
			return err
		}
		message, err := hubwire.Decode(frame)
		if err != nil {
			return err
		}
		watchdog.Reset(hubwire.SilenceLimit)
		switch m := message.(type) {
		case hubwire.Refusal:
			return m
		case hubwire.Challenge:
			if greeted {
				return hubwire.ErrMalformed
			}
			greeted = true
			for len(c.outgoing) > 0 {
				c.discardOne()
			}
			go c.write(ctx, socket, m.Answer(c.key, c.network))
		case hubwire.Ping:
			c.Send(hubwire.Pong{})
		default:
			handle(m)
		}
	}
}

// discardOne drops a message that was meant for an earlier connection.
func (c *Client) discardOne() {
	select {
	case <-c.outgoing:
	default:
	}
}

// write sends m and then the queue. It leaves a failure for the reader to find,
// which may first read a Refusal that explains it.
func (c *Client) write(ctx context.Context, socket *socket, m hubwire.Message) {
	for socket.write(ctx, hubwire.Encode(m)) == nil {
		select {
		case <-ctx.Done():
			return
		case m = <-c.outgoing:
		}
	}
}
