package core

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/automaton"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// State says whether a peer is in a ring.
type State int

// The states.
const (
	Joining   State = iota
	Connected       // to its neighbours, or alone
	Offline         // it has no way to join, for now
)

// Trouble is why a peer is not with the others.
type Trouble int

// The kinds of trouble.
const (
	None           Trouble = iota
	Unreachable            // there are members, but no link to them opens
	NewerVersion           // the network's protocol is newer than this peer's
	OlderVersion           // it is older
	OtherLookAhead         // the network has another look-ahead
	StorageFailed          // writes fail
)

// Status is a peer's condition.
type Status struct {
	State       State
	Alone       bool
	Unanswered  bool // it is alone although the server names others
	Met         bool // it has met a member that is no guest, or is a subscriber itself
	Hub         bool // the server can be reached
	Links       int
	Neighbours  int
	Pending     int // publications
	Records     int
	RecordBytes int
	Trouble     Trouble
	Detail      string
}

// Status returns the peer's condition.
func (c *Core) Status() Status {
	j := &c.joining
	status := Status{
		Alone: j.alone, Unanswered: j.alone && j.listed, Met: c.met(), Hub: j.hub, Neighbours: len(c.leaves.members), Pending: len(c.outbox.queue),
		Records: c.holding.store.Len(), RecordBytes: c.holding.store.Size(), Trouble: j.trouble, Detail: j.detail,
	}
	for _, p := range c.links.ordered {
		if p.direct() {
			status.Links++
		}
	}
	switch {
	case c.inRing():
		status.State = Connected
	case j.out || j.trouble != None || j.hubFailed && status.Links == 0:
		status.State = Offline
	}
	if c.blocked() {
		status.Trouble = Unreachable
	}
	if c.disk.failure != nil {
		status.Trouble, status.Detail = StorageFailed, c.disk.failure.Error()
	}
	return status
}

// Counters add up what a peer has done since it started.
type Counters struct {
	MessagesSent, MessagesReceived uint64
	BytesSent, BytesReceived       uint64
	// Routed counts the messages from other peers that ended here, Hops their
	// hops, and MultiHop those that took more than one.
	Routed, Hops, MultiHop uint64
	Steps                  uint64 // states of the automaton that it ran
	Recalls                uint64
}

// Counters returns the peer's counters.
func (c *Core) Counters() Counters { return c.counters }

// A View is a peer's place in the network, for people to look at.
type View struct {
	Leaves    []Contact // clockwise from the peer
	Table     []Contact
	Fragments []Fragment
}

// A Contact is an entry of the leaf set or the routing table.
type Contact struct {
	ID         ring.ID
	Row, Digit int
	Direct     bool // and not through a third peer
	RoundTrip  time.Duration
}

// A Fragment is what a peer holds at one state's key.
type Fragment struct {
	State         string
	Next          []string
	Subscriptions int
}

// View returns the peer's place in the network.
func (c *Core) View() (view View) {
	for _, p := range c.leaves.members {
		view.Leaves = append(view.Leaves, c.describe(p))
	}
	for _, p := range c.tableEntries() {
		view.Table = append(view.Table, c.describe(p))
	}
	slices.SortFunc(view.Table, func(a, b Contact) int { return (a.Row-b.Row)*16 + a.Digit - b.Digit })
	var key ring.ID
	var fragment *Fragment
	for held := range c.holding.store.In(ring.Whole()) {
		if held.Subscription == nil && held.Kind != wire.TransitionRecord {
			continue
		}
		if fragment == nil || held.Key != key {
			view.Fragments = append(view.Fragments, Fragment{State: c.stateAt(held.Key, held.Next, held.Subscription)})
			key, fragment = held.Key, &view.Fragments[len(view.Fragments)-1]
		}
		if held.Subscription != nil {
			fragment.Subscriptions++
		} else {
			fragment.Next = append(fragment.Next, held.Next)
		}
	}
	return view
}

func (c *Core) describe(p *contact) Contact {
	s := c.slotFor(p.id)
	described := Contact{ID: p.id, Row: s.row, Digit: s.digit, Direct: p.direct()}
	if p.direct() {
		described.RoundTrip = p.link.roundTrip
	}
	return described
}

// stateAt finds the name behind a key from one of its records: the state lies
// on the way to a transition's end, or is the last of a subscription's trigger.
func (c *Core) stateAt(key ring.ID, next string, s *wire.Subscription) string {
	names := automaton.Ancestors(next)
	if s != nil {
		if planned, err := c.planSubscription(s.Query); err == nil {
			names = slices.Concat(planned.stations...)
		}
	}
	for _, name := range names {
		if wire.StateKey(name) == key {
			return automaton.Display(name)
		}
	}
	return key.String()
}
