package sim

import (
	"fmt"
	"iter"
	"slices"
)

// stands reports whether a claim must be met. Cancelling gives it up, unless the
// receipt had already said that every subscriber had the document.
func (cl *claim) stands(p *publication) bool {
	return p.finished() && !cl.subscriber.dead && slices.ContainsFunc(cl.subscriptions, func(s *subscription) bool {
		return s.cancelling == never || s.cancelling > p.until && p.receipt.Stored == 0
	})
}

// misses yields the claims that stand and have not been met.
func (c *checker) misses() iter.Seq2[*publication, *claim] {
	return func(yield func(*publication, *claim) bool) {
		for _, p := range c.publications {
			for _, cl := range p.claims {
				if _, met := p.arrivals[cl.subscriber]; !met && cl.stands(p) && !yield(p, cl) {
					return
				}
			}
		}
	}
}

// idle reports whether every living peer is a member, with nothing left to do.
func (c *checker) idle() bool {
	return c.unpublished == 0 &&
		!slices.ContainsFunc(c.pending, func(p *publication) bool { return !p.publisher.dead }) &&
		!slices.ContainsFunc(c.world.nodes, (*node).unsettled)
}

func (n *node) unsettled() bool {
	return !n.dead && (n.absent() || !n.connected() || n.account.unconfirmed() > 0)
}

// complete reports whether everything has arrived.
func (c *checker) complete() bool {
	for range c.misses() {
		return false
	}
	return c.idle()
}

// settled reports whether all that is still missing is accounted for.
func (c *checker) settled() bool {
	if !c.idle() {
		return false
	}
	for p, cl := range c.misses() {
		if c.excuse(p, cl, &Excused{}) == nil || silentLosses(p) > 0 {
			return false
		}
	}
	return true
}

// unheard returns the publications of living peers that some subscriber lacks.
// To publish them again is to reach those subscribers again.
func (c *checker) unheard() []*publication {
	var unheard []*publication
	for p := range c.misses() {
		if !p.publisher.dead {
			unheard = append(unheard, p)
		}
	}
	return slices.Compact(unheard)
}

// gapAfter returns when n first reported a gap that may be p, or never.
func gapAfter(n *node, p *publication) millis {
	gaps := n.account.gaps[p.publisher]
	if i, _ := slices.BinarySearch(gaps, p.from); i < len(gaps) {
		return gaps[i]
	}
	return never
}

// silentLosses returns how many of the subscribers that a receipt counted have
// neither the document nor word of a gap, though the publisher has reached them
// since. No excuse covers that.
func silentLosses(p *publication) int {
	if !p.finished() || p.publisher.dead {
		return 0
	}
	silent := p.receipt.Delivered + p.receipt.Stored - len(p.arrivals)
	if silent <= 0 {
		return 0
	}
	// These may have been counted, and be rightly without the document.
	lapsed := func(s *subscription) bool {
		answer := p.document.answers[s.query]
		return answer == undecided || answer == match && (s.cancelling != never || s.confirmed > p.from)
	}
	for _, n := range p.publisher.world.nodes {
		if _, arrived := p.arrivals[n]; !arrived &&
			(n.dead || gapAfter(n, p) != never || slices.ContainsFunc(n.account.subscriptions, lapsed)) {
			silent--
		}
	}
	return silent
}

func (c *checker) report(r *Result) {
	for _, p := range c.publications {
		if !p.finished() && !p.void && !p.publisher.dead {
			c.tally.Unfinished++
			c.violate("%v has no receipt; the outbox holds %+v", p, p.publisher.process.core.Outbox())
		}
		if silent := silentLosses(p); silent > 0 {
			c.violate("%v: %d subscribers on its receipt have neither the document nor a gap", p, silent)
		}
		for _, cl := range p.claims {
			if cl.stands(p) && !p.closing {
				r.Expected++
				r.FloorBytes += int64(len(p.document.packed))
			}
		}
	}
	for p, cl := range c.misses() {
		c.judgeMiss(p, cl, r)
	}
	for _, n := range c.world.nodes {
		if n.unsettled() {
			c.violate("%v", n.stuck())
		}
	}
	if c.unpublished > 0 {
		c.tally.Unfinished += c.unpublished
		c.violate("no peer took %d of the documents", c.unpublished)
	}
	t := c.tally
	r.Duplicates, r.Unwanted, r.OutOfOrder, r.Unfinished = t.Duplicates, t.Unwanted, t.OutOfOrder, t.Unfinished
	r.Gaps, r.Violations, r.Findings = t.Gaps, t.Violations, t.Findings
	r.Latency = percentiles(c.latencies)
}

func (c *checker) judgeMiss(p *publication, cl *claim, r *Result) {
	if p.closing {
		r = &Result{} // must arrive too, but is no part of the figures
	}
	n := cl.subscriber
	r.Missed++
	if n.presentThroughout(p.span) {
		r.MissedWhileUp++
	}
	if count := c.excuse(p, cl, &r.Excused); count != nil {
		*count++
		return
	}
	s := cl.subscriptions[0]
	c.violate("%v missed %v, whose receipt at %v says %d delivered and %d stored of %d; "+
		"it subscribed to %s at %v, was away %v and reported gaps at %v",
		n, p, p.until, p.receipt.Delivered, p.receipt.Stored, len(p.claims),
		c.oracle.queries[s.query].Text, s.confirmed, n.absences, n.account.gaps[p.publisher])
}

func (n *node) stuck() error {
	return fmt.Errorf("%v has not settled at %v: %d subscriptions are unconfirmed, and its status is %+v",
		n, n.world.now, n.account.unconfirmed(), n.process.core.Status())
}
