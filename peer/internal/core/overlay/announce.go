package overlay

import (
	"time"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// announcing is what this peer says of itself, and whom it has yet to tell.
type announcing struct {
	claim, vouched ring.Arcs
	laden, changed bool
	toTell         []ring.ID
	newsAt         time.Duration // when to tell of new members
}

// Advertise sets what neighbours are told that this peer claims and vouches for.
func (o *Overlay) Advertise(claim, vouched ring.Arcs) {
	o.announcing.claim, o.announcing.vouched, o.announcing.changed = claim, vouched, true
}

// SetLaden says whether this peer holds more records than a guest should copy.
func (o *Overlay) SetLaden(laden bool) { o.announcing.laden = laden }

// tell has an Announce sent at the end of the turn.
func (o *Overlay) tell(n *Neighbour) {
	if !n.toTell {
		n.toTell = true
		o.announcing.toTell = append(o.announcing.toTell, n.ID)
	}
}

func (o *Overlay) ask(n *Neighbour) {
	n.toAsk = true
	o.tell(n)
}

// Announce tells each neighbour of the turn's changes that concern it.
func (o *Overlay) Announce() {
	a, members := &o.announcing, o.leaves.members
	for i := 0; a.changed && i < len(members); i++ {
		n := members[i]
		stale := !n.sentClaim.Equal(a.claim) || !n.sentVouched.Equal(a.vouched)
		if stale && (IsNear(i, len(members)) || n.Visiting || n.Claim.Overlaps(a.claim) || n.Claim.Overlaps(n.sentClaim)) {
			o.tell(n)
		}
	}
	for _, id := range a.toTell {
		if n := o.leaves.byID[id]; n != nil && n.toTell {
			o.mesh.Send(n.Contact, new(o.Announcement(n)))
		}
	}
	a.changed, a.toTell = false, a.toTell[:0]
}

// Announcement returns the next Announce for a neighbour, which the caller must send.
func (o *Overlay) Announcement(n *Neighbour) wire.Announce {
	m := wire.Announce{
		Serial: o.t.NewNumber(), Session: n.ownSession, Claim: o.announcing.claim, Vouched: o.announcing.vouched,
		Asks: n.toAsk || !isMember(n.Contact), Clash: n.clash, Laden: o.announcing.laden, Guest: o.asGuest(),
	}
	if n.toTellAll {
		m.Leaves, m.Keepers = o.leaves.admittedSince(0), o.keeperNotices()
	} else if isMember(n.Contact) {
		m.Leaves = o.leaves.admittedSince(n.sentSerial)
	}
	m.Leaves = remove(m.Leaves, n.ID)
	if rumours := o.Rumours(); rumours != n.sentRumours || n.toTellAll && rumours != (wire.Rumours{}) {
		m.Rumours, n.sentRumours = &rumours, rumours
	}
	n.sentSerial, n.sentAt, n.sentClaim, n.sentVouched = m.Serial, o.t.Now(), m.Claim, m.Vouched
	n.toTell, n.toAsk, n.toTellAll = false, false, false
	return m
}

// turnAway tells a peer that there is no room for it, and who is nearer to it.
func (o *Overlay) turnAway(p *mesh.Contact) {
	o.mesh.Send(p, &wire.Announce{Serial: o.t.NewNumber(), Leaves: o.leaves.admittedSince(0)})
}

// Hear takes an Announce, which may have come inside another message.
func (o *Overlay) Hear(p *mesh.Contact, m *wire.Announce) {
	if m.Serial <= o.leaves.departed[p.ID].serial {
		return
	}
	switch n := o.leaves.byID[p.ID]; {
	case n != nil && m.Serial <= n.serial && o.t.Now()-n.agreedAt <= mesh.DropAfter:
		// Overtaken on the way. The peers that it names are still news.
		// If that goes on, its sender was put back from a backup and counts from lower down.
	case m.Session == 0:
		o.onTurnedAway(p, m)
	case isMember(p) || o.leaves.amongNearest(p.ID, leavesASide):
		o.updateLeaf(p, m)
	default:
		o.removeLeaf(p)
		o.turnAway(p)
	}
	o.considerNamedBy(p, m.Leaves)
	o.noteKeepers(m.Keepers)
	if m.Rumours != nil {
		if n := o.leaves.byID[p.ID]; n != nil {
			n.sentRumours = *m.Rumours // so that they are not told back
		}
		o.Spread(*m.Rumours)
	}
}

// onTurnedAway keeps asking: the leaf may count peers that this one knows to be dead.
func (o *Overlay) onTurnedAway(p *mesh.Contact, m *wire.Announce) {
	if isMember(p) {
		o.removeLeaf(p)
		o.propose(p).sentAt = o.t.Now()
		o.afterLosingMember(false)
	}
	if n := o.leaves.byID[p.ID]; n != nil {
		n.serial, n.agreedAt = m.Serial, o.t.Now()
	}
}
