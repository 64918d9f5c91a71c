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
// peer sees the ring. The place is among the holders, of whom this peer is the first.
func (r *Replica) keysNear(place, count int) ring.Arcs {
	size := len(r.holders)
	if size <= count {
		return ring.Whole()
	}
	at := func(place int) ring.ID { return r.holders[(place%size+size)%size] }
	return ring.Span(ring.Midpoint(at(place-count), at(place)).Next(), ring.Midpoint(at(place), at(place+count)))
}

// nearest returns the part of the claim that no other peer is nearer to.
func (r *Replica) nearest() ring.Arcs {
	if len(r.vouching.claim) == 0 {
		return nil
	}
	return r.keysNear(0, 1)
}

// placeNeighbours works out what each of them holds.
func (r *Replica) placeNeighbours() {
	members := r.overlay.Neighbours()
	r.neighbours, r.holders = make([]*neighbour, len(members)), r.holders[:0]
	if !r.overlay.Visiting() {
		r.holders = append(r.holders, r.t.ID())
	}
	for i, member := range members {
		r.neighbours[i] = &neighbour{Neighbour: member, near: overlay.IsNear(i, len(members)), claim: member.Claim}
		if !member.Visiting {
			r.holders = append(r.holders, member.ID)
		}
	}
	for _, n := range r.neighbours {
		if place := slices.Index(r.holders, n.ID); place >= 0 {
			n.expected = r.keysNear(place, replicas).Intersect(r.overlay.Span())
			if place < replicas || len(r.holders)-place < replicas {
				n.claim, n.near = n.claim.Union(n.expected), true
			}
		}
	}
}

// reclaim works out anew who holds what.
func (r *Replica) reclaim() {
	r.placeNeighbours()
	v := &r.vouching
	var claim ring.Arcs
	// A newcomer claims nothing until it has met its nearest, or it would claim the whole ring.
	if r.overlay.InRing() && !r.overlay.Visiting() && (len(v.claim) > 0 || r.overlay.Alone() || !r.overlay.AwaitingNear()) {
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
