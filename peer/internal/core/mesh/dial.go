package mesh

import (
	"bytes"
	"errors"
	"time"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// AnswerWait and OpenWait bound the two halves of opening a link.
	AnswerWait = 10 * time.Second
	OpenWait   = 20 * time.Second
	// A dial that fails is repeated after a wait that doubles between these.
	minDialWait = 5 * time.Second
	maxDialWait = 5 * time.Minute
)

// A Purpose is what a link is opened for.
type Purpose int

// The purposes.
const (
	ForLeaf         Purpose = iota
	ForTable                // and so the other side may decline
	ForIntroduction         // and so it is signalled through the server
)

func (m *Mesh) newLink(p *Contact) *Link {
	m.lastLink++
	l := &Link{id: m.lastLink, Peer: p, Since: m.t.Now(), Doubted: true}
	m.links[l.id] = l
	p.Opening = l
	return l
}

// Dial starts a link to a contact that has none under way.
func (m *Mesh) Dial(p *Contact, why Purpose) {
	l := m.newLink(p)
	l.Dialled, l.attempt = true, uint32(l.id)
	l.ViaHub, l.ForTable = why == ForIntroduction, why == ForTable
	m.t.Emit(Dial{l.id, p.ID})
}

// Described takes the offer for a Dial, or the answer for an Accept.
func (m *Mesh) Described(id LinkID, description []byte) {
	switch l := m.links[id]; {
	case l == nil:
	case l.Dialled:
		l.offer = &wire.Offer{Attempt: l.attempt, LookAhead: m.lookAhead, ForTable: l.ForTable, Description: description}
		m.signal(l.Peer, l.ViaHub, l.offer)
	default:
		m.signal(l.Peer, l.ViaHub, &wire.Answer{Attempt: l.attempt, Description: description})
	}
}

func (m *Mesh) signal(p *Contact, viaHub bool, message wire.Message) {
	if viaHub {
		m.t.Emit(Signal{p.ID, wire.Append(nil, message)})
	} else {
		m.Send(p, message)
	}
}

// Signalled takes a frame from the server, which is trusted with nothing but
// passing on attempts at a link.
func (m *Mesh) Signalled(from ring.ID, frame []byte) {
	p := m.Contact(from)
	if p == nil || m.t.Now() < p.BannedUntil {
		return
	}
	messages, err := wire.Decode(frame)
	if other, ok := errors.AsType[wire.VersionError](err); ok {
		m.onOtherVersion(p, other.Version, frame)
	}
	for _, message := range messages {
		m.onSignal(p, message, true)
	}
}

// onOtherVersion relies on all that versions have in common: a frame's second
// byte is 0 for a Decline, and anything else is declined.
func (m *Mesh) onOtherVersion(p *Contact, version byte, frame []byte) {
	if len(frame) > 1 && frame[1] != 0 {
		m.signal(p, true, &wire.Decline{})
	} else if l := p.Opening; l != nil && l.Dialled {
		m.t.Raise(Incompatible{Version: version})
		m.HangUp(l)
	}
}

// onSignal reports false for a message that is not about opening a link.
func (m *Mesh) onSignal(p *Contact, message wire.Message, viaHub bool) bool {
	switch message := message.(type) {
	case *wire.Offer:
		m.onOffer(Offered{p, message, viaHub})
	case *wire.Answer:
		if l := p.awaiting(message.Attempt); l != nil {
			l.Answered, l.Since = true, m.t.Now()
			m.t.Emit(Complete{l.id, message.Description})
		}
	case *wire.Decline:
		if l := p.awaiting(message.Attempt); l != nil {
			if message.LookAhead != m.lookAhead {
				m.t.Raise(Incompatible{wire.Version, message.LookAhead})
			}
			m.HangUp(l)
		}
	default:
		return false
	}
	return true
}

// awaiting returns the dialled link that a reply is for, or nil.
func (p *Contact) awaiting(attempt uint32) *Link {
	if l := p.Opening; l != nil && l.Dialled && !l.Answered && l.attempt == attempt {
		return l
	}
	return nil
}

// cameOf reports whether a link, which may be nil, was accepted for this very offer.
func (l *Link) cameOf(offer *wire.Offer) bool {
	return l != nil && !l.Dialled && l.attempt == offer.Attempt && bytes.Equal(l.offer.Description, offer.Description)
}

func (m *Mesh) onOffer(o Offered) {
	p := o.From
	if p.Opening.cameOf(o.Offer) || p.Link.cameOf(o.Offer) {
		return
	}
	if l := p.Opening; l != nil {
		// If both offer at once, the lower id's offer stands. It is repeated, since
		// it may have gone to an earlier run of the other peer.
		if l.Dialled && !l.Answered && l.ViaHub == o.ViaHub && m.t.ID().Compare(p.ID) < 0 {
			if l.offer != nil {
				m.signal(p, l.ViaHub, l.offer)
			}
			return
		}
		m.HangUp(l)
	}
	if m.presence == Out || o.Offer.LookAhead != m.lookAhead {
		m.Decline(o)
	} else {
		m.t.Raise(o)
	}
}

// Accept takes up an offer.
func (m *Mesh) Accept(o Offered) {
	if l := o.From.Opening; l != nil {
		m.HangUp(l) // a frame had two offers
	}
	l := m.newLink(o.From)
	l.offer, l.attempt, l.ViaHub, l.ForTable, l.Answered = o.Offer, o.Offer.Attempt, o.ViaHub, o.Offer.ForTable, true
	m.t.Emit(Accept{l.id, o.From.ID, o.Offer.Description})
}

// Decline turns an offer down.
func (m *Mesh) Decline(o Offered) {
	m.signal(o.From, o.ViaHub, &wire.Decline{Attempt: o.Offer.Attempt, LookAhead: m.lookAhead})
}
