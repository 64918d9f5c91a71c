package overlay

import (
	"time"

	"example.com/pathcast/peer/internal/ring"
)

// A guest that publishes one file should not first copy a hundred thousand
// subscriptions. So it begins as a visitor: it routes like anyone else, but holds
// no keys. Where there is little to copy, the visit ends as soon as that is known.
const (
	visitTime = 10 * time.Minute
	// maxVisitors leaves a full leaf set enough holders on either side.
	maxVisitors = leavesASide - Near - 1
)

// Visiting reports whether this peer leaves all keys to others.
func (o *Overlay) Visiting() bool { return o.visiting }

// Advance does the work that has become due.
func (o *Overlay) Advance() {
	if o.visiting && (o.subscriber || o.announcing.laden || o.InRing() && !o.AwaitingNear() && !o.hosted()) {
		o.visiting = false
		o.tellOfHost()
		o.leavesChanged()
	}
	o.router.Advance()
}

// hosted reports whether the neighbours have much that a visit saves copying, and can do without this peer.
func (o *Overlay) hosted() bool {
	visitors, laden := 0, false
	for _, n := range o.leaves.members {
		if laden = laden || n.Laden && !n.Visiting; n.Visiting {
			visitors++
		}
	}
	return laden && (visitors < maxVisitors || o.leaves.small()) && o.t.Now()-o.joining.joinedAt < visitTime
}

// amongNearHolders is amongNearest for those that can share keys with this peer.
func (s *leafSet) amongNearHolders(id ring.ID) bool {
	before, after, place := 0, 0, s.place(id)
	for i, n := range s.members {
		switch {
		case n.Visiting:
		case i < place:
			before++
		default:
			after++
		}
	}
	return min(before, after) < Near
}
