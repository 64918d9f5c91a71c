package sim

import (
	"fmt"
	"slices"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/wire"
)

// A checker keeps the books: what each peer asked for, what was published, and
// what reached each inbox. It judges wrong arrivals as they come, and missing
// ones at the end (verdict.go).
type checker struct {
	world  *world
	oracle *oracle

	publications []*publication
	byID         map[core.PublicationID]*publication
	pending      []*publication // have no receipt yet
	unpublished  int            // documents that the scenario has yet to publish

	latencies []millis
	tally     Result
}

// An account is what the checker knows of one peer as a subscriber.
type account struct {
	subscriptions []*subscription
	byID          map[core.SubscriptionID]*subscription
	latest        map[*node]*publication // the last arrival from each publisher
	gaps          map[*node][]millis     // when gaps in each publisher's sequence were reported
}

type subscription struct {
	id    core.SubscriptionID
	query int
	// When it was first confirmed, when the user cancelled it, and when that was done.
	confirmed, cancelling, cancelled millis

	copiesOwed int     // how many peers had to hold it when it was confirmed
	witnesses  []*node // where its copies were last seen
}

type publication struct {
	id        core.PublicationID
	order     int
	publisher *node
	document  *document
	closing   bool // repeats a missed document, so that its loss must come to light

	span     // from the call until the receipt
	accepted bool
	void     bool // lost in a crash before it was accepted
	receipt  core.Receipt
	claims   []*claim
	arrivals map[*node]millis
}

// A claim is a subscriber's right to a publication.
type claim struct {
	subscriber    *node
	subscriptions []*subscription // that match, and were confirmed before the publish
	noCopy        bool            // see lookForCopies
}

func newChecker(w *world, answers *oracle) checker {
	return checker{world: w, oracle: answers, byID: map[core.PublicationID]*publication{}}
}

func (p *publication) String() string {
	return fmt.Sprintf("%s (number %d of %v, at %v)", p.document.Name, p.id.Number, p.publisher, p.from)
}

func (p *publication) finished() bool { return p.until != never }

const maxFindings = 20

func (c *checker) violate(format string, args ...any) {
	finding := fmt.Sprintf(format, args...)
	c.world.logf("VIOLATION: %s", finding)
	c.tally.Violations++
	if len(c.tally.Findings) < maxFindings {
		c.tally.Findings = append(c.tally.Findings, finding)
	}
}

// live returns the subscriptions that the user still wants.
func (a *account) live() []*subscription {
	return slices.DeleteFunc(slices.Clone(a.subscriptions), func(s *subscription) bool { return s.cancelling != never })
}

func (a *account) unconfirmed() (count int) {
	for _, s := range a.subscriptions {
		if s.confirmed == never && s.cancelling == never {
			count++
		}
	}
	return count
}

func (c *checker) subscribed(n *node, id core.SubscriptionID, query int) {
	a := &n.account
	if s := a.byID[id]; s != nil && s.cancelling == never {
		return // an equal query
	}
	if a.byID == nil {
		a.byID = map[core.SubscriptionID]*subscription{}
	}
	s := &subscription{id: id, query: query, confirmed: never, cancelling: never, cancelled: never}
	a.subscriptions = append(a.subscriptions, s)
	a.byID[id] = s
	c.world.logf("%v makes subscription %d: %s", n, id, c.oracle.queries[query].Text)
}

func (c *checker) confirmed(n *node, id core.SubscriptionID) {
	c.world.logf("%v has subscription %d confirmed", n, id)
	if s := n.account.byID[id]; s != nil && s.confirmed == never {
		s.confirmed = c.world.now
		s.copiesOwed = c.copiesOwed()
	}
}

func (c *checker) cancelled(n *node, id core.SubscriptionID) {
	if s := n.account.byID[id]; s != nil {
		s.cancelled = min(s.cancelled, c.world.now)
	}
}

// started squares the books with what a restarted peer found on its disk. A
// crash may undo only what had not been acknowledged.
func (c *checker) started(n *node) {
	restarted := n.process.input()
	for _, s := range n.account.subscriptions {
		if n.account.byID[s.id] != s {
			continue
		}
		_, stored := restarted.Subscription(s.id)
		switch {
		case stored && s.cancelled != never:
			c.violate("%v has subscription %d again, which was cancelled", n, s.id)
		case stored && s.cancelling != never:
			restarted.Unsubscribe(s.id)
		case !stored && s.cancelling == never && s.confirmed != never:
			c.violate("%v lost subscription %d, which was confirmed", n, s.id)
		case !stored && s.cancelling == never:
			s.cancelling = c.world.now
		}
	}
	outbox := restarted.Outbox()
	c.pending = slices.DeleteFunc(c.pending, func(p *publication) bool {
		p.void = p.publisher == n && !p.accepted &&
			!slices.ContainsFunc(outbox, func(stored core.Pending) bool { return stored.ID == p.id })
		return p.void
	})
}

func (c *checker) published(p *publication) {
	p.order, p.span, p.arrivals = len(c.publications), span{c.world.now, never}, map[*node]millis{}
	for _, n := range c.world.nodes {
		var matching []*subscription
		for _, s := range n.account.subscriptions {
			if p.document.answers[s.query] == match && s.confirmed != never && s.cancelling == never {
				matching = append(matching, s)
			}
		}
		if matching != nil {
			p.claims = append(p.claims, &claim{subscriber: n, subscriptions: matching})
		}
	}
	c.publications = append(c.publications, p)
	c.pending = append(c.pending, p)
	c.byID[p.id] = p
	c.world.logf("%v is published, for %d subscribers", p, len(p.claims))
	c.lookForCopiesOf(p)
}

func (c *checker) accepted(id core.PublicationID) {
	if p := c.byID[id]; p != nil {
		p.accepted = true
	}
}

func (c *checker) receipt(n *node, r core.Receipt) {
	p := c.byID[r.Publication]
	if p == nil {
		c.violate("%v got a receipt for %v, which nobody published", n, r.Publication)
		return
	}
	c.world.logf("%v has its receipt: %d delivered, %d stored, alone %t", p, r.Delivered, r.Stored, r.Alone)
	if p.finished() {
		return // a crash may repeat a receipt
	}
	c.lookForCopiesOf(p)
	r.Trace = nil
	p.until, p.receipt = c.world.now, r
	c.pending = slices.DeleteFunc(c.pending, func(other *publication) bool { return other == p })
}

// arrived takes an entry that has been written to a peer's inbox.
func (c *checker) arrived(n *node, stored, packed []byte) {
	var entry wire.InboxEntry
	if _, err := entry.UnmarshalMsg(stored); err != nil {
		c.violate("%v wrote an unreadable inbox entry: %v", n, err)
		return
	}
	a, now := &n.account, c.world.now
	if a.latest == nil {
		a.latest, a.gaps = map[*node]*publication{}, map[*node][]millis{}
	}
	if entry.Gap != nil {
		publisher := c.world.byID[entry.Publication.Publisher]
		c.world.logf("%v reports a gap of %d from %v", n, entry.Gap.Missing, publisher)
		c.tally.Gaps++
		a.gaps[publisher] = append(a.gaps[publisher], now)
		return
	}

	p := c.byID[entry.Publication]
	if p == nil || entry.Name != p.document.Name || !p.document.is(packed) {
		c.tally.Unwanted++
		c.violate("%v got %v, which nobody published in that form", n, entry.Publication)
		return
	}
	c.world.logf("%v gets %v", n, p)
	if first, again := p.arrivals[n]; again {
		c.tally.Duplicates++
		c.violate("%v got %v at %v and again at %v", n, p, first, now)
		return
	}
	p.arrivals[n] = now
	if latest := a.latest[p.publisher]; latest != nil && latest.order > p.order {
		c.tally.OutOfOrder++
		c.violate("%v got %v after %v", n, p, latest)
	} else {
		a.latest[p.publisher] = p
	}
	c.checkMatched(n, p, slices.Concat(entry.Matched, entry.OverBudget))
	if !p.closing && n.presentThroughout(span{p.from, now}) {
		c.latencies = append(c.latencies, now-p.from)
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
	for _, s := range n.account.subscriptions {
		owed := p.document.answers[s.query] == match && s.confirmed < p.from && s.cancelling == never
		if owed && !slices.Contains(named, uint64(s.id)) {
			c.violate("%v got %v, but not for subscription %d, which matches", n, p, s.id)
		}
	}
}
