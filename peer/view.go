package peer

import (
	"context"
	"time"

	"example.com/pathcast/peer/internal/core"
)

// A View is what a peer knows of the ring, and holds of the automaton.
type View struct {
	Leaves    []Contact // its neighbours
	Table     []Contact // its routing table
	Fragments []Fragment
}

// A Contact is another member.
type Contact struct {
	ID         string
	Row, Digit int  // its place in the routing table
	Direct     bool // a link leads straight to it
	RoundTrip  time.Duration
}

// A Fragment is a part of the automaton. States are written as XPath, and "/" is the start.
type Fragment struct {
	State         string   // its root
	Next          []string // the states that it leads to
	Subscriptions int      // stored at its root
}

// A Visit is a state of the automaton, as the member that holds it answered.
type Visit struct {
	State         string
	Holder        string
	Subscriptions int
	Crowded       bool // so many states followed that the whole ring decided the document instead
}

// View returns the peer's view.
func (p *Peer) View() View {
	p.mu.Lock()
	defer p.mu.Unlock()
	contact := func(c core.Contact) Contact {
		return Contact{ID: c.ID.String(), Row: c.Row, Digit: c.Digit, Direct: c.Direct, RoundTrip: c.RoundTrip}
	}
	v := p.core.View()
	return View{
		Leaves:    convert(v.Leaves, contact),
		Table:     convert(v.Table, contact),
		Fragments: convert(v.Fragments, func(f core.Fragment) Fragment { return Fragment(f) }),
	}
}

// Survey walks the network's automaton, and returns each state that has a key
// of its own: the roots of fragments, and the states with subscriptions.
func (p *Peer) Survey(ctx context.Context) ([]Visit, error) {
	s := &survey{done: make(chan struct{})}
	p.input(func() { p.surveys[p.core.Survey()] = s })
	if err := p.wait(ctx, s.done); err != nil {
		return nil, waitingFor("the holders of the automaton", err)
	}
	return s.states, nil
}

type survey struct {
	states []Visit
	done   chan struct{}
}

func (p *Peer) surveyed(o core.Surveyed) {
	if s := p.surveys[o.Survey]; s != nil {
		delete(p.surveys, o.Survey)
		s.states = convert(o.States, newVisit)
		close(s.done)
	}
}

func newVisit(v core.Visit) Visit {
	return Visit{State: v.State, Holder: v.Holder.String(), Subscriptions: v.Subscriptions, Crowded: v.Crowded}
}

func convert[From, To any](from []From, each func(From) To) []To {
	to := make([]To, len(from))
	for i, item := range from {
		to[i] = each(item)
	}
	return to
}
