package core

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/ring"
)

// A holder answers for a key only while it vouches for it: it has every write
// to that key that was ever acknowledged. Three rules keep that true.
//
//  1. Only a holder that vouches acknowledges a write, and only when every
//     neighbour that claims the key has it (replicate.go).
//  2. To start vouching, a peer compares records with every neighbour that has a
//     duty to the key, and its request carries its claim (compare.go). Any write
//     that one of them coordinates is then in its answer, or waits for this peer.
//     One of them must vouch; if none does, a recall asks everybody (sweep.go).
//  3. A peer stops vouching when it may have been dropped: it slept, no
//     neighbour has lately said that it hears it, or it meets a stranger that
//     vouches for the same keys (heartbeat.go, leaves.go).
type vouchState struct {
	claim   ring.Arcs // the keys to which this peer is among the nearest
	nearest ring.Arcs // those to which it is the nearest
	vouched ring.Arcs // a part of claim
	leaseAt time.Duration

	comparison *comparison
	// restUntil keeps a neighbour that cannot keep its word from being asked without pause.
	restUntil time.Duration
}

// answersFor reports whether this peer may serve a key now.
func (c *Core) answersFor(key ring.ID) bool { return c.vouching.vouched.Contains(key) && c.hasLease() }

// Vouched returns the keys that this peer would serve now.
func (c *Core) Vouched() ring.Arcs {
	if !c.hasLease() {
		return nil
	}
	return c.vouching.vouched
}

func (c *Core) hasLease() bool { return c.joining.alone || c.now-c.vouching.leaseAt <= leaseTime }

// renewLease notes that a neighbour still counted this peer at some time.
func (c *Core) renewLease(at time.Duration) {
	c.checkLease()
	c.vouching.leaseAt = max(c.vouching.leaseAt, at)
}

func (c *Core) checkLease() {
	if len(c.vouching.vouched) > 0 && !c.hasLease() {
		c.stopVouching()
	}
}

func (c *Core) stopVouching() {
	c.vouching.comparison = nil
	c.narrowRecall(nil)
	c.setVouched(nil)
}

func (c *Core) setVouched(arcs ring.Arcs) {
	v := &c.vouching
	if !arcs.Equal(v.vouched) {
		v.vouched = arcs
		c.wakeParked()
		c.recheckReplications()
	}
	c.leaves.arcsChanged = true
	c.stir()
}

// share returns the keys to which a peer is among the count nearest, as this
// peer sees the ring. Place 0 is this peer, 1 the next clockwise, -1 the one before.
func (c *Core) share(place, count int) ring.Arcs {
	size := len(c.leaves.members) + 1
	if size <= count {
		return ring.Whole()
	}
	at := func(place int) ring.ID {
		if place = (place%size + size) % size; place == 0 {
			return c.id
		}
		return c.leaves.members[place-1].id
	}
	return ring.Span(ring.Midpoint(at(place-count), at(place)).Next(), ring.Midpoint(at(place), at(place+count)))
}

// leavesChanged works out anew who holds what.
func (c *Core) leavesChanged() {
	v, members, count := &c.vouching, c.leaves.members, replicas
	c.leaves.span = c.measureLeafSpan()
	for i, p := range members {
		l := p.leaf
		l.duty, l.share = l.claim, c.share(i+1, count).Intersect(c.leaves.span)
		if i+1 < count || len(members)-i < count {
			l.duty = l.claim.Union(l.share)
		}
	}
	var claim ring.Arcs
	// A newcomer claims nothing until it has met its nearest, or it would claim the whole ring.
	if v.nearest = nil; c.inRing() && (len(v.claim) > 0 || c.joining.alone || !c.awaitingNear()) {
		claim, v.nearest = c.share(0, count), c.share(0, 1)
	}
	if !claim.Equal(v.claim) {
		if len(v.claim.Minus(claim)) > 0 && !c.config.Keeper {
			c.handOnSoon()
		}
		v.claim = claim
		if v.comparison != nil {
			v.comparison.arcs = v.comparison.arcs.Intersect(claim)
		}
		c.narrowRecall(claim)
	}
	if c.joining.alone {
		c.setVouched(claim)
	} else {
		c.setVouched(v.vouched.Intersect(claim))
	}
	c.table.stale = true
	c.recheckReplications()
}

// awaitingNear reports whether a candidate that has not been heard yet may share keys with this peer.
func (c *Core) awaitingNear() bool {
	return slices.ContainsFunc(c.leaves.candidates, func(p *contact) bool { return c.amongNearest(p.id, replicas) })
}

func (c *Core) tickVouching() {
	c.checkLease()
	if len(c.vouching.claim) == 0 && c.inRing() {
		c.leavesChanged()
	}
	if v := &c.vouching; v.comparison != nil || !v.vouched.Equal(v.claim) {
		c.stir()
	}
}

// advanceVouching works towards vouching for the whole claim.
func (c *Core) advanceVouching() {
	v := &c.vouching
	if v.comparison == nil && !v.vouched.Equal(v.claim) && c.now >= v.restUntil {
		if missing := v.claim.Minus(v.vouched); c.worthComparing(missing) {
			v.comparison = &comparison{round: c.newNumber(), arcs: missing, asked: map[ring.ID]*request{}}
		}
	}
	if v.comparison != nil && c.advanceComparison() {
		c.concludeComparison()
	}
}

// worthComparing reports whether a neighbour vouches for missing keys, or it
// falls to this peer, as the nearest, to recall some.
func (c *Core) worthComparing(missing ring.Arcs) bool {
	for _, p := range c.leaves.members {
		if p.leaf.vouched.Overlaps(missing) {
			return true
		}
	}
	return c.mayRecall(missing)
}

func (c *Core) mayRecall(missing ring.Arcs) bool {
	return c.sweeping.recall == nil && missing.Overlaps(c.vouching.nearest) && c.censusTaken()
}

func (c *Core) concludeComparison() {
	v := &c.vouching
	done := v.comparison
	v.comparison = nil
	gained := done.arcs.Intersect(done.witnessed)
	c.startVouching(gained)
	orphaned := done.arcs.Minus(v.vouched)
	if c.mayRecall(orphaned) {
		c.startRecall(orphaned)
	} else if len(gained) == 0 {
		v.restUntil = c.now + TickInterval
	}
}

func (c *Core) startVouching(arcs ring.Arcs) {
	v := &c.vouching
	if len(arcs) == 0 {
		return
	}
	if len(v.vouched) == 0 {
		// It has just joined, or rejoined: what it brought may be news to the ring.
		c.holding.handOnAt = c.now
		c.startKeeping()
		defer c.handOn()
	}
	c.setVouched(v.vouched.Union(arcs))
	c.narrowRecall(v.claim.Minus(v.vouched))
}
