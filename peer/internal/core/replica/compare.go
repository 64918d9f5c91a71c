package replica

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A comparison reconciles some keys with every neighbour that claims them.
type comparison struct {
	arcs      ring.Arcs
	asked     map[ring.ID]*request
	witnessed ring.Arcs // what those that answered vouched for
}

// A request is the comparison with one neighbour. It narrows down where the two
// differ, in as many rounds as that takes.
type request struct {
	round    uint64
	open     []wire.Summary // a stack, whose top has been sent
	sent     int
	vouched  ring.Arcs     // by the neighbour, in every answer
	lacking  []wire.Record // at the neighbour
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
		} else if asked != nil || n.claim.Overlaps(c.arcs) || n.Visiting && len(r.holders) == 1 { // or nobody would renew the lease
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
			asked = &request{vouched: ring.Whole()}
			c.asked[n.ID], anyWaiting = asked, true
			// It should have all of what it claims, and mostly has nothing of the rest.
			for _, arc := range slices.Concat(c.arcs.Intersect(n.claim), c.arcs.Minus(n.claim)) {
				asked.open = append(asked.open, r.store.Sketch(wire.StretchOf(arc)))
			}
			r.nextRound(n, asked)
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

func (r *Replica) nextRound(n *neighbour, asked *request) {
	asked.round, asked.sent, asked.retry.Failures = r.t.NewNumber(), min(len(asked.open), wire.MaxSummaries), 0
	r.sendCompare(n, asked)
}

func (r *Replica) sendCompare(n *neighbour, asked *request) {
	m := &wire.Compare{Announce: r.overlay.Announcement(n.Neighbour), Round: asked.round, Summaries: asked.open[len(asked.open)-asked.sent:]}
	asked.sentAt = r.t.Now()
	asked.retry.Start(r.t.Now(), m.Msgsize()+pageBytes*asked.retry.Failures)
	r.overlay.Send(n.ID, m)
}

// OnCompare takes a Compare whose Announce the overlay has heard.
func (r *Replica) OnCompare(from ring.ID, m *wire.Compare) {
	asker := r.neighbour(from)
	if asker == nil {
		return
	}
	r.checkLease()
	answer := r.store.Answer(m.Summaries, pageBytes)
	answer.Announce, answer.Round = r.overlay.Announcement(asker.Neighbour), m.Round
	r.noteFetching(from, answer.Unread != nil || answer.Skipped > 0)
	// The asker must meet every other holder, whichever earlier news reached it.
	for _, n := range r.neighbours {
		if n.near && n != asker && !slices.Contains(answer.Announce.Leaves, n.ID) {
			answer.Announce.Leaves = append(answer.Announce.Leaves, n.ID)
		}
	}
	r.overlay.Send(from, answer)
}

// OnCompared takes a Compared whose Announce the overlay has heard.
func (r *Replica) OnCompared(from ring.ID, m *wire.Compared) {
	c, n := r.vouching.comparison, r.neighbour(from)
	if c == nil || n == nil || !r.room.takesCopies() {
		return
	}
	asked := c.asked[from]
	if asked == nil || asked.answered || asked.round != m.Round || m.Announce.Session != n.Session || int(m.Skipped) > asked.sent {
		return
	}
	done := len(asked.open) - asked.sent + int(m.Skipped)
	asked.lacking = append(asked.lacking, r.store.Lacking(asked.open[done:], m)...)
	asked.open, asked.vouched = asked.open[:done], asked.vouched.Intersect(m.Announce.Vouched)
	r.holdCompared(from, m, c.witnessed)
	if asked.open = append(asked.open, r.store.Pursue(m)...); len(asked.open) > 0 {
		r.nextRound(n, asked)
		return
	}
	asked.answered = true
	c.witnessed = c.witnessed.Union(asked.vouched)
	r.renewLease(asked.sentAt)
	r.t.MarkDue()

	shared := c.arcs.Intersect(n.claim)
	r.supply(from, shared, slices.DeleteFunc(asked.lacking, func(record wire.Record) bool { return !shared.Contains(record.Key) }), func(bool) {})
}
