// Package overlay makes a ring of a mesh. It finds this peer's neighbours and
// keeps track of them, and takes a message to the peer nearest to its key, or to
// all peers. Which long links there are, and which of them leads to a key, is up
// to a [Geometry].
//
// It also carries what neighbours claim and vouch for, since it alone knows
// whether two of them have been neighbours without a break. The layer above
// gives those words their meaning.
package overlay

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// Mesh is the layer below, as [mesh.Mesh] describes it.
type Mesh interface {
	SetPresence(mesh.Presence)
	Contacts() []*mesh.Contact
	Unacked() int
	Passing(func(wire.Routable) bool) bool
	Find(ring.ID) *mesh.Contact
	Contact(ring.ID) *mesh.Contact

	Links() int
	Dial(*mesh.Contact, mesh.Purpose)
	Accept(mesh.Offered)
	Decline(mesh.Offered)
	Release(*mesh.Link)
	HangUp(*mesh.Link)
	Ping(*mesh.Link)
	Doubt(*mesh.Contact)
	LoseTouch(*mesh.Contact)

	Send(*mesh.Contact, wire.Message)
	SendBy(route []ring.ID, to ring.ID, m wire.Message)
	Pass(*mesh.Contact, mesh.Hop)
	TakeBack(*mesh.Contact)
	Detour(mesh.Stranded, *mesh.Contact)
	Reply(mesh.Stranded, wire.Message)
	GiveUp(mesh.Stranded)
}

// Config is what a peer is in the ring.
type Config struct {
	Geometry Geometry
	Guest    bool // it is only here to publish, so its presence proves nothing
}

// AskHub asks the driver for some members from the server. The answer is Introduced.
type AskHub struct{}

// The events of this layer.
type (
	// LeavesChanged says that the neighbours are others, or that one claims other keys.
	LeavesChanged struct{}
	// SessionEnded says that a peer was dropped, or has dropped this one in between.
	SessionEnded struct {
		Peer ring.ID
		// Neighbour says that it was one, and Near that a candidate would have been a near one.
		Neighbour, Near bool
	}
	// Counted says that a neighbour still counted this peer at some time.
	Counted struct{ At time.Duration }
	// Interrupted says that a ring may have gone on without this peer.
	Interrupted struct{}
	// Rejoined says that this peer is among others who may never have heard of it.
	Rejoined struct{}
	// FoundAlone says that there is nobody else.
	FoundAlone struct{}
	// SaidGoodbye says that a peer has left, with whatever it had taken on.
	SaidGoodbye struct{}
	// Passing is a message that waits for Forward.
	Passing struct{ Packet }
	// Arrived is a message that can get no nearer to its keys. It waits for Served.
	Arrived struct{ Packet }
	// Recalled asks this peer for its part of another's Recall. It waits for Contributed.
	Recalled struct {
		Origin ring.ID
		Arcs   ring.Arcs
		sweep  *sweep
	}
	// RecallEnded says that every reachable peer has contributed to this one's Recall.
	RecallEnded struct{ Number uint64 }
)

// An Overlay is one peer's part of the ring.
type Overlay struct {
	*router
	*sweeper

	t      *turn.Turn
	mesh   Mesh
	config Config
	leaves *leafSet
	table  *table

	announcing announcing
	joining    joining
	merging    merging
	rumours    wire.Rumours
	subscriber bool
	visiting   bool
	nextRepair time.Duration
}

// New returns the overlay of a peer that has yet to hear from the server.
func New(t *turn.Turn, below Mesh, config Config) *Overlay {
	leaves := newLeafSet(t.ID())
	r := &router{t: t, mesh: below, leaves: leaves, geometry: config.Geometry}
	return &Overlay{
		router: r, sweeper: &sweeper{t: t, mesh: below, leaves: leaves},
		t: t, mesh: below, config: config, leaves: leaves, visiting: config.Guest,
		table: &table{router: r, slots: map[Slot]*slotState{}, stale: true},
	}
}

// InRing reports whether this peer has neighbours, or knows that it is alone.
func (o *Overlay) InRing() bool { return o.leaves.inRing() }

// Alone reports whether there is reason to think that nobody else can be reached.
// A peer with no neighbours that is not alone is still looking for them.
func (o *Overlay) Alone() bool { return o.leaves.alone }

// Neighbours returns the leaf set, clockwise from this peer, so that the ends
// are its nearest. The slice is valid until the next LeavesChanged.
func (o *Overlay) Neighbours() []*Neighbour { return o.leaves.members }

// Span returns the stretch of the ring in which this peer knows everybody.
func (o *Overlay) Span() ring.Arcs { return o.leaves.span }

// AwaitingNear reports whether a candidate that has not been heard yet would be a near neighbour.
func (o *Overlay) AwaitingNear() bool {
	return slices.ContainsFunc(o.leaves.candidates, func(n *Neighbour) bool { return o.leaves.amongNearHolders(n.ID) })
}

// Awaiting reports whether any candidate has not been heard yet.
func (o *Overlay) Awaiting() bool {
	return slices.ContainsFunc(o.leaves.candidates, func(n *Neighbour) bool { return n.serial == 0 })
}

// Tick runs the timers.
func (o *Overlay) Tick() {
	o.tickHeartbeats()
	o.tickLeaves()
	o.tickJoin()
	o.table.tick(o.joining.joinedAt)
	o.tickSweeps()
	o.tickKeepers()
	if len(o.parked) > 0 || o.visiting {
		o.Unpark()
	}
}

// Handle takes an event of the mesh.
func (o *Overlay) Handle(e turn.Event) {
	switch e := e.(type) {
	case mesh.Received:
		o.receive(e.From, e.Message)
	case mesh.Offered:
		o.table.onOffer(e)
	case mesh.Up:
		o.table.stale = o.table.stale || !e.Relayed
		o.Unpark()
	case mesh.Introduced:
		o.seekNeighboursThrough(e.Peer)
	case mesh.Down:
		if n := o.leaves.byID[e.Peer.ID]; n != nil {
			n.nextBeat = o.t.Now()
		}
		o.table.stale = true
	case mesh.Returned:
		o.reroute(e.Hops)
	case mesh.Stranded:
		o.rescue(e)
	case mesh.Banned:
		o.drop(e.Peer, 0)
	case mesh.Blocked:
		o.joining.blockedUntil = o.t.Now() + blockedTime
	case mesh.Incompatible:
		if len(o.leaves.members) == 0 && !o.leaves.alone {
			o.joining.refusal = &e
		}
	}
}

func (o *Overlay) receive(p *mesh.Contact, m wire.Message) {
	switch m := m.(type) {
	case *wire.Announce:
		o.Hear(p, m)
	case *wire.Beat:
		o.onBeat(p, m)
	case *wire.Goodbye:
		o.onGoodbye(p, m)
	case *wire.Release:
		o.table.onRelease(p)
	case *wire.Found:
		if m.Leaves {
			o.considerNamedBy(p, append(m.Peers, p.ID))
		} else {
			o.table.hint(p, m.Peers)
		}
	case *wire.Routed:
		if seek, ok := m.Body.(*wire.Seek); ok && seek.Joining() {
			o.table.shareWith(seek)
		}
		o.t.Raise(Passing{Packet{Hop: mesh.Hop{Body: m.Body, Hops: int(m.Hops)}}})
	case *wire.Sweep:
		o.onSweep(p, m)
	case *wire.Swept:
		o.onSwept(p, m)
	}
}

// Forward sends a packet on towards its keys. The part that ends here has Arrived.
func (o *Overlay) Forward(p Packet) {
	if seek, ok := p.Body.(*wire.Seek); !ok || seek.Joining() || !o.table.onSeek(seek, p.Hops) {
		o.forward(p)
	}
}

// anyContact draws one of the contacts that suit, or nil.
func anyContact(t *turn.Turn, m Mesh, suits func(*mesh.Contact) bool) (chosen *mesh.Contact) {
	count := 0
	for _, p := range m.Contacts() {
		if suits(p) {
			if count++; t.Random().IntN(count) == 0 {
				chosen = p
			}
		}
	}
	return chosen
}

func remove[T comparable](items []T, item T) []T {
	return slices.DeleteFunc(items, func(other T) bool { return other == item })
}
