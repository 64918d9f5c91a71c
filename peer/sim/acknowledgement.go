package sim

import (
	"iter"
	"slices"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// lingeringTime bounds how long others count a peer that has stopped among a key's holders.
const lingeringTime = 30 * second

// acknowledged checks a peer's word that all holders have a version of a
// record, which was asked of them at some moment.
func (c *checker) acknowledged(by *node, deed string, r *record, v version, asked millis) {
	if v.expiredOn(c.world.today()) || r.ownerless() {
		return
	}
	if !slices.ContainsFunc(r.replicas, func(held replica) bool { return held.covers(v) }) {
		c.violate("%v %s, and %v is on no disk", by, deed, r)
		return
	}
	s := by.side
	if s == nil || s.merging != never {
		return
	}
	// What it heard before a sleep may have come from another side.
	if by.back <= asked || by.back == by.process.started {
		for n := range c.holders(r.key, asked) {
			if n.settledOn(s, asked) && !n.guest && !r.wasOn(n, v, asked) {
				c.violate("%v %s, and %v is not on the disk of %v, one of its holders", by, deed, r, n)
			}
		}
	}
	if r.acknowledgedAt == never || !r.acknowledged.covers(v) {
		r.acknowledged = version{max(r.acknowledged.expires, v.expires), r.acknowledged.tombstone || v.tombstone}
		r.acknowledgedAt, r.acknowledgedOn = c.world.now, s
		c.auditVouchersOf(r, s)
	}
}

// holders yields the peers nearest to a key, among all that anybody may have
// taken for members since some moment. Whoever counts fewer still counts these.
func (c *checker) holders(key ring.ID, since millis) iter.Seq[*node] {
	return nearest(c.world.clockwise, key, func(n *node) bool {
		return n.running() || n.process != nil && n.process.stoppedAt+lingeringTime >= since
	})
}

// nearest yields those that should hold a key, of the nodes that count.
func nearest(clockwise []*node, key ring.ID, counts func(*node) bool) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		size := len(clockwise)
		after, _ := slices.BinarySearchFunc(clockwise, key, func(n *node, key ring.ID) int { return n.id.Compare(key) })
		before := after - 1 + size
		for seen, found := 0, 0; seen < size && found < holdersOfAKey; seen++ {
			n := clockwise[after%size]
			if other := clockwise[before%size]; ring.Nearer(key, other.id, n.id) {
				n, before = other, before-1
			} else {
				after++
			}
			if !counts(n) {
				continue
			}
			if found++; !yield(n) {
				return
			}
		}
	}
}

func (c *checker) mailAcknowledged(by *node, deed string, d *debt) {
	p := d.publication
	c.acknowledged(by, deed, c.records.named(mailName(d)), p.made.lasting(keptDays), p.committed)
}

// outcome checks what a peer tells a publisher of its document.
func (c *checker) outcome(by *node, m *wire.DeliveryAck) {
	for _, number := range m.Numbers {
		p, subscriber := c.byID[wire.PublicationID{Publisher: m.Publisher, Number: number}], c.world.byID[m.Subscriber()]
		if p != nil && subscriber != nil && m.Outcome != wire.Absent && p.debtTo(subscriber).open() {
			c.violate("%v acknowledged %v, which is not in the inbox of %v", by, p, subscriber)
		}
	}
}

// ownDiskHas checks a peer's word that it has stored some records itself. One
// that is not their holder may have handed them on before they were written.
func (c *checker) ownDiskHas(by *node, asked request) {
	for _, w := range asked.writes {
		if w.record.wasOn(by, w.version, asked.at) || w.expiredOn(c.world.today()) || w.record.ownerless() || !by.settledOn(by.side, asked.at) {
			continue
		}
		if by.keeper || slices.Contains(slices.Collect(c.holders(w.record.key, asked.at)), by) {
			c.violate("%v acknowledged a copy of %v, which is not on its disk", by, w.record)
		}
	}
}
