package sim

import (
	"encoding/binary"
	"slices"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/ring"
)

// The figures of a link, after what WebRTC data channels do in Chromium.
const (
	minDelay, maxDelay millis = 10, 100 // one way
	openingRoundTrips         = 3
	failureDelay              = 15 * second // until a silent link reports that it failed
	descriptionSize           = 300
	bytesPerMilli             = 4000
)

// An end is one peer's side of a link, or of an attempt at one.
type end struct {
	owner  *process
	id     core.LinkID
	peer   ring.ID
	serial uint64 // names it in its description

	answers *end // the dialling end whose offer it accepted
	other   *end // once the two are paired
	delay   millis
	open    bool
	closed  bool // its core has forgotten it
	broken  bool // nothing more arrives

	busyUntil   millis   // when the last large frame from here arrives
	lastArrival millis   // of any frame from here
	held        [][]byte // frames for it that wait at a partition
}

func (net *network) newEnd(p *process, id core.LinkID, peer ring.ID) *end {
	net.serial++
	e := &end{owner: p, id: id, peer: peer, serial: net.serial}
	p.ends[id] = e
	net.described[e.serial] = e
	return e
}

// describe gives the core an offer or answer, which stands for the end itself.
func (e *end) describe() {
	e.owner.after(e.owner.world.between(2, 20), func() {
		if !e.closed {
			description := make([]byte, descriptionSize)
			binary.BigEndian.PutUint64(description, e.serial)
			e.owner.input().Described(e.id, description)
		}
	})
}

// endOf returns the end that a description stands for, or nil if it is gone.
func (net *network) endOf(description []byte) *end {
	if len(description) != descriptionSize {
		return nil
	}
	return net.described[binary.BigEndian.Uint64(description)]
}

func (net *network) dial(p *process, o core.Dial) { net.newEnd(p, o.Link, o.Peer).describe() }

func (net *network) accept(p *process, o core.Accept) {
	e := net.newEnd(p, o.Link, o.Peer)
	e.answers = net.endOf(o.Offer)
	if e.answers != nil && (e.answers.owner.id != o.Peer || e.answers.peer != p.id) {
		e.closeAfter(1) // the real handshake refuses an offer between other peers
		return
	}
	e.describe()
}

func (net *network) complete(p *process, o core.Complete) {
	a, b := p.ends[o.Link], net.endOf(o.Answer)
	if a == nil || a.other != nil {
		return
	}
	if b == nil || b.answers != a {
		a.closeAfter(failureDelay)
		return
	}
	delay := net.delay(p.node, b.owner.node)
	a.other, a.delay = b, delay
	b.other, b.delay = a, delay
	net.world.after(2*openingRoundTrips*delay, func() {
		if a.closed || b.closed || !net.canConnect(a.owner.node, b.owner.node) {
			a.fail(failureDelay)
			return
		}
		a.owner.handle(event{action: a.opened})
		b.owner.handle(event{action: b.opened})
	})
}

func (e *end) opened() {
	if e.closed {
		return
	}
	p := e.owner
	e.open = true
	p.links++
	p.world.meter.maxLinks = max(p.world.meter.maxLinks, p.links)
	if p.traced {
		p.tracef("link %d to %v opens", e.id, e.other.owner)
	}
	e.noteIfLive()
	p.input().LinkOpened(e.id)
}

// live reports whether the link can carry a conversation now.
func (e *end) live() bool {
	return e.open && !e.broken && e.other.open && e.owner.working() && e.other.owner.working() &&
		!e.owner.world.net.parts(e.owner.node, e.other.owner.node)
}

func (e *end) noteIfLive() {
	if e.live() {
		e.owner.world.check.sides.linked(e.owner.node, e.other.owner.node)
	}
}

// linkedPeers returns those to which a peer has a live link, in order.
func (n *node) linkedPeers() (peers []*node) {
	for _, e := range n.process.ends {
		if e.live() {
			peers = append(peers, e.other.owner.node)
		}
	}
	slices.SortFunc(peers, func(a, b *node) int { return a.index - b.index })
	return peers
}

func (e *end) send(frame []byte, bulk bool) {
	w := e.owner.world
	arrival := e.owner.uplink.send(w.now, len(frame), bulk) + e.delay
	if bulk {
		arrival = max(arrival, max(e.busyUntil, w.now+e.delay)+millis(len(frame)/bytesPerMilli))
		e.busyUntil = arrival
	}
	e.lastArrival = max(e.lastArrival, arrival)
	w.add(arrival, event{to: e.other.owner, end: e.other, frame: frame})
}

func (e *end) receive(frame []byte) {
	p, sender := e.owner, e.other.owner
	switch {
	case e.closed || e.broken || sender.crashed && !sender.heardOut:
	case p.world.net.cuts(sender.node, p.node):
		e.held = append(e.held, frame)
	default:
		if p.traced {
			p.traceFrame("←", sender.id, frame)
		}
		if p.distort != nil {
			frame = p.distort(frame)
		}
		p.input().Received(e.id, frame)
	}
}

// hangUp closes this end. The other hears of it after the frames on their way,
// if the news can reach it.
func (e *end) hangUp() {
	e.forget()
	if e.other == nil {
		return
	}
	w := e.owner.world
	if e.owner.crashed || e.broken || w.net.cuts(e.owner.node, e.other.owner.node) {
		e.other.closeAfter(failureDelay)
		return
	}
	e.other.closeAfter(max(e.delay, e.lastArrival-w.now))
}

// fail breaks the link, which both ends notice after a delay.
func (e *end) fail(delay millis) {
	for _, side := range []*end{e, e.other} {
		side.broken, side.held = true, nil
		side.closeAfter(delay)
	}
	if e.open {
		e.owner.world.check.sides.linkBroke(e.owner.node, e.other.owner.node)
	}
}

func (e *end) closeAfter(delay millis) {
	p := e.owner
	p.after(delay, func() {
		if e.closed {
			return
		}
		e.forget()
		if p.traced {
			p.tracef("link %d to %v closes", e.id, p.world.byID[e.peer])
		}
		p.input().LinkClosed(e.id)
	})
}

func (e *end) forget() {
	if e.open {
		e.owner.links--
	}
	e.open, e.closed, e.held = false, true, nil
	delete(e.owner.ends, e.id)
	delete(e.owner.world.net.described, e.serial)
}
