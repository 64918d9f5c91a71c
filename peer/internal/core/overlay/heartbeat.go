package overlay

import (
	"math"
	"time"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/wire"
)

// A frozen tab stays connected and says nothing, so only silence shows a failure.
const (
	nearBeat = 1500 * time.Millisecond
	farBeat  = 3 * time.Second
	// LeaseTime is how long a neighbour's word that it still counts this peer is
	// good for. It is well below mesh.DropAfter, so a peer knows that it may have
	// been dropped before anyone drops it.
	LeaseTime = 5 * time.Second

	tenth = time.Second / 10
)

func (o *Overlay) tickHeartbeats() {
	var silent []*mesh.Contact
	now, members := o.t.Now(), o.leaves.members
	for i, n := range members {
		if now-n.HeardAt > mesh.DropAfter {
			silent = append(silent, n.Contact)
			continue
		}
		if n.Direct() && now-max(n.Link.HeardAt, n.since) > mesh.DoubtAfter {
			o.mesh.Doubt(n.Contact)
			n.nextBeat = now
		}
		if now+turn.TickInterval/2 >= n.nextBeat {
			n.nextBeat = now + farBeat
			if IsNear(i, len(members)) || !n.Usable(now) {
				n.nextBeat = now + nearBeat
			}
			o.tryAnotherRoute(n.Contact)
			o.mesh.Send(n.Contact, &wire.Beat{Serial: uint16(n.sentSerial), SilenceTenth: uint8(min((now-n.HeardAt+tenth-1)/tenth, math.MaxUint8))})
		}
	}
	for _, p := range silent {
		o.drop(p, 0)
	}
}

func (o *Overlay) tryAnotherRoute(p *mesh.Contact) {
	if !p.Direct() && o.t.Now() >= p.RelayedUntil {
		o.changeRoute(p)
	}
}

// changeRoute picks a peer to relay to a leaf that is not being heard: any
// neighbour that is near enough to have the leaf in its own leaf set.
func (o *Overlay) changeRoute(p *mesh.Contact) {
	s := o.leaves
	clockwise := func(q *mesh.Contact) bool { return s.place(q.ID) < leavesASide }
	through := anyContact(o.t, o.mesh, func(q *mesh.Contact) bool {
		return q != p && isMember(q) && q.Direct() && (s.small() || clockwise(p) == clockwise(q))
	})
	if through == nil {
		through = anyContact(o.t, o.mesh, func(q *mesh.Contact) bool { return q != p && isMember(q) && q.Usable(o.t.Now()) })
	}
	if through != nil {
		p.Route = through.RouteBehind()
	}
}

func (o *Overlay) onBeat(p *mesh.Contact, m *wire.Beat) {
	switch n := o.leaves.byID[p.ID]; {
	// One of the two has dropped the other. They start anew, or the sender is told not to.
	case n == nil && o.leaves.amongNearest(p.ID, leavesASide):
		o.ask(o.propose(p))
	case n == nil:
		o.turnAway(p)
	case !isMember(p):
	case m.Serial != uint16(n.serial):
		o.ask(n)
	default:
		n.agreedAt = o.t.Now()
		silence := time.Duration(m.SilenceTenth) * tenth
		o.t.Raise(Counted{o.t.Now() - silence})
		if silence > mesh.DoubtAfter { // it is heard, but does not hear
			o.mesh.Doubt(p)
			o.changeRoute(p)
			n.nextBeat = o.t.Now()
		}
	}
}

// Wake follows a pause long enough for others to have given up on this peer.
func (o *Overlay) Wake() {
	o.leaves.oldUntil = o.t.Now() + time.Second
	if o.leaves.alone {
		o.doubtAlone() // others may have come meanwhile
		o.joining.nextAsk = o.t.Now()
	}
	if len(o.leaves.members) > 0 {
		o.t.Raise(Interrupted{})
		o.t.Raise(Rejoined{})
		for _, n := range o.leaves.members {
			o.ask(n)
		}
	}
}
