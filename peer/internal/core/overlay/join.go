package overlay

import (
	"cmp"
	"slices"
	"time"

	"example.com/pathcast/internal/sorting"
	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// nextIntroduction is how long a newcomer waits for one member before it tries the next too.
	nextIntroduction = 2 * time.Second
	seekInterval     = 2 * time.Second
	// foundingWait is how long a peer with no ring keeps a seeker waiting before
	// the two found one, which the lower id does. Usually it is about to join the ring that exists.
	foundingWait = 5 * time.Second
	// lifeSign is how long a peer that the server named has to answer an offer
	// before others go on without it. The server lists frozen tabs too.
	lifeSign      = 4 * time.Second
	maxIntroduced = 8
)

type joining struct {
	hub, hubFailed bool
	listed         bool // the server's last list had members that have not said goodbye
	out            bool // it has left, or has stepped out until its storage works
	left           bool

	lonelySince time.Duration
	joinedAt    time.Duration
	introduced  []ring.ID // still to be tried
	tried       bool      // some were
	nextDial    time.Duration
	nextSeek    time.Duration
	nextAsk     time.Duration
	askedAt     time.Duration

	blockedUntil time.Duration
	refusal      *mesh.Incompatible
}

// Introduced takes the server's list of some other members.
func (o *Overlay) Introduced(members []ring.ID) {
	j := &o.joining
	members = remove(slices.Clone(members[:min(len(members), maxIntroduced)]), o.t.ID())
	j.hub, j.hubFailed = true, false
	j.listed = slices.ContainsFunc(members, func(id ring.ID) bool { return o.leaves.departed[id].serial == 0 })
	switch {
	case j.out:
	case o.linkedToRing():
		o.checkIntroduced(members)
	case len(members) > 0:
		o.noteCensus()
		// The server names those that have said goodbye until they hang up, but also when they are back.
		sorting.Stable(members, func(a, b ring.ID) int {
			return cmp.Compare(o.leaves.departed[a].serial, o.leaves.departed[b].serial)
		})
		j.introduced, j.nextDial, j.nextAsk = members, o.t.Now(), o.t.Now()+smallAskInterval
		o.dialIntroduced()
	// A server that has just restarted does not know yet of the peer at the other end of a new link.
	case !o.InRing() && !slices.ContainsFunc(o.mesh.Contacts(), o.justLinked):
		o.becomeAlone()
	default:
		o.noteCensus()
	}
}

// HubLost says that the server cannot be reached. A ring goes on without it. A
// peer that is alone can no longer know that it is.
func (o *Overlay) HubLost() {
	j := &o.joining
	j.hub, j.hubFailed, j.introduced, j.tried = false, true, nil, false
	if o.leaves.alone {
		o.doubtAlone()
	}
}

func (o *Overlay) linkedToRing() bool {
	return slices.ContainsFunc(o.mesh.Contacts(), func(p *mesh.Contact) bool { return p.Direct() && p.Joined })
}

func (o *Overlay) justLinked(p *mesh.Contact) bool {
	return p.Link != nil && o.t.Now()-p.Link.Since < mesh.AnswerWait && o.leaves.departed[p.ID].at <= p.Link.Since
}

func (o *Overlay) dialIntroduced() {
	j, now := &o.joining, o.t.Now()
	for len(j.introduced) > 0 && now >= j.nextDial {
		p := o.mesh.Contact(j.introduced[0])
		j.introduced, j.tried = j.introduced[1:], true
		if p == nil || p.Direct() || now < p.BannedUntil {
			continue
		}
		if l := p.Opening; l != nil && !l.ViaHub && (!l.Dialled || !l.Answered) {
			o.mesh.HangUp(l) // its signals went by way of the ring, which is now out of reach
		}
		if o.table.dial(p, mesh.ForIntroduction) {
			j.nextDial = now + nextIntroduction
		}
	}
}

func (o *Overlay) tickJoin() {
	j, now := &o.joining, o.t.Now()
	linked := o.linkedToRing()
	if linked {
		j.introduced, j.tried = nil, false
	}
	o.dialIntroduced()
	o.tickProbes()
	if len(o.leaves.members) == 0 && now >= j.nextSeek {
		if through := anyContact(o.t, o.mesh, (*mesh.Contact).Direct); through != nil {
			o.seekNeighboursThrough(through)
		}
	}
	mayYetHelp := func(p *mesh.Contact) bool {
		answered := p.Opening != nil && p.Opening.Answered // perhaps by way of a neighbour that has since gone
		return answered || beingIntroduced(p, now) || p.Link != nil && (p.Direct() || now-p.Link.Since < mesh.AnswerWait)
	}
	if !o.InRing() && j.tried && len(j.introduced) == 0 && !slices.ContainsFunc(o.mesh.Contacts(), mayYetHelp) {
		if j.tried = false; j.refusal == nil {
			o.becomeAlone()
		}
	}
	if !linked && !o.leaves.alone && len(j.introduced) == 0 && !j.tried {
		j.nextAsk = min(j.nextAsk, j.askedAt+seekInterval)
	}
	if j.hub && now >= j.nextAsk {
		o.askHub()
	}
}

func beingIntroduced(p *mesh.Contact, now time.Duration) bool {
	l := p.Opening
	return l != nil && l.ViaHub && (l.Answered || now-l.Since < lifeSign)
}

// seekNeighboursThrough routes a join to this peer's own id, in the contact's ring.
func (o *Overlay) seekNeighboursThrough(p *mesh.Contact) {
	o.joining.nextSeek = o.t.Now() + seekInterval
	o.mesh.Pass(p, mesh.Hop{Body: &wire.Seek{Seeker: o.t.ID(), Key: o.t.ID()}})
}

// OnSeek gives a newcomer the leaf set of the peer nearest to it. It reports false if that must wait.
func (o *Overlay) OnSeek(m *wire.Seek) bool {
	self, j, now := o.t.ID(), &o.joining, o.t.Now()
	if !m.Joining() || m.Seeker == self {
		return true
	}
	if !o.InRing() && (now-j.lonelySince < foundingWait || o.linkedToRing() || self.Compare(m.Seeker) > 0) {
		return false
	}
	// A peer that is new itself may seem the nearest only because its neighbours have not all answered.
	nearer := func(n *Neighbour) bool { return n.ID != m.Seeker && ring.Nearer(m.Seeker, n.ID, self) }
	if now-j.joinedAt < candidateWait && slices.ContainsFunc(o.leaves.candidates, nearer) {
		return false
	}
	o.answerSeek(m, &wire.Found{Leaves: true, Peers: o.leaves.admittedSince(0)})
	return true
}
