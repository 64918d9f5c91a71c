package sim

import (
	"fmt"
	"iter"
	"slices"
)

// stands reports whether a debt must be met. Cancelling gives it up, unless the
// receipt had already said that every subscriber had the document.
func (d *debt) stands() bool {
	p := d.publication
	return p.finished() && !d.subscriber.dead && slices.ContainsFunc(d.subscriptions, func(s *subscription) bool {
		return s.wanted() || s.cancelling > p.until && d.addressed && p.receipt.Matched == p.receipt.Delivered
	})
}

// misses yields the debts that stand and have not been met.
func (c *checker) misses() iter.Seq[*debt] {
	return func(yield func(*debt) bool) {
		for _, p := range c.publications {
			for _, d := range p.debts {
				if !d.arrived && d.stands() && !yield(d) {
					return
				}
			}
		}
	}
}

func (p *publication) unfinished() bool { return !p.finished() && !p.void && !p.publisher.dead }

func (n *node) unready() bool {
	return !n.dead && (n.side == nil || !n.saysConnected() || n.account.unanswered() > 0)
}

// idle reports whether every living peer is a member, with nothing left to do.
func (c *checker) idle() bool {
	return c.unpublished == 0 && !slices.ContainsFunc(c.publications, (*publication).unfinished) &&
		!slices.ContainsFunc(c.world.nodes, (*node).unready)
}

// complete reports whether everything has arrived.
func (c *checker) complete() bool {
	for range c.misses() {
		return false
	}
	return c.idle()
}

// atRest reports whether the verdict would find nothing that more time could mend.
func (c *checker) atRest() bool {
	if !c.idle() || len(sidesOf(c.world.nodes)) > 1 {
		return false
	}
	for d := range c.misses() {
		if !c.onNoDisk(d.publication) || !d.inGap && c.owedAGap(d) {
			return false
		}
	}
	for range c.misplaced() {
		return false
	}
	return true
}

// misplaced yields each record of a living subscription with a peer that should
// have it and does not: one of those nearest to its key, or a keeper.
func (c *checker) misplaced() iter.Seq2[*record, *node] {
	w := c.world
	living := func(n *node) bool { return !n.dead }
	keepers := slices.DeleteFunc(slices.Clone(w.nodes), func(n *node) bool { return !n.keeper || n.dead })
	current := version{expires: w.today() + 1}
	return func(yield func(*record, *node) bool) {
		for _, r := range c.wantedRecords() {
			for _, n := range slices.AppendSeq(slices.Clip(keepers), nearest(w.clockwise, r.key, living)) {
				if !r.wasOn(n, current, w.now) && !yield(r, n) {
					return
				}
			}
		}
	}
}

func (c *checker) wantedRecords() (records []*record) {
	for _, n := range c.world.nodes {
		for _, s := range n.account.subscriptions {
			if !n.dead && s.wanted() && s.confirmed != never {
				records = append(records, s.records()...)
			}
		}
	}
	return records
}

// report judges a world that has healed, and has had time to come to rest.
func (c *checker) report(r *Result) {
	for _, p := range c.publications {
		if p.unfinished() {
			c.tally.Unfinished++
			c.violate("%v has no receipt", p)
		}
		r.DocumentBytes += int64(len(p.document.packed))
		for _, d := range p.debts {
			if !d.stands() {
				continue
			}
			r.Expected++
			r.FloorBytes += int64(len(p.document.packed))
			if !d.addressed && !d.unknown {
				c.violate("the publisher of %v did not find the subscription of %v, which was within reach", p, d.subscriber)
			}
		}
	}
	for d := range c.misses() {
		c.judgeMiss(d, r)
	}
	for _, n := range c.world.nodes {
		if n.unready() {
			c.violate("%v", n.stuck())
		}
	}
	for record, n := range c.misplaced() {
		c.violate("%v should hold %v in the end, and does not", n, record)
	}
	if c.unpublished > 0 {
		c.tally.Unfinished += c.unpublished
		c.violate("no peer took %d of the documents", c.unpublished)
	}
	t := c.tally
	r.Duplicates, r.Unwanted, r.OutOfOrder, r.Unfinished = t.Duplicates, t.Unwanted, t.OutOfOrder, t.Unfinished
	r.Late, r.Gaps, r.Violations, r.Findings = t.Late, t.Gaps, t.Violations, t.Findings
	r.Latency = percentiles(c.latencies)
}

func (c *checker) judgeMiss(d *debt, r *Result) {
	n, p := d.subscriber, d.publication
	r.Missed++
	if c.sides.presentThroughout(n, p.span) {
		r.MissedWhileUp++
	}
	cause := "a disk has it"
	if c.onNoDisk(p) {
		if cause = "it has neither the document nor a gap"; d.inGap || !c.owedAGap(d) {
			r.Excused.NoDisk++
			return
		}
	}
	c.violate("%v missed %v: %s; it subscribed to %s and was away %v",
		n, p, cause, c.oracle.queries[d.subscriptions[0].query].Text, c.sides.absences[n])
}

func (n *node) stuck() error {
	return fmt.Errorf("%v has not settled at %v: %d subscriptions are unconfirmed, and its status is %+v",
		n, n.world.now, n.account.unanswered(), n.process.core.Status())
}
