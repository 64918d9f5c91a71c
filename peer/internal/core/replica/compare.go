package replica

import (
	"encoding/binary"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A comparison reconciles some keys with every neighbour that claims them.
type comparison struct {
	round     uint64
	arcs      ring.Arcs
	asked     map[ring.ID]*request
	witnessed ring.Arcs // what those that answered vouched for
}

type request struct {
	sentAt   time.Duration
	retry    turn.Retry
	answered bool
}

// advanceComparison asks whoever is still to be asked, and reports whether all have answered.
func (r *Replica) advanceComparison() (complete bool) {
	c, now := r.vouching.comparison, r.t.Now()
	var owing []*neighbour
	anyAnswered, anyWaiting := false, false
	for _, n := range r.neighbours {
		asked := c.asked[n.ID]
		if asked != nil && asked.answered {
			anyAnswered = true
		} else if asked != nil || n.claim.Overlaps(c.arcs) {
			owing = append(owing, n)
			anyWaiting = anyWaiting || asked != nil && now-asked.sentAt < mesh.HopWait
		}
	}
	for _, n := range owing {
		switch asked := c.asked[n.ID]; {
		case asked != nil:
			if asked.retry.Expired(now) {
				r.sendCompare(n, asked)
			}
		// One goes first, so that the rest need not send the same records again.
		case anyAnswered || !anyWaiting:
			c.asked[n.ID], anyWaiting = new(request), true
			r.sendCompare(n, c.asked[n.ID])
		}
	}
	return len(owing) == 0 && !r.overlay.AwaitingNear()
}

// voidComparison follows the end of a neighbour's session. If it had not
// answered, it may have completed a write that those who did answer got too late.
func (r *Replica) voidComparison(e overlay.SessionEnded) {
	c := r.vouching.comparison
	if c == nil {
		return
	}
	asked, n := c.asked[e.Peer], r.neighbour(e.Peer)
	delete(c.asked, e.Peer)
	mattered := e.Near || e.Neighbour && (n == nil || n.claim.Overlaps(c.arcs))
	if (asked == nil || !asked.answered) && mattered {
		r.vouching.comparison = nil
	}
	r.t.MarkDue()
}

func (r *Replica) sendCompare(n *neighbour, asked *request) {
	c := r.vouching.comparison
	m := &wire.Compare{Announce: r.overlay.Announcement(n.Neighbour), Round: c.round, Arcs: c.arcs}
	for held := range r.store.In(c.arcs) {
		m.Digests = binary.BigEndian.AppendUint64(m.Digests, records.Digest(&held.Record))
	}
	asked.sentAt = r.t.Now()
	asked.retry.Start(r.t.Now(), len(m.Digests)+pageBytes*asked.retry.Failures)
	r.overlay.Send(n.ID, m)
}

func digestSet(digests []byte) map[uint64]bool {
	set := make(map[uint64]bool, len(digests)/wire.DigestSize)
	for digest := range slices.Chunk(digests, wire.DigestSize) {
		set[binary.BigEndian.Uint64(digest)] = true
	}
	return set
}

// OnCompare takes a Compare whose Announce the overlay has heard.
func (r *Replica) OnCompare(from ring.ID, m *wire.Compare) {
	asker := r.neighbour(from)
	if asker == nil {
		return
	}
	r.checkLease()
	theirs := digestSet(m.Digests)
	var missing []wire.Record
	for held := range r.store.In(m.Arcs) {
		if digest := records.Digest(&held.Record); theirs[digest] {
			delete(theirs, digest)
		} else {
			missing = append(missing, held.Record)
		}
	}
	count := firstPage(missing)
	answer := &wire.Compared{Announce: r.overlay.Announcement(asker.Neighbour), Round: m.Round, Records: missing[:count], More: count < len(missing)}
	// The asker must meet every other holder, whichever earlier news reached it.
	for _, n := range r.neighbours {
		if n.near && n != asker && !slices.Contains(answer.Announce.Leaves, n.ID) {
			answer.Announce.Leaves = append(answer.Announce.Leaves, n.ID)
		}
	}
	for digest := range slices.Chunk(m.Digests, wire.DigestSize) {
		if !answer.More && theirs[binary.BigEndian.Uint64(digest)] {
			answer.Lacking = append(answer.Lacking, digest...)
		}
	}
	r.overlay.Send(from, answer)
}

// OnCompared takes a Compared whose Announce the overlay has heard.
func (r *Replica) OnCompared(from ring.ID, m *wire.Compared) {
	c, n := r.vouching.comparison, r.neighbour(from)
	if c == nil || c.round != m.Round || n == nil || !r.below(2) {
		return
	}
	asked := c.asked[from]
	if asked == nil || asked.answered || m.Announce.Session != n.Session {
		return
	}
	r.hold(m.Records)
	if m.More {
		asked.retry.Failures = 0
		r.sendCompare(n, asked)
		return
	}
	asked.answered = true
	c.witnessed = c.witnessed.Union(m.Announce.Vouched)
	r.renewLease(asked.sentAt)
	r.t.MarkDue()

	lacking := digestSet(m.Lacking)
	wanted := slices.DeleteFunc(r.heldIn(c.arcs.Intersect(n.claim)), func(record wire.Record) bool {
		return !lacking[records.Digest(&record)]
	})
	r.ship(from, wanted, func(bool) {})
}
