package core

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/wire"
)

const (
	// maxLinks counts those being opened too. A data channel costs far more than a socket.
	maxLinks = 64
	// answerWait and openWait bound the two halves of opening a link.
	answerWait = 10 * time.Second
	openWait   = 20 * time.Second
	// A dial that fails is repeated after a wait that doubles between these.
	minDialWait = 5 * time.Second
	maxDialWait = 5 * time.Minute
	// youngLink is the age below which a link is not given up as useless: a
	// newcomer's first link is useless to the other side.
	youngLink = 15 * time.Second
	// dormantLink is how long a silent link is kept. A frozen tab's links stay
	// open, and when it wakes they are its way back, with or without the server.
	dormantLink = 10 * time.Minute
)

// A link is a data channel, open or on its way.
type link struct {
	id       LinkID
	peer     *contact
	dialled  bool
	viaHub   bool
	forTable bool
	attempt  uint32 // the dialler's name for it
	answered bool
	since    time.Duration // when its state last changed

	// A link is doubted when new and after any sign of trouble, until a ping comes back.
	doubted    bool
	doubtedAt  time.Duration
	pingedAt   time.Duration
	heardAt    time.Duration
	releasedAt time.Duration
	roundTrip  time.Duration

	frame        []byte
	publishBytes int
}

type purpose int

const (
	forLeaf purpose = iota
	forTable
	forIntroduction // and so signalled through the server
)

func (c *Core) newLink(p *contact) *link {
	c.links.lastID++
	l := &link{id: c.links.lastID, peer: p, since: c.now, doubted: true}
	c.links.byID[l.id] = l
	p.opening = l
	return l
}

// dial starts a link, unless one is under way or there is no room.
func (c *Core) dial(p *contact, why purpose) bool {
	if p.opening != nil || !c.makeRoom(why != forTable) {
		return false
	}
	l := c.newLink(p)
	l.dialled, l.attempt = true, uint32(l.id)
	l.viaHub, l.forTable = why == forIntroduction, why == forTable
	c.emit(Dial{l.id, p.id})
	return true
}

// Described takes the offer for a Dial, or the answer for an Accept.
func (c *Core) Described(id LinkID, description []byte) {
	l := c.links.byID[id]
	switch {
	case l == nil:
	case l.dialled:
		c.signal(l.peer, l.viaHub, &wire.Offer{
			Attempt: l.attempt, LookAhead: uint8(c.config.LookAhead), ForTable: l.forTable, Description: description,
		})
	default:
		c.signal(l.peer, l.viaHub, &wire.Answer{Attempt: l.attempt, Description: description})
	}
}

func (c *Core) signal(p *contact, viaHub bool, m wire.Message) {
	if viaHub {
		c.emit(Signal{p.id, wire.Append(nil, m)})
	} else {
		c.send(p, m)
	}
}

func (c *Core) onOffer(p *contact, m *wire.Offer, viaHub bool) {
	if l := p.opening; l != nil {
		if l.dialled && l.viaHub == viaHub && c.id.Compare(p.id) < 0 {
			return // both offered at once, and the lower id's offer stands
		}
		c.hangUp(l)
	}
	if c.joining.out || int(m.LookAhead) != c.config.LookAhead ||
		m.ForTable && !c.welcomesForTable(p.id) || !c.makeRoom(!m.ForTable) {
		c.signal(p, viaHub, &wire.Decline{Attempt: m.Attempt, LookAhead: uint8(c.config.LookAhead)})
		return
	}
	l := c.newLink(p)
	l.attempt, l.viaHub, l.forTable, l.answered = m.Attempt, viaHub, m.ForTable, true
	c.emit(Accept{l.id, p.id, m.Description})
}

// awaiting returns the dialled link that a reply is for, or nil.
func (p *contact) awaiting(attempt uint32) *link {
	if l := p.opening; l != nil && l.dialled && !l.answered && l.attempt == attempt {
		return l
	}
	return nil
}

func (c *Core) onAnswer(p *contact, m *wire.Answer) {
	if l := p.awaiting(m.Attempt); l != nil {
		l.answered, l.since = true, c.now
		c.emit(Complete{l.id, m.Description})
	}
}

func (c *Core) onDecline(p *contact, m *wire.Decline) {
	if l := p.awaiting(m.Attempt); l != nil {
		if int(m.LookAhead) != c.config.LookAhead {
			c.refusedForLookAhead(int(m.LookAhead))
		}
		c.hangUp(l)
	}
}

// LinkOpened says that a link can carry frames.
func (c *Core) LinkOpened(id LinkID) {
	l := c.links.byID[id]
	if l == nil || l.peer.opening != l {
		return
	}
	p := l.peer
	if p.link != nil {
		c.hangUp(p.link)
	}
	p.link, p.opening, p.dialWait = l, nil, 0
	l.since, l.doubtedAt, l.heardAt = c.now, c.now, c.now
	c.ping(l)
}

// LinkClosed says that a link has ended, or could not be opened.
func (c *Core) LinkClosed(id LinkID) {
	if l := c.links.byID[id]; l != nil {
		if l.peer.opening == l && l.dialled {
			c.noteBlocked(l)
		}
		c.forgetLink(l)
	}
}

// noteBlocked follows an attempt that failed although the other side was there, or before it was asked.
func (c *Core) noteBlocked(l *link) {
	if l.viaHub {
		c.joining.blockedUntil = c.now + blockedTime
	}
}

func (c *Core) hangUp(l *link) {
	c.flushFrame(l)
	c.emit(Hangup{l.id})
	c.forgetLink(l)
}

func (c *Core) forgetLink(l *link) {
	delete(c.links.byID, l.id)
	l.frame = nil
	p := l.peer
	if p.opening == l {
		p.opening = nil
		p.dialWait = min(max(minDialWait, 2*p.dialWait), maxDialWait)
		p.dialAfter = c.now + p.dialWait
		return
	}
	worked := p.direct()
	if p.link = nil; worked {
		c.lostTouch(p)
	}
}

// doubt stops using a link until a ping has come back on it.
func (c *Core) doubt(p *contact) {
	if p.direct() {
		p.link.doubted, p.link.doubtedAt = true, c.now
		c.ping(p.link)
		c.lostTouch(p)
	}
}

// doubtBypassed follows word from a contact that did not come on its link. If
// the link has been quiet too, the contact has probably restarted.
func (c *Core) doubtBypassed(p *contact) {
	if p != nil && p.direct() && c.now-p.link.heardAt > time.Second {
		c.doubt(p)
	}
}

// lostTouch follows the failure of the way by which a contact was reached.
func (c *Core) lostTouch(p *contact) {
	p.relayedUntil = 0
	if p.leaf != nil {
		p.leaf.nextBeat = c.now
	}
	c.table.stale = true
	c.reroute(p)
}

func (c *Core) ping(l *link) {
	l.pingedAt = c.now
	c.sendOn(l, &wire.Ping{Joined: c.inRing()})
}

func (c *Core) onPing(l *link, m *wire.Ping) {
	p := l.peer
	if l.doubted || p.joined != m.Joined {
		c.table.stale = true
		c.wakeParked()
	}
	if !m.Reply {
		c.sendOn(l, &wire.Ping{Reply: true, Joined: c.inRing()})
		if l.doubted && c.now-l.pingedAt > time.Second {
			c.ping(l)
		}
	} else if l.doubted {
		l.doubted, l.roundTrip = false, c.now-l.pingedAt
		if l.dialled && l.viaHub && c.now-l.since < youngLink {
			c.seekNeighboursThrough(p)
		}
	}
	p.joined = m.Joined
}

func (c *Core) tickLinks() {
	for _, p := range c.links.ordered {
		if l := p.opening; l != nil && (c.now-l.since > openWait || !l.answered && c.now-l.since > answerWait) {
			if l.answered {
				c.noteBlocked(l)
			}
			c.hangUp(l)
		}
		if l := p.link; l != nil && l.doubted {
			c.tickDoubted(l)
		}
	}
	c.forgetIdleContacts()
}

func (c *Core) tickDoubted(l *link) {
	doubtedFor := c.now - l.doubtedAt
	aliveElsewhere := c.now < l.peer.relayedUntil
	switch {
	case doubtedFor > dormantLink, doubtedFor > dropAfter && aliveElsewhere:
		c.hangUp(l)
	case c.now-l.pingedAt >= max(time.Second, doubtedFor/4):
		c.ping(l)
	}
}

// makeRoom reports whether another link may be opened. For one that is needed
// it closes the least useful, which is never a neighbour's.
func (c *Core) makeRoom(needed bool) bool {
	if len(c.links.byID) < maxLinks {
		return true
	}
	var candidates []*link
	for _, p := range c.links.ordered {
		if l := p.link; l != nil && p.leaf == nil && (needed || l.doubted && c.now-l.since > youngLink) {
			candidates = append(candidates, l)
		} else if l := p.opening; l != nil && l.forTable && needed {
			candidates = append(candidates, l)
		}
	}
	if len(candidates) == 0 {
		return false
	}
	c.hangUp(slices.MinFunc(candidates, func(a, b *link) int { return c.worth(a) - c.worth(b) }))
	return true
}

func (c *Core) worth(l *link) int {
	switch {
	case l.viaHub && c.now-l.since < youngLink:
		return 3
	case l.doubted:
		return 0
	case c.spare(l.peer):
		return 1
	}
	return 2
}
