package core

import (
	"encoding/binary"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A comparison reconciles some keys with every neighbour that has a duty to them.
type comparison struct {
	round     uint64
	arcs      ring.Arcs
	asked     map[ring.ID]*request
	witnessed ring.Arcs // what those that answered vouched for
}

type request struct {
	sentAt   time.Duration
	retry    retry
	answered bool
}

// advanceComparison asks whoever is still to be asked, and reports whether all have answered.
func (c *Core) advanceComparison() (complete bool) {
	round := c.vouching.comparison
	var owing []*contact
	anyAnswered, anyWaiting := false, false
	for _, p := range c.leaves.members {
		asked := round.asked[p.id]
		if asked != nil && asked.answered {
			anyAnswered = true
		} else if asked != nil || p.leaf.duty.Overlaps(round.arcs) {
			owing = append(owing, p)
			anyWaiting = anyWaiting || asked != nil && c.now-asked.sentAt < hopWait
		}
	}
	for _, p := range owing {
		switch asked := round.asked[p.id]; {
		case asked != nil:
			if asked.retry.expired(c.now) {
				c.sendCompare(p, asked)
			}
		// One goes first, so that the rest need not send the same records again.
		case anyAnswered || !anyWaiting:
			round.asked[p.id], anyWaiting = new(request), true
			c.sendCompare(p, round.asked[p.id])
		}
	}
	return len(owing) == 0 && !c.awaitingNear()
}

// voidComparison follows the end of a neighbour's session. If it had not
// answered, it may have completed a write that those who did answer got too late.
func (c *Core) voidComparison(p *contact) {
	round := c.vouching.comparison
	if round == nil {
		return
	}
	asked := round.asked[p.id]
	delete(round.asked, p.id)
	mattered := p.member() && p.leaf.duty.Overlaps(round.arcs) || !p.member() && c.amongNearest(p.id, replicas)
	if (asked == nil || !asked.answered) && mattered {
		c.vouching.comparison = nil
	}
	c.stir()
}

func (c *Core) sendCompare(p *contact, asked *request) {
	round := c.vouching.comparison
	m := &wire.Compare{Announce: c.announceFor(p), Round: round.round, Arcs: round.arcs}
	for held := range c.holding.store.In(round.arcs) {
		m.Digests = binary.BigEndian.AppendUint64(m.Digests, records.Digest(&held.Record))
	}
	asked.sentAt = c.now
	asked.retry.start(c.now, len(m.Digests)+pageBytes*asked.retry.failures)
	c.send(p, m)
}

func digestSet(digests []byte) map[uint64]bool {
	set := make(map[uint64]bool, len(digests)/wire.DigestSize)
	for digest := range slices.Chunk(digests, wire.DigestSize) {
		set[binary.BigEndian.Uint64(digest)] = true
	}
	return set
}

func (c *Core) onCompare(p *contact, m *wire.Compare) {
	if c.onAnnounce(p, &m.Announce); !p.member() {
		return
	}
	c.checkLease()
	theirs := digestSet(m.Digests)
	var missing []wire.Record
	for held := range c.holding.store.In(m.Arcs) {
		if digest := records.Digest(&held.Record); theirs[digest] {
			delete(theirs, digest)
		} else {
			missing = append(missing, held.Record)
		}
	}
	count := firstPage(missing)
	answer := &wire.Compared{Announce: c.announceFor(p), Round: m.Round, Records: missing[:count], More: count < len(missing)}
	// The asker must meet every other holder, whichever earlier news reached it.
	for i, q := range c.leaves.members {
		if c.nearPlace(i) && q != p && !slices.Contains(answer.Announce.Leaves, q.id) {
			answer.Announce.Leaves = append(answer.Announce.Leaves, q.id)
		}
	}
	for digest := range slices.Chunk(m.Digests, wire.DigestSize) {
		if !answer.More && theirs[binary.BigEndian.Uint64(digest)] {
			answer.Lacking = append(answer.Lacking, digest...)
		}
	}
	c.send(p, answer)
}

func (c *Core) onCompared(p *contact, m *wire.Compared) {
	c.onAnnounce(p, &m.Announce)
	round := c.vouching.comparison
	if round == nil || round.round != m.Round || !p.member() || !c.roomToHold(2) {
		return
	}
	asked := round.asked[p.id]
	if asked == nil || asked.answered || m.Announce.Session != p.leaf.session {
		return
	}
	c.hold(m.Records)
	if m.More {
		asked.retry.failures = 0
		c.sendCompare(p, asked)
		return
	}
	asked.answered = true
	round.witnessed = round.witnessed.Union(m.Announce.Vouched)
	c.renewLease(asked.sentAt)
	c.stir()

	lacking := digestSet(m.Lacking)
	wanted := slices.DeleteFunc(c.heldIn(round.arcs.Intersect(p.leaf.duty)), func(r wire.Record) bool {
		return !lacking[records.Digest(&r)]
	})
	c.ship(p.id, wanted, func(bool) {})
}
