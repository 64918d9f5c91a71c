package replica

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
)

type vouching struct {
	claim   ring.Arcs
	vouched ring.Arcs // a part of claim
	leaseAt time.Duration

	comparison *comparison
	// restUntil keeps a neighbour that cannot keep its word from being asked without pause.
	restUntil time.Duration
}

// Answers reports whether this peer may serve a key now.
func (r *Replica) Answers(key ring.ID) bool { return r.vouching.vouched.Contains(key) && r.hasLease() }

// Oversees reports whether this peer, if none that it knows is nearer to an id, can tell that its owner is absent.
func (r *Replica) Oversees(id ring.ID) bool {
	return r.Answers(id) || r.hosted() && slices.ContainsFunc(r.neighbours, func(n *neighbour) bool { return n.Vouched.Contains(id) })
}

// hosted reports whether this peer is a visitor, and has met those around it.
func (r *Replica) hosted() bool { return r.overlay.Visiting() && !r.overlay.AwaitingNear() }

// Vouched returns the keys that this peer may serve now.
func (r *Replica) Vouched() ring.Arcs {
	if !r.hasLease() {
		return nil
	}
	return r.vouching.vouched
}

func (r *Replica) hasLease() bool {
	return r.t.Now()-r.vouching.leaseAt <= overlay.LeaseTime || r.overlay.Alone()
}

// renewLease notes that a neighbour still counted this peer at some time.
func (r *Replica) renewLease(at time.Duration) {
	r.checkLease()
	r.vouching.leaseAt = max(r.vouching.leaseAt, at)
}

func (r *Replica) checkLease() {
	if len(r.vouching.vouched) > 0 && !r.hasLease() {
		r.stopVouching()
	}
}

func (r *Replica) stopVouching() {
	r.vouching.comparison, r.handing.parted = nil, true
	r.narrowRecall(nil)
	r.setVouched(nil)
}

func (r *Replica) setVouched(arcs ring.Arcs) {
	v := &r.vouching
	if !arcs.Equal(v.vouched) {
		v.vouched = arcs
		r.overlay.Unpark()
		r.recheckReplications()
	}
	r.overlay.Advertise(v.claim, v.vouched)
	r.t.MarkDue()
}

func (r *Replica) tickVouching() {
	v := &r.vouching
	r.checkLease()
	if len(v.claim) == 0 && r.overlay.InRing() {
		r.reclaim()
	}
	if v.comparison != nil || !v.vouched.Equal(v.claim) {
		r.t.MarkDue()
	}
}

// advanceVouching works towards vouching for the whole claim.
func (r *Replica) advanceVouching() {
	v := &r.vouching
	if v.comparison == nil && !v.vouched.Equal(v.claim) && r.t.Now() >= v.restUntil {
		missing := v.claim.Minus(v.vouched)
		vouchesForSome := func(n *neighbour) bool { return n.Vouched.Overlaps(missing) }
		if slices.ContainsFunc(r.neighbours, vouchesForSome) || r.mayRecall(missing) {
			v.comparison = &comparison{arcs: missing, asked: map[ring.ID]*request{}}
		}
	}
	if v.comparison == nil || !r.advanceComparison() {
		return
	}
	done := v.comparison
	v.comparison = nil
	gained := done.arcs.Intersect(done.witnessed)
	r.startVouching(gained)
	if orphaned := done.arcs.Minus(v.vouched); r.mayRecall(orphaned) {
		r.startRecall(orphaned)
	} else if len(gained) == 0 {
		v.restUntil = r.t.Now() + turn.TickInterval
	}
}

func (r *Replica) startVouching(arcs ring.Arcs) {
	v := &r.vouching
	if len(arcs) == 0 {
		return
	}
	if len(v.vouched) == 0 {
		// It has just joined, or rejoined: what it brought may be news to the ring.
		h := &r.handing
		h.at, h.inherited, h.parted = r.t.Now(), h.inherited || h.parted && r.store.Len() > 0, false
		if r.keeper {
			r.overlay.StartKeeping()
		}
		defer r.handOn()
	}
	r.setVouched(v.vouched.Union(arcs))
	r.narrowRecall(v.claim.Minus(v.vouched))
}
