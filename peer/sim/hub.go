package sim

import (
	"slices"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/ring"
)

const (
	introductions = 4
	pingTimeout   = 30 * second // until the hub drops a silent member
	minBackoff    = second / 2
	maxBackoff    = 15 * second
)

// A hub models the signaling server, and each peer's connection to it.
type hub struct {
	world   *world
	down    bool
	upSince millis
	seats   []*seat
}

// A seat is one connection to the hub.
type seat struct {
	holder *process
	index  int // in hub.seats
}

func (h *hub) reachable(n *node) bool {
	return !h.down && (h.world.net.partition == nil || !n.cutOff)
}

// reachableSince returns a moment since which a peer has been able to reach the hub, or never.
func (h *hub) reachableSince(n *node) millis {
	if !h.reachable(n) {
		return never
	}
	return max(h.upSince, h.world.net.healedAt)
}

func (h *hub) stop() {
	h.world.logf("the hub stops")
	h.down = true
	h.dropUnreachable()
}

func (h *hub) start() {
	if h.down {
		h.world.logf("the hub starts")
		h.down, h.upSince = false, h.world.now
	}
}

// connect keeps trying until the process has a seat.
func (h *hub) connect(p *process) { h.attempt(p, 0) }

func (h *hub) attempt(p *process, backoff millis) {
	w := h.world
	p.after(w.between(backoff/2, backoff)+2*openingRoundTrips*p.hubDelay, func() {
		if !h.reachable(p.node) {
			p.input().HubLost()
			h.attempt(p, min(max(2*backoff, minBackoff), maxBackoff))
			return
		}
		if i := slices.IndexFunc(h.seats, func(s *seat) bool { return s.holder.node == p.node }); i >= 0 {
			h.drop(h.seats[i].holder) // an earlier run of the same peer
		}
		members := h.sample(p)
		p.seat = &seat{holder: p, index: len(h.seats)}
		h.seats = append(h.seats, p.seat)
		h.introduce(p, members)
	})
}

func (h *hub) introduce(p *process, members []*node) {
	ids := make([]ring.ID, len(members))
	for i, n := range members {
		ids[i] = n.id
	}
	h.world.check.introduced(p.node, members)
	// The greeting was sent at some time within the round trip.
	sent := h.world.date().Add(-h.world.between(0, 2*p.hubDelay).duration())
	p.input().Synchronise(sent, sent.Add((2 * p.hubDelay).duration()))
	p.input().Introduced(ids)
}

// sample draws some members other than p.
func (h *hub) sample(p *process) []*node {
	others := len(h.seats)
	if p.seat != nil {
		others--
	}
	var members []*node
	for len(members) < min(introductions, others) {
		n := h.seats[h.world.random.IntN(len(h.seats))].holder.node
		if n != p.node && !slices.Contains(members, n) {
			members = append(members, n)
		}
	}
	return members
}

func (h *hub) ask(p *process) {
	asked := p.seat
	p.after(2*p.hubDelay, func() {
		if asked != nil && p.seat == asked && h.reachable(p.node) {
			h.introduce(p, h.sample(p))
		}
	})
}

func (h *hub) signal(from *process, o core.Signal) {
	n := h.world.byID[o.To]
	if from.seat == nil || !h.reachable(from.node) || n == nil || !n.running() {
		return
	}
	to := n.process
	to.after(from.hubDelay+to.hubDelay, func() {
		if to.seat == nil || !h.reachable(n) {
			return
		}
		if to.traced {
			to.traceFrame("← (hub)", from.id, o.Frame)
		}
		to.input().Signalled(from.id, o.Frame)
	})
}

// drop ends a connection. A process that still runs notices, and connects again.
func (h *hub) drop(p *process) {
	if p.seat == nil {
		return
	}
	last := h.seats[len(h.seats)-1]
	last.index = p.seat.index
	h.seats[last.index] = last
	h.seats = h.seats[:len(h.seats)-1]
	p.seat, p.unseated = nil, h.world.now
	p.after(p.hubDelay, func() {
		p.input().HubLost()
		h.attempt(p, minBackoff)
	})
}

// hearsHub reports whether a process has a connection, or may not know yet that it has lost it.
func (p *process) hearsHub() bool { return p.seat != nil || p.world.now <= p.unseated+second }

func (h *hub) dropUnreachable() {
	for _, s := range slices.Clone(h.seats) {
		if !h.reachable(s.holder.node) {
			h.drop(s.holder)
		}
	}
}

// stopped lets a crashed peer stay listed until its pings go unanswered.
func (h *hub) stopped(p *process) {
	if p.crashed {
		h.world.after(pingTimeout, func() { h.drop(p) })
		return
	}
	h.drop(p)
}

func (h *hub) frozen(p *process) {
	h.world.after(pingTimeout, func() {
		if p.frozen {
			h.drop(p)
		}
	})
}
