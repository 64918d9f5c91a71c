package sim

import (
	"cmp"
	"math"
)

// leapsADay is how finely the days of Config.Days pass.
const leapsADay = 4

func (w *world) scheduleFaults(duration millis) {
	for _, n := range w.nodes[w.cfg.Keepers:] {
		switch {
		case w.cfg.Presence > 0 && w.chance(w.cfg.Presence):
			w.visit(n)
		case w.cfg.Presence > 0:
			w.fault(0, func() { w.stayAway(n) })
		case w.cfg.Session > 0:
			w.churn(n)
		}
	}
	for i, leaps := 0, w.cfg.Days*leapsADay; i < leaps; i++ {
		w.fault(millis(float64(duration)*(float64(i)+0.5)/float64(leaps)), func() { w.leap(day / leapsADay) })
	}
	if w.cfg.Crash > 0 {
		w.fault(duration/2, func() {
			for range int(w.cfg.Crash * float64(w.cfg.Peers)) {
				w.killOne()
			}
		})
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

// session draws a time from an exponential distribution.
func (w *world) session() float64 {
	return w.random.ExpFloat64() * float64(cmp.Or(toMillis(w.cfg.Session), minute)) / math.Ln2
}

// churn crashes a peer again and again.
func (w *world) churn(n *node) {
	w.fault(millis(w.session()), func() {
		n.crash()
		w.fault(w.between(45*second, 75*second), func() {
			n.start()
			w.churn(n)
		})
	})
}

func (w *world) visit(n *node) { w.fault(millis(w.session()), func() { w.stayAway(n) }) }

// stayAway ends a visit as people do: they close the tab, lose the network, or lock the phone.
func (w *world) stayAway(n *node) {
	[]func(){n.leave, n.crash, n.freeze}[w.random.IntN(3)]()
	absence := min(w.session()*(1-w.cfg.Presence)/w.cfg.Presence, float64(toMillis(w.cfg.Duration)))
	w.fault(millis(absence), func() {
		n.comeBack()
		w.visit(n)
	})
}

// killOne ends a peer for good. It spares the last with a disk, and the relay of last resort.
func (w *world) killOne() (killed *node) {
	lasting := func(n *node) bool { return !n.dead && !n.passing }
	n := w.pick(func(n *node) bool { return lasting(n) && (n.index > 0 || len(w.net.blocked) == 0) })
	for _, other := range w.nodes {
		if n != nil && other != n && lasting(other) {
			n.die()
			return n
		}
	}
	return nil
}

// healAll ends every fault that can end.
func (w *world) healAll() {
	w.logf("everything heals")
	w.healed, w.ambushes = true, nil
	w.hub.start()
	w.net.heal()
	for _, n := range w.nodes {
		n.mend()
		n.comeBack()
	}
}

// mend ends all faults of a peer's disk and jobs.
func (n *node) mend() {
	n.disk.quota = noQuota
	if p := n.process; n.running() {
		p.failingJobs = false
		p.open(&p.diskGate)
		p.open(&p.jobGate)
	}
}
