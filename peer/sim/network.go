package sim

import "math/rand/v2"

// A network decides who can reach whom.
type network struct {
	world     *world
	serial    uint64
	described map[uint64]*end

	partition *partition
	healedAt  millis
	blocked   map[pair]bool // can never connect, as behind two strict NATs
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
	w.check.sides.split()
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
	net.partition, net.healedAt = nil, net.world.now
	for _, e := range stalled {
		e.noteIfLive()
		for _, frame := range e.held {
			e.owner.handle(event{end: e, frame: frame})
		}
		e.held = nil
	}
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
