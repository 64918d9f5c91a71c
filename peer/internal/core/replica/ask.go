package replica

import (
	"encoding/binary"
	"slices"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// Ask sends a message, for each of its keys, to any holder that vouches for it.
// That spreads the load of busy keys.
func (r *Replica) Ask(m wire.Request) { r.Forward(overlay.PacketOf(m), m) }

// Forward is Ask for a message that is passing, as the body of a packet.
func (r *Replica) Forward(p overlay.Packet, m wire.Request) {
	draw, anyHolder := m.Draw()
	r.overlay.Steer(p, func(key ring.ID) *mesh.Contact {
		if !anyHolder {
			return r.pastVisitors(key)
		}
		if r.Answers(key) {
			return nil
		}
		var holder *mesh.Contact
		for _, n := range r.neighbours {
			if n.Usable(r.t.Now()) && r.likelyVouches(n, key) && (holder == nil || rank(n.ID, draw) < rank(holder.ID, draw)) {
				holder = n.Contact
			}
		}
		if holder == nil || p.Hops > mesh.MaxHops/2 {
			return r.overlay.NextHop(key)
		}
		return holder
	})
}

// pastVisitors is NextHop, but leads to a visitor only for its own id.
func (r *Replica) pastVisitors(key ring.ID) *mesh.Contact {
	next, id, visiting := r.overlay.NextHop(key), r.t.ID(), r.overlay.Visiting()
	if next != nil {
		n := r.neighbour(next.ID)
		id, visiting = next.ID, n != nil && n.Visiting
	}
	if !visiting || id == key || len(r.holders) == 0 {
		return next
	}
	if n := r.neighbour(slices.MinFunc(r.holders, func(a, b ring.ID) int { return ring.CompareDistance(key, a, b) })); n != nil {
		return n.Contact
	}
	return nil
}

// rank orders the holders anew for each draw, and alike at every peer. So one
// publication gathers on few holders, and many spread over all.
func rank(holder ring.ID, draw uint64) uint64 {
	const mixer = 0x9e3779b97f4a7c15
	return (draw*mixer ^ binary.BigEndian.Uint64(holder[8:])) * mixer
}

// likelyVouches guesses. Only near neighbours keep this peer up to date; one
// that is further off is taken to vouch for what it is expected to claim.
func (r *Replica) likelyVouches(n *neighbour, key ring.ID) bool {
	if n.near || r.vouching.claim.Contains(key) {
		return n.Vouched.Contains(key)
	}
	return n.expected.Contains(key)
}
