package core

import (
	"cmp"
	"fmt"
	"time"

	"example.com/pathcast/internal/sorting"
	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/core/overlay"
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
	StorageStalled         // a write does not end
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
	// The documents that it keeps, their bytes, and the time of the oldest.
	History                      int
	HistoryBytes, HistorySinceMS int64
	Trouble                      Trouble
	Detail                       string
}

// Status returns the peer's condition.
func (c *Core) Status() Status {
	standing := c.overlay.Standing()
	status := Status{
		Alone: c.overlay.Alone(), Unanswered: standing.Unanswered, Met: c.overlay.Met(), Hub: standing.Hub,
		Neighbours: len(c.overlay.Neighbours()), Pending: c.post.Pending(),
	}
	status.Records, status.RecordBytes = c.replica.Held()
	status.History, status.HistoryBytes, status.HistorySinceMS = c.history.Held()
	status.Trouble, status.Detail = c.trouble(standing)
	for _, p := range c.mesh.Contacts() {
		if p.Direct() {
			status.Links++
		}
	}
	switch {
	case c.overlay.InRing():
		status.State = Connected
	case standing.Out || standing.Refusal != nil || standing.HubFailed && status.Links == 0:
		status.State = Offline
	}
	return status
}

func (c *Core) trouble(standing overlay.Standing) (Trouble, string) {
	const versions = "the network speaks protocol version %d, and this peer speaks %d"
	switch _, failure := c.turn.WriteFailure(); {
	case failure != nil:
		return StorageFailed, failure.Error()
	case c.turn.WriteStalled() >= stallPatience:
		return StorageStalled, ""
	case standing.Blocked:
		return Unreachable, ""
	case standing.Refusal == nil:
		return None, ""
	case standing.Refusal.Version > wire.Version:
		return NewerVersion, fmt.Sprintf(versions, standing.Refusal.Version, wire.Version)
	case standing.Refusal.Version < wire.Version:
		return OlderVersion, fmt.Sprintf(versions, standing.Refusal.Version, wire.Version)
	}
	return OtherLookAhead, fmt.Sprintf("the network's look-ahead is %d, and this peer's is %d", standing.Refusal.LookAhead, c.config.LookAhead)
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
func (c *Core) Counters() Counters {
	traffic, routed := c.mesh.Counters(), c.overlay.Counters()
	return Counters{
		MessagesSent: traffic.MessagesSent, MessagesReceived: traffic.MessagesReceived,
		BytesSent: traffic.BytesSent, BytesReceived: traffic.BytesReceived,
		Routed: routed.Routed, Hops: routed.Hops, MultiHop: routed.MultiHop,
		Steps: c.match.Steps(), Recalls: c.replica.Recalls(),
	}
}

// WallMS returns the network's time of day.
func (c *Core) WallMS() int64 { return c.turn.WallMS() }

// Vouched returns the keys that this peer would serve now.
func (c *Core) Vouched() ring.Arcs { return c.replica.Vouched() }

// Outbox returns the pending publications, in order.
func (c *Core) Outbox() []Pending { return c.post.Outbox() }

// Subscription returns one subscription.
func (c *Core) Subscription(id SubscriptionID) (Subscription, bool) { return c.match.Subscription(id) }

// Subscriptions returns all subscriptions, oldest first.
func (c *Core) Subscriptions() []Subscription { return c.match.Subscriptions() }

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

// View returns the peer's place in the network.
func (c *Core) View() View {
	view := View{Fragments: c.match.Fragments()}
	for _, n := range c.overlay.Neighbours() {
		view.Leaves = append(view.Leaves, c.describe(n.Contact))
	}
	for _, p := range c.overlay.Table() {
		view.Table = append(view.Table, c.describe(p))
	}
	sorting.Stable(view.Table, func(a, b Contact) int { return cmp.Or(a.Row-b.Row, a.Digit-b.Digit) })
	return view
}

func (c *Core) describe(p *mesh.Contact) Contact {
	slot := c.config.Geometry.Slot(c.ID(), p.ID)
	described := Contact{ID: p.ID, Row: slot.Row, Digit: slot.Column, Direct: p.Direct()}
	if p.Direct() {
		described.RoundTrip = p.Link.RoundTrip
	}
	return described
}
