package hubclient

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/pathcast/internal/codec/hubwire"
)

// A connection dies in silence when the peer's address changes, and only an Ask
// with no answer shows it. But the line may just be slow, so the client opens a
// spare beside it, and keeps whichever of the two the hub is first heard on.
const (
	doubtAfter   = time.Second
	spareTimeout = 6 * time.Second
)

// A conversation is what is said on one line.
type conversation struct {
	*Client
	line   *line
	self   hubwire.ID
	handle func(hubwire.Message)

	welcomed bool
	writes   chan hubwire.Message
	quiet    *time.Timer      // since the last Members
	doubt    <-chan time.Time // set from an Ask until the hub is heard

	spare     chan outcome // set while one is being called
	dropSpare context.CancelFunc
}

// converse serves a line, and returns the one that takes its place, or why it ended,
// or neither if a new one is to be called.
func (c *Client) converse(ctx context.Context, l *line, to Listener) (*line, error) {
	defer l.hangUp()
	hello := l.challenge.Answer(c.key, c.network)
	v := &conversation{
		Client: c, line: l, self: hello.ID(), handle: to.Heard,
		writes: make(chan hubwire.Message, queueLength), quiet: time.NewTimer(greetingTimeout),
	}
	v.send(hello)
	go v.write()
	to.Greeted(Greeting{Dialled: l.dialled, ServerTime: time.UnixMilli(l.challenge.TimeMS)})
	next, err := v.run(ctx)
	if next == nil {
		v.trust()
	}
	return next, err
}

func (v *conversation) run(ctx context.Context) (*line, error) {
	messages, failure := make(chan hubwire.Message), make(chan error, 1)
	go func() { failure <- v.read(messages) }()
	for {
		select {
		case m := <-messages:
			v.trust()
			v.receive(m)
		case m := <-v.outgoing:
			if v.welcomed { // or else it was meant for an earlier line
				v.send(m)
			}
		case <-v.quiet.C:
			if !v.welcomed {
				return nil, errSilent
			}
			v.quiet.Reset(hubwire.AskInterval)
			v.send(hubwire.Ask{})
		case <-v.again:
			return nil, nil
		case <-v.doubt:
			v.callSpare(ctx)
		case o := <-v.spare:
			return o.line, o.err
		case err := <-failure:
			return nil, err
		}
	}
}

func (v *conversation) receive(message hubwire.Message) {
	switch m := message.(type) {
	case hubwire.Ping:
		v.send(hubwire.Pong{})
	case hubwire.Members:
		v.welcomed = true
		v.quiet.Reset(hubwire.AskInterval)
		others := slices.DeleteFunc(m, func(id hubwire.ID) bool { return id == v.self })
		rand.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
		v.handle(others[:min(len(others), hubwire.Introductions)])
	default:
		v.handle(m)
	}
}

func (v *conversation) send(m hubwire.Message) {
	if _, isAsk := m.(hubwire.Ask); isAsk && v.doubt == nil {
		v.doubt = time.After(doubtAfter)
	}
	select {
	case v.writes <- m:
	default:
	}
}

func (v *conversation) callSpare(ctx context.Context) {
	spare := make(chan outcome, 1)
	ctx, drop := context.WithCancel(ctx)
	v.spare, v.dropSpare = spare, drop
	go func() {
		l, err := v.call(ctx, spareTimeout)
		if l != nil {
			l.hangUp = drop
		}
		spare <- outcome{l, err}
	}()
}

// trust ends any doubt about the line.
func (v *conversation) trust() {
	if v.spare != nil {
		v.dropSpare()
	}
	v.doubt, v.spare = nil, nil
}

func (v *conversation) read(messages chan<- hubwire.Message) error {
	for {
		m, err := v.line.receive()
		if err != nil {
			return err
		}
		select {
		case messages <- m:
		case <-v.line.ctx.Done():
			return v.line.ctx.Err()
		}
	}
}

// write leaves a failure for read to find, which may first get a Refusal that explains it.
func (v *conversation) write() {
	for {
		select {
		case m := <-v.writes:
			if v.line.write(v.line.ctx, m) != nil {
				return
			}
		case <-v.line.ctx.Done():
			return
		}
	}
}
