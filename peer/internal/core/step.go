package core

import (
	"encoding/binary"
	"slices"
	"strings"

	"example.com/pathcast/peer/internal/automaton"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// maxJobs bounds the jobs that other peers' steps can queue here. The publisher asks again.
const maxJobs = 2048

// onStep runs states that this peer answers for. A step reads and changes
// nothing but the message, so it is safe to repeat at any holder.
func (c *Core) onStep(m *wire.Step) {
	if len(m.Body) > 0 {
		c.decideHere(m)
		return
	}
	outline, err := automaton.DecodeOutline(m.Outline)
	if err != nil {
		return
	}
	answer := stepAnswer{Stepped: &wire.Stepped{Publication: m.Publication, Holder: c.id}, bodySize: int(m.BodySize)}
	onward := *m
	onward.States = nil
	for states := slices.Clone(m.States); len(states) > 0; states = states[1:] {
		visit := c.visit(states[0], outline, m.Survey, &answer)
		for _, suffix := range visit.Next {
			switch next := visit.State + suffix; {
			case m.Iterative:
			case !m.Survey && c.answersFor(wire.StateKey(next)):
				states = append(states, next)
			default:
				onward.States = append(onward.States, next)
			}
		}
	}
	c.route(answer.finish())
	c.route(&onward)
}

func (c *Core) visit(state string, outline *automaton.Outline, survey bool, answer *stepAnswer) wire.Visit {
	c.counters.Steps++
	visit := wire.Visit{State: state}
	for _, held := range c.holding.store.At(wire.StateKey(state)) {
		if s := held.Subscription; s != nil {
			visit.Subscriptions++
			switch {
			case survey:
			case s.Structural && outline != nil:
				answer.Matched = append(answer.Matched, s.Subscriber)
			default:
				visit.NeedsBody = true
				answer.addCandidate(s)
			}
		} else if suffix, ok := strings.CutPrefix(held.Next, state); ok && suffix != "" && outline.Active(held.Next) {
			visit.Next = append(visit.Next, suffix)
		}
	}
	answer.Visits = append(answer.Visits, visit)
	return visit
}

// A stepAnswer gathers queries for the publisher to decide, for as long as
// they are smaller than the document.
type stepAnswer struct {
	*wire.Stepped
	bodySize       int
	candidateBytes int
	byQuery        map[string]int
}

func (a *stepAnswer) addCandidate(s *wire.Subscription) {
	if a.candidateBytes > a.bodySize {
		return
	}
	key := s.Query.Key()
	i, known := a.byQuery[key]
	if !known {
		if a.byQuery == nil {
			a.byQuery = map[string]int{}
		}
		i, a.byQuery[key] = len(a.Candidates), len(a.Candidates)
		a.Candidates = append(a.Candidates, wire.Candidate{Query: s.Query})
		a.candidateBytes += len(key)
	}
	a.Candidates[i].Subscribers = append(a.Candidates[i].Subscribers, s.Subscriber)
	a.candidateBytes += len(s.Subscriber)
}

func (a *stepAnswer) finish() *wire.Stepped {
	a.Matched = distinct(a.Matched)
	if a.candidateBytes > a.bodySize {
		a.Candidates = nil
		return a.Stepped
	}
	for i := range a.Visits {
		a.Visits[i].NeedsBody = false
	}
	return a.Stepped
}

func distinct(ids []ring.ID) []ring.ID {
	slices.SortFunc(ids, ring.ID.Compare)
	return slices.Compact(ids)
}

// decideHere matches the document against every query that this peer holds.
// That is more than the step asks for, but one automaton does it in one pass,
// and any match is a true one.
func (c *Core) decideHere(m *wire.Step) {
	if len(c.jobs) >= maxJobs {
		return
	}
	queries, owners := c.heldQuerySet()
	c.run(job.Job{Kind: job.Decide, Envelope: wire.Envelope{Body: m.Body}, Set: queries}, func(result job.Result) {
		answer := &wire.Stepped{Publication: m.Publication, Holder: c.id, Decided: true}
		for _, state := range m.States {
			answer.Visits = append(answer.Visits, wire.Visit{State: state})
		}
		// A query past its budget counts as a match. Its subscriber finds out and reports it.
		for _, i := range slices.Concat(result.Matched, result.OverBudget) {
			answer.Matched = append(answer.Matched, owners[i])
		}
		answer.Matched = distinct(answer.Matched)
		if result.Problem == nil {
			c.route(answer)
		}
	})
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
