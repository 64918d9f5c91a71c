package core

import (
	"errors"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// banTime is how long a peer that sent a malformed frame is left alone.
const banTime = 10 * time.Minute

// Received takes a frame from an open link.
func (c *Core) Received(id LinkID, frame []byte) {
	l := c.links.byID[id]
	if l == nil || l.peer.link != l {
		return
	}
	p := l.peer
	c.counters.BytesReceived += uint64(len(frame))
	messages, err := wire.Decode(frame)
	if err != nil {
		c.ban(p)
		return
	}
	l.heardAt, p.heardAt = c.now, c.now
	for _, m := range messages {
		if p.link != l {
			return
		}
		c.counters.MessagesReceived++
		switch m := m.(type) {
		case *wire.Ping:
			c.onPing(l, m)
		case *wire.Release:
			c.onRelease(p)
		case *wire.Relay:
			c.onRelay(m)
		default:
			c.handle(p, m)
		}
	}
}

func (c *Core) ban(p *contact) {
	c.dropLeaf(p)
	c.hangUp(p.link)
	p.bannedUntil = c.now + banTime
	p.dialAfter = p.bannedUntil
}

// passOn relays another's frame. If that is for a peer that has said goodbye,
// the sender gets the goodbye too, and need not wait for an answer.
func (c *Core) passOn(m *wire.Relay) {
	if len(m.Trail) >= wire.MaxRoute {
		return
	}
	m.Trail = append(m.Trail, c.id)
	if serial := c.leaves.departed[m.To].serial; !c.relay(m) && serial != 0 {
		slices.Reverse(m.Trail)
		c.relay(&wire.Relay{
			From: m.To, To: m.From, Trail: m.Trail[:1], Ahead: m.Trail[1:], Frame: wire.Append(nil, &wire.Goodbye{Serial: serial}),
		})
	}
}

func (c *Core) onRelay(m *wire.Relay) {
	if m.To != c.id {
		c.passOn(m)
		return
	}
	// A malformed frame bans nobody here: any peer on the way may have made it.
	messages, err := wire.Decode(m.Frame)
	p := c.contact(m.From)
	if err != nil || p == nil || c.now < p.bannedUntil {
		return
	}
	slices.Reverse(m.Trail)
	c.doubtBypassed(p)
	if !c.usable(p) {
		c.wakeParked()
	}
	p.route, p.heardAt, p.relayedUntil = m.Trail, c.now, c.now+doubtAfter
	for _, m := range messages {
		c.handle(p, m)
	}
}

// handle takes a message from a contact, however it came.
func (c *Core) handle(p *contact, m wire.Message) {
	if c.handleSignal(p, m, false) || c.joining.out {
		return
	}
	switch m := m.(type) {
	case *wire.Announce:
		c.onAnnounce(p, m)
	case *wire.Beat:
		c.onBeat(p, m)
	case *wire.Goodbye:
		c.onGoodbye(p, m)
	case *wire.Found:
		c.onFound(p, m)
	case *wire.Routed:
		c.onRouted(p, m)
	case *wire.HopAck:
		c.onHopAck(p, m)
	case *wire.Compare:
		c.onCompare(p, m)
	case *wire.Compared:
		c.onCompared(p, m)
	case *wire.Sweep:
		c.onSweep(p, m)
	case *wire.Swept:
		c.onSwept(p, m)
	case *wire.Copy:
		c.onCopy(m)
	case *wire.CopyAck:
		c.onCopyAck(m)
	}
}

func (c *Core) handleSignal(p *contact, m wire.Message, viaHub bool) bool {
	switch m := m.(type) {
	case *wire.Offer:
		c.onOffer(p, m, viaHub)
	case *wire.Answer:
		c.onAnswer(p, m)
	case *wire.Decline:
		c.onDecline(p, m)
	default:
		return false
	}
	return true
}

// Signalled takes a frame from the server, which is trusted with nothing but
// passing on attempts at a link.
func (c *Core) Signalled(from ring.ID, frame []byte) {
	p := c.contact(from)
	if p == nil || c.now < p.bannedUntil {
		return
	}
	messages, err := wire.Decode(frame)
	if other, ok := errors.AsType[wire.VersionError](err); ok {
		c.onOtherVersion(p, other.Version, frame)
	}
	for _, m := range messages {
		c.handleSignal(p, m, true)
	}
}

// onOtherVersion relies on all that versions have in common: a frame's second
// byte is 0 for a Decline, and anything else is declined.
func (c *Core) onOtherVersion(p *contact, version byte, frame []byte) {
	if len(frame) > 1 && frame[1] != 0 {
		c.signal(p, true, &wire.Decline{})
	} else if l := p.opening; l != nil && l.dialled {
		c.refusedForVersion(version)
		c.hangUp(l)
	}
}
