package core

import (
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// tell has an Announce sent to a leaf with the next Drain.
func (c *Core) tell(p *contact) {
	if !p.leaf.toTell {
		p.leaf.toTell = true
		c.leaves.toTell = append(c.leaves.toTell, p)
	}
}

func (c *Core) ask(p *contact) {
	p.leaf.toAsk = true
	c.tell(p)
}

// tellOfArcs announces a change of claim or vouching to the members that it concerns.
func (c *Core) tellOfArcs() {
	v := &c.vouching
	for i, p := range c.leaves.members {
		l := p.leaf
		if l.sentClaim.Equal(v.claim) && l.sentVouched.Equal(v.vouched) {
			continue
		}
		if c.nearPlace(i) || l.claim.Overlaps(v.claim) || l.claim.Overlaps(l.sentClaim) {
			c.tell(p)
		}
	}
}

func (c *Core) sendAnnouncements() {
	if c.leaves.arcsChanged {
		c.leaves.arcsChanged = false
		c.tellOfArcs()
	}
	for _, p := range c.leaves.toTell {
		if p.leaf != nil && p.leaf.toTell {
			announce := c.announceFor(p)
			c.send(p, &announce)
		}
	}
	c.leaves.toTell = c.leaves.toTell[:0]
}

func (c *Core) announceFor(p *contact) wire.Announce {
	l := p.leaf
	m := wire.Announce{
		Serial: c.newNumber(), Session: l.ownSession, Claim: c.vouching.claim, Vouched: c.vouching.vouched,
		Asks: l.toAsk || !l.member, Clash: l.clash, Guest: c.asGuest(),
	}
	if l.toTellAll {
		m.Leaves, m.Keepers = c.leafIDs(0), c.keeperNotices()
	} else if l.member {
		m.Leaves = c.leafIDs(l.sentSerial)
	}
	m.Leaves = remove(m.Leaves, p.id)
	l.sentSerial, l.sentAt, l.sentClaim, l.sentVouched = m.Serial, c.now, m.Claim, m.Vouched
	l.toTell, l.toAsk, l.toTellAll = false, false, false
	return m
}

// leafIDs returns the members admitted since a serial.
func (c *Core) leafIDs(since uint64) (ids []ring.ID) {
	for _, p := range c.leaves.members {
		if p.leaf.admitted > since {
			ids = append(ids, p.id)
		}
	}
	return ids
}

// turnAway tells a peer that there is no room for it, and who is nearer to it.
func (c *Core) turnAway(p *contact) {
	c.send(p, &wire.Announce{Serial: c.newNumber(), Leaves: c.leafIDs(0)})
}

func (c *Core) onAnnounce(p *contact, m *wire.Announce) {
	if m.Serial <= c.leaves.departed[p.id].serial {
		return
	}
	switch {
	case p.leaf != nil && m.Serial <= p.leaf.serial:
		// Overtaken on the way. The peers that it names are still news.
	case m.Session == 0:
		c.onTurnedAway(p, m)
	case p.member() || c.amongNearest(p.id, leavesASide):
		c.updateLeaf(p, m)
	default:
		c.removeLeaf(p)
		c.turnAway(p)
	}
	c.considerNamedBy(p, m.Leaves)
	c.noteKeepers(m.Keepers)
}

// onTurnedAway keeps asking: the leaf may count peers that this one knows to be dead.
func (c *Core) onTurnedAway(p *contact, m *wire.Announce) {
	if p.member() {
		c.removeLeaf(p)
		p.leaf = &leaf{ownSession: c.newNumber(), since: c.now, sentAt: c.now}
		c.leaves.candidates = append(c.leaves.candidates, p)
		c.afterLosingMember(false)
	}
	if p.leaf != nil {
		p.leaf.serial = m.Serial
	}
}
