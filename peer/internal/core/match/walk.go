package match

import (
	"maps"
	"slices"

	"example.com/pathcast/peer/internal/automaton"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// maxStates bounds what holders can make a publisher keep track of.
const maxStates = 1 << 21

// A Result is what the ring says of a document.
type Result struct {
	Subscribers []ring.ID // in order
	Alone       bool      // for some of the time there was nobody else to ask
	Trace       []Visit
}

// A Visit is one state of the automaton, as the peer that holds it answered.
type Visit struct {
	State         string // as an XPath; "/" is the start state
	Holder        ring.ID
	Subscriptions int
	Crowded       bool // so many states followed that the walk ended here
}

// SurveyID names a call of Survey.
type SurveyID uint64

// A walk is the publisher's side of matching. First the outline visits the
// automaton. Every answer names the states that follow, so the publisher always
// knows which still owe one, whoever sent their steps. Then the document goes to
// the holders that asked for it (decide.go).
type walk struct {
	step  wire.Step // all but its states
	body  []byte
	meta  []wire.Pair
	words documentWords
	then  func(Result)
	retry turn.Retry

	states    map[string]*stateProgress
	order     []*stateProgress // as they became known
	owing     int
	needBody  []ring.ID // keys
	undecided ring.Arcs // empty until all states have answered

	matched    map[ring.ID]bool
	candidates []wire.Candidate
	trace      []Visit
	alone      bool
}

type stateProgress struct {
	name     string
	answered bool
}

// Match finds the subscribers of a document, and keeps asking until it has.
func (m *Matcher) Match(document *wire.Outgoing, then func(Result)) {
	id := wire.PublicationID{Publisher: m.t.ID(), Number: document.Envelope.Number}
	m.startWalk(wire.Step{Publication: id, Outline: document.Outline, Iterative: document.Iterative}, &document.Envelope, then)
}

// Survey walks the whole automaton. Surveyed follows.
func (m *Matcher) Survey() SurveyID {
	number := m.t.NewNumber()
	m.startWalk(wire.Step{Publication: wire.PublicationID{Publisher: m.t.ID(), Number: number}, Survey: true}, new(wire.Envelope), func(r Result) {
		m.t.Emit(Surveyed{SurveyID(number), r.Trace})
	})
	return SurveyID(number)
}

func (m *Matcher) startWalk(step wire.Step, document *wire.Envelope, then func(Result)) {
	step.BodySize = uint32(len(document.Body))
	w := &walk{step: step, body: document.Body, meta: document.Meta(), then: then, states: map[string]*stateProgress{}, matched: map[ring.ID]bool{}}
	m.walks[step.Publication.Number] = w
	w.expect(automaton.Start)
	m.askAgain(w)
}

// expect notes that a state owes an answer, and reports whether that is news.
func (w *walk) expect(name string) (state *stateProgress, isNew bool) {
	if state = w.states[name]; state != nil {
		return state, false
	}
	state = &stateProgress{name: name}
	w.states[name] = state
	w.order = append(w.order, state)
	w.owing++
	return state, true
}

// askAgain sends what is owed an answer.
func (m *Matcher) askAgain(w *walk) {
	if len(w.undecided) > 0 {
		w.retry.Start(m.t.Now(), len(w.body))
		m.records.Ask(&wire.Decide{Publication: w.step.Publication, Arcs: w.undecided, Body: w.body, Meta: w.meta})
		return
	}
	w.retry.Start(m.t.Now(), 0)
	m.step(w, w.unanswered())
}

func (w *walk) unanswered() (states []string) {
	for _, state := range w.order {
		if !state.answered {
			states = append(states, state.name)
		}
	}
	return states
}

// OnStepped takes a holder's answer for some states.
func (m *Matcher) OnStepped(answer *wire.Stepped) {
	w := m.walks[answer.Publication.Number]
	if w == nil || len(w.undecided) > 0 || len(w.states) > maxStates {
		return
	}
	var onward []string
	progress := false
	for _, visit := range answer.Visits {
		// An answer may overtake the one that names its state.
		if state, _ := w.expect(visit.State); !state.answered {
			onward, progress = append(onward, w.noteAnswer(state, visit, answer.Holder)...), true
		}
	}
	if !progress && !answer.Crowded {
		return
	}
	w.note(answer.Matched, m.ring.Alone())
	w.candidates = append(w.candidates, answer.Candidates...)
	switch {
	case answer.Crowded && !w.step.Survey:
		w.candidates = nil
		if progress {
			w.trace[len(w.trace)-1].Crowded = true
		}
		m.decideIn(w, ring.Whole())
	case w.step.Iterative:
		m.goOn(w, onward)
	default:
		m.goOn(w, onlyWordStates(onward)) // the holder has sent the others
	}
}

// goOn sends the steps for new states, or ends the walk if none owes an answer.
func (m *Matcher) goOn(w *walk, states []string) {
	if w.owing == 0 {
		m.decideIn(w, ring.Points(w.needBody))
		return
	}
	w.retry.Restart(m.t.Now(), 0)
	m.step(w, states)
}

func (w *walk) note(matched []ring.ID, alone bool) {
	w.alone = w.alone || alone
	for _, subscriber := range matched {
		w.matched[subscriber] = true
	}
}

// noteAnswer returns the states that the answer is the first to name.
func (w *walk) noteAnswer(state *stateProgress, visit wire.Visit, holder ring.ID) (next []string) {
	state.answered = true
	if w.owing--; visit.NeedsBody {
		w.needBody = append(w.needBody, wire.StateKey(visit.State))
	}
	w.trace = append(w.trace, Visit{automaton.Display(visit.State), holder, int(visit.Subscriptions), false})
	for _, suffix := range visit.Next {
		if following, isNew := w.expect(visit.State + suffix); isNew {
			next = append(next, following.name)
		}
	}
	return next
}

// decideIn sends the document only now, so that one message takes it to all that need it.
func (m *Matcher) decideIn(w *walk, undecided ring.Arcs) {
	if w.undecided, w.retry = undecided, (turn.Retry{}); len(undecided) > 0 {
		m.askAgain(w)
	} else {
		m.finish(w)
	}
}

func (m *Matcher) tickWalks() {
	if len(m.walks) == 0 || !m.ring.InRing() {
		return
	}
	for _, number := range slices.Sorted(maps.Keys(m.walks)) {
		if w := m.walks[number]; w != nil && w.retry.Expired(m.t.Now()) {
			m.askAgain(w)
		}
	}
}
