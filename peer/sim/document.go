package sim

import "slices"

// catchUpTime is how long a subscriber may be with a peer that has its document, and not get it.
const catchUpTime = 60 * second

// A keeping is a document's stay on one disk, or in one passing peer's memory.
type keeping struct {
	holder *node
	span
}

func (p *publication) keptBy(suits func(*node) bool) bool {
	return slices.ContainsFunc(p.keepings, func(k keeping) bool { return k.until == never && suits(k.holder) })
}

func (c *checker) documentWritten(n *node, p *publication) {
	if !p.keptBy(func(holder *node) bool { return holder == n }) {
		p.keepings = append(p.keepings, keeping{n, span{c.world.now, never}})
	}
}

func (p *publication) goneFrom(n *node, now millis) {
	for i, k := range p.keepings {
		if k.holder == n {
			p.keepings[i].until = min(k.until, now)
		}
	}
}

// documentDropped checks that a peer had cause. So a document that is on no
// disk was lost by the world, which is what lets that be an excuse.
func (c *checker) documentDropped(n *node, p *publication) {
	p.goneFrom(n, c.world.now)
	if !c.hasLapsed(p) && max(n.disk.mostKept, len(p.document.Data)) < n.historyRoom()*8/10 {
		c.violate("%v dropped %v before its time, and had room", n, p)
	}
}

func (c *checker) hasLapsed(p *publication) bool {
	return c.world.date().Sub(p.made.date) > (keptDays * day).duration()
}

// disksOf counts the disks that have had a document.
func disksOf(p *publication) int {
	disks := map[*node]bool{}
	for _, k := range p.keepings {
		if !k.holder.passing {
			disks[k.holder] = true
		}
	}
	return len(disks)
}

// withinReach reports whether a peer that has a debt's document has long been with its subscriber, and both can work.
func (c *checker) withinReach(d *debt) bool {
	able := func(n *node) bool {
		return n.settledOn(d.subscriber.side, c.world.now) && !n.process.hindered() && n.side.merging == never
	}
	return !c.hasLapsed(d.publication) && able(d.subscriber) && d.publication.keptBy(able)
}

// longKept reports whether the subscriber's side has had a document for as long as it takes to settle.
func (c *checker) longKept(d *debt) bool {
	return slices.ContainsFunc(d.publication.keepings, func(k keeping) bool {
		return k.until == never && k.holder.side == d.subscriber.side && k.from <= c.world.now-settleTime
	})
}

// checkCatchingUp runs once a second.
func (c *checker) checkCatchingUp() {
	c.owed = slices.DeleteFunc(c.owed, func(d *debt) bool { return d.arrived || !d.stands() || c.hasLapsed(d.publication) })
	for _, d := range c.owed {
		if d.reachable += second; !c.withinReach(d) || !c.longKept(d) {
			d.reachable = 0
		} else if d.reachable > catchUpTime-settleTime {
			c.violate("%v has not got %v, after %v with a peer that has it", d.subscriber, d.publication, catchUpTime)
		}
	}
}

// onNoDisk is the one excuse for a miss.
func (c *checker) onNoDisk(p *publication) bool {
	return c.hasLapsed(p) || !p.keptBy(func(n *node) bool { return !n.dead })
}

// owedAGap reports whether a subscriber can know that it has missed a document:
// its mail is still there, or it was away for longer than documents are kept.
func (c *checker) owedAGap(d *debt) bool {
	if made := d.publication.made; c.hasLapsed(d.publication) {
		return slices.ContainsFunc(c.sides.absences[d.subscriber], func(away span) bool {
			return away.from <= made.at && away.until != never && c.world.dateAt(away.until).Sub(made.date) > (keptDays*day).duration()
		})
	}
	return d.addressed && c.records.named(mailName(d)).anywhere(func(held replica) bool { return !held.holder.dead })
}
