package core

import (
	"encoding/binary"
	"slices"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// maxHops ends a message that circles while peers disagree about the ring.
const maxHops = 24

// route sends a message towards its keys. It may arrive within the call.
func (c *Core) route(m wire.Routable) { c.dispatch(m, 0) }

// dispatch splits a message by next hop, and serves the part that ends here.
func (c *Core) dispatch(m wire.Routable, hops int) {
	if seek, ok := m.(*wire.Seek); ok && seek.Key != seek.Seeker && c.onSlotSeek(seek, hops) {
		return
	}
	type share struct {
		next    *contact // nil for this peer
		indexes []int
	}
	var shares []share
	keys := m.Keys()
	for i, key := range keys {
		next := c.nextHopFor(m, key, hops)
		at := slices.IndexFunc(shares, func(s share) bool { return s.next == next })
		if at < 0 {
			at, shares = len(shares), append(shares, share{next: next})
		}
		shares[at].indexes = append(shares[at].indexes, i)
	}
	for _, s := range shares {
		part := m
		if len(shares) > 1 {
			part = m.Part(s.indexes)
		}
		if s.next != nil {
			c.sendHop(s.next, part, hops)
		} else if unserved := c.arrive(part, hops); unserved != nil {
			c.park(unserved, hops)
		}
	}
}

// nextHopFor returns nil if the message ends here.
func (c *Core) nextHopFor(m wire.Routable, key ring.ID, hops int) *contact {
	var publication PublicationID
	switch m := m.(type) {
	case *wire.Seek:
		return c.nextHop(key, m.Seeker)
	case *wire.Step:
		if m.Survey {
			return c.nextHop(key, c.id) // the nearest holder, so that all surveys name the same one
		}
		publication = m.Publication
	case *wire.Decide:
		publication = m.Publication
	case *wire.Put:
	default:
		return c.nextHop(key, c.id)
	}
	// Any holder that vouches will do, which spreads the load of busy states.
	if c.answersFor(key) {
		return nil
	}
	var holder *contact
	for i, p := range c.leaves.members {
		if c.usable(p) && c.likelyVouches(i, key) && (holder == nil || rank(p, publication) < rank(holder, publication)) {
			holder = p
		}
	}
	if holder == nil || hops > maxHops/2 {
		return c.nextHop(key, c.id)
	}
	return holder
}

// rank orders the holders anew for each publication, and alike at every peer.
// So one publication gathers on few holders, and many spread over all.
func rank(p *contact, publication PublicationID) uint64 {
	const mixer = 0x9e3779b97f4a7c15
	draw := (publication.Number + binary.BigEndian.Uint64(publication.Publisher[:])) * mixer
	return (draw ^ binary.BigEndian.Uint64(p.id[8:])) * mixer
}

// likelyVouches guesses for the i-th member. Only near ones keep this peer up
// to date; one that is further off is taken to vouch for its share.
func (c *Core) likelyVouches(i int, key ring.ID) bool {
	l := c.leaves.members[i].leaf
	if c.nearPlace(i) || c.vouching.claim.Contains(key) {
		return l.vouched.Contains(key)
	}
	return l.share.Contains(key)
}

// nextHop is Pastry's rule. Within the leaf set's span, go to the nearest peer.
// Beyond it, go to one that shares more digits with the key, or else to one
// that shares as many and is nearer. All links count, not only the table's best.
func (c *Core) nextHop(key, except ring.ID) *contact {
	if key == c.id {
		return nil
	}
	var nearest, longest *contact
	nearestID, ownDigits := c.id, ring.SharedDigits(c.id, key)
	longestID, longestDigits := c.id, ownDigits
	for _, p := range c.links.ordered {
		if p.id == except || !c.usable(p) {
			continue
		}
		if ring.Nearer(key, p.id, nearestID) {
			nearest, nearestID = p, p.id
		}
		digits := ring.SharedDigits(p.id, key)
		if digits > longestDigits || digits == longestDigits && ring.Nearer(key, p.id, longestID) {
			longest, longestID, longestDigits = p, p.id, digits
		}
	}
	if longest == nil || c.leafSpan().Contains(key) {
		return nearest
	}
	return longest
}

// leafSpan returns the stretch of the ring in which this peer knows everybody.
func (c *Core) leafSpan() ring.Arcs { return c.leaves.span }

func (c *Core) measureLeafSpan() ring.Arcs {
	members := c.leaves.members
	if c.smallRing() {
		return ring.Whole()
	}
	return ring.Span(members[leavesASide].id, members[leavesASide-1].id)
}

// arrive serves a message that can get no nearer, and returns what must wait.
func (c *Core) arrive(m wire.Routable, hops int) wire.Routable {
	unserved := c.serve(m)
	if _, isSeek := m.(*wire.Seek); unserved == nil && hops > 0 && !isSeek {
		c.counters.Routed++
		c.counters.Hops += uint64(hops)
		if hops > 1 {
			c.counters.MultiHop++
		}
	}
	return unserved
}

func (c *Core) serve(m wire.Routable) (unserved wire.Routable) {
	switch m := m.(type) {
	case *wire.Seek:
		if m.Key == m.Seeker && m.Seeker != c.id && !c.onJoinArrived(m) {
			return m
		}
		return nil
	case *wire.Step:
		return serveWhere(m, c.answersFor, c.onStep)
	case *wire.Decide:
		if !slices.ContainsFunc(m.Keys(), c.answersFor) {
			return m
		}
		c.onDecide(m)
		return nil
	case *wire.Put:
		return serveWhere(m, c.answersFor, c.onPut)
	case *wire.Delivery:
		return c.onDelivery(m)
	}
	if m.Keys()[0] != c.id {
		return m // for a peer that has gone, or that this one is about to meet
	}
	switch m := m.(type) {
	case *wire.Probe:
		c.onProbe(m)
	case *wire.PutAck:
		c.onPutAck(m)
	case *wire.Copy:
		c.onCopy(m)
	case *wire.CopyAck:
		c.onCopyAck(m)
	case *wire.Stepped:
		c.onStepped(m)
	case *wire.Decided:
		c.onDecided(m)
	case *wire.DeliveryAck:
		c.onDeliveryAck(m)
	}
	return nil
}

// serveWhere serves the keys of a message that are ready, and returns the rest.
func serveWhere[M wire.Routable](m M, ready func(ring.ID) bool, serve func(M)) (unserved wire.Routable) {
	var now, later []int
	for i, key := range m.Keys() {
		if ready(key) {
			now = append(now, i)
		} else {
			later = append(later, i)
		}
	}
	if len(now) > 0 {
		part, _ := m.Part(now).(M)
		serve(part)
	}
	if len(later) > 0 {
		return m.Part(later)
	}
	return nil
}
