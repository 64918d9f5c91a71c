package sim

import (
	"slices"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/wire"
)

// A sequence is what one publisher has addressed to one subscriber, in order.
type sequence struct {
	debts  []*debt
	passed int          // so many lie before the latest arrival
	latest *publication // to arrive
}

func (a *account) sequenceFrom(publisher *node) *sequence {
	if a.sequences[publisher] == nil {
		a.sequences[publisher] = &sequence{}
	}
	return a.sequences[publisher]
}

func (c *checker) addressed(d *debt) {
	d.addressed = true
	c.records.named(mailName(d)).mailFor = d
	s := d.subscriber.account.sequenceFrom(d.publication.publisher)
	s.debts = append(s.debts, d)
}

// mailDeleted takes the first tombstone for a piece of mail.
func (c *checker) mailDeleted(by *node, d *debt) {
	if d.mailDeleted = true; d.open() {
		c.violate("%v deleted the mail of %v, of which %v has no word", by, d.publication, d.subscriber)
	}
}

// arrived takes a notification that is on its subscriber's disk.
func (c *checker) arrived(n *node, entry *wire.InboxEntry, packed []byte) {
	p := c.byID[entry.Publication]
	if p == nil || entry.Name != p.document.Name || !p.document.is(packed) {
		c.tally.Unwanted++
		c.violate("%v got %v, which nobody published in that form", n, entry.Publication)
		return
	}
	c.world.logf("%v gets %v", n, p)
	if n.removedAt != 0 && p.from > n.removedAt {
		c.violate("%v got %v after its removal", n, p)
	}
	d := p.debtTo(n)
	if d.arrived {
		c.tally.Duplicates++
		c.violate("%v got %v at %v and again at %v", n, p, d.arrivedAt, c.world.now)
		return
	}
	if d.arrived, d.arrivedAt, d.late = true, c.world.now, entry.Late; d.late {
		c.tally.Late++
	} else if !d.addressed {
		c.violate("%v got %v, which was not sent to it, and is not marked as late", n, p)
	}
	n.account.inbox = append(n.account.inbox, d)
	c.checkOrder(d)
	c.checkMatched(n, p, slices.Concat(entry.Matched, entry.OverBudget))
	if !d.late && c.sides.presentThroughout(n, span{p.from, c.world.now}) {
		c.latencies = append(c.latencies, c.world.now-p.from)
	}
}

func (c *checker) checkOrder(d *debt) {
	n, p := d.subscriber, d.publication
	s := n.account.sequenceFrom(p.publisher)
	if s.latest != nil && s.latest.order > p.order {
		if !d.late {
			c.tally.OutOfOrder++
			c.violate("%v got %v after %v", n, p, s.latest)
		}
		return
	}
	s.latest = p
	for ; s.passed < len(s.debts) && s.debts[s.passed].publication.order < p.order; s.passed++ {
		if earlier := s.debts[s.passed]; earlier.open() && !p.publisher.forgot(earlier.publication, p) && (!d.late || c.withinReach(earlier)) {
			c.violate("%v got %v, with neither %v nor a gap before it", n, p, earlier.publication)
		}
	}
}

// checkMatched checks the subscriptions that a notification names.
func (c *checker) checkMatched(n *node, p *publication, named []uint64) {
	unasked := func(id uint64) bool {
		s := n.account.byID[core.SubscriptionID(id)]
		// A publisher that is put back from a backup may match a document a second time.
		tooNew := s != nil && !p.debtTo(n).addressed && s.made.at-s.leapt > p.committed+second && !p.publisher.restored() && !p.postdated
		return s == nil || p.document.answers[s.query] == mismatch || s.cancelled < p.from || tooNew
	}
	if len(named) == 0 || slices.ContainsFunc(named, unasked) {
		c.tally.Unwanted++
		c.violate("%v got %v for subscriptions %v, which did not all ask for it", n, p, named)
	}
	for _, s := range p.debtTo(n).subscriptions {
		if s.wanted() && !slices.Contains(named, uint64(s.id)) {
			c.violate("%v got %v, but not for subscription %d, which matches", n, p, s.id)
		}
	}
}

// gapReported takes a gap, which accounts for just what it names: so many
// documents up to one of their publisher's, or all of a period.
func (c *checker) gapReported(n *node, entry *wire.InboxEntry) {
	c.world.logf("%v reports a gap: %+v", n, *entry.Gap)
	c.tally.Gaps++
	n.account.inbox = append(n.account.inbox, nil)
	if entry.Gap.Away {
		c.absenceReported(n, entry.Gap)
		return
	}
	next := c.byID[entry.Publication]
	if next == nil {
		c.violate("%v reported a gap before %v, which nobody published", n, entry.Publication)
		return
	}
	var named []*debt
	for _, d := range n.account.sequenceFrom(next.publisher).debts {
		p := d.publication
		upToIt := p.order < next.order || p == next && n.disk.hasGivenUp(p)
		if upToIt && !d.arrived && p.stampMS >= entry.Gap.SinceMS && p.stampMS <= entry.Gap.UntilMS {
			named = append(named, d)
		}
	}
	if entry.Gap.Missing < 1 || len(named) == 0 && !n.restored() && !next.publisher.restored() {
		c.violate("%v reported a gap of %d at %v, and lacks nothing of that period", n, entry.Gap.Missing, next)
	}
	named = slices.DeleteFunc(named, func(d *debt) bool { return !d.open() })
	for _, d := range named[max(0, len(named)-entry.Gap.Missing):] {
		if d.inGap = true; c.withinReach(d) {
			c.violate("%v reported %v as missing, which was within its reach", n, d.publication)
		}
	}
}

// absenceReported takes the gap of a subscriber that was away for longer than mail is kept.
func (c *checker) absenceReported(n *node, gap *wire.Gap) {
	for _, p := range c.publications {
		stamp := p.made.date.UnixMilli()
		if d := p.bySubscriber[n]; d != nil && gap.SinceMS-int64(second) <= stamp && stamp <= gap.UntilMS+int64(second) && c.hasLapsed(p) {
			d.inGap = true
		}
	}
}
