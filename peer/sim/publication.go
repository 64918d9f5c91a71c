package sim

import (
	"fmt"
	"slices"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/wire"
)

type publication struct {
	id        core.PublicationID
	order     int
	publisher *node
	document  *document
	made      moment
	stampMS   int64 // as the publisher signed it
	postdated bool  // by a clock that no server was there to correct

	span        // from the call until the receipt
	accepted    bool
	void        bool   // lost by the publisher before anything was promised
	committed   millis // when its recipients were on the publisher's disk
	recommitted millis // and when they were again, after it was put back from a backup
	lonely      bool   // the publisher may have had nobody to ask, and the server to tell it so
	receipt     core.Receipt

	keepings     []keeping
	debts        []*debt
	bySubscriber map[*node]*debt
}

// A debt is a publication that a subscriber is owed, or that was addressed to it.
type debt struct {
	publication *publication
	subscriber  *node
	// subscriptions match, and were confirmed before the publish. With none, nothing is owed.
	subscriptions []*subscription

	addressed   bool
	arrived     bool
	arrivedAt   millis
	inGap       bool // the subscriber has reported a gap that names it
	mailDeleted bool
	late        bool
	unknown     bool   // the publisher could not know of its subscriptions
	reachable   millis // for how long its document has been within the subscriber's reach
}

func (p *publication) String() string {
	return fmt.Sprintf("%s (number %d of %v, at %v)", p.document.Name, p.id.Number, p.publisher, p.from)
}

func (p *publication) finished() bool { return p.until != never }

func (p *publication) debtTo(n *node) *debt {
	d := p.bySubscriber[n]
	if d == nil {
		d = &debt{publication: p, subscriber: n}
		p.debts, p.bySubscriber[n] = append(p.debts, d), d
	}
	return d
}

func (d *debt) wanted() bool { return slices.ContainsFunc(d.subscriptions, (*subscription).wanted) }

// open reports whether the subscriber is owed the document, and has no word of it.
func (d *debt) open() bool { return d.wanted() && !d.arrived && !d.inGap }

func (c *checker) published(n *node, id core.PublicationID, published *document) *publication {
	p := &publication{
		id: id, order: len(c.publications), publisher: n, document: published,
		made: c.world.moment(),
		span: span{c.world.now, never}, committed: never, bySubscriber: map[*node]*debt{},
	}
	for _, subscriber := range c.world.nodes {
		for _, s := range subscriber.account.subscriptions {
			if published.answers[s.query] == match && s.confirmed != never && s.wanted() {
				d := p.debtTo(subscriber)
				d.subscriptions = append(d.subscriptions, s)
			}
		}
	}
	c.publications, c.matching, c.byID[id] = append(c.publications, p), append(c.matching, p), p
	c.byTag[id.Tag()] = p
	c.world.logf("%v is published, for %d subscribers", p, len(p.debts))
	c.lookForUnknown(p)
	return p
}

func (c *checker) accepted(n *node, id core.PublicationID) {
	if p := c.byID[id]; p != nil {
		p.accepted = true
		if !n.disk.hasInOutbox(p) {
			c.violate("%v accepted %v, which is not on its disk", n, p)
		}
	}
}

// committed takes the recipients that the publisher has stored. From here on no
// reason for not knowing a subscriber can arise.
func (c *checker) committed(p *publication, recipients []wire.Recipient) {
	if p.committed != never {
		c.committedAgain(p, recipients)
		return
	}
	c.lookForUnknown(p)
	p.committed = c.world.now
	c.matching = slices.DeleteFunc(c.matching, func(other *publication) bool { return other == p })
	for _, recipient := range recipients {
		if n := c.world.byID[recipient.Subscriber]; n != nil {
			c.addressed(p.debtTo(n))
		}
	}
}

// committedAgain lets a publisher that was put back from a backup find more recipients than it did before.
func (c *checker) committedAgain(p *publication, recipients []wire.Recipient) {
	for _, recipient := range recipients {
		if n := c.world.byID[recipient.Subscriber]; n != nil && p.publisher.restored() {
			p.debtTo(n).addressed, p.recommitted = true, c.world.now
		}
	}
}

func (c *checker) squareOutbox(n *node) {
	c.matching = slices.DeleteFunc(c.matching, func(p *publication) bool {
		if p.publisher != n {
			return false
		}
		// It is matched anew, so what was out of reach before excuses nothing.
		p.lonely = false
		for _, d := range p.debts {
			d.unknown = false
		}
		p.void = !p.accepted && !n.disk.hasInOutbox(p)
		return p.void
	})
}

func (c *checker) receipt(n *node, r core.Receipt) {
	p := c.byID[r.Publication]
	if p == nil {
		c.violate("%v got a receipt for %v, which nobody published", n, r.Publication)
		return
	}
	c.world.logf("%v has its receipt: %d delivered, %d stored, %d kept, alone %t", p, r.Delivered, r.Stored, r.Kept, r.Alone)
	if p.finished() {
		return // a crash may repeat a receipt
	}
	r.Trace = nil
	p.until, p.receipt = c.world.now, r
	if r.Alone && !p.lonely {
		c.violate("the receipt of %v says alone, and its publisher had company or no server", p)
	}
	if len(p.keepings) == 0 || r.Kept > disksOf(p) || r.Stored > 0 && r.Kept == 0 || r.Kept == 0 && !n.passing {
		c.violate("the receipt of %v says %d stored and %d kept; %d peers have had it, %d on a disk", p, r.Stored, r.Kept, len(p.keepings), disksOf(p))
	}
	c.owed = append(c.owed, p.debts...)
	var addressed, owed, mayHave int
	for _, d := range p.debts {
		if !d.addressed {
			continue
		}
		if addressed++; d.wanted() {
			owed++
		}
		if d.open() && !d.mailDeleted {
			c.mailAcknowledged(n, "gave a receipt", d)
		} else {
			mayHave++
		}
	}
	if r.Delivered > mayHave || r.Matched < owed || r.Matched > addressed || r.Kept > 0 && r.Matched != r.Delivered+r.Stored {
		c.violate("the receipt of %v says %d delivered and %d stored; of its %d recipients, %d want it and at most %d have it",
			p, r.Delivered, r.Stored, addressed, owed, mayHave)
	}
}
