package sim

import (
	"context"
	"math"
	"slices"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// At first the ring doubles in less time than a join can take, so that peers
	// join through others that are still joining. From 64 peers on it grows more slowly.
	rushDoubling, rushDoublings = 2 * second, 6
	laterDoubling               = 12 * second
	formingLimit                = 5 * minute
	restLimit                   = 5 * minute
	// tableTime lets the last to join fill their routing tables, which is not upkeep.
	tableTime = 10 * second
	// Those who took a large ring for a small one as they joined read all logs once, within a further grownTime.
	smallRing, grownTime = 32, 40 * second
	// meteredTime is how long, after the faults, traffic for what is missing still counts.
	meteredTime = 2 * minute
	// lingerTime lets late duplicates show.
	lingerTime = 20 * second
)

// play is the whole scenario: the ring forms and subscribes; documents flow
// amid the faults; everything heals; the network comes to rest and is judged.
func (w *world) play(ctx context.Context) (Result, error) {
	var result Result
	if w.cfg.Faults {
		w.drawHandicaps()
	}
	w.form(ctx)
	if w.err != nil {
		return Result{}, w.err
	}

	w.logf("the ring has formed")
	w.check.sides.unite()
	w.meter.restart(w)
	duration := toMillis(w.cfg.Duration)
	w.schedulePublishes(duration)
	w.scheduleFaults(duration)
	w.passUntil(ctx, w.now+duration, nil)
	result.Upkeep = w.meter.upkeep(w.now)

	w.conclude(ctx, &result)
	return result, w.err
}

// conclude ends every fault, waits for the network to come to rest, and judges it.
func (w *world) conclude(ctx context.Context, result *Result) {
	w.healAll()
	deadline := w.now + restLimit
	w.passUntil(ctx, w.now+meteredTime, w.check.complete)
	w.meter.report(w, result)
	if !w.check.atRest() {
		w.passUntil(ctx, deadline-lingerTime, w.check.atRest)
	}
	w.passUntil(ctx, w.now+lingerTime, nil)
	result.MaxLinks = w.meter.maxLinks
	w.check.report(result)
}

func startTime(peer int) float64 {
	doublings := math.Log2(float64(peer + 1))
	return float64(rushDoubling)*min(doublings, rushDoublings) + float64(laterDoubling)*max(doublings-rushDoublings, 0)
}

// form starts the peers, ever faster, and each subscribes as it starts.
func (w *world) form(ctx context.Context) {
	for i, n := range w.nodes {
		w.after(millis(startTime(i)), func() {
			n.start()
			for query := i; query < len(w.cfg.Queries) && w.err == nil; query += len(w.nodes) {
				w.err = w.subscribe(n, query)
			}
		})
	}
	unready := func(n *node) bool { return !n.saysConnected() || n.account.unanswered() > 0 }
	w.passUntil(ctx, formingLimit, func() bool { return !slices.ContainsFunc(w.nodes, unready) })
	if i := slices.IndexFunc(w.nodes, unready); i >= 0 && w.err == nil {
		w.err = w.nodes[i].stuck()
	}
	if !w.cfg.Faults { // those are the harder on a ring that is still at work
		if w.passUntil(ctx, w.now+tableTime, nil); len(w.nodes) > smallRing {
			w.passUntil(ctx, w.now+grownTime, nil)
		}
	}
}

func (w *world) subscribe(n *node, query int) error {
	id, err := n.process.input().Subscribe(w.check.oracle.queries[query], 0)
	if err == nil {
		w.check.subscribed(n, id, query)
	}
	return err
}

func (w *world) cancel(n *node, s *subscription) {
	w.logf("%v cancels subscription %d", n, s.id)
	s.cancelling = w.now
	n.process.input().Unsubscribe(s.id)
}

func (w *world) schedulePublishes(duration millis) {
	documents := w.check.oracle.documents
	total := w.cfg.Rounds * len(documents)
	w.check.unpublished = total
	var next func(i int)
	next = func(i int) {
		due := func(i int) millis { return millis(float64(duration) * float64(i) / float64(total)) }
		for start := due(i); i < total && due(i) == start; i++ {
			w.publishSomewhere(documents[i%len(documents)])
		}
		if i < total {
			w.after(due(i)-due(i-1), func() { next(i) })
		}
	}
	if total > 0 {
		w.after(0, func() { next(0) })
	}
}

// publishSomewhere keeps looking for a peer that takes the document.
func (w *world) publishSomewhere(d *document) {
	if n := w.pick((*node).awake); n != nil && w.publish(n, d) != nil {
		w.check.unpublished--
		return
	}
	w.after(second, func() { w.publishSomewhere(d) })
}

// publish returns nil if the peer does not take the document.
func (w *world) publish(n *node, d *document) *publication {
	mode := core.Recursive
	if w.cfg.Iterative {
		mode = core.Iterative
	}
	id, err := n.process.input().Publish(d.Name, d.Data, wire.Facts{}, mode)
	if err != nil {
		w.logf("%v cannot publish: %v", n, err)
		return nil
	}
	return w.check.published(n, id, d)
}
