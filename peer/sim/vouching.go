package sim

import (
	"slices"

	"example.com/pathcast/peer/internal/ring"
)

// auditInterval is how often a peer is audited for all that it vouches for,
// besides when it starts to and when a write is acknowledged.
const auditInterval = 10 * second

// An audit checks that a peer has every acknowledged write to the keys that it
// vouches for. It may have one only in memory, so a record that its disk lacks
// is a breach only if the write under way and the next do not bring it.
type audit struct {
	vouched    ring.Arcs // after its last turn
	suspicions []suspicion
}

type suspicion struct {
	write
	witness *node
	at      millis
	writes  int // the number of the peer's writes by which it must be on the disk
}

// checkVouching follows each turn of a peer.
func (c *checker) checkVouching(p *process) {
	if !p.working() {
		return
	}
	a := &p.audit
	if vouched := p.core.Vouched(); !vouched.Equal(a.vouched) {
		gained := vouched.Minus(a.vouched)
		a.vouched = vouched
		c.auditArcs(p, gained)
	}
	if len(a.suspicions) == 0 {
		return
	}
	a.suspicions = slices.DeleteFunc(a.suspicions, func(s suspicion) bool {
		if s.record.wasOn(p.node, s.version, s.at) || s.record.ownerless() {
			return true
		}
		gathering := len(p.jobs) > 0 && c.world.now < s.at+second // a write may wait a moment for their results
		overdue := !p.writing && !p.undrained && !gathering || p.writes >= s.writes
		if overdue {
			c.violate("%v vouched for the key of %v, and lacked that acknowledged write, which %v had", p, s.record, s.witness)
		}
		return overdue
	})
}

func (c *checker) auditSome() {
	const turns = int(auditInterval / second)
	nodes := c.world.nodes
	for i := int(c.world.now/second) % turns; i < len(nodes); i += turns {
		if nodes[i].working() {
			c.auditArcs(nodes[i].process, nodes[i].process.audit.vouched)
		}
	}
}

func (c *checker) auditArcs(p *process, arcs ring.Arcs) {
	if s := c.sides.reach(p.node); s != nil && s.merging == never {
		for r := range c.records.in(arcs) {
			c.auditRecord(p, s, r)
		}
	}
}

func (c *checker) auditVouchersOf(r *record, s *side) {
	for _, n := range c.world.nodes {
		if n.side == s && n.process.audit.vouched.Contains(r.key) {
			c.auditRecord(n.process, s, r)
		}
	}
}

// auditRecord holds a peer to what its side knows. That is a write which a
// settled peer there had when it was acknowledged, or has had for settleTime.
func (c *checker) auditRecord(p *process, s *side, r *record) {
	now := c.world.now
	if r.acknowledgedAt == never || r.acknowledged.expiredOn(c.world.today()) || r.mayLapseAt(p.node) || r.wasOn(p.node, r.acknowledged, now) {
		return
	}
	if c.world.waking() && p.since+settleTime > now {
		return // those that a newcomer would ask may not be in the ring just now
	}
	apart := c.world.net.partition != nil || r.acknowledgedAt < c.world.net.healedAt && slices.Contains(sidesOf(c.world.nodes), r.acknowledgedOn)
	if apart && r.acknowledgedOn != s && r.acknowledgedAt >= s.formed {
		return // copies leak through a partition that stops only one way
	}
	for _, held := range r.replicas {
		if held.kept() && held.covers(r.acknowledged) && held.holder.settledOn(s, now) && held.from <= max(r.acknowledgedAt, now-settleTime) {
			p.audit.suspicions = append(p.audit.suspicions, suspicion{write{r, r.acknowledged}, held.holder, now, p.writes + 2})
			return
		}
	}
}
