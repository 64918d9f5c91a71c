package overlay

import (
	"cmp"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// These bound what waits here to be served or passed on. Past them a message
	// is dropped, and its origin repeats it.
	maxParkedBytes = 64 << 20
	maxParked      = 4096
	// parkTime outlasts the dropping of a dead holder and the repair after it.
	parkTime = mesh.DropAfter + 5*time.Second
)

// A Packet is a routed message on its way through this peer.
type Packet struct {
	mesh.Hop
	giveUpAt time.Duration // 0 until it is first parked
}

// PacketOf returns a message that starts its way here.
func PacketOf(m wire.Routable) Packet { return Packet{Hop: mesh.Hop{Body: m}} }

// Counters add up the messages from other peers that ended here: Routed counts
// them, Hops their hops, and MultiHop those that took more than one.
type Counters struct{ Routed, Hops, MultiHop uint64 }

// The router takes messages towards their keys, and parks those that must wait.
type router struct {
	t        *turn.Turn
	mesh     Mesh
	leaves   *leafSet
	geometry Geometry
	counters Counters

	parked      []Packet
	parkedBytes int
	unpark      bool
}

// Counters returns what has been routed to this peer.
func (r *router) Counters() Counters { return r.counters }

// Route sends a message to the peers nearest to its keys.
func (r *router) Route(m wire.Routable) { r.forward(PacketOf(m)) }

// Send sends straight to a neighbour, and routes to anyone else.
func (r *router) Send(to ring.ID, m wire.Message) {
	if n := r.leaves.byID[to]; n != nil && isMember(n.Contact) {
		r.mesh.Send(n.Contact, m)
	} else if routable, ok := m.(wire.Routable); ok {
		r.Route(routable)
	}
}

func (r *router) forward(p Packet) {
	except := r.t.ID()
	if seek, ok := p.Body.(*wire.Seek); ok {
		except = seek.Seeker
	}
	branches := branchesOf(p.Body, func(key ring.ID) *mesh.Contact { return r.nextHop(key, except) })
	if m, ok := p.Body.(*wire.Delivery); ok && len(m.Envelope.Body)*len(branches) > HeavyBytes {
		branches = bundle(r.t.ID(), branches)
	}
	r.split(p, branches)
}

// Steer is Forward with the caller's choice of each key's next hop, where nil
// is this peer. The packet is split so that each link carries it once.
func (r *router) Steer(p Packet, next func(key ring.ID) *mesh.Contact) {
	r.split(p, branchesOf(p.Body, next))
}

func (r *router) split(p Packet, branches []branch) {
	for _, b := range branches {
		part := p
		if len(branches) > 1 {
			part.Body = p.Body.Part(b.indexes)
		}
		if b.next != nil {
			r.mesh.Pass(b.next, part.Hop)
		} else {
			r.t.Enqueue(Arrived{part})
		}
	}
}

// NextHop returns the way to the peer nearest to a key, or nil if that is this one.
func (r *router) NextHop(key ring.ID) *mesh.Contact { return r.nextHop(key, r.t.ID()) }

// Unacked returns the bytes of routed messages that are on their next hop.
func (r *router) Unacked() int { return r.mesh.Unacked() }

// Passing reports whether some such message is on its next hop.
func (r *router) Passing(such func(wire.Routable) bool) bool { return r.mesh.Passing(such) }

// UnackedTowards returns the part of Unacked that is on the way to a key.
func (r *router) UnackedTowards(key ring.ID) int {
	if next := r.NextHop(key); next != nil {
		return next.Unacked()
	}
	return 0
}

// nextHop goes to the nearest peer within the leaf set's span, and beyond it by
// the geometry. All links count, not only the table's best.
func (r *router) nextHop(key, except ring.ID) *mesh.Contact {
	self, now := r.t.ID(), r.t.Now()
	best := func(better func(key, a, b ring.ID) bool) (best *mesh.Contact) {
		bestID := self
		for _, p := range r.mesh.Contacts() {
			if p.ID != except && p.Usable(now) && better(key, p.ID, bestID) {
				best, bestID = p, p.ID
			}
		}
		return best
	}
	if key == self {
		return nil
	}
	if !r.leaves.span.Contains(key) {
		if next := best(r.geometry.Closer); next != nil {
			return next
		}
	}
	return best(ring.Nearer)
}

// Served ends an Arrived. What could not be served yet is parked.
func (r *router) Served(p Packet, unserved wire.Routable) {
	if unserved != nil {
		p.Body = unserved
		r.park(p)
	} else if _, isSeek := p.Body.(*wire.Seek); p.Hops > 0 && !isSeek {
		r.counters.Routed++
		r.counters.Hops += uint64(p.Hops)
		if p.Hops > 1 {
			r.counters.MultiHop++
		}
	}
}

// Resend sends a message on its way again, because its keys have moved to other peers.
func (r *router) Resend(m wire.Routable) { r.reroute([]mesh.Hop{{Body: m}}) }

func (r *router) reroute(hops []mesh.Hop) {
	for _, hop := range hops {
		if seek, ok := hop.Body.(*wire.Seek); !ok || seek.Seeker != r.t.ID() { // joining repeats its own
			r.park(Packet{Hop: hop})
		}
	}
	r.Unpark()
}

func (r *router) park(p Packet) {
	if size := p.Body.Msgsize(); len(r.parked) < maxParked && r.parkedBytes+size <= maxParkedBytes {
		p.giveUpAt = cmp.Or(p.giveUpAt, r.t.Now()+parkTime)
		r.parked, r.parkedBytes = append(r.parked, p), r.parkedBytes+size
	}
}

// Unpark follows any change that may let a parked message go on.
func (r *router) Unpark() {
	r.unpark = true
	r.t.MarkDue()
}

// Advance has the parked messages pass again, after an Unpark.
func (r *router) Advance() {
	if !r.unpark {
		return
	}
	parked := r.parked
	r.parked, r.parkedBytes, r.unpark = nil, 0, false
	for _, p := range parked {
		if r.t.Now() < p.giveUpAt {
			r.t.Raise(Passing{p})
		}
	}
}

// rescue routes a relayed frame to the next peer on its way, whose link has
// closed: a newcomer's routes cross the ring on links that come and go. Failing
// that, its sender hears of a goodbye, and need not wait for an answer.
func (r *router) rescue(s mesh.Stranded) {
	if f := s.Frame; len(f.Ahead) > 0 && !r.leaves.span.Contains(f.Ahead[0]) {
		if next := r.nextHop(f.Ahead[0], f.From); next != nil && next.Direct() && !slices.Contains(f.Trail, next.ID) {
			r.mesh.Detour(s, next)
			return
		}
	}
	if serial := r.leaves.departed[s.Frame.To].serial; s.PassingOn && serial != 0 {
		r.mesh.Reply(s, &wire.Goodbye{Serial: serial})
	} else {
		r.mesh.GiveUp(s)
	}
}

func (r *router) answerSeek(m *wire.Seek, found *wire.Found) {
	back := slices.Clone(m.Trail)
	slices.Reverse(back)
	if p := r.mesh.Find(m.Seeker); p != nil && (p.Direct() || len(back) == 0) {
		r.mesh.Send(p, found)
	} else {
		r.mesh.SendBy(back, m.Seeker, found)
	}
}
