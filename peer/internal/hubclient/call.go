package hubclient

import (
	"context"
	"errors"
	"time"

	"example.com/pathcast/internal/codec/hubwire"
)

const (
	greetingTimeout = 15 * time.Second
	redialAfter     = 3 * time.Second
)

var errSilent = errors.New("the server does not answer")

// A transport is a WebSocket: the browser's, or a library's.
type transport interface {
	read(context.Context) ([]byte, error)
	write(context.Context, hubwire.Message) error
	close()
}

// A line is a connection on which the hub has sent its challenge. It is hung up
// when its context ends.
type line struct {
	transport
	ctx       context.Context
	hangUp    context.CancelFunc
	dialled   time.Time
	challenge hubwire.Challenge
}

type outcome struct {
	line *line
	err  error
}

// call dials until one attempt succeeds or fails. An attempt that hangs may have
// begun at an address that the machine no longer has, or may just be slow, so
// the next one runs beside it.
func (c *Client) call(ctx context.Context, timeout time.Duration) (chosen *line, err error) {
	var attempts []*line
	defer func() {
		for _, l := range attempts {
			if l != chosen {
				l.hangUp()
			}
		}
	}()
	outcomes, deadline := make(chan outcome), time.After(timeout)
	for {
		l := &line{dialled: time.Now()}
		l.ctx, l.hangUp = context.WithCancel(ctx)
		attempts = append(attempts, l)
		go func() {
			select {
			case outcomes <- c.open(l):
			case <-l.ctx.Done():
			}
		}()
		select {
		case o := <-outcomes:
			return o.line, o.err
		case <-time.After(redialAfter):
		case <-deadline:
			return nil, errSilent
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *Client) open(l *line) outcome {
	var err error
	if l.transport, err = c.dial(l.ctx); err != nil {
		return outcome{err: err}
	}
	context.AfterFunc(l.ctx, l.close)
	greeting, err := l.receive()
	if err != nil {
		return outcome{err: err}
	}
	var ok bool
	if l.challenge, ok = greeting.(hubwire.Challenge); !ok {
		return outcome{err: hubwire.ErrMalformed}
	}
	return outcome{line: l}
}

// receive returns a Refusal as the error.
func (l *line) receive() (hubwire.Message, error) {
	frame, err := l.read(l.ctx)
	if err != nil {
		return nil, err
	}
	message, err := hubwire.Decode(frame)
	if refusal, ok := message.(hubwire.Refusal); ok {
		return nil, refusal
	}
	return message, err
}
