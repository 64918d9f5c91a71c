package mesh

import (
	"time"

	"example.com/pathcast/peer/internal/wire"
)

const (
	// YoungLink is the age below which a link is not given up as useless: a
	// newcomer's first link is useless to the other side.
	YoungLink = 15 * time.Second
	// dormantLink is how long a silent link is kept. A frozen tab's links stay
	// open, and when it wakes they are its way back, with or without the server.
	dormantLink     = 10 * time.Minute
	releaseInterval = time.Minute
)

// LinkID names one attempt at a link. It is never used again.
type LinkID uint32

// A Link is a data channel, open or on its way. Only the mesh changes it.
type Link struct {
	Peer                      *Contact
	Dialled, ViaHub, ForTable bool
	Answered                  bool
	Since                     time.Duration // when its state last changed

	// A link is doubted when new and after any sign of trouble, until a ping comes back.
	Doubted   bool
	PingedAt  time.Duration
	HeardAt   time.Duration
	RoundTrip time.Duration

	RelayingUntil time.Duration // frames that it has lately relayed may have answers to come

	id         LinkID
	offer      *wire.Offer // nil until it is described
	attempt    uint32      // the dialler's name for it
	doubtedAt  time.Duration
	releasedAt time.Duration

	small, bulk draft
	batches     batches
}

// Links counts the links, those being opened too.
func (m *Mesh) Links() int { return len(m.links) }

// LinkOpened says that a link can carry frames.
func (m *Mesh) LinkOpened(id LinkID) {
	l := m.links[id]
	if l == nil || l.Peer.Opening != l {
		return
	}
	p, now := l.Peer, m.t.Now()
	if p.Link != nil {
		m.HangUp(p.Link)
	}
	p.Link, p.Opening, p.dialWait = l, nil, 0
	l.Since, l.doubtedAt, l.HeardAt = now, now, now
	m.Ping(l)
}

// LinkClosed says that a link has ended, or could not be opened.
func (m *Mesh) LinkClosed(id LinkID) {
	if l := m.links[id]; l != nil {
		if l.Peer.Opening == l && l.Dialled && l.ViaHub {
			m.t.Raise(Blocked{})
		}
		m.forgetLink(l)
	}
}

// Open returns a link that can carry frames, or nil.
func (m *Mesh) Open(id LinkID) *Link {
	if l := m.links[id]; l != nil && l.Peer.Link == l {
		return l
	}
	return nil
}

// Expel ends a link to a peer that has no place in the network.
func (m *Mesh) Expel(l *Link) {
	m.t.Raise(Banned{l.Peer})
	m.HangUp(l)
	l.Peer.DialAfter = m.t.Now() + minDialWait
}

// HangUp closes a link, after what was sent on it.
func (m *Mesh) HangUp(l *Link) {
	m.flushFrame(l)
	m.t.Emit(Hangup{l.id})
	m.forgetLink(l)
}

func (m *Mesh) forgetLink(l *Link) {
	delete(m.links, l.id)
	l.small, l.bulk = draft{}, draft{}
	p := l.Peer
	if p.Opening == l {
		p.Opening = nil
		p.dialWait = min(max(minDialWait, 2*p.dialWait), maxDialWait)
		p.DialAfter = m.t.Now() + p.dialWait
		return
	}
	worked := p.Direct()
	if p.Link = nil; worked {
		m.LoseTouch(p)
	}
}

// Release tells the other end, now and then, that this one has no use for a link.
func (m *Mesh) Release(l *Link) {
	if now := m.t.Now(); now-l.Since > YoungLink && (l.releasedAt == 0 || now-l.releasedAt > releaseInterval) {
		l.releasedAt = now
		m.SendOn(l, &wire.Release{})
	}
}

// Doubt stops using a contact's link until a ping has come back on it.
func (m *Mesh) Doubt(p *Contact) {
	if p.Direct() {
		p.Link.Doubted, p.Link.doubtedAt = true, m.t.Now()
		m.Ping(p.Link)
		m.LoseTouch(p)
	}
}

// doubtBypassed follows word from a contact that did not come on its link. If
// the link has been quiet too, the contact has probably restarted.
func (m *Mesh) doubtBypassed(p *Contact) {
	if p != nil && p.Direct() && m.t.Now()-p.Link.HeardAt > time.Second {
		m.Doubt(p)
	}
}

// LoseTouch follows the failure of the way by which a contact was reached.
func (m *Mesh) LoseTouch(p *Contact) {
	p.RelayedUntil = 0
	m.t.Raise(Down{p})
	m.TakeBack(p)
}

// Ping tests a link, and tells its other end of this peer's presence.
func (m *Mesh) Ping(l *Link) {
	l.PingedAt = m.t.Now()
	m.SendOn(l, &wire.Ping{Joined: m.presence == InRing})
}

func (m *Mesh) onPing(l *Link, ping *wire.Ping) {
	p, now := l.Peer, m.t.Now()
	if l.Doubted || p.Joined != ping.Joined {
		m.t.Raise(Up{Peer: p})
	}
	p.Joined = ping.Joined
	if !ping.Reply {
		m.SendOn(l, &wire.Ping{Reply: true, Joined: m.presence == InRing})
		if l.Doubted && now-l.PingedAt > time.Second {
			m.Ping(l)
		}
	} else if l.Doubted {
		l.Doubted, l.RoundTrip = false, now-l.PingedAt
		if l.Dialled && l.ViaHub && now-l.Since < YoungLink {
			m.t.Raise(Introduced{p})
		}
	}
}

func (m *Mesh) tickLinks(p *Contact) {
	now := m.t.Now()
	if l := p.Opening; l != nil && (now-l.Since > OpenWait || !l.Answered && now-l.Since > AnswerWait) {
		if l.Answered && l.ViaHub {
			m.t.Raise(Blocked{})
		}
		m.HangUp(l)
	}
	l := p.Link
	if l == nil || !l.Doubted {
		return
	}
	switch doubtedFor, aliveElsewhere := now-l.doubtedAt, now < p.RelayedUntil; {
	case doubtedFor > dormantLink, doubtedFor > DropAfter && aliveElsewhere:
		m.HangUp(l)
	case now-l.PingedAt >= max(time.Second, doubtedFor/4):
		m.Ping(l)
	}
}
