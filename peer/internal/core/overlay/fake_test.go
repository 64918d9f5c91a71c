package overlay

import (
	"slices"
	"testing"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/core/overlay/pastry"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/core/turn/turntest"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

var self = ring.ID{0x80}

// A fakeMesh has a working link to every contact that a test links, and keeps what is sent.
type fakeMesh struct {
	Mesh     // what a test does not expect panics
	t        *turn.Turn
	contacts []*mesh.Contact
	presence mesh.Presence
	sent     map[ring.ID]*[]any
	dialled  []ring.ID
}

func (m *fakeMesh) SetPresence(p mesh.Presence)           { m.presence = p }
func (m *fakeMesh) Contacts() []*mesh.Contact             { return m.contacts }
func (m *fakeMesh) Unacked() int                          { return 0 }
func (m *fakeMesh) Passing(func(wire.Routable) bool) bool { return false }
func (m *fakeMesh) Links() int                            { return 0 }
func (m *fakeMesh) Ping(*mesh.Link)                       {}
func (m *fakeMesh) Release(*mesh.Link)                    {}
func (m *fakeMesh) TakeBack(*mesh.Contact)                {}
func (m *fakeMesh) LoseTouch(*mesh.Contact)               {}
func (m *fakeMesh) Doubt(p *mesh.Contact)                 { p.Link.Doubted = true }

func (m *fakeMesh) Dial(p *mesh.Contact, _ mesh.Purpose) { m.dialled = append(m.dialled, p.ID) }
func (m *fakeMesh) Pass(p *mesh.Contact, hop mesh.Hop)   { m.Send(p, hop.Body) }

func (m *fakeMesh) Send(p *mesh.Contact, message wire.Message) {
	*m.sent[p.ID] = append(*m.sent[p.ID], message)
}

func (m *fakeMesh) Find(id ring.ID) *mesh.Contact {
	if i := slices.IndexFunc(m.contacts, func(p *mesh.Contact) bool { return p.ID == id }); i >= 0 {
		return m.contacts[i]
	}
	return nil
}

func (m *fakeMesh) Contact(id ring.ID) *mesh.Contact {
	if m.Find(id) == nil {
		m.contacts, m.sent[id] = append(m.contacts, &mesh.Contact{ID: id, HeardAt: m.t.Now()}), new([]any)
	}
	return m.Find(id)
}

type fixture struct {
	*Overlay
	*testing.T
	d      *turntest.Driver
	below  *fakeMesh
	serial uint64
}

func newFixture(t *testing.T) *fixture {
	d := turntest.New(t, self)
	below := &fakeMesh{t: d.Turn, sent: map[ring.ID]*[]any{}}
	return &fixture{Overlay: New(d.Turn, below, Config{Geometry: pastry.Geometry{}}), T: t, d: d, below: below}
}

func (f *fixture) link(id ring.ID) *mesh.Contact {
	p := f.below.Contact(id)
	p.Link, p.Joined = &mesh.Link{Peer: p, HeardAt: f.d.Now()}, true
	return p
}

func (f *fixture) hear(from ring.ID, m wire.Message) {
	if announce, ok := m.(*wire.Announce); ok {
		f.serial++
		announce.Serial = f.serial
	}
	f.Handle(mesh.Received{From: f.link(from), Message: m})
}

// meet makes neighbours, and forgets the events of that.
func (f *fixture) meet(ids ...ring.ID) {
	for _, id := range ids {
		f.hear(id, &wire.Announce{Session: 1})
	}
	turntest.Take[any](f.d)
}

func raised[T any](f *fixture, count int) []T {
	f.Helper()
	return turntest.Exactly(f.T, count, turntest.Take[T](f.d))
}

func sentTo[T any](f *fixture, id ring.ID, count int) []T {
	f.Helper()
	return turntest.Exactly(f.T, count, turntest.Pick[T](f.below.sent[id]))
}
