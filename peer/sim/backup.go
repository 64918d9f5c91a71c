package sim

import (
	"maps"
	"slices"
)

// A backup is a copy of a disk.
type backup struct {
	values map[string][]byte
	at     millis
	inbox  []*debt // that had arrived, since another may follow within the millisecond
}

func (n *node) backUp() backup {
	n.world.logf("%v is backed up", n)
	inbox := slices.DeleteFunc(slices.Clone(n.account.inbox), func(d *debt) bool { return d == nil || !d.arrived })
	return backup{maps.Clone(n.disk.values), n.world.now, inbox}
}

// restore puts a backup in place of the disk of a peer that has stopped.
func (n *node) restore(b backup) {
	n.world.logf("%v is put back to %v", n, b.at)
	n.disk.values, n.disk.size = map[string][]byte{}, 0
	for key, value := range b.values {
		n.disk.set(key, value)
	}
	n.world.check.restored(n, b)
}

func (n *node) restored() bool { return len(n.undone) > 0 }

// forgot reports whether a backup made a publisher forget one document before it published another.
func (n *node) forgot(earlier, later *publication) bool {
	return slices.ContainsFunc(n.undone, func(undone span) bool {
		return undone.from <= earlier.committed && earlier.committed <= undone.until && undone.until <= max(later.committed, later.recommitted)
	})
}

// restored forgives a peer what it did after its backup, since its user undid that.
func (c *checker) restored(n *node, b backup) {
	c.rereadRecords(n)
	for _, s := range n.account.subscriptions {
		if s.cancelled > b.at && (!s.wanted() || !n.disk.hasSubscription(s)) {
			s.cancelling, s.cancelled = min(s.cancelling, c.world.now), never
		}
	}
	n.undone = append(n.undone, span{b.at, c.world.now})
	kept := n.disk.keptKeys()
	for _, p := range c.publications {
		if p.goneFrom(n, c.world.now); kept[p.id.Tag()] != "" {
			c.documentWritten(n, p)
		}
		if p.publisher == n && !p.finished() && !n.disk.hasInOutbox(p) {
			p.accepted, p.void = false, true
		}
	}
	for _, d := range n.account.inbox {
		if d != nil && (d.arrivedAt > b.at || !slices.Contains(b.inbox, d)) {
			d.arrived, d.subscriptions = false, nil
		}
	}
	for _, s := range n.account.sequences {
		s.latest = nil
	}
}
