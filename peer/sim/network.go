package sim

import (
	"math/rand/v2"
	"slices"
)

// mergeTime is how long the sides of a split have to become one ring again.
const mergeTime = 90 * second

// A network decides who can reach whom.
type network struct {
	world     *world
	serial    uint64
	described map[uint64]*end

	partition *partition
	blocked   map[pair]bool // can never connect, as behind two strict NATs
	// splits are the periods in which the peers could not all be one ring.
	splits []span
}

// A partition parts the nodes that are cut off from the rest, and from the hub.
type partition struct {
	// One of these may be false, and frames then pass that way until their link fails.
	stopsInbound, stopsOutbound bool
}

// A pair is two nodes' indexes, the lower first.
type pair [2]int

func pairOf(a, b *node) pair { return pair{min(a.index, b.index), max(a.index, b.index)} }

// delay is the one-way delay between two nodes, the same for the whole run.
func (net *network) delay(a, b *node) millis {
	p := pairOf(a, b)
	draw := rand.NewPCG(net.world.cfg.Seed, uint64(p[0])<<32|uint64(p[1])).Uint64()
	return minDelay + millis(draw%uint64(maxDelay-minDelay+1))
}

func (net *network) parts(a, b *node) bool { return net.partition != nil && a.cutOff != b.cutOff }

// cuts reports whether a partition stops frames that go this way.
func (net *network) cuts(from, to *node) bool {
	if !net.parts(from, to) {
		return false
	}
	if to.cutOff {
		return net.partition.stopsInbound
	}
	return net.partition.stopsOutbound
}

func (net *network) canConnect(a, b *node) bool {
	return !net.parts(a, b) && !net.blocked[pairOf(a, b)]
}

// split starts a partition. A link across it stalls, and fails unless the
// partition heals in time.
func (net *network) split(cut *partition) {
	w := net.world
	net.partition = cut
	net.review()
	w.after(failureDelay, func() {
		if net.partition != cut {
			return
		}
		net.eachEndAcross(func(e *end) { e.fail(1) })
		w.hub.dropUnreachable()
	})
}

func (net *network) heal() {
	if net.partition == nil {
		return
	}
	net.world.logf("the partition heals")
	var stalled []*end
	net.eachEndAcross(func(e *end) { stalled = append(stalled, e) })
	net.partition = nil
	for _, e := range stalled {
		for _, frame := range e.held {
			e.owner.handle(event{end: e, frame: frame})
		}
		e.held = nil
	}
	net.review()
}

func (net *network) eachEndAcross(visit func(*end)) {
	for _, n := range net.world.nodes {
		if !n.running() {
			continue
		}
		for _, e := range n.process.sortedEnds() {
			if e.other != nil && net.parts(n, e.other.owner.node) {
				visit(e)
			}
		}
	}
}

// review notes the start or the end of a split, after any change that may be one.
func (net *network) review() {
	now, last := net.world.now, len(net.splits)-1
	was := last >= 0 && net.splits[last].until == never
	switch is := net.partition != nil || net.lacksRelay(); {
	case is && !was:
		net.splits = append(net.splits, span{now, never})
	case was && !is:
		net.splits[last].until = now + mergeTime
	}
}

// lacksRelay reports whether two working peers can talk neither directly nor
// through a third.
func (net *network) lacksRelay() bool {
	nodes := net.world.nodes
	for p := range net.blocked {
		a, b := nodes[p[0]], nodes[p[1]]
		relays := func(c *node) bool { return c.working() && net.canConnect(a, c) && net.canConnect(b, c) }
		if a.working() && b.working() && !slices.ContainsFunc(nodes, relays) {
			return true
		}
	}
	return false
}

func (net *network) splitDuring(period span) bool {
	return slices.ContainsFunc(net.splits, period.overlaps)
}
