package mesh

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// HopWait is how long a silent peer may leave a hop unacknowledged.
	// Acknowledgements wait for a frame to ride in, for up to one tick.
	HopWait = 2 * time.Second
	// MaxHops ends a message that circles while peers disagree about the ring.
	MaxHops = 24
	// These bound what is kept for one contact. Past them a message is dropped,
	// and its origin repeats it.
	maxUnackedBytes = 64 << 20
	maxUnacked      = 16384
)

// A Hop is a routed message with the number of hops that it has had.
type Hop struct {
	Body wire.Routable
	Hops int
}

// hops is what has yet to be acknowledged, by a contact and to it.
type hops struct {
	lastSerial    uint32
	unacked       []unacked
	unackedBytes  int
	toAck         []uint32
	ackPublishing bool
}

type unacked struct {
	Hop
	size   int
	serial uint32
	// When it is due if it has the uplink to itself, and if it has to wait for all else that was under way.
	due, dueInTurn time.Duration
}

// Pass hands a message to a contact. If that does not acknowledge it, it is Returned.
func (m *Mesh) Pass(p *Contact, hop Hop) {
	h, body, size := &p.hops, hop.Body, hop.Body.Msgsize()
	if hop.Hops >= MaxHops || len(h.unacked) >= maxUnacked || h.unackedBytes+size > maxUnackedBytes || p.Direct() && m.refuses(p.Link, body) {
		return
	}
	h.lastSerial++
	// A seeker may not be in the ring yet, so its Seek records the way back.
	if seek, ok := body.(*wire.Seek); ok && seek.Seeker != m.t.ID() {
		if len(seek.Trail) >= wire.MaxRoute {
			return
		}
		onward := *seek
		onward.Trail = append(slices.Clone(seek.Trail), m.t.ID())
		body = &onward
	}
	h.unackedBytes += size
	due := m.t.Now() + HopWait
	h.unacked = append(h.unacked, unacked{hop, size, h.lastSerial, due + turn.TransferTime(h.unackedBytes), due + turn.TransferTime(m.Unacked())})
	m.Send(p, &wire.Routed{Serial: h.lastSerial, Hops: uint8(hop.Hops + 1), Body: body})
}

func (m *Mesh) onHop(p *Contact, routed *wire.Routed) {
	if h := &p.hops; len(h.toAck) < maxUnacked {
		h.toAck = append(h.toAck, routed.Serial)
		h.ackPublishing = h.ackPublishing || wire.Publishing(routed)
	}
	if routed.Body.Msgsize() > smallFrame {
		m.sendHopAcks(p) // its sender keeps it in memory until then
	}
	if seek, ok := routed.Body.(*wire.Seek); ok && seek.Joining() {
		m.doubtBypassed(m.contacts[seek.Seeker])
	}
	m.t.Enqueue(Received{p, routed})
}

func (m *Mesh) sendHopAcks(p *Contact) {
	if h := &p.hops; len(h.toAck) > 0 {
		ack := &wire.HopAck{Serials: h.toAck, Publishing: h.ackPublishing}
		h.toAck, h.ackPublishing = nil, false
		m.Send(p, ack)
	}
}

func (h *hops) acknowledge(serials []uint32) {
	slices.Sort(serials)
	h.unacked = slices.DeleteFunc(h.unacked, func(u unacked) bool {
		_, acked := slices.BinarySearch(serials, u.serial)
		if acked {
			h.unackedBytes -= u.size
		}
		return acked
	})
}

// Unacked returns the bytes that a contact has been passed and has not acknowledged.
func (p *Contact) Unacked() int { return p.hops.unackedBytes }

// Unacked returns the bytes of routed messages that are on their next hop.
func (m *Mesh) Unacked() (bytes int) {
	for _, p := range m.Contacts() {
		bytes += p.Unacked()
	}
	return bytes
}

// Passing reports whether some such message has yet to be acknowledged on its next hop.
func (m *Mesh) Passing(such func(wire.Routable) bool) bool {
	return slices.ContainsFunc(m.Contacts(), func(p *Contact) bool {
		return slices.ContainsFunc(p.hops.unacked, func(u unacked) bool { return such(u.Body) })
	})
}

// TakeBack has all that a contact has not acknowledged Returned.
func (m *Mesh) TakeBack(p *Contact) {
	var returned Returned
	for _, u := range p.hops.unacked {
		returned.Hops = append(returned.Hops, u.Hop)
	}
	p.hops.unacked, p.hops.unackedBytes = nil, 0
	m.t.Raise(returned)
}

// tickHops sends the acknowledgements that found no frame to ride in, and gives up on late ones.
func (m *Mesh) tickHops(p *Contact) {
	if m.sendHopAcks(p); len(p.hops.unacked) == 0 {
		return
	}
	now, first := m.t.Now(), p.hops.unacked[0]
	// What is sent again while its first copy still queues makes the queue longer yet.
	busyButAlive := p.Direct() && now-p.HeardAt < HopWait
	if now <= first.due || busyButAlive && now <= first.dueInTurn+DropAfter {
		return
	}
	if busyButAlive { // their origins have repeated them by now, so each round would add a copy
		p.hops.unacked, p.hops.unackedBytes = nil, 0
	}
	m.Doubt(p)
	m.LoseTouch(p)
}
