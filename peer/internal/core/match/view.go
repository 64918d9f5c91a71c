package match

import (
	"example.com/pathcast/peer/internal/automaton"
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A Fragment is what a peer holds at one state's key.
type Fragment struct {
	State         string
	Next          []string
	Subscriptions int
}

// Fragments returns this peer's part of the automaton, for people to look at.
func (m *Matcher) Fragments() (fragments []Fragment) {
	var key ring.ID
	for held := range m.records.All() {
		if held.Subscription == nil && held.Kind != wire.TransitionRecord {
			continue
		}
		if fragments == nil || held.Key != key {
			key, fragments = held.Key, append(fragments, Fragment{State: m.stateAt(held)})
		}
		if fragment := &fragments[len(fragments)-1]; held.Subscription != nil {
			fragment.Subscriptions++
		} else {
			fragment.Next = append(fragment.Next, held.Next)
		}
	}
	return fragments
}

// stateAt finds the name behind a key from one of its records: the state lies
// on the way to a transition's end, or is one at which a subscription is stored.
func (m *Matcher) stateAt(held *records.Held) string {
	names := automaton.Ancestors(held.Next)
	if s := held.Subscription; s != nil {
		planned, _ := m.plan(s.Query) // a malformed query has no ways
		for _, way := range planned.ways {
			names = append(names, way.Stations...)
		}
	}
	for _, name := range names {
		if wire.StateKey(name) == held.Key {
			return automaton.Display(name)
		}
	}
	return held.Key.String()
}
