package core

import (
	"encoding/binary"
	"slices"

	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// maxJobs bounds the jobs that other peers' documents can queue here. The publisher asks again.
const maxJobs = 2048

// onDecide matches a document against every query that this peer holds, since
// one automaton does that in one pass. It thus settles all the keys that it
// vouches for, and passes the document on for the rest.
func (c *Core) onDecide(m *wire.Decide) {
	if len(c.jobs) >= maxJobs {
		return
	}
	answer := &wire.Decided{Publication: m.Publication, Arcs: c.vouching.vouched}
	queries, owners := c.heldQuerySet()
	c.run(job.Job{Kind: job.Decide, Envelope: wire.Envelope{Body: m.Body}, Set: queries}, func(result job.Result) {
		for _, i := range mayMatch(result, len(owners)) {
			answer.Matched = append(answer.Matched, owners[i])
		}
		answer.Matched = distinct(answer.Matched)
		c.route(answer)
	})
	c.route(&wire.Decide{Publication: m.Publication, Arcs: m.Arcs.Minus(answer.Arcs), Body: m.Body})
}

// mayMatch returns the queries that a result does not rule out: those past their
// budget too, and all if the document cannot be read here. Subscribers decide for themselves.
func mayMatch(result job.Result, queries int) []int {
	if result.Problem == nil {
		return slices.Concat(result.Matched, result.OverBudget)
	}
	all := make([]int, queries)
	for i := range all {
		all[i] = i
	}
	return all
}

func (c *Core) heldQuerySet() (*job.QuerySet, []ring.ID) {
	h := &c.holding
	if h.queries == nil {
		h.queries, h.owners = &job.QuerySet{Name: heldQueries, Version: c.newNumber()}, nil
		seen := map[uint64]bool{} // a subscription has a record for each trigger
		for held := range h.store.In(ring.Whole()) {
			if id, s := binary.BigEndian.Uint64(held.ID[:]), held.Subscription; s != nil && !seen[id] {
				seen[id] = true
				h.queries.Queries = append(h.queries.Queries, job.SetQuery{ID: id, Query: s.Query})
				h.owners = append(h.owners, s.Subscriber)
			}
		}
	}
	return h.queries, h.owners
}

// onDecided is the publisher's side.
func (c *Core) onDecided(m *wire.Decided) {
	r := c.outbox.runs[m.Publication.Number]
	if r == nil || !r.undecided.Overlaps(m.Arcs) {
		return
	}
	r.note(m.Matched, c.joining.alone)
	if r.undecided = r.undecided.Minus(m.Arcs); len(r.undecided) == 0 {
		c.finishRun(r)
	} else {
		r.retry.restart(c.now, len(r.body))
	}
}

// finishRun evaluates the queries that holders returned, but for those that would add nobody.
func (c *Core) finishRun(r *run) {
	delete(c.outbox.runs, r.step.Publication.Number)
	open := slices.DeleteFunc(r.candidates, func(candidate wire.Candidate) bool {
		return !slices.ContainsFunc(candidate.Subscribers, func(id ring.ID) bool { return !r.matched[id] })
	})
	if len(open) == 0 {
		r.then(r)
		return
	}
	decide := job.Job{Kind: job.Decide, Envelope: wire.Envelope{Body: r.body}}
	for _, candidate := range open {
		decide.Queries = append(decide.Queries, candidate.Query)
	}
	c.run(decide, func(result job.Result) {
		for _, i := range mayMatch(result, len(open)) {
			r.note(open[i].Subscribers, false)
		}
		r.then(r)
	})
}
