package sim

import "slices"

const (
	// settleTime is how long a peer that has come to a side has to offer its
	// copies and renew its subscriptions, and how long two sides that have a link
	// between them have to become one ring.
	settleTime = 30 * second
	// meetingTime is how long peers that reach the server have to find each other.
	meetingTime = 90 * second
)

// A side is a set of peers that the checker holds to be one ring. All excuses
// rest on sides, so they follow from what the world did and never from what a
// peer says. Only a fault, or a list from the server that leads nowhere, puts
// peers on different sides; peers that hang up on each other stay on one.
type side struct {
	formed millis // or last split
	// merging is since when links have joined it to another side, or never.
	merging millis
}

// A standing is a peer's place among the sides.
type standing struct {
	side   *side  // nil while it is away, or has yet to reach anybody
	since  millis // when it came to its side
	back   millis // when a fault upon it last ended
	shaken millis // when a link of its last broke

	introduced bool    // in this run
	named      []*node // by the server, last time
	namedAt    millis
}

// settledOn reports whether a peer had been on a side for settleTime by some moment.
func (n *node) settledOn(s *side, by millis) bool {
	return s != nil && n.side == s && n.since+settleTime <= by
}

func (n *node) settled() bool { return n.settledOn(n.side, n.world.now) }

// sides keeps each peer's standing up to date.
type sides struct {
	world    *world
	absences map[*node][]span // from a fault until the peer is on a side again
}

func (s *sides) newSide() *side { return &side{formed: s.world.now, merging: never} }

// unite puts all on one side, as they are once the ring has formed.
func (s *sides) unite() {
	all := s.newSide()
	for _, n := range s.world.nodes {
		if n.working() {
			n.side, n.since = all, -settleTime
		}
	}
}

// left takes a peer that has stopped working.
func (s *sides) left(n *node) {
	if s.presentThroughout(n, span{s.world.now + 1, never}) {
		s.absences[n] = append(s.absences[n], span{s.world.now, never})
	}
	n.side, n.named = nil, nil
	s.split()
}

func (s *sides) presentThroughout(n *node, period span) bool {
	return !slices.ContainsFunc(s.absences[n], period.overlaps)
}

// returned takes a peer that works again, and may still have links.
func (s *sides) returned(n *node) {
	n.back = s.world.now
	for _, other := range n.linkedPeers() {
		s.linked(n, other)
	}
	s.reach(n)
}

func (s *sides) introduced(n *node, named []*node) {
	n.introduced, n.named, n.namedAt = true, named, s.world.now
	s.reach(n)
}

func (s *sides) linked(a, b *node) {
	switch {
	case a.side == b.side:
	case a.side == nil:
		s.enter(a, b.side)
	case b.side == nil:
		s.enter(b, a.side)
	default:
		a.side.merging, b.side.merging = min(a.side.merging, s.world.now), min(b.side.merging, s.world.now)
	}
}

func (s *sides) linkBroke(a, b *node) {
	a.shaken, b.shaken = s.world.now, s.world.now
	s.split()
}

func (s *sides) enter(n *node, entered *side) {
	n.side, n.since = entered, s.world.now
	if absences := s.absences[n]; len(absences) > 0 {
		absences[len(absences)-1].until = s.world.now
		s.world.logf("%v is back", n)
	}
	for _, other := range n.linkedPeers() {
		s.linked(n, other)
	}
}

// reach returns the side whose knowledge a working peer must act on. For a
// newcomer that is the side that the server has named to it; if that is none or
// several, it is a side by itself. Before it has heard from the server, it is nil.
func (s *sides) reach(n *node) *side {
	if n.side != nil || !n.introduced || !n.working() {
		return n.side
	}
	var offered []*side
	for _, other := range n.named {
		if other.side != nil && s.couldDial(n, other) && !slices.Contains(offered, other.side) {
			offered = append(offered, other.side)
		}
	}
	if len(offered) == 1 {
		return offered[0]
	}
	s.world.logf("%v is a side by itself", n)
	s.enter(n, s.newSide())
	return n.side
}

// couldDial reports whether nothing has stood between a peer and one that the server named to it.
func (s *sides) couldDial(n, named *node) bool {
	hub := &s.world.hub
	return max(named.back, hub.reachableSince(n), hub.reachableSince(named)) <= n.namedAt && s.world.net.canConnect(n, named)
}

// islands returns the working peers, grouped by the links that join them.
func (s *sides) islands() (islands [][]*node) {
	left := 0
	for _, n := range s.world.nodes {
		if n.working() {
			left++
		}
	}
	seen := make([]bool, len(s.world.nodes))
	for _, first := range s.world.nodes {
		if seen[first.index] || !first.working() {
			continue
		}
		island := []*node{first}
		seen[first.index] = true
		for i := 0; i < len(island) && len(island) < left; i++ {
			for _, n := range island[i].linkedPeers() {
				if !seen[n.index] {
					seen[n.index], island = true, append(island, n)
				}
			}
		}
		islands, left = append(islands, island), left-len(island)
	}
	return islands
}

// split follows a fault. No side spans two islands after it.
func (s *sides) split() {
	taken := map[*side]bool{}
	for _, island := range s.islands() {
		heirs := map[*side]*side{}
		for _, n := range island {
			old := n.side
			if old == nil {
				continue
			}
			if heirs[old] == nil {
				if heirs[old] = old; taken[old] {
					s.world.logf("%v is parted from its side, on an island of %d", n, len(island))
					old.formed = s.world.now
					heirs[old] = &side{formed: old.formed, merging: old.merging}
				}
				taken[old] = true
			}
			n.side = heirs[old]
		}
		for _, heir := range heirs {
			if len(heirs) == 1 {
				heir.merging = never
			}
		}
	}
}

func sidesOf(nodes []*node) (all []*side) {
	for _, n := range nodes {
		if n.side != nil && !slices.Contains(all, n.side) {
			all = append(all, n.side)
		}
	}
	return all
}

// review merges the sides whose time is up. It returns two peers that should have met, if any have not.
func (s *sides) review() (a, b *node) {
	w := s.world
	for _, n := range w.nodes {
		s.reach(n)
	}
	if !slices.ContainsFunc(w.nodes, func(n *node) bool { return n.working() && (n.side == nil || n.side != s.first()) }) {
		return nil, nil
	}
	var approachable []*node // one for each island
	for _, island := range s.islands() {
		if all := sidesOf(island); len(all) > 1 && !slices.ContainsFunc(all, s.stillMerging) {
			s.merge(island)
		}
		if i := slices.IndexFunc(island, s.longApproachable); i >= 0 {
			approachable = append(approachable, island[i])
		}
	}
	if len(approachable) > 1 && w.net.canConnect(approachable[0], approachable[1]) {
		return approachable[0], approachable[1]
	}
	return nil, nil
}

func (s *sides) first() *side {
	return s.world.nodes[slices.IndexFunc(s.world.nodes, (*node).working)].side
}

func (s *sides) stillMerging(one *side) bool { return one.merging > s.world.now-settleTime }

func (s *sides) merge(island []*node) {
	s.world.logf("%d sides count as one, of %d peers", len(sidesOf(island)), len(island))
	merged := s.newSide()
	for _, n := range island {
		if n.side != nil {
			n.side, n.since = merged, max(n.since, s.world.now-settleTime)
		}
	}
}

func (s *sides) longApproachable(n *node) bool {
	since := max(n.back, n.shaken, s.world.hub.reachableSince(n))
	if n.side != nil {
		since = max(since, n.side.formed)
	}
	return since <= s.world.now-meetingTime
}
