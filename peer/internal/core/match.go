package core

import (
	"maps"
	"slices"

	"example.com/pathcast/peer/internal/automaton"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// maxStates bounds what holders can make a publisher keep track of.
const maxStates = 1 << 21

// A run is the publisher's side of matching. First the outline walks the
// automaton. Every answer names the states that follow, so the publisher always
// knows which still owe one, whoever sent their steps. Then the document goes to
// the holders that asked for it (decide.go).
type run struct {
	step  wire.Step // all but its states
	body  []byte
	then  func(*run)
	retry retry

	states    map[string]*stateProgress
	order     []*stateProgress // as they became known
	owing     int
	needBody  []ring.ID // keys
	undecided ring.Arcs // empty until the walk has ended

	matched    map[ring.ID]bool
	candidates []wire.Candidate
	trace      []Visit
	alone      bool
}

type stateProgress struct {
	name     string
	answered bool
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

// askAgain sends what is owed an answer.
func (c *Core) askAgain(r *run) {
	if len(r.undecided) > 0 {
		r.retry.start(c.now, len(r.body))
		c.route(&wire.Decide{Publication: r.step.Publication, Arcs: r.undecided, Body: r.body})
		return
	}
	step := r.step
	for _, state := range r.order {
		if !state.answered {
			step.States = append(step.States, state.name)
		}
	}
	r.retry.start(c.now, 0)
	c.route(&step)
}

func (c *Core) onStepped(m *wire.Stepped) {
	r := c.outbox.runs[m.Publication.Number]
	if r == nil || len(r.undecided) > 0 || len(r.states) > maxStates {
		return
	}
	onward, progress := r.step, false
	for _, visit := range m.Visits {
		// An answer may overtake the one that names its state.
		if state, _ := r.expect(visit.State); !state.answered {
			onward.States, progress = append(onward.States, r.noteAnswer(state, visit, m.Holder)...), true
		}
	}
	if !progress && !m.Crowded {
		return
	}
	r.note(m.Matched, c.joining.alone)
	r.candidates = append(r.candidates, m.Candidates...)
	switch {
	case m.Crowded && !r.step.Survey:
		r.candidates = nil
		c.endWalk(r, ring.Whole())
	case r.owing == 0:
		c.endWalk(r, ring.Points(r.needBody))
	default:
		r.retry.restart(c.now, 0)
		if r.step.Iterative {
			c.route(&onward)
		}
	}
}

func (r *run) note(matched []ring.ID, alone bool) {
	r.alone = r.alone || alone
	for _, subscriber := range matched {
		r.matched[subscriber] = true
	}
}

// noteAnswer returns the states that the answer is the first to name.
func (r *run) noteAnswer(state *stateProgress, visit wire.Visit, holder ring.ID) (next []string) {
	state.answered = true
	if r.owing--; visit.NeedsBody {
		r.needBody = append(r.needBody, wire.StateKey(visit.State))
	}
	r.trace = append(r.trace, Visit{automaton.Display(visit.State), holder, int(visit.Subscriptions)})
	for _, suffix := range visit.Next {
		if following, isNew := r.expect(visit.State + suffix); isNew {
			next = append(next, following.name)
		}
	}
	return next
}

// endWalk sends the document only now, so that one message takes it to all that need it.
func (c *Core) endWalk(r *run, undecided ring.Arcs) {
	if r.undecided, r.retry = undecided, (retry{}); len(undecided) > 0 {
		c.askAgain(r)
	} else {
		c.finishRun(r)
	}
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
