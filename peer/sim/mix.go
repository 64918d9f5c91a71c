package sim

import (
	"math"
	"slices"
)

// drawHandicaps chooses what is wrong for the whole run.
func (w *world) drawHandicaps() {
	skewed, slow, narrow := w.chance(0.5), w.chance(0.3), w.chance(0.3)
	for _, n := range w.nodes {
		if skewed {
			n.skew = w.between(-11*hour, 11*hour)
		}
		n.disk.slow = slow && w.chance(0.3)
		if narrow && n.bandwidth == 0 && w.chance(0.5) {
			n.bandwidth = 125_000 << w.random.IntN(4)
		}
	}
	// Peer 0 can connect to all, so that a healed network can always be one.
	if others := w.nodes[1:]; len(others) >= 2 && w.chance(0.3) {
		w.net.blocked = map[pair]bool{}
		for range 1 + w.random.IntN(len(others)) {
			a, b := others[w.random.IntN(len(others))], others[w.random.IntN(len(others))]
			if a != b {
				w.logf("%v and %v cannot connect", a, b)
				w.net.blocked[pairOf(a, b)] = true
			}
		}
	}
}

type faultKind struct {
	strike    func()
	chance    float64 // that a run has this kind
	perMinute float64 // at most
}

// scheduleMix draws a few kinds of fault, and strikes with each some times. Runs
// that leave kinds out reach states that one even mix would mask.
func (w *world) scheduleMix(duration millis) {
	kinds := []faultKind{
		{w.breakLink, 0.5, 20},
		{w.restartOne, 0.6, 6},
		{w.leaveOne, 0.4, 6},
		{w.freezeOne, 0.5, 4},
		{w.restartMany, 0.2, 0.5},
		{w.restartHolders, 0.3, 1},
		{w.layAmbush, 0.4, 6},
		{func() { w.killOne() }, 0.2, 1},
		{w.wipeOne, 0.2, 1},
		{w.fillDisk, 0.3, 2},
		{w.failJobs, 0.3, 3},
		{w.restartHub, 0.3, 1},
		{w.partition, 0.25, 1},
		{func() { w.leap(w.between(minute, day)) }, 0.2, 2},
		{w.publishOnce, 0.3, 4},
		{w.passBy, 0.2, 2},
		{w.subscribeOne, 0.6, 10},
		{w.cancelOne, 0.6, 6},
		{w.restoreOne, 0.2, 2},
		{w.missetClock, 0.2, 1},
	}
	for _, kind := range kinds {
		if !w.chance(kind.chance) {
			continue
		}
		for range 1 + int(w.random.Float64()*kind.perMinute*duration.duration().Minutes()) {
			w.fault(w.between(0, duration), kind.strike)
		}
	}
}

// outage draws how long a fault lasts: as often under a timeout as over them all.
func (w *world) outage() millis {
	const shortest, longest = 200, 90 * second
	return millis(shortest * math.Pow(float64(longest/shortest), w.random.Float64()))
}

func (w *world) breakLink() {
	n := w.pick((*node).running)
	if n == nil {
		return
	}
	ends := slices.DeleteFunc(n.process.sortedEnds(), func(e *end) bool { return !e.open })
	if len(ends) == 0 {
		return
	}
	e, noticed := ends[w.random.IntN(len(ends))], w.between(1, failureDelay)
	w.logf("the link from %v to %v breaks, to be noticed in %v", n, e.other.owner, noticed)
	e.fail(noticed)
}

// strikeOne starts a fault on a peer that is awake, and ends it after a while.
func (w *world) strikeOne(begin, end func(*node)) {
	if n := w.pick((*node).awake); n != nil {
		begin(n)
		w.fault(w.outage(), func() { end(n) })
	}
}

func (w *world) restartOne() { w.strikeOne((*node).crash, (*node).start) }
func (w *world) leaveOne()   { w.strikeOne((*node).leave, (*node).start) }
func (w *world) freezeOne()  { w.strikeOne((*node).freeze, (*node).thaw) }

func (w *world) restartMany() {
	for range 1 + w.random.IntN(len(w.nodes)) {
		w.restartOne()
	}
}

// restartHolders takes all copies of some record away at once, which chance rarely does.
func (w *world) restartHolders() {
	records := w.check.wantedRecords()
	if len(records) == 0 {
		return
	}
	key, stop := records[w.random.IntN(len(records))].key, []func(*node){(*node).crash, (*node).leave}[w.random.IntN(2)]
	for _, n := range slices.Collect(nearest(w.clockwise, key, (*node).awake)) {
		stop(n)
		w.fault(15*second+w.outage(), n.start)
	}
}

// An ambush is how many acknowledgements pass before the next is its peer's last word.
type ambush int

func (w *world) layAmbush() { w.ambushes = append(w.ambushes, ambush(w.random.IntN(12))) }

// acknowledged springs an ambush. The word gets out, and what was not yet written is lost.
func (p *process) acknowledged() {
	w := p.world
	if len(w.ambushes) == 0 {
		return
	}
	if w.ambushes[0]--; w.ambushes[0] >= 0 {
		return
	}
	w.ambushes = w.ambushes[1:]
	w.fault(0, func() {
		if !p.stopped {
			p.heardOut = true
			p.crash()
			w.fault(w.outage(), p.start)
		}
	})
}

// wipeOne clears a peer's storage. Its identity goes too, so its user subscribes anew.
func (w *world) wipeOne() {
	old := w.killOne()
	if old == nil {
		return
	}
	n := w.addNode()
	n.start()
	for _, s := range old.account.wanted() {
		w.trySubscribe(n, s.query)
	}
}

func (w *world) restoreOne() {
	n := w.pick(func(n *node) bool { return n.awake() && !n.passing })
	if n == nil {
		return
	}
	saved := n.backUp()
	w.fault(w.outage(), func() {
		n.crash()
		n.restore(saved)
		n.start()
	})
}

func (w *world) missetClock() {
	var right millis
	w.strikeOne(func(n *node) {
		right = n.skew
		n.setClock(w.between(-60*day, 60*day))
		w.logf("the clock of %v is off by %v", n, n.skew.duration())
	}, func(n *node) { n.setClock(right) })
}

func (n *node) setClock(skew millis) {
	for _, s := range n.account.subscriptions {
		if s.confirmed == never {
			s.leapt += max(0, skew-n.skew)
		}
	}
	n.skew = skew
}

// fillDisk leaves a disk little room, or less than it has taken already.
func (w *world) fillDisk() {
	w.strikeOne(func(n *node) {
		n.disk.quota = n.disk.size + w.random.IntN(4<<10) - 2<<10
	}, func(n *node) { n.disk.quota = noQuota })
}

func (w *world) failJobs() {
	w.strikeOne(func(n *node) {
		w.logf("the jobs of %v fail", n)
		n.process.failingJobs = true
	}, func(n *node) { n.process.failingJobs = false })
}

func (w *world) restartHub() {
	w.hub.stop()
	w.fault(w.outage(), w.hub.start)
}

func (w *world) partition() {
	if w.net.partition != nil || len(w.nodes) < 2 {
		return
	}
	cutOff := w.random.Perm(len(w.nodes))[:1+w.random.IntN(len(w.nodes)-1)]
	slices.Sort(cutOff)
	for _, n := range w.nodes {
		_, n.cutOff = slices.BinarySearch(cutOff, n.index)
	}
	cut := &partition{stopsInbound: true, stopsOutbound: true}
	if w.chance(0.4) {
		cut.stopsInbound = w.chance(0.5)
		cut.stopsOutbound = !cut.stopsInbound
	}
	w.logf("a partition cuts off peers %v: %+v", cutOff, *cut)
	w.net.split(cut)
	w.fault(w.outage(), w.net.heal)
}

func (w *world) startPassing(guest bool) *node {
	n := w.addNode()
	n.passing, n.guest = true, guest
	n.start()
	return n
}

// publishOnce is a command that starts with no storage, publishes and ends with its receipt.
func (w *world) publishOnce() {
	if documents := w.check.oracle.documents; len(documents) > 0 {
		n := w.startPassing(true)
		n.process.onReceipt = n.leave
		w.publish(n, documents[w.random.IntN(len(documents))])
	}
}

// passBy is a subscriber with no storage, which vanishes after a while.
func (w *world) passBy() {
	if len(w.cfg.Queries) > 0 {
		n := w.startPassing(false)
		w.trySubscribe(n, w.random.IntN(len(w.cfg.Queries)))
		w.fault(w.outage(), n.crash)
	}
}

func (w *world) subscribeOne() {
	if n := w.pick((*node).awake); n != nil && len(w.cfg.Queries) > 0 {
		w.trySubscribe(n, w.random.IntN(len(w.cfg.Queries)))
	}
}

func (w *world) trySubscribe(n *node, query int) {
	if err := w.subscribe(n, query); err != nil {
		w.logf("%v cannot subscribe: %v", n, err)
	}
}

func (w *world) cancelOne() {
	n := w.pick((*node).awake)
	if n == nil {
		return
	}
	if wanted := n.account.wanted(); len(wanted) > 0 {
		w.cancel(n, wanted[w.random.IntN(len(wanted))])
	}
}
