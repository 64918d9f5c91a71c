package core

import (
	"math"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/wire"
)

// A frozen tab stays connected and says nothing, so only silence shows a failure.
const (
	nearBeat = 1500 * time.Millisecond // to neighbours that share keys
	farBeat  = 3 * time.Second
	// doubtAfter this much silence, a neighbour is avoided, and tried through others.
	doubtAfter = 4500 * time.Millisecond
	// leaseTime is how long a neighbour's word that it still hears this peer is good for.
	leaseTime = 5 * time.Second
	// dropAfter is well above leaseTime: a peer has stopped vouching before
	// anyone completes a write without it.
	dropAfter = 10 * time.Second

	// pause is longer than the second between the timers of a hidden tab.
	pause = 1500 * time.Millisecond

	never = time.Duration(math.MaxInt64)
	tenth = time.Second / 10
)

func (c *Core) tickHeartbeats() {
	var silent []*contact
	for i, p := range c.leaves.members {
		if c.now-p.heardAt > dropAfter {
			silent = append(silent, p)
			continue
		}
		if p.link != nil && c.now-max(p.link.heardAt, p.leaf.since) > doubtAfter {
			c.doubt(p)
		}
		if c.now+TickInterval/2 >= p.leaf.nextBeat {
			p.leaf.nextBeat = c.now + farBeat
			if c.nearPlace(i) || !c.usable(p) {
				p.leaf.nextBeat = c.now + nearBeat
			}
			c.beat(p)
		}
	}
	for _, p := range silent {
		c.dropLeaf(p)
	}
}

func (c *Core) beat(p *contact) {
	c.tryAnotherRoute(p)
	c.send(p, &wire.Beat{
		Serial:       uint16(p.leaf.sentSerial),
		SilenceTenth: uint8(min((c.now-p.heardAt+tenth-1)/tenth, math.MaxUint8)),
	})
}

// tryAnotherRoute picks a peer to relay to a leaf that is not being heard: any
// neighbour that is near enough to have the leaf in its own leaf set.
func (c *Core) tryAnotherRoute(p *contact) {
	if !p.direct() && c.now >= p.relayedUntil {
		c.changeRoute(p)
	}
}

func (c *Core) changeRoute(p *contact) {
	members := c.leaves.members
	clockwise := c.place(p.id) < leavesASide
	through := c.anyContact(func(q *contact) bool {
		return q != p && q.member() && q.direct() &&
			(c.smallRing() || clockwise == (slices.Index(members, q) < leavesASide))
	})
	if through == nil {
		through = c.anyContact(func(q *contact) bool { return q != p && q.member() && c.usable(q) })
	}
	if through != nil {
		p.route = through.routeBehind()
	}
}

func (c *Core) onBeat(p *contact, m *wire.Beat) {
	if !p.member() {
		// One of the two has dropped the other. They start anew, or the sender is told not to.
		if p.leaf == nil && c.amongNearest(p.id, leavesASide) {
			c.addCandidate(p)
		} else if p.leaf == nil {
			c.turnAway(p)
		}
		return
	}
	if m.Serial != uint16(p.leaf.serial) {
		c.ask(p)
		return
	}
	silence := time.Duration(m.SilenceTenth) * tenth
	c.renewLease(c.now - silence)
	if silence > doubtAfter {
		// It is heard, but does not hear.
		if p.direct() {
			c.doubt(p)
		}
		c.changeRoute(p)
		p.leaf.nextBeat = c.now
	}
}

// forgivePause stops the clocks that blame others, for a silence that was this peer's own.
func (c *Core) forgivePause(length time.Duration) {
	for _, p := range c.links.ordered {
		p.heardAt += length
		p.relayedUntil += length
		for _, l := range []*link{p.link, p.opening} {
			if l != nil {
				l.heardAt, l.doubtedAt, l.since = l.heardAt+length, l.doubtedAt+length, l.since+length
			}
		}
		for i := range p.hops.unacked {
			p.hops.unacked[i].due += length
		}
	}
}

// wake follows a pause long enough for others to have given up on this peer,
// which may therefore have missed writes.
func (c *Core) wake() {
	if len(c.leaves.members) > 0 {
		c.stopVouching()
		c.renewSoon()
		for _, p := range c.leaves.members {
			c.ask(p)
		}
	}
}
