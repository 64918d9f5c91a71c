package core

import (
	"maps"
	"slices"

	"example.com/pathcast/peer/internal/automaton"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// maxStates bounds what holders can make a publisher keep track of.
const maxStates = 1 << 21

// A run is the publisher's side of matching. Every answer names the states that
// follow, so the publisher always knows which still owe one, whoever sent their steps.
type run struct {
	step wire.Step // all but its states
	body []byte
	then func(*run)

	states    map[string]*stateProgress
	order     []*stateProgress // as they became known
	owing     int
	undecided int
	sentBody  bool
	retry     retry

	matched    map[ring.ID]bool
	candidates []wire.Candidate
	trace      []Visit
	alone      bool
}

type stateProgress struct {
	name                string
	answered, undecided bool
}

// SurveyID names a call of Survey.
type SurveyID uint64

// Survey walks the whole automaton. Surveyed follows.
func (c *Core) Survey() SurveyID {
	id := c.newNumber()
	c.startRun(wire.Step{Publication: PublicationID{Publisher: c.id, Number: id}, Survey: true}, nil, func(r *run) {
		c.emit(Surveyed{SurveyID(id), r.trace})
	})
	return SurveyID(id)
}

func (c *Core) startRun(step wire.Step, body []byte, then func(*run)) {
	step.BodySize = uint32(len(body))
	r := &run{step: step, body: body, then: then, states: map[string]*stateProgress{}, matched: map[ring.ID]bool{}}
	c.outbox.runs[step.Publication.Number] = r
	r.expect(automaton.Start)
	c.askAgain(r)
}

// expect notes that a state owes an answer, and reports whether that is news.
func (r *run) expect(name string) (state *stateProgress, isNew bool) {
	if state = r.states[name]; state != nil {
		return state, false
	}
	state = &stateProgress{name: name}
	r.states[name] = state
	r.order = append(r.order, state)
	r.owing++
	return state, true
}

// askAgain sends the steps that are owed. The document goes out only when all
// have been answered, so that one message takes it to all that asked for it.
func (c *Core) askAgain(r *run) {
	step := r.step
	if r.sentBody = r.owing == 0; r.sentBody {
		step.Outline, step.Body = nil, r.body
	}
	for _, state := range r.order {
		if !state.answered || r.sentBody && state.undecided {
			step.States = append(step.States, state.name)
		}
	}
	r.retry.start(c.now, len(step.Body))
	c.route(&step)
}

func (c *Core) onStepped(m *wire.Stepped) {
	r := c.outbox.runs[m.Publication.Number]
	if r == nil || len(r.states) > maxStates {
		return
	}
	r.alone = r.alone || c.joining.alone
	for _, subscriber := range m.Matched {
		r.matched[subscriber] = true
	}
	onward, progress := r.step, false
	for _, visit := range m.Visits {
		// An answer may overtake the one that names its state.
		state, _ := r.expect(visit.State)
		switch {
		case m.Decided && state.undecided:
			state.undecided = false
			r.undecided--
		case !m.Decided && !state.answered:
			onward.States = append(onward.States, r.noteAnswer(state, visit, m.Holder)...)
		default:
			continue
		}
		progress = true
	}
	if !progress {
		return
	}
	r.candidates = append(r.candidates, m.Candidates...)
	switch {
	case r.owing == 0 && r.undecided == 0:
		delete(c.outbox.runs, m.Publication.Number)
		c.decideCandidates(r)
	case r.owing == 0 && !r.sentBody:
		r.retry.failures = 0
		c.askAgain(r)
	default:
		r.retry.restart(c.now, 0)
		if r.sentBody {
			r.retry.restart(c.now, len(r.body))
		}
		if r.step.Iterative {
			c.route(&onward)
		}
	}
}

// noteAnswer returns the states that the answer is the first to name.
func (r *run) noteAnswer(state *stateProgress, visit wire.Visit, holder ring.ID) (next []string) {
	state.answered, state.undecided = true, visit.NeedsBody
	if r.owing--; visit.NeedsBody {
		r.undecided++
	}
	r.trace = append(r.trace, Visit{automaton.Display(visit.State), holder, int(visit.Subscriptions)})
	for _, suffix := range visit.Next {
		if following, isNew := r.expect(visit.State + suffix); isNew {
			next = append(next, following.name)
		}
	}
	return next
}

// decideCandidates evaluates the queries that holders returned, but for those that would add nobody.
func (c *Core) decideCandidates(r *run) {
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
		for _, i := range slices.Concat(result.Matched, result.OverBudget) {
			for _, subscriber := range open[i].Subscribers {
				r.matched[subscriber] = true
			}
		}
		r.then(r)
	})
}

func (c *Core) tickRuns() {
	if len(c.outbox.queue) > 0 {
		c.stir()
	}
	if len(c.outbox.runs) == 0 || !c.inRing() {
		return
	}
	for _, number := range slices.Sorted(maps.Keys(c.outbox.runs)) {
		if r := c.outbox.runs[number]; r != nil && r.retry.expired(c.now) {
			c.askAgain(r)
		}
	}
}

// hurryPublishes follows a goodbye: what the peer had taken on has gone with it.
func (c *Core) hurryPublishes() {
	soon := func(r *retry, bytes int) { r.at = min(r.at, c.now+TickInterval+transferTime(bytes)) }
	for _, r := range c.outbox.runs {
		soon(&r.retry, len(r.body))
	}
	for _, l := range c.delivering.lanes {
		soon(&l.retry, l.sentBytes)
	}
}
