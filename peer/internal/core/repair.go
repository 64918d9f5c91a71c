package core

import (
	"maps"
	"slices"

	"example.com/pathcast/peer/internal/ring"
)

func (c *Core) tickLeaves() {
	s := &c.leaves
	maps.DeleteFunc(s.departed, func(_ ring.ID, d departure) bool { return c.now-d.at > quarantine })
	// Candidates that answer only to turn this peer away are alive, so the nearest of them are enough.
	answering := slices.DeleteFunc(slices.Clone(s.candidates), func(p *contact) bool { return p.leaf.serial == 0 })
	for _, p := range slices.Clone(s.candidates) {
		switch {
		case c.outranked(p.id, answering):
			c.removeLeaf(p)
		case c.now-max(p.leaf.since, p.heardAt) > candidateWait:
			c.dropLeaf(p)
		case c.now-p.leaf.sentAt >= askAgain:
			c.tryAnotherRoute(p)
			c.ask(p)
		}
	}
	if c.now >= s.newsAt {
		s.newsAt = never
		c.spreadNews()
	}
	if c.now >= s.nextRepair {
		c.repairLeaves()
	}
	c.dialLeaves()
}

// spreadNews tells the neighbours on either side of members that they have not been told of.
func (c *Core) spreadNews() {
	members := c.leaves.members
	for i, p := range members {
		if (i == 0 || i == len(members)-1) && len(c.leafIDs(p.leaf.sentSerial)) > 0 {
			c.tell(p)
		}
	}
}

// repairLeaves asks the outermost members who lies beyond them. When a whole
// side has died there are none, and the nearest links lead the way instead.
func (c *Core) repairLeaves() {
	s := &c.leaves
	s.nextRepair = c.now + repairInterval
	if !c.smallRing() {
		c.ask(s.members[c.random.IntN(len(s.members))])
	} else if len(s.members) > 0 {
		opposite := c.place(c.id.WithDigit(0, c.id.Digit(0)^8))
		c.ask(s.members[max(opposite-1, 0)])
		c.ask(s.members[min(opposite, len(s.members)-1)])
		if c.anyContact(func(p *contact) bool { return p.leaf == nil && c.usable(p) }) != nil {
			s.nextRepair = c.now + candidateWait // the ring is larger than this
		}
	}
	for _, p := range c.nearestStrangers() {
		if p != nil && p.leaf == nil && c.outflanks(p.id) {
			c.addCandidate(p)
		}
	}
}

// nearestStrangers returns the nearest linked peer on each side that is not a leaf.
func (c *Core) nearestStrangers() (nearest [2]*contact) {
	for _, p := range c.links.ordered {
		if p.leaf != nil || !c.usable(p) {
			continue
		}
		if nearest[0] == nil || p.id.Minus(c.id).Compare(nearest[0].id.Minus(c.id)) < 0 {
			nearest[0] = p
		}
		if nearest[1] == nil || c.id.Minus(p.id).Compare(c.id.Minus(nearest[1].id)) < 0 {
			nearest[1] = p
		}
	}
	return nearest
}

// outflanks reports whether a peer is worth asking now. For a few missing
// members the outermost know better, so it must be near enough to share keys.
func (c *Core) outflanks(id ring.ID) bool {
	if !c.smallRing() {
		return c.amongNearest(id, leavesASide)
	}
	return c.amongNearest(id, replicas)
}

// dialLeaves opens the missing links, nearest first. The lower id of a pair
// dials; the higher does only if that has not worked, or if it hangs by too few links.
func (c *Core) dialLeaves() {
	members := c.leaves.members
	dialling := 0
	for i := range members {
		p := members[i/2]
		if i%2 == 1 {
			p = members[len(members)-1-i/2]
		}
		switch {
		case p.opening != nil:
			if p.opening.dialled && c.now-p.opening.since < firstWait {
				dialling++
			}
		case p.link != nil || c.now < p.dialAfter || !c.usable(p) || dialling >= leafDials:
		case c.id.Compare(p.id) < 0 || len(c.links.byID) < leafDials || c.now-p.leaf.since > answerWait:
			if c.dial(p, forLeaf) {
				dialling++
			}
		}
	}
}
