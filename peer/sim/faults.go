package sim

import (
	"math"
	"slices"
)

func (w *world) scheduleFaults(duration millis) {
	if w.cfg.Session > 0 {
		for _, n := range w.nodes[w.cfg.Keepers:] {
			w.churn(n)
		}
	}
	if w.cfg.Crash > 0 {
		w.fault(duration/2, func() { w.kill(int(w.cfg.Crash * float64(len(w.nodes)))) })
	}
	if w.cfg.Faults {
		w.scheduleMix(duration)
	}
}

// fault schedules something that is called off when the world heals.
func (w *world) fault(delay millis, strike func()) {
	w.after(delay, func() {
		if !w.healed {
			strike()
		}
	})
}

// churn crashes a peer again and again, after exponentially distributed sessions.
func (w *world) churn(n *node) {
	session := w.random.ExpFloat64() * float64(toMillis(w.cfg.Session)) / math.Ln2
	w.fault(millis(session), func() {
		n.crash()
		w.fault(w.between(45*second, 75*second), func() {
			n.start()
			w.churn(n)
		})
	})
}

// kill ends some peers for good. It spares one, and the relay of last resort.
func (w *world) kill(count int) {
	mortal := func(n *node) bool { return !n.dead && (n.index > 0 || len(w.net.blocked) == 0) }
	living := 0
	for _, n := range w.nodes {
		if !n.dead {
			living++
		}
	}
	for range min(count, living-1) {
		n := w.pick(mortal)
		n.crash()
		n.dead = true
		w.logf("%v is dead for good", n)
	}
}

// healAll ends every fault that can end.
func (w *world) healAll() {
	w.logf("everything heals")
	w.healed = true
	w.hub.down = false
	w.net.heal()
	for _, n := range w.nodes {
		n.disk.failing = false
		n.thaw()
		n.start()
	}
	w.net.review()
}

// drawHandicaps chooses what is wrong for the whole run.
func (w *world) drawHandicaps() {
	const hour = 60 * minute
	skewed, slow := w.chance(0.5), w.chance(0.3)
	for _, n := range w.nodes {
		if skewed {
			n.skew = w.between(-11*hour, 11*hour)
		}
		n.disk.slow = slow && w.chance(0.3)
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

// scheduleMix draws a few kinds of fault, and strikes with each some times. Runs
// that leave kinds out reach states that one even mix would mask: partitions
// alone would excuse most misses.
func (w *world) scheduleMix(duration millis) {
	kinds := []struct {
		strike    func()
		chance    float64 // that a run has this kind
		perMinute float64 // at most
	}{
		{w.breakLink, 0.5, 20},
		{w.restartOne, 0.7, 6},
		{w.leaveOne, 0.5, 6},
		{w.freezeOne, 0.5, 4},
		{w.fillDisk, 0.3, 2},
		{w.restartMany, 0.2, 0.5},
		{func() { w.kill(1) }, 0.3, 1},
		{w.restartHub, 0.3, 1},
		{w.partition, 0.25, 1},
		{w.subscribeOne, 0.6, 10},
		{w.cancelOne, 0.6, 6},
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

func (w *world) fillDisk() {
	w.strikeOne(func(n *node) {
		w.logf("the disk of %v fills", n)
		n.disk.failing = true
		n.goAbsent()
	}, func(n *node) {
		w.logf("the disk of %v has room", n)
		n.disk.failing = false
		w.net.review()
	})
}

func (w *world) restartHub() {
	w.logf("the hub stops")
	w.hub.down = true
	w.hub.dropUnreachable()
	w.fault(w.outage(), func() {
		w.logf("the hub starts")
		w.hub.down = false
	})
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

func (w *world) subscribeOne() {
	n := w.pick((*node).awake)
	if n == nil || len(w.cfg.Queries) == 0 {
		return
	}
	if err := w.subscribe(n, w.random.IntN(len(w.cfg.Queries))); err != nil {
		w.logf("%v cannot subscribe: %v", n, err)
	}
}

func (w *world) cancelOne() {
	n := w.pick((*node).awake)
	if n == nil {
		return
	}
	if live := n.account.live(); len(live) > 0 {
		s := live[w.random.IntN(len(live))]
		w.logf("%v cancels subscription %d", n, s.id)
		s.cancelling = w.now
		n.process.input().Unsubscribe(s.id)
	}
}
