package sim

import (
	"slices"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// replicas is how many peers must hold a record. The checker has its own
	// figure, so that a core that keeps fewer copies is caught.
	replicas = 4
	// catchUpTime is how long a peer that is back has to offer its copies and
	// renew its subscriptions. Until then they do not count as current.
	catchUpTime = 20 * second
)

// excuse returns the counter of the reason for which the promise does not cover
// a miss, or nil if it does.
func (c *checker) excuse(p *publication, cl *claim, counts *Excused) *int {
	n, net := cl.subscriber, &c.world.net
	gap := gapAfter(n, p)
	switch {
	case n == p.publisher:
		return nil
	case p.receipt.Alone:
		return &counts.Alone
	case cl.noCopy:
		return &counts.NoCopy
	case net.splitDuring(p.span):
		return &counts.Partition
	case p.receipt.Stored == 0 || gap == never && !p.publisher.dead:
		return nil // what remains is lost mail, which must surface as a gap
	}
	waiting := span{p.from, min(gap, c.world.now)}
	switch {
	case n.steadyThroughout(p.span):
		return nil
	case net.splitDuring(waiting):
		return &counts.Partition
	case c.mailHoldersWent(n, p.span, waiting):
		return &counts.MailLost
	}
	return nil
}

// steadyThroughout reports whether the peer was present and had caught up.
func (n *node) steadyThroughout(period span) bool {
	return n.presentThroughout(span{period.from - catchUpTime, period.until})
}

// mailHoldersWent reports whether every peer that was given the mail may have
// been away while it waited. If a steady peer is among the nearest to the
// subscriber, it has had a copy all along.
func (c *checker) mailHoldersWent(subscriber *node, stored, waiting span) bool {
	var nearestSteady *node
	var unsteady []*node
	for _, n := range c.world.nodes {
		awayThroughout := func(away span) bool { return away.from < stored.from && stored.until < away.until-catchUpTime }
		switch {
		case n.steadyThroughout(waiting):
			if nearestSteady == nil || ring.Nearer(subscriber.id, n.id, nearestSteady.id) {
				nearestSteady = n
			}
		case !slices.ContainsFunc(n.absences, awayThroughout):
			unsteady = append(unsteady, n)
		}
	}
	if nearestSteady == nil {
		return true
	}
	nearer := slices.DeleteFunc(unsteady, func(n *node) bool { return ring.Nearer(subscriber.id, nearestSteady.id, n.id) })
	return len(nearer) >= replicas
}

// copiesOwed returns how many peers must hold a record that is acknowledged now.
func (c *checker) copiesOwed() int {
	now := span{c.world.now, c.world.now}
	if c.world.net.splitDuring(now) {
		return 1
	}
	members := 0
	for _, n := range c.world.nodes {
		if n.connected() && n.steadyThroughout(now) {
			if members++; members == replicas {
				break
			}
		}
	}
	return members
}

// lookForCopies marks the claims of absent subscribers whose subscriptions are
// out of reach during a publish. It has to look while that is so.
func (c *checker) lookForCopies() {
	for _, p := range c.pending {
		if p.publisher.awake() {
			c.lookForCopiesOf(p)
		}
	}
}

func (c *checker) lookForCopiesOf(p *publication) {
	now := span{c.world.now, c.world.now}
	for _, cl := range p.claims {
		if cl.noCopy || cl.subscriber.steadyThroughout(now) {
			continue
		}
		cl.noCopy = !slices.ContainsFunc(cl.subscriptions, func(s *subscription) bool {
			return s.cancelling == never && !c.outOfReach(cl.subscriber, s)
		})
	}
}

// outOfReach reports whether some record of a subscription was copied as often
// as it should be, and yet has no copy on a steady peer.
func (c *checker) outOfReach(subscriber *node, s *subscription) bool {
	now := span{c.world.now, c.world.now}
	needed := c.oracle.recordsOf(subscriber.id, s)
	type census struct{ all, steady int }
	var records []census
	count := func(nodes []*node) (holders []*node) {
		records = nil
		for _, n := range nodes {
			var held []bool
			for _, name := range needed {
				r, ok := n.disk.records[name]
				held = append(held, ok && r.kind != wire.Tombstone)
			}
			if records == nil {
				records = make([]census, len(held))
			}
			if !slices.Contains(held, true) {
				continue
			}
			holders = append(holders, n)
			for i := range held {
				if held[i] {
					records[i].all++
				}
				if held[i] && n.steadyThroughout(now) {
					records[i].steady++
				}
			}
		}
		return holders
	}
	// The last known holders usually settle it, and spare asking every peer.
	if count(s.witnesses); records != nil && !slices.ContainsFunc(records, func(r census) bool { return r.steady == 0 }) {
		return false
	}
	s.witnesses = count(c.world.nodes)
	return slices.ContainsFunc(records, func(r census) bool { return r.steady == 0 && r.all >= s.copiesOwed })
}
