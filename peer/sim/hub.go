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
	world *world
	down  bool
	seats []*seat
}

// A seat is one connection to the hub.
type seat struct {
	holder *process
	index  int // in hub.seats
}

func (h *hub) reachable(n *node) bool {
	return !h.down && (h.world.net.partition == nil || !n.cutOff)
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
		h.noteSecondRing(p)
		members := h.sample(p)
		p.seat = &seat{holder: p, index: len(h.seats)}
		h.seats = append(h.seats, p.seat)
		p.input().Introduced(members)
	})
}

// noteSecondRing counts it as a split when a returning peer finds nobody at the
// hub although a ring exists, as it does just after the hub's restart.
func (h *hub) noteSecondRing(p *process) {
	w := h.world
	member := func(n *node) bool { return n != p.node && n.working() && !n.absent() }
	if p.absent() && slices.ContainsFunc(w.nodes, member) &&
		!slices.ContainsFunc(h.seats, func(s *seat) bool { return member(s.holder.node) }) {
		w.net.splits = slices.Insert(w.net.splits, 0, span{w.now, w.now + maxBackoff + mergeTime})
	}
}

// sample draws some members other than p.
func (h *hub) sample(p *process) []ring.ID {
	others := len(h.seats)
	if p.seat != nil {
		others--
	}
	var members []ring.ID
	for len(members) < min(introductions, others) {
		id := h.seats[h.world.random.IntN(len(h.seats))].holder.id
		if id != p.id && !slices.Contains(members, id) {
			members = append(members, id)
		}
	}
	return members
}

func (h *hub) ask(p *process) {
	asked := p.seat
	p.after(2*p.hubDelay, func() {
		if asked != nil && p.seat == asked && h.reachable(p.node) {
			p.input().Introduced(h.sample(p))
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
	p.seat = nil
	p.after(p.hubDelay, func() {
		p.input().HubLost()
		h.attempt(p, minBackoff)
	})
}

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
