// Package mesh gets a message to a peer that this one knows of: on a link, or
// else relayed by others. The layers above work the same either way, so
// neighbours can talk before their link opens, and when it never does.
//
// It opens the links that it is told to, finds out when one has stopped working,
// and has each hop of a routed message acknowledged. It knows nothing of the ring.
package mesh

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// DoubtAfter this much silence, a way to a peer no longer counts as working.
	DoubtAfter = 4500 * time.Millisecond
	// DropAfter this much silence, the peer itself is given up.
	DropAfter = 10 * time.Second
	// MaxContacts bounds the peers that are known at once.
	MaxContacts = 512
	// A contact with no link and no role is remembered for contactIdle or, to keep
	// room for those that matter, for crowdedIdle.
	contactIdle = 30 * time.Second
	crowdedIdle = 5 * time.Second
)

// Presence is how far this peer takes part.
type Presence int

// The kinds of presence.
const (
	Seeking Presence = iota // it listens, but others must not route through it
	InRing
	Out // it keeps its links, and ignores what comes on them
)

// A Role is what a contact is to the layer above.
type Role int

// The roles. A contact that has one is never forgotten.
const (
	Stranger  Role = iota
	Candidate      // it is being asked to be a neighbour
	Neighbour      // it may be used by relay too
)

// A Contact is a peer that this one knows of.
type Contact struct {
	ID ring.ID

	// The layer above may change these.
	Role   Role
	Route  []ring.ID // the peers in between, nearest first
	Joined bool      // it says that it is in a ring

	// Only the mesh changes these.
	Link         *Link // open
	Opening      *Link // being signalled
	HeardAt      time.Duration
	RelayedUntil time.Duration // how long Route counts as working
	BannedUntil  time.Duration
	DialAfter    time.Duration

	usedAt   time.Duration
	dialWait time.Duration
	hops     hops
}

// Direct reports whether there is a link that is known to work.
func (p *Contact) Direct() bool { return p.Link != nil && !p.Link.Doubted }

// Usable reports whether messages may be routed to the contact.
func (p *Contact) Usable(now time.Duration) bool {
	if p.Direct() {
		return p.Joined
	}
	return p.Role == Neighbour && now < p.RelayedUntil
}

// RouteBehind returns a route to a peer that p has named.
func (p *Contact) RouteBehind() []ring.ID {
	if p.Direct() {
		return []ring.ID{p.ID}
	}
	return append(slices.Clone(p.Route[:min(len(p.Route), wire.MaxRoute-1)]), p.ID)
}

// Counters add up the traffic on all links.
type Counters struct {
	MessagesSent, MessagesReceived uint64
	BytesSent, BytesReceived       uint64
}

// A Mesh is one peer's contacts and links.
type Mesh struct {
	t         *turn.Turn
	lookAhead uint8 // peers with another do not link
	presence  Presence
	counters  Counters

	contacts map[ring.ID]*Contact
	ordered  []*Contact // the same, oldest first
	links    map[LinkID]*Link
	lastLink LinkID
	filling  []*Link // those with a frame under way
}

// New returns a mesh that knows nobody.
func New(t *turn.Turn, lookAhead int) *Mesh {
	return &Mesh{t: t, lookAhead: uint8(lookAhead), contacts: map[ring.ID]*Contact{}, links: map[LinkID]*Link{}}
}

// SetPresence changes what pings say of this peer. Going Out drops the hops that are under way.
func (m *Mesh) SetPresence(presence Presence) {
	if m.presence = presence; presence == Out {
		for _, p := range m.ordered {
			p.hops = hops{}
		}
	}
}

// Counters returns the traffic so far.
func (m *Mesh) Counters() Counters { return m.counters }

// Contacts returns all contacts, oldest first. The caller must not change the slice.
func (m *Mesh) Contacts() []*Contact { return m.ordered }

// Find returns the contact for an id, or nil.
func (m *Mesh) Find(id ring.ID) *Contact { return m.contacts[id] }

// Contact is Find, but makes the contact if there is room.
func (m *Mesh) Contact(id ring.ID) *Contact {
	p := m.contacts[id]
	if p == nil {
		if id == m.t.ID() || len(m.ordered) >= MaxContacts {
			return nil
		}
		p = &Contact{ID: id}
		m.contacts[id] = p
		m.ordered = append(m.ordered, p)
	}
	p.usedAt = m.t.Now()
	return p
}

// Tick runs the timers of links, hops and contacts.
func (m *Mesh) Tick() {
	for _, p := range m.ordered {
		m.tickLinks(p)
		m.tickHops(p)
	}
	m.forgetIdleContacts()
}

func (m *Mesh) forgetIdleContacts() {
	memory := contactIdle
	if len(m.ordered) > MaxContacts/2 {
		memory = crowdedIdle
	}
	m.ordered = slices.DeleteFunc(m.ordered, func(p *Contact) bool {
		idle := p.Link == nil && p.Opening == nil && p.Role == Stranger && m.t.Now() > max(p.usedAt+memory, p.DialAfter)
		if idle {
			delete(m.contacts, p.ID)
		}
		return idle
	})
}

// Forgive stops the clocks that blame others, for a silence that was this peer's own.
func (m *Mesh) Forgive(pause time.Duration) {
	for _, p := range m.ordered {
		p.HeardAt += pause
		p.RelayedUntil += pause
		for _, l := range []*Link{p.Link, p.Opening} {
			if l != nil {
				l.HeardAt, l.doubtedAt, l.Since = l.HeardAt+pause, l.doubtedAt+pause, l.Since+pause
			}
		}
		for i := range p.hops.unacked {
			p.hops.unacked[i].due += pause
			p.hops.unacked[i].dueInTurn += pause
		}
	}
}
