package match

import (
	"slices"

	"example.com/pathcast/peer/internal/automaton"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A document's words are read only once a word state is named, so a network
// without keyword subscriptions pays nothing for them.
type documentWords struct {
	asked, read bool
	byState     map[string]automaton.WordHashes // empty if there are too many: every query is then a candidate
}

// step sends the steps for some states. Only the publisher can send those of
// word states, each of which gets its share of the words and no outline.
func (m *Matcher) step(w *walk, states []string) {
	byOutline, byWords := w.step, w.step
	byWords.Outline = nil
	for _, state := range states {
		switch {
		case !automaton.IsWordState(state):
			byOutline.States = append(byOutline.States, state)
		case w.words.read || w.step.Survey:
			byWords.States, byWords.Words = append(byWords.States, state), append(byWords.Words, w.words.byState[state])
		case !w.words.asked:
			m.readWords(w)
		}
	}
	m.records.Ask(&byOutline)
	m.records.Ask(&byWords)
}

func (m *Matcher) readWords(w *walk) {
	w.words.asked = true
	m.t.Run(job.Job{Kind: job.ReadWords, Envelope: wire.Envelope{Body: w.body}}, func(result job.Result) {
		if m.walks[w.step.Publication.Number] != w || len(w.undecided) > 0 {
			return // a crowded holder has ended the walk
		}
		w.words.read, w.words.byState = true, result.Words
		for _, state := range onlyWordStates(w.unanswered()) {
			if result.Problem == nil && len(result.Words[state]) == 0 {
				w.states[state].answered = true
				w.owing--
			}
		}
		m.goOn(w, onlyWordStates(w.unanswered()))
	})
}

func onlyWordStates(states []string) []string {
	return slices.DeleteFunc(states, func(state string) bool { return !automaton.IsWordState(state) })
}

// A wordIndex is the subscriptions at a word state. It is made for the first step after a change.
type wordIndex struct {
	subscriptions uint32
	byWord        map[automaton.WordHash][]*wire.Subscription
}

func (m *Matcher) wordIndexAt(key ring.ID) *wordIndex {
	if index := m.byWord[key]; index != nil {
		return index
	}
	index := &wordIndex{byWord: map[automaton.WordHash][]*wire.Subscription{}}
	for _, held := range m.records.At(key) {
		if s := held.Subscription; s != nil {
			index.subscriptions++
			for word := range automaton.EachWord(s.Words) {
				index.byWord[word] = append(index.byWord[word], s)
			}
		}
	}
	if index.subscriptions > 0 { // so steps for made-up states leave nothing behind
		m.byWord[key] = index
	}
	return index
}

// visitByWords finds the queries that have one of a document's words.
func (m *Matcher) visitByWords(state string, words automaton.WordHashes, answer *stepAnswer) {
	m.steps++
	index, found := m.wordIndexAt(wire.StateKey(state)), map[*wire.Subscription]bool{}
	for word := range automaton.EachWord(words) {
		for _, s := range index.byWord[word] {
			if !found[s] {
				found[s] = true
				answer.addCandidate(s)
			}
		}
	}
	answer.Visits = append(answer.Visits, wire.Visit{State: state, Subscriptions: index.subscriptions, NeedsBody: len(found) > 0})
}
