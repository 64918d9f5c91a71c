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
	d.addressed, d.excuse = true, unexcused
	c.records.named(mailName(d)).mailFor = d
	a := &d.subscriber.account
	s := a.sequenceFrom(d.publication.publisher)
	s.debts = append(s.debts, d)
	a.await(d, +1)
}

func (a *account) await(d *debt, sign int) {
	const envelopeBytes = 2 << 10 // at most
	a.awaited += sign
	a.awaitedBytes += sign * (len(d.publication.document.packed) + envelopeBytes)
}

// mailDeleted takes the first tombstone for a piece of mail.
func (c *checker) mailDeleted(by *node, d *debt) {
	d.mailDeleted = true
	if a := &d.subscriber.account; d.open() && a.awaited <= mailboxDocuments && a.awaitedBytes <= mailboxBytes {
		c.violate("%v deleted the mail of %v, which %v has not got and has room for", by, d.publication, d.subscriber)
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
	d := p.debtTo(n)
	if d.arrived {
		c.tally.Duplicates++
		c.violate("%v got %v at %v and again at %v", n, p, d.arrivedAt, c.world.now)
		return
	}
	if d.arrived, d.arrivedAt = true, c.world.now; d.addressed {
		n.account.await(d, -1)
	}
	n.account.inbox = append(n.account.inbox, d)
	c.checkOrder(d)
	c.checkMatched(n, p, slices.Concat(entry.Matched, entry.OverBudget))
	if c.sides.presentThroughout(n, span{p.from, c.world.now}) {
		c.latencies = append(c.latencies, c.world.now-p.from)
	}
}

func (c *checker) checkOrder(d *debt) {
	n, p := d.subscriber, d.publication
	s := n.account.sequenceFrom(p.publisher)
	if s.latest != nil && s.latest.order > p.order {
		c.tally.OutOfOrder++
		c.violate("%v got %v after %v", n, p, s.latest)
		return
	}
	s.latest = p
	for ; s.passed < len(s.debts) && s.debts[s.passed].publication.order < p.order; s.passed++ {
		if earlier := s.debts[s.passed]; earlier.open() {
			c.violate("%v got %v, with neither %v nor a gap before it", n, p, earlier.publication)
		}
	}
}

// checkMatched checks the subscriptions that a notification names.
func (c *checker) checkMatched(n *node, p *publication, named []uint64) {
	unasked := func(id uint64) bool {
		s := n.account.byID[core.SubscriptionID(id)]
		return s == nil || p.document.answers[s.query] == mismatch || s.cancelled < p.from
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
// documents before a later one of their publisher, or the mail of a period.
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
	debts := n.account.sequenceFrom(next.publisher).debts
	before := debts[:max(0, slices.Index(debts, next.debtTo(n)))]
	if entry.Gap.Missing < 1 || entry.Gap.Missing > len(before) {
		c.violate("%v reported a gap of %d before %v, and was sent %d", n, entry.Gap.Missing, next, len(before))
		return
	}
	for _, d := range before[len(before)-entry.Gap.Missing:] {
		switch p := d.publication; {
		case d.arrived:
			c.violate("%v reported %v as missing, which it has", n, p)
		case p.stampMS < entry.Gap.SinceMS || p.stampMS > entry.Gap.UntilMS:
			c.violate("%v reported a gap whose period leaves out %v", n, p)
		default:
			d.inGap, d.excuse = true, c.excuseForGap(d)
		}
	}
}

// absenceReported takes the gap of a subscriber that was away for longer than mail is kept.
func (c *checker) absenceReported(n *node, gap *wire.Gap) {
	for _, p := range c.publications {
		stamp := p.made.date.Add(n.skew.duration()).UnixMilli()
		if d := p.bySubscriber[n]; d != nil && gap.SinceMS <= stamp && stamp <= gap.UntilMS && c.mailHasLapsed(d) {
			d.inGap = true
		}
	}
}
