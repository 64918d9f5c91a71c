package sim

import "slices"

// copyingTime is how long a record that is brought back may be on one holder's disk, and not yet on the others'.
const copyingTime = 2 * second

// lookForUnknown notes the subscribers that a publisher cannot know of just
// now. It has to look while that is so, and does until the recipients are fixed.
func (c *checker) lookForUnknown(p *publication) {
	s := c.sides.reach(p.publisher)
	if s == nil {
		return
	}
	company := func(n *node) bool { return n != p.publisher && n.side == s }
	alone := !slices.ContainsFunc(c.world.nodes, company)
	if !slices.ContainsFunc(c.world.nodes, func(n *node) bool { return company(n) && n.settled() }) {
		p.lonely = p.lonely || p.publisher.process.hearsHub()
	}

	// A peer with nobody to tell has nothing to wait for.
	heard := func(n *node) bool {
		return n.settledOn(s, c.world.now) || n == p.publisher && alone && s.merging == never
	}
	for _, d := range p.debts {
		d.unknown = d.unknown || !c.knownTo(d, heard)
	}
	// While two rings merge, a step may end at a holder of the other, who knows only what that ring knew.
	if s.merging == never {
		return
	}
	for _, other := range sidesOf(c.world.nodes) {
		if other == s || other.merging == never {
			continue
		}
		for _, d := range p.debts {
			d.unknown = d.unknown || !c.knownTo(d, func(n *node) bool { return n.side == other })
		}
	}
}

// introduced takes the server's list. A peer whose disk has failed is on no side, and can still match what it has.
func (c *checker) introduced(n *node, members []*node) {
	c.sides.introduced(n, members)
	for _, p := range c.matching {
		p.lonely = p.lonely || p.publisher == n && n.side == nil && len(members) == 0
	}
}

// knownTo reports whether some peers could tell a publisher of a debt: the
// subscriber is among them, or their disks have all records of a subscription.
func (c *checker) knownTo(d *debt, among func(*node) bool) bool {
	if among(d.subscriber) {
		return true
	}
	today := c.world.today()
	lacking := func(r *record) bool {
		return !r.anywhere(func(held replica) bool {
			return among(held.holder) && !held.expiredOn(today) && held.from <= max(r.acknowledgedAt, c.world.now-copyingTime)
		})
	}
	return slices.ContainsFunc(d.subscriptions, func(s *subscription) bool {
		return s.wanted() && !slices.ContainsFunc(s.transitions, lacking) && !slices.ContainsFunc(s.own, lacking)
	})
}
