package overlay

import (
	"slices"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// considerNamedBy asks those of the peers that belong in the leaf set to be in it.
func (o *Overlay) considerNamedBy(source *mesh.Contact, peers []ring.ID) {
	s := o.leaves
	// Nearest first, so that those who would be pushed out again are never asked.
	slices.SortFunc(peers, func(a, b ring.ID) int { return ring.CompareDistance(s.self, a, b) })
	for _, id := range peers {
		if s.byID[id] != nil || id != source.ID && o.gone(id) || s.outranked(id, s.candidates) {
			continue
		}
		if p := o.mesh.Contact(id); p != nil && o.t.Now() >= p.BannedUntil {
			if p != source {
				p.Route = source.RouteBehind()
			}
			o.ask(o.propose(p))
		}
	}
}

// gone reports whether a peer was dropped, and has not been heard from a ring since. Two that
// have dropped each other would otherwise stay apart, with a link between them.
// One that left before or during this peer's sleep may long be back.
func (o *Overlay) gone(id ring.ID) bool {
	left, dropped := o.leaves.departed[id]
	p := o.mesh.Find(id)
	return dropped && left.at >= o.leaves.oldUntil && (p == nil || !p.Joined || !p.Direct() || p.HeardAt <= left.at)
}

func (o *Overlay) propose(p *mesh.Contact) *Neighbour {
	return o.leaves.propose(&Neighbour{Contact: p, ownSession: o.t.NewNumber(), since: o.t.Now()})
}

func (o *Overlay) updateLeaf(p *mesh.Contact, m *wire.Announce) {
	n := o.leaves.byID[p.ID]
	if n == nil {
		n = o.propose(p)
		o.tell(n)
	}
	fresh, visiting := !isMember(p) || n.Session != m.Session, m.Guest != nil && m.Guest.Visiting
	changed := fresh || !n.Claim.Equal(m.Claim) || n.Visiting != visiting
	if fresh || len(m.Vouched.Minus(n.Vouched)) > 0 {
		o.Unpark()
	}
	if fresh {
		o.startSession(n, m)
	}
	n.serial, n.Session, n.Claim, n.Vouched = m.Serial, m.Session, m.Claim, m.Vouched
	n.Laden, n.Visiting, n.agreedAt = m.Laden, visiting, o.t.Now()
	if m.Guest == nil {
		o.Meet(p.ID)
	} else {
		o.Meet(m.Guest.Host)
	}
	if m.Asks {
		n.toTellAll = true
		o.tell(n)
	}
	if !isMember(p) {
		o.admit(n)
	} else if changed {
		o.leavesChanged()
	}
	o.t.MarkDue()
}

// startSession begins a time in which two peers have each other in their leaf
// sets without a break. If both already vouch for a key, the ring was split.
func (o *Overlay) startSession(n *Neighbour, m *wire.Announce) {
	delete(o.leaves.departed, n.ID)
	n.Joined, n.since = true, o.t.Now()
	o.endSession(n)
	if n.clash = m.Vouched.Overlaps(o.announcing.vouched); n.clash || m.Clash {
		o.t.Raise(Interrupted{})
		o.t.Raise(Rejoined{})
	}
	if n.clash {
		o.tell(n)
	}
}

func (o *Overlay) endSession(n *Neighbour) {
	member := isMember(n.Contact)
	o.t.Raise(SessionEnded{Peer: n.ID, Neighbour: member, Near: !member && o.leaves.amongNearHolders(n.ID)})
}

func (o *Overlay) admit(n *Neighbour) {
	s, now := o.leaves, o.t.Now()
	s.admit(n)
	o.notePresence()
	n.admitted, n.nextBeat = o.t.NewNumber(), now+nearBeat
	if len(s.members) > 2*leavesASide {
		farthest := s.members[leavesASide].Contact
		o.removeLeaf(farthest)
		o.turnAway(farthest)
	}
	if len(s.members) == 1 {
		o.onFirstNeighbour()
	}
	o.leavesChanged()
	// A newcomer asks everybody itself. This is for those that it does not know of yet.
	o.announcing.newsAt = min(o.announcing.newsAt, now+askAgain)
	o.table.dialLeaves()
}

// removeLeaf takes a contact out of the leaf set, or off the candidates.
func (o *Overlay) removeLeaf(p *mesh.Contact) {
	if n := o.leaves.byID[p.ID]; n != nil {
		o.endSession(n)
		o.leaves.remove(n)
		o.notePresence()
		o.table.stale = true
		if !p.Direct() {
			o.mesh.TakeBack(p)
		}
		o.Unpark()
	}
}

func (o *Overlay) leavesChanged() {
	o.leaves.measureSpan()
	o.table.stale = true
	o.t.Raise(LeavesChanged{})
}

func (o *Overlay) onGoodbye(p *mesh.Contact, m *wire.Goodbye) {
	if n := o.leaves.byID[p.ID]; n != nil && m.Serial < n.serial {
		return // it has come back since
	}
	p.Joined = false
	o.drop(p, m.Serial)
	for _, q := range o.mesh.Contacts() {
		if q == p || !q.Direct() && slices.Contains(q.Route, p.ID) {
			o.mesh.LoseTouch(q)
		}
	}
	if !o.linkedToRing() {
		o.joining.nextAsk = o.t.Now() // any neighbours that are left were reached through it
	}
	o.t.Raise(SaidGoodbye{})
}

// drop gives up on a peer that has said goodbye or, with a serial of 0, is silent or faulty.
func (o *Overlay) drop(p *mesh.Contact, goodbyeSerial uint64) {
	if len(o.leaves.departed) < mesh.MaxContacts {
		o.leaves.departed[p.ID] = departure{o.t.Now(), goodbyeSerial}
	}
	wasMember := isMember(p)
	if o.removeLeaf(p); wasMember {
		o.afterLosingMember(goodbyeSerial != 0)
	}
}

func (o *Overlay) afterLosingMember(saidGoodbye bool) {
	o.nextRepair, o.merging.censusAt = o.t.Now(), 0
	if len(o.leaves.members) == 0 {
		o.onLastNeighbourGone(saidGoodbye)
	}
	o.leavesChanged()
}
