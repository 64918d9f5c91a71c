// Package group keeps a group's links to its members. Nothing that comes on a link
// counts until its other end has shown whose device it is, and has passed on all
// the grants that it has. So word of a removal is the first thing that two peers share.
package group

import (
	"maps"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/roster"
	"example.com/pathcast/peer/internal/wire"
)

const (
	rosterKey = turn.StatePrefix + "roster" // wire.Roster

	helloInterval = time.Second
	// compareInterval bounds how long a grant that was lost on a link stays unknown.
	compareInterval = 30 * time.Second
	// maxStrangersFrame has room for a Hello, or for the chains of a refusal.
	maxStrangersFrame = 256 << 10
)

// Links is what this layer needs of [mesh.Mesh].
type Links interface {
	Open(mesh.LinkID) *mesh.Link
	SendOn(*mesh.Link, wire.Message)
	Ping(*mesh.Link)
	Expel(*mesh.Link)
}

// Config is whose device a peer is.
type Config struct {
	Owner [32]byte
	Pass  wire.Pass
}

// Changed is the output that says that the roster has changed, or that another peer has it.
type Changed struct{}

// A Group is one peer's roster, and its links' standing.
type Group struct {
	*roster.Roster
	t     *turn.Turn
	links Links
	pass  wire.Pass
	hello wire.Hello

	doors    map[mesh.LinkID]*door
	stored   ring.ID // the digest of what is on disk
	shared   ring.ID // and of the last roster that another peer was known to have too
	verifier job.Verifier
}

// A door is the standing of one link.
type door struct {
	hello    *wire.Hello // once it is found good
	admitted bool
	sentAt   time.Duration
}

// New starts with the roster of an earlier run, and the chain of this run's link.
func New(t *turn.Turn, links Links, config Config, device [32]byte, stored turn.Stored) (*Group, error) {
	g := &Group{Roster: roster.New(config.Owner), t: t, links: links, pass: config.Pass, doors: map[mesh.LinkID]*door{}}
	g.hello = wire.Hello{Device: device, Author: *job.Adopt(t.Network(), config.Pass.Seed, device)}
	var earlier wire.Roster
	err := stored.Each(rosterKey, func(_ string, value []byte) error { return wire.Unmarshal(value, &earlier) })
	g.Merge(earlier.Grants)
	g.stored = g.Digest()
	g.passOn(g.Merge(config.Pass.Chain))
	return g, err
}

// Author returns this device's adoption by its person.
func (g *Group) Author() *wire.Author { return &g.hello.Author }

// Me returns nil if this peer's link is no longer good.
func (g *Group) Me() *roster.Member { return g.ByKey(g.hello.Author.PublicKey) }

// Shared reports whether another peer is known to have this one's roster.
func (g *Group) Shared() bool { return g.shared == g.Digest() }

// Saved reports whether the roster is on this peer's disk.
func (g *Group) Saved() bool { return g.stored == g.Digest() }

// Change makes one as this peer's person.
func (g *Group) Change(change roster.Change) error {
	added, err := g.Apply(g.pass.Seed, change, g.t.WallMS())
	g.passOn(added)
	return err
}

// Opened begins a link.
func (g *Group) Opened(id mesh.LinkID) {
	if l := g.links.Open(id); l != nil {
		g.doors[id] = new(door)
		g.greet(g.doors[id], l)
	}
}

func (g *Group) greet(d *door, l *mesh.Link) {
	if d.sentAt = g.t.Now(); g.Me() == nil {
		g.links.Expel(l)
		return
	}
	g.hello.Chain = g.Chain(g.Me())
	g.links.SendOn(l, &g.hello)
}

// Admits takes a link's frame, and reports whether the layers above may have it too.
func (g *Group) Admits(id mesh.LinkID, frame []byte) bool {
	d, l := g.doors[id], g.links.Open(id)
	if d == nil || l == nil || d.admitted || d.hello == nil && len(frame) > maxStrangersFrame {
		return d != nil && d.admitted
	}
	messages, _ := wire.Decode(frame) // what is malformed admits nobody
	for _, m := range messages {
		if g.links.Open(id) != nil {
			g.receive(d, l, m)
		}
	}
	return d.admitted
}

// Receive takes a Hello or a Roster from a peer that has been admitted.
func (g *Group) Receive(from *mesh.Contact, m wire.Message) {
	g.eachDoor(func(d *door, l *mesh.Link) {
		if l.Peer == from {
			g.receive(d, l, m)
		}
	})
}

func (g *Group) receive(d *door, l *mesh.Link, message wire.Message) {
	switch m := message.(type) {
	case *wire.Hello:
		if ring.Hash(m.Device[:]) != l.Peer.ID || !g.verifier.Adopted(g.t.Network(), m.Device, &m.Author) {
			g.links.Expel(l)
			return
		}
		g.passOn(g.Merge(m.Chain))
		if d.hello = m; g.stays(d, l) {
			g.links.SendOn(l, &wire.Roster{Grants: g.Grants(), Whole: true, Digest: g.stored})
		}
	case *wire.Roster:
		if g.passOn(g.Merge(m.Grants)); d.hello == nil || l.Peer.Link != l {
			return
		}
		if m.Whole && !d.admitted {
			d.admitted = true
			g.links.Ping(l)
		}
		if m.Digest == g.Digest() && !g.Shared() {
			g.shared = m.Digest
			g.t.Emit(Changed{})
		} else if len(m.Grants) == 0 && m.Digest != g.Digest() {
			g.links.SendOn(l, &wire.Roster{Grants: g.Grants(), Whole: true, Digest: g.stored})
		}
	}
}

// stays ends the link of one who is no member, and tells it why and no more.
func (g *Group) stays(d *door, l *mesh.Link) bool {
	if l.Peer.Link != l {
		return false
	} else if g.Me() != nil && g.ByKey(d.hello.Author.PublicKey) != nil {
		return true
	}
	var proof wire.Roster
	for _, grant := range d.hello.Chain {
		proof.Grants = append(proof.Grants, g.Chain(g.ByName(grant.Name))...)
	}
	g.links.SendOn(l, &proof)
	g.links.Expel(l)
	return false
}

// passOn follows a change of the roster.
func (g *Group) passOn(added []wire.Grant) {
	if len(added) == 0 {
		return
	}
	g.eachDoor(func(d *door, l *mesh.Link) {
		if d.hello != nil && g.ByKey(d.hello.Author.PublicKey) != nil {
			g.links.SendOn(l, &wire.Roster{Grants: added})
		}
		if d.hello != nil {
			g.stays(d, l)
		}
	})
	digest := g.Digest()
	g.t.Save(rosterKey, wire.Marshal(&wire.Roster{Grants: g.Grants()}))
	g.t.Emit(Changed{})
	g.t.AfterWrite(func() {
		g.stored = digest
		g.t.Emit(Changed{})
		g.eachDoor(g.compare)
	})
}

func (g *Group) compare(d *door, l *mesh.Link) {
	if d.hello != nil && g.Saved() {
		d.sentAt = g.t.Now()
		g.links.SendOn(l, &wire.Roster{Digest: g.stored})
	}
}

// Tick runs the timers.
func (g *Group) Tick() {
	g.eachDoor(func(d *door, l *mesh.Link) {
		switch now := g.t.Now(); {
		case d.admitted && now-d.sentAt > compareInterval:
			g.compare(d, l)
		case d.admitted:
		case now-l.Since > mesh.DropAfter:
			g.links.Expel(l)
		case now-d.sentAt > helloInterval:
			g.greet(d, l)
		}
	})
}

func (g *Group) eachDoor(do func(*door, *mesh.Link)) {
	for _, id := range slices.Sorted(maps.Keys(g.doors)) {
		if l := g.links.Open(id); l != nil {
			do(g.doors[id], l)
		} else {
			delete(g.doors, id)
		}
	}
}
