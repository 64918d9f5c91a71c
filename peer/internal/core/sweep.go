package core

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// sweepRepeat is how often a part of a sweep is asked for again. That keeps
	// it alive: a peer that has not been asked for sweepTime forgets it.
	sweepRepeat = 3 * time.Second
	sweepTime   = 4 * sweepRepeat
	maxSweeps   = 4096
)

// A sweep is this peer's share of a broadcast that reports back. It does its
// own part if it is in the span, and divides the rest among the peers that it
// knows there. A part whose peer fails is divided again.
type sweep struct {
	request  wire.Sweep
	askers   []*contact
	askedAt  time.Duration
	parts    []sweepPart
	shipping bool
	done     bool
	then     func() // at the origin
}

type sweepPart struct {
	span   ring.Arc
	peer   *contact // nil until one is found
	sentAt time.Duration
}

type sweepState struct {
	sweeps []*sweep
	// This peer's own recall, and the keys that it still counts for.
	recall   *sweep
	recalled ring.Arcs
}

// startRecall has every reachable peer send its own and held records for keys that nobody vouches for.
func (c *Core) startRecall(arcs ring.Arcs) {
	c.counters.Recalls++
	s := &c.sweeping
	s.recall, s.recalled = c.newSweep(wire.Sweep{Recalled: arcs}), arcs
	s.recall.then = func() {
		recalled := s.recalled
		s.recall, s.recalled = nil, nil
		c.startVouching(recalled)
	}
	c.hold(c.ownRecordsIn(arcs))
	c.advanceSweep(s.recall)
}

// narrowRecall keeps the recall for some keys only, and ends it if none is left.
func (c *Core) narrowRecall(arcs ring.Arcs) {
	s := &c.sweeping
	if s.recalled = s.recalled.Intersect(arcs); s.recall != nil && len(s.recalled) == 0 {
		s.recall.done = true
		s.sweeps, s.recall = remove(s.sweeps, s.recall), nil
	}
}

func (c *Core) newSweep(request wire.Sweep) *sweep {
	request.Origin, request.Number, request.Span = c.id, c.newNumber(), ring.Whole()
	return c.addSweep(request)
}

func (c *Core) addSweep(request wire.Sweep) *sweep {
	s := &sweep{request: request, askedAt: c.now}
	for _, span := range request.Span.Minus(ring.Span(c.id, c.id)) {
		s.parts = append(s.parts, sweepPart{span: span})
	}
	c.sweeping.sweeps = append(c.sweeping.sweeps, s)
	return s
}

func (c *Core) onSweep(p *contact, m *wire.Sweep) {
	i := slices.IndexFunc(c.sweeping.sweeps, func(s *sweep) bool {
		return s.request.Number == m.Number && s.request.Origin == m.Origin && s.request.Span.Equal(m.Span)
	})
	if i >= 0 {
		s := c.sweeping.sweeps[i]
		s.askedAt, s.askers = c.now, append(remove(s.askers, p), p)
		if s.done {
			c.reportSweep(s)
		}
		return
	}
	if len(c.sweeping.sweeps) >= maxSweeps {
		return
	}
	s := c.addSweep(*m)
	s.askers = []*contact{p}
	if m.Span.Contains(c.id) && m.Origin != c.id {
		c.contribute(s)
	}
	c.advanceSweep(s)
}

// contribute does this peer's own part.
func (c *Core) contribute(s *sweep) {
	m := &s.request
	if m.KeeperRun != 0 {
		c.noteKeepers([]wire.KeeperNotice{{Keeper: m.Origin, Run: m.KeeperRun}})
	}
	if len(m.Recalled) == 0 {
		return
	}
	s.shipping = true
	c.ship(m.Origin, append(c.ownRecordsIn(m.Recalled), c.heldIn(m.Recalled)...), func(arrived bool) {
		if !arrived {
			// If the origin is still there, it will ask again.
			c.sweeping.sweeps = remove(c.sweeping.sweeps, s)
			return
		}
		s.shipping = false
		c.advanceSweep(s)
	})
}

func (c *Core) onSwept(p *contact, m *wire.Swept) {
	for _, s := range slices.Clone(c.sweeping.sweeps) {
		if s.request.Number == m.Number && s.request.Origin == m.Origin && !s.done {
			s.parts = slices.DeleteFunc(s.parts, func(part sweepPart) bool {
				return part.peer == p && m.Span.Equal(ring.Arcs{part.span})
			})
			if len(s.parts) == 0 {
				c.advanceSweep(s)
			}
		}
	}
}

func (c *Core) tickSweeps() {
	state := &c.sweeping
	state.sweeps = slices.DeleteFunc(state.sweeps, func(s *sweep) bool {
		return s != state.recall && c.now-s.askedAt > sweepTime
	})
	for _, s := range slices.Clone(state.sweeps) {
		c.advanceSweep(s)
	}
}

func (c *Core) advanceSweep(s *sweep) {
	if s.done || !c.inRing() {
		return
	}
	var parts []sweepPart
	for _, part := range s.parts {
		if part.peer != nil && c.takesSweeps(part.peer) {
			parts = append(parts, part)
		} else {
			parts = append(parts, c.divide(part.span)...)
		}
	}
	s.parts = parts
	for i := range s.parts {
		if part := &s.parts[i]; part.peer != nil && (part.sentAt == 0 || c.now-part.sentAt >= sweepRepeat) {
			c.sendSweep(s, part)
		}
	}
	if s.done = len(s.parts) == 0 && !s.shipping; s.done {
		c.reportSweep(s)
	}
}

func (c *Core) sendSweep(s *sweep, part *sweepPart) {
	// Nothing else watches a link of the table, so a late part tests it.
	if p := part.peer; part.sentAt != 0 && !p.member() && c.now-p.heardAt >= sweepRepeat {
		if p.link.pingedAt >= part.sentAt {
			c.doubt(p)
			return
		}
		c.ping(p.link)
	}
	request := s.request
	request.Span, part.sentAt = ring.Arcs{part.span}, max(c.now, 1)
	c.send(part.peer, &request)
}

// takesSweeps waits for a silent neighbour until it is dropped: it may have records.
func (c *Core) takesSweeps(p *contact) bool { return p.member() || c.usable(p) }

// divide shares out a span that this peer is not in. It returns nothing if nobody is there.
func (c *Core) divide(span ring.Arc) (parts []sweepPart) {
	if slices.ContainsFunc(c.leaves.candidates, func(p *contact) bool { return span.Contains(p.id) }) {
		return []sweepPart{{span: span}} // until it is known who is there
	}
	var inside []*contact
	for _, p := range c.links.ordered {
		if span.Contains(p.id) && c.takesSweeps(p) {
			inside = append(inside, p)
		}
	}
	slices.SortFunc(inside, func(a, b *contact) int { return a.id.Compare(b.id) })
	for i, p := range inside {
		part := sweepPart{span: span, peer: p}
		if i+1 < len(inside) {
			part.span.Last = ring.Midpoint(p.id, inside[i+1].id)
			span.First = part.span.Last.Next()
		}
		parts = append(parts, part)
	}
	if len(parts) > 0 {
		return parts
	}
	// A peer that is nearer to the span knows more of it. The nearest of all is its neighbour.
	middle, nearestID := span.Middle(), c.id
	if !c.smallRing() && len(ring.Arcs{span}.Minus(c.leafSpan())) == 0 {
		return nil
	}
	for _, p := range c.links.ordered {
		if c.takesSweeps(p) && ring.Nearer(middle, p.id, nearestID) {
			parts, nearestID = []sweepPart{{span: span, peer: p}}, p.id
		}
	}
	return parts
}

func (c *Core) reportSweep(s *sweep) {
	for _, p := range s.askers {
		c.send(p, &wire.Swept{Origin: s.request.Origin, Number: s.request.Number, Span: s.request.Span})
	}
	if s.askers = nil; s.then != nil {
		s.then()
	}
}
