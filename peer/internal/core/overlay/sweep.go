package overlay

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/core/turn"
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

// The sweeper reaches all peers: for a recall, or to make a keeper known.
type sweeper struct {
	t            *turn.Turn
	mesh         Mesh
	leaves       *leafSet
	sweeps       []*sweep
	recall       *sweep // this peer's own
	lastRecallMS int64  // anybody's

	keepers []*Keeper
	// If this peer is one:
	term         uint64
	nextAnnounce time.Duration
}

// A sweep is this peer's share of a broadcast that reports back. It does its
// own part if it is in the span, and divides the rest among the peers that it
// knows there. A part whose peer fails is divided again.
type sweep struct {
	request      wire.Sweep
	askers       []*mesh.Contact
	askedAt      time.Duration
	parts        []sweepPart
	contributing bool
	done         bool
}

type sweepPart struct {
	span   ring.Arc
	peer   *mesh.Contact // nil until one is found
	sentAt time.Duration
}

// Recall has every other reachable peer get Recalled. RecallEnded follows, with the number.
func (sw *sweeper) Recall(number uint64, arcs ring.Arcs) {
	sw.recall = sw.addSweep(wire.Sweep{Origin: sw.t.ID(), Number: number, Span: ring.Whole(), Recalled: arcs, AtMS: sw.t.WallMS()})
	sw.advanceSweep(sw.recall)
}

// CancelRecall ends this peer's recall, if it has one.
func (sw *sweeper) CancelRecall() {
	if sw.recall != nil {
		sw.recall.done = true
		sw.sweeps, sw.recall = remove(sw.sweeps, sw.recall), nil
	}
}

// Contributed ends a Recalled. If this peer's part did not arrive and the origin is still there, it will ask again.
func (sw *sweeper) Contributed(e Recalled, arrived bool) {
	if !arrived {
		sw.sweeps = remove(sw.sweeps, e.sweep)
		return
	}
	e.sweep.contributing = false
	sw.advanceSweep(e.sweep)
}

func (sw *sweeper) addSweep(request wire.Sweep) *sweep {
	s := &sweep{request: request, askedAt: sw.t.Now()}
	sw.lastRecallMS = max(sw.lastRecallMS, request.AtMS)
	for _, span := range request.Span.Minus(ring.Span(sw.t.ID(), sw.t.ID())) {
		s.parts = append(s.parts, sweepPart{span: span})
	}
	sw.sweeps = append(sw.sweeps, s)
	return s
}

func (sw *sweeper) onSweep(p *mesh.Contact, m *wire.Sweep) {
	i := slices.IndexFunc(sw.sweeps, func(s *sweep) bool {
		return s.request.Number == m.Number && s.request.Origin == m.Origin && s.request.Span.Equal(m.Span)
	})
	if i >= 0 {
		s := sw.sweeps[i]
		s.askedAt, s.askers = sw.t.Now(), append(remove(s.askers, p), p)
		if s.done {
			sw.report(s)
		}
		return
	}
	if len(sw.sweeps) >= maxSweeps {
		return
	}
	s := sw.addSweep(*m)
	s.askers = []*mesh.Contact{p}
	if self := sw.t.ID(); m.Span.Contains(self) && m.Origin != self {
		if m.KeeperTerm != 0 {
			sw.noteKeepers([]wire.KeeperNotice{{Keeper: m.Origin, Term: m.KeeperTerm}})
		}
		if s.contributing = len(m.Recalled) > 0; s.contributing {
			sw.t.Raise(Recalled{m.Origin, m.Recalled, s})
		}
	}
	sw.advanceSweep(s)
}

func (sw *sweeper) onSwept(p *mesh.Contact, m *wire.Swept) {
	for _, s := range slices.Clone(sw.sweeps) {
		if s.request.Number == m.Number && s.request.Origin == m.Origin && !s.done {
			s.parts = slices.DeleteFunc(s.parts, func(part sweepPart) bool {
				return part.peer == p && m.Span.Equal(ring.Arcs{part.span})
			})
			if len(s.parts) == 0 {
				sw.advanceSweep(s)
			}
		}
	}
}

func (sw *sweeper) tickSweeps() {
	sw.sweeps = slices.DeleteFunc(sw.sweeps, func(s *sweep) bool { return s != sw.recall && sw.t.Now()-s.askedAt > sweepTime })
	for _, s := range slices.Clone(sw.sweeps) {
		sw.advanceSweep(s)
	}
}

func (sw *sweeper) advanceSweep(s *sweep) {
	if s.done || !sw.leaves.inRing() {
		return
	}
	var parts []sweepPart
	for _, part := range s.parts {
		if part.peer != nil && sw.takesPart(part.peer) {
			parts = append(parts, part)
		} else {
			parts = append(parts, sw.divide(part.span)...)
		}
	}
	s.parts = parts
	for i := range s.parts {
		if part := &s.parts[i]; part.peer != nil && (part.sentAt == 0 || sw.t.Now()-part.sentAt >= sweepRepeat) {
			sw.sendPart(s, part)
		}
	}
	if s.done = len(s.parts) == 0 && !s.contributing; s.done {
		sw.report(s)
	}
}

func (sw *sweeper) sendPart(s *sweep, part *sweepPart) {
	// Nothing else watches a link of the table, so a late part tests it.
	if p := part.peer; part.sentAt != 0 && !isMember(p) && sw.t.Now()-p.HeardAt >= sweepRepeat {
		if p.Link.PingedAt >= part.sentAt {
			sw.mesh.Doubt(p)
			return
		}
		sw.mesh.Ping(p.Link)
	}
	request := s.request
	request.Span, part.sentAt = ring.Arcs{part.span}, max(sw.t.Now(), 1)
	sw.mesh.Send(part.peer, &request)
}

// takesPart waits for a silent neighbour until it is dropped: it may have records.
func (sw *sweeper) takesPart(p *mesh.Contact) bool { return isMember(p) || p.Usable(sw.t.Now()) }

// divide shares out a span that this peer is not in. It returns nothing if nobody is there.
func (sw *sweeper) divide(span ring.Arc) (parts []sweepPart) {
	if slices.ContainsFunc(sw.leaves.candidates, func(n *Neighbour) bool { return span.Contains(n.ID) }) {
		return []sweepPart{{span: span}} // until it is known who is there
	}
	var inside []*mesh.Contact
	for _, p := range sw.mesh.Contacts() {
		if span.Contains(p.ID) && sw.takesPart(p) {
			inside = append(inside, p)
		}
	}
	slices.SortFunc(inside, func(a, b *mesh.Contact) int { return a.ID.Compare(b.ID) })
	for i, p := range inside {
		part := sweepPart{span: span, peer: p}
		if i+1 < len(inside) {
			part.span.Last = ring.Midpoint(p.ID, inside[i+1].ID)
			span.First = part.span.Last.Next()
		}
		parts = append(parts, part)
	}
	if len(parts) > 0 || !sw.leaves.small() && len(ring.Arcs{span}.Minus(sw.leaves.span)) == 0 {
		return parts
	}
	// A peer that is nearer to the span knows more of it. The nearest of all is its neighbour.
	middle, nearestID := span.Middle(), sw.t.ID()
	for _, p := range sw.mesh.Contacts() {
		if sw.takesPart(p) && ring.Nearer(middle, p.ID, nearestID) {
			parts, nearestID = []sweepPart{{span: span, peer: p}}, p.ID
		}
	}
	return parts
}

func (sw *sweeper) report(s *sweep) {
	for _, p := range s.askers {
		sw.mesh.Send(p, &wire.Swept{Origin: s.request.Origin, Number: s.request.Number, Span: s.request.Span})
	}
	if s.askers = nil; s == sw.recall {
		sw.recall = nil
		sw.t.Raise(RecallEnded{s.request.Number})
	}
}
