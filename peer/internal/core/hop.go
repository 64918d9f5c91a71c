package core

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/wire"
)

const (
	// hopWait is how long a silent peer may leave a hop unacknowledged.
	// Acknowledgements wait for a frame to ride in, for up to one tick.
	hopWait = 2 * time.Second
	// maxUnacked bounds what is kept for one contact, and maxParked what waits
	// to be served here. Past them a message is dropped, and its origin repeats it.
	maxUnackedBytes = 64 << 20
	maxUnacked      = 16384
	maxParkedBytes  = 64 << 20
	maxParked       = 4096
	// parkTime outlasts the dropping of a dead holder and the repair after it.
	parkTime = dropAfter + 5*time.Second
)

// hopState makes each hop reliable: what a contact does not acknowledge goes another way.
type hopState struct {
	lastSerial    uint32
	unacked       []waiting
	unackedBytes  int
	toAck         []uint32
	ackPublishing bool
}

// A waiting message is one that has had some hops, and may need another.
type waiting struct {
	message wire.Routable
	hops    int
	size    int
	serial  uint32
	due     time.Duration
}

type routeState struct {
	stirred     bool
	parked      []waiting
	parkedBytes int
	parkedStale bool
	// parkedDue is the deadline of the message being retried, which keeps it if it is parked again.
	parkedDue time.Duration
}

func sizeOf(m wire.Routable) int {
	sized, _ := m.(interface{ Msgsize() int })
	return sized.Msgsize()
}

func (c *Core) sendHop(p *contact, m wire.Routable, hops int) {
	h, size := &p.hops, sizeOf(m)
	if hops >= maxHops || len(h.unacked) >= maxUnacked || h.unackedBytes+size > maxUnackedBytes {
		return
	}
	h.lastSerial++
	h.unackedBytes += size
	h.unacked = append(h.unacked, waiting{m, hops, size, h.lastSerial, c.now + hopWait + transferTime(h.unackedBytes)})
	if seek, ok := m.(*wire.Seek); ok && seek.Seeker != c.id {
		if len(seek.Trail) >= wire.MaxRoute {
			h.unacked, h.unackedBytes = h.unacked[:len(h.unacked)-1], h.unackedBytes-size
			return
		}
		onward := *seek
		onward.Trail = append(slices.Clone(seek.Trail), c.id)
		m = &onward
	}
	c.send(p, &wire.Routed{Serial: h.lastSerial, Hops: uint8(hops + 1), Body: m})
}

func (c *Core) onRouted(p *contact, m *wire.Routed) {
	if len(p.hops.toAck) < maxUnacked {
		p.hops.toAck = append(p.hops.toAck, m.Serial)
		p.hops.ackPublishing = p.hops.ackPublishing || wire.Publishing(m)
	}
	if seek, ok := m.Body.(*wire.Seek); ok && seek.Key == seek.Seeker {
		c.doubtBypassed(c.links.contacts[seek.Seeker])
		c.onJoinPassing(seek)
	}
	c.dispatch(m.Body, int(m.Hops))
}

func (c *Core) sendHopAcks(p *contact) {
	if h := &p.hops; len(h.toAck) > 0 {
		ack := &wire.HopAck{Serials: h.toAck, Publishing: h.ackPublishing}
		h.toAck, h.ackPublishing = nil, false
		c.send(p, ack)
	}
}

func (c *Core) onHopAck(p *contact, m *wire.HopAck) {
	h := &p.hops
	slices.Sort(m.Serials)
	h.unacked = slices.DeleteFunc(h.unacked, func(w waiting) bool {
		_, acked := slices.BinarySearch(m.Serials, w.serial)
		if acked {
			h.unackedBytes -= w.size
		}
		return acked
	})
}

// reroute sends what a contact has not acknowledged by another way. It may
// have got through all the same, so every routed message is safe to repeat.
func (c *Core) reroute(p *contact) {
	for _, w := range p.hops.unacked {
		if seek, ok := w.message.(*wire.Seek); !ok || seek.Seeker != c.id {
			c.park(w.message, w.hops)
		}
	}
	p.hops.unacked, p.hops.unackedBytes = nil, 0
	c.wakeParked()
}

func (c *Core) tickRouting() {
	for _, p := range c.links.ordered {
		c.sendHopAcks(p)
		if len(p.hops.unacked) == 0 {
			continue
		}
		late := c.now - p.hops.unacked[0].due
		busyButAlive := p.direct() && c.now-p.heardAt < hopWait
		if late > dropAfter || late > 0 && !busyButAlive {
			c.doubt(p)
			c.lostTouch(p)
		}
	}
	if len(c.routing.parked) > 0 {
		c.wakeParked()
	}
}

// park keeps a message that cannot be served or passed on yet.
func (c *Core) park(m wire.Routable, hops int) {
	r, size := &c.routing, sizeOf(m)
	if len(r.parked) >= maxParked || r.parkedBytes+size > maxParkedBytes {
		return
	}
	due := r.parkedDue
	if due == 0 {
		due = c.now + parkTime
	}
	r.parked = append(r.parked, waiting{message: m, hops: hops, size: size, due: due})
	r.parkedBytes += size
}

// wakeParked follows any change that may let a parked message go on.
func (c *Core) wakeParked() {
	c.routing.parkedStale = true
	c.stir()
}

func (c *Core) retryParked() {
	r := &c.routing
	if !r.parkedStale {
		return
	}
	parked := r.parked
	r.parked, r.parkedBytes, r.parkedStale = nil, 0, false
	for _, w := range parked {
		if r.parkedDue = w.due; c.now < w.due {
			c.dispatch(w.message, w.hops)
		}
	}
	r.parkedDue = 0
}
