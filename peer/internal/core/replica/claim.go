package replica

import (
	"slices"

	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/ring"
)

// replicas is how many of the peers nearest to a key hold it.
const replicas = overlay.Near

// A neighbour is a member of the leaf set, as a holder.
type neighbour struct {
	*overlay.Neighbour
	near bool
	// expected is what it would claim if it saw the ring as this peer does.
	expected ring.Arcs
	// claim is what it must be sent: what it has announced and, if the two share
	// keys, what it is expected to.
	claim ring.Arcs
}

func (r *Replica) neighbour(id ring.ID) *neighbour {
	if i := slices.IndexFunc(r.neighbours, func(n *neighbour) bool { return n.ID == id }); i >= 0 {
		return r.neighbours[i]
	}
	return nil
}

// keysNear returns the keys to which a peer is among the count nearest, as this
// peer sees the ring. Place 0 is this peer, 1 the next clockwise, -1 the one before.
func (r *Replica) keysNear(place, count int) ring.Arcs {
	size := len(r.neighbours) + 1
	if size <= count {
		return ring.Whole()
	}
	at := func(place int) ring.ID {
		if place = (place%size + size) % size; place == 0 {
			return r.t.ID()
		}
		return r.neighbours[place-1].ID
	}
	return ring.Span(ring.Midpoint(at(place-count), at(place)).Next(), ring.Midpoint(at(place), at(place+count)))
}

// nearest returns the part of the claim that no other peer is nearer to.
func (r *Replica) nearest() ring.Arcs {
	if len(r.vouching.claim) == 0 {
		return nil
	}
	return r.keysNear(0, 1)
}

// reclaim works out anew who holds what.
func (r *Replica) reclaim() {
	v, members := &r.vouching, r.overlay.Neighbours()
	r.neighbours = make([]*neighbour, len(members))
	for i, member := range members {
		r.neighbours[i] = &neighbour{Neighbour: member, near: overlay.IsNear(i, len(members)), claim: member.Claim}
	}
	for i, n := range r.neighbours {
		n.expected = r.keysNear(i+1, replicas).Intersect(r.overlay.Span())
		if i+1 < replicas || len(members)-i < replicas {
			n.claim = n.claim.Union(n.expected)
		}
	}
	var claim ring.Arcs
	// A newcomer claims nothing until it has met its nearest, or it would claim the whole ring.
	if r.overlay.InRing() && (len(v.claim) > 0 || r.overlay.Alone() || !r.overlay.AwaitingNear()) {
		claim = r.keysNear(0, replicas)
	}
	if !claim.Equal(v.claim) {
		if len(v.claim.Minus(claim)) > 0 {
			r.handOnSoon()
		}
		v.claim = claim
		if v.comparison != nil {
			v.comparison.arcs = v.comparison.arcs.Intersect(claim)
		}
		r.narrowRecall(claim)
	}
	if r.overlay.Alone() {
		r.setVouched(claim)
	} else {
		r.setVouched(v.vouched.Intersect(claim))
	}
	r.recheckReplications()
}

// Claim returns the keys that this peer must hold.
func (r *Replica) Claim() ring.Arcs { return r.vouching.claim }
