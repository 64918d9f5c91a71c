package match

import (
	"encoding/binary"
	"maps"
	"slices"

	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// maxJobs bounds the jobs that other peers' documents can queue here. The publisher asks again.
const maxJobs = 2048

// heldQueries is the subscriptions that this peer holds for others.
type heldQueries struct {
	set    *job.QuerySet // nil when stale
	owners []ring.ID     // the subscriber of each
}

// OnDecide matches a document against every query that this peer holds, since
// one automaton does that in one pass. It thus settles all the keys that it
// vouches for, and passes the document on for the rest.
func (m *Matcher) OnDecide(request *wire.Decide) {
	if m.t.Jobs() >= maxJobs {
		return
	}
	answer := &wire.Decided{Publication: request.Publication, Arcs: m.records.Vouched()}
	held := m.heldQueries()
	m.t.Run(job.Job{Kind: job.Decide, Envelope: wire.Envelope{Body: request.Body}, Meta: request.Meta, Set: held.set}, func(result job.Result) {
		for _, i := range mayMatch(result, len(held.owners)) {
			answer.Matched = append(answer.Matched, held.owners[i])
		}
		answer.Matched = distinct(answer.Matched)
		m.ring.Route(answer)
	})
	m.records.Ask(&wire.Decide{Publication: request.Publication, Arcs: request.Arcs.Minus(answer.Arcs), Body: request.Body, Meta: request.Meta})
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

func (m *Matcher) heldQueries() heldQueries {
	if h := &m.held; h.set == nil {
		h.set, h.owners = &job.QuerySet{Name: heldSet, Version: m.t.NewNumber()}, nil
		seen := map[uint64]bool{} // a subscription has a record for each trigger
		for held := range m.records.All() {
			if id, s := binary.BigEndian.Uint64(held.ID[:]), held.Subscription; s != nil && !seen[id] {
				seen[id] = true
				h.set.Queries = append(h.set.Queries, job.SetQuery{ID: id, Query: s.Query})
				h.owners = append(h.owners, s.Subscriber)
			}
		}
	}
	return m.held
}

// OnDecided takes a holder's answer to a Decide.
func (m *Matcher) OnDecided(answer *wire.Decided) {
	w := m.walks[answer.Publication.Number]
	if w == nil || !w.undecided.Overlaps(answer.Arcs) {
		return
	}
	w.note(answer.Matched, m.ring.Alone())
	if w.undecided = w.undecided.Minus(answer.Arcs); len(w.undecided) == 0 {
		m.finish(w)
	} else {
		w.retry.Restart(m.t.Now(), len(w.body))
	}
}

// finish evaluates the queries that holders returned, but for those that would add nobody.
func (m *Matcher) finish(w *walk) {
	delete(m.walks, w.step.Publication.Number)
	report := func() {
		w.then(Result{Subscribers: slices.SortedFunc(maps.Keys(w.matched), ring.ID.Compare), Alone: w.alone, Trace: w.trace})
	}
	open := slices.DeleteFunc(w.candidates, func(candidate wire.Candidate) bool {
		return !slices.ContainsFunc(candidate.Subscribers, func(id ring.ID) bool { return !w.matched[id] })
	})
	if len(open) == 0 {
		report()
		return
	}
	decide := job.Job{Kind: job.Decide, Envelope: wire.Envelope{Body: w.body}, Meta: w.meta}
	for _, candidate := range open {
		decide.Queries = append(decide.Queries, candidate.Query)
	}
	m.t.Run(decide, func(result job.Result) {
		for _, i := range mayMatch(result, len(open)) {
			w.note(open[i].Subscribers, false)
		}
		report()
	})
}
