package core

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	maxContacts = 512
	// contactIdle is how long a contact with no link and no role is remembered.
	contactIdle = 30 * time.Second
	// smallFrame is the size up to which a driver keeps frames in order.
	smallFrame = 16 << 10
)

// A contact is a peer that this one can send to: on a link, or else by a route
// through others. Everything above this file works the same either way, so
// neighbours can talk before their link opens, and when it never does.
type contact struct {
	id      ring.ID
	link    *link     // open
	opening *link     // being signalled
	route   []ring.ID // the peers in between, nearest first
	joined  bool      // it says that it is in a ring
	heardAt time.Duration
	usedAt  time.Duration
	// relayedUntil is how long the route counts as working.
	relayedUntil time.Duration

	bannedUntil time.Duration
	dialAfter   time.Duration
	dialWait    time.Duration

	leaf *leaf // set if it is in the leaf set, or is being asked to be
	hops hopState
}

// direct reports whether there is a link that is known to work.
func (p *contact) direct() bool { return p.link != nil && !p.link.doubted }

func (p *contact) member() bool { return p.leaf != nil && p.leaf.member }

// usable reports whether messages may be routed to the contact.
func (c *Core) usable(p *contact) bool {
	if p.direct() {
		return p.joined
	}
	return p.member() && c.now < p.relayedUntil
}

type linkState struct {
	contacts map[ring.ID]*contact
	ordered  []*contact // the same, oldest first
	byID     map[LinkID]*link
	lastID   LinkID
	filling  []*link // those with a frame under way
}

// contact returns the contact for an id, making it if there is room.
func (c *Core) contact(id ring.ID) *contact {
	p := c.links.contacts[id]
	if p == nil {
		if id == c.id || len(c.links.ordered) >= maxContacts {
			return nil
		}
		p = &contact{id: id}
		c.links.contacts[id] = p
		c.links.ordered = append(c.links.ordered, p)
	}
	p.usedAt = c.now
	return p
}

func (c *Core) forgetIdleContacts() {
	memory := contactIdle
	if len(c.links.ordered) > maxContacts/2 {
		memory = candidateWait // to keep room for those that matter
	}
	c.links.ordered = slices.DeleteFunc(c.links.ordered, func(p *contact) bool {
		idle := p.link == nil && p.opening == nil && p.leaf == nil &&
			c.now > max(p.usedAt+memory, p.dialAfter)
		if idle {
			delete(c.links.contacts, p.id)
		}
		return idle
	})
}

// routeBehind returns a route to a peer that p has named.
func (p *contact) routeBehind() []ring.ID {
	if p.direct() {
		return []ring.ID{p.id}
	}
	return append(slices.Clone(p.route[:min(len(p.route), wire.MaxRoute-1)]), p.id)
}

// send makes one attempt to get a message to a contact.
func (c *Core) send(p *contact, m wire.Message) {
	if p.direct() {
		c.sendOn(p.link, m)
	} else if !c.sendBy(p.route, p.id, m) && p.link != nil {
		c.sendOn(p.link, m)
	}
}

func (c *Core) sendBy(route []ring.ID, to ring.ID, m wire.Message) bool {
	return c.relay(&wire.Relay{
		From: c.id, To: to, Ahead: route, Publishing: wire.Publishing(m), Frame: wire.Append(nil, m),
	})
}

// relay passes a frame as far along its route as a link reaches.
func (c *Core) relay(m *wire.Relay) bool {
	way := append(slices.Clone(m.Ahead), m.To)
	for i, id := range slices.Backward(way) {
		if p := c.links.contacts[id]; p != nil && p.direct() && id != m.From {
			m.Ahead = way[min(i+1, len(m.Ahead)):len(m.Ahead)]
			c.sendOn(p.link, m)
			return true
		}
	}
	// The route names a neighbour that this peer itself reaches only through others.
	for i, id := range slices.Backward(way) {
		p := c.links.contacts[id]
		if p == nil || !c.usable(p) || len(p.route) == 0 || len(p.route)+len(m.Ahead)-i > wire.MaxRoute {
			continue
		}
		if first := c.links.contacts[p.route[0]]; first != nil && first.direct() && !slices.Contains(m.Trail, first.id) {
			m.Ahead = slices.Concat(p.route[1:], way[i:len(m.Ahead)])
			c.sendOn(first.link, m)
			return true
		}
	}
	return c.detour(m)
}

// detour routes a frame to the next peer on its way, whose link has closed. A
// newcomer's routes cross the ring on links of others' tables, which come and go.
func (c *Core) detour(m *wire.Relay) bool {
	if len(m.Ahead) == 0 || c.leafSpan().Contains(m.Ahead[0]) {
		return false
	}
	next := c.nextHop(m.Ahead[0], m.From)
	if next == nil || !next.direct() || slices.Contains(m.Trail, next.id) {
		return false
	}
	c.sendOn(next.link, m)
	return true
}

// sendOn adds a message to the link's next frame. A large message gets a frame
// of its own, so that the small ones round it can overtake it.
func (c *Core) sendOn(l *link, m wire.Message) {
	c.counters.MessagesSent++
	before := len(l.frame)
	if before == 0 {
		c.links.filling = append(c.links.filling, l)
	}
	l.frame = wire.Append(l.frame, m)
	size := len(l.frame) - before
	if len(l.frame) > smallFrame && before > 0 {
		last := slices.Concat(l.frame[:1], l.frame[before:])
		l.frame = l.frame[:before:before]
		c.flushFrame(l)
		l.frame = last
	}
	if wire.Publishing(m) {
		l.publishBytes += size
	}
}

func (c *Core) flushFrame(l *link) {
	if len(l.frame) > 0 {
		c.counters.BytesSent += uint64(len(l.frame))
		c.emit(Send{l.id, l.frame, l.publishBytes})
		l.frame, l.publishBytes = nil, 0
	}
}

func (c *Core) flushFrames() {
	for _, l := range c.links.filling {
		if l.peer.link == l && l.peer.direct() {
			c.sendHopAcks(l.peer) // they ride along for free
		}
		c.flushFrame(l)
	}
	c.links.filling = c.links.filling[:0]
}
