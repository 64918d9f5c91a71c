package match

import (
	"slices"
	"strings"

	"example.com/pathcast/peer/internal/automaton"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// stateBytes is about what a state costs a publish, with its share of the messages.
	stateBytes = 150
	// fewStates are always visited, so that a receipt can show the way that its document took.
	fewStates = 64
)

// OnStep runs states that this peer answers for. A step reads and changes
// nothing but the message, so it is safe to repeat at any holder.
func (m *Matcher) OnStep(step *wire.Step) {
	outline, err := automaton.DecodeOutline(step.Outline)
	if err != nil {
		return
	}
	answer := stepAnswer{Stepped: &wire.Stepped{Publication: step.Publication, Holder: m.t.ID()}, bodySize: int(step.BodySize)}
	onward, room := *step, m.crowd(int(step.BodySize))
	onward.States, onward.Words = nil, nil
	for i, states := 0, slices.Clone(step.States); i < len(states); i++ {
		if words := step.WordsOf(i); words != nil {
			m.visitByWords(states[i], words, &answer)
			continue
		}
		visit := m.visit(states[i], outline, step.Survey, &answer)
		if room -= len(visit.Next); room < 0 && !step.Survey {
			m.ring.Route(&wire.Stepped{Publication: step.Publication, Holder: m.t.ID(), Visits: []wire.Visit{{State: visit.State}}, Crowded: true})
			return
		}
		for _, suffix := range visit.Next {
			switch next := visit.State + suffix; {
			case step.Iterative, automaton.IsWordState(next):
			case !step.Survey && m.records.Answers(wire.StateKey(next)):
				states = append(states, next)
			default:
				onward.States = append(onward.States, next)
			}
		}
	}
	m.ring.Route(answer.finish())
	m.records.Ask(&onward)
}

// crowd returns the number of states that cost more to visit than it costs to
// send the document to one holder of each part of the ring. That happens only
// where few peers share many queries.
func (m *Matcher) crowd(bodySize int) int {
	holders := 1 / max(m.records.Claim().Fraction(), 1e-6)
	return max(fewStates, int(min(holders*float64(bodySize)/stateBytes, maxStates)))
}

func (m *Matcher) visit(state string, outline *automaton.Outline, survey bool, answer *stepAnswer) wire.Visit {
	m.steps++
	visit := wire.Visit{State: state}
	for _, held := range m.records.At(wire.StateKey(state)) {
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
