package match

import (
	"maps"
	"slices"

	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// maxJobs bounds the jobs that other peers' documents can queue here. The publisher asks again.
const maxJobs = 2048

// OnDecide matches a document against every query that this peer holds, since
// one automaton does that in one pass. It thus settles all the keys that it
// vouches for, and passes the document on for the rest.
func (m *Matcher) OnDecide(request *wire.Decide) {
	if m.t.Jobs() >= maxJobs {
		return
	}
	answer := &wire.Decided{Publication: request.Publication, Arcs: m.records.Vouched()}
	set := m.heldSnapshot()
	m.t.Run(job.Job{Kind: job.Decide, Envelope: wire.Envelope{Body: request.Body}, Meta: request.Meta, Set: set}, func(result job.Result) {
		for _, i := range mayMatch(result, len(set.Changes)) {
			if change := set.Changes[i]; !change.Removes {
				answer.Matched = append(answer.Matched, change.Owner)
			}
		}
		answer.Matched = distinct(answer.Matched)
		m.ring.Route(answer)
	})
	m.records.Ask(&wire.Decide{Publication: request.Publication, Arcs: request.Arcs.Minus(answer.Arcs), Body: request.Body, Meta: request.Meta})
}

// mayMatch returns the queries that a result does not rule out: the undecided
// too, and all if the document cannot be read here. Subscribers decide for themselves.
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
		decide.Queries, decide.Owners = append(decide.Queries, candidate.Query), append(decide.Owners, jointOwner(candidate.Subscribers))
	}
	m.t.Run(decide, func(result job.Result) {
		for _, i := range mayMatch(result, len(open)) {
			w.note(open[i].Subscribers, false)
		}
		report()
	})
}

// jointOwner names a group of subscribers, whose queries are paid for together.
func jointOwner(subscribers []ring.ID) ring.ID {
	var all []byte
	for _, id := range subscribers {
		all = append(all, id[:]...)
	}
	return ring.Hash(all)
}
