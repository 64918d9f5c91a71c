package sim

import (
	"context"
	"math"
	"slices"

	"example.com/pathcast/peer/internal/core"
)

const (
	// At first the ring doubles in less time than a join can take, so that peers
	// join through others that are still joining. From 64 peers on it grows more slowly.
	rushDoubling, rushDoublings = 2 * second, 6
	laterDoubling               = 12 * second
	formingLimit                = 5 * minute
	settleLimit                 = 5 * minute
	// tableTime lets the last to join fill their routing tables, which is not upkeep.
	tableTime = 10 * second
	// closingTime is when, after the faults, whatever is missing is given up.
	closingTime = mergeTime + 30*second
	// lingerTime lets late duplicates show.
	lingerTime = 20 * second
)

// play runs the whole scenario: the ring forms and subscribes; documents flow
// amid the faults; everything heals; the network settles and is judged.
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
	w.meter.restart(w)
	duration := toMillis(w.cfg.Duration)
	w.schedulePublishes(duration)
	w.scheduleFaults(duration)
	w.runUntil(ctx, w.now+duration, nil)
	result.Upkeep = w.meter.upkeep(w.now)

	w.healAll()
	deadline := w.now + settleLimit
	w.runUntil(ctx, w.now+closingTime, w.check.complete)
	w.meter.report(w, &result)
	for _, missed := range w.check.unheard() {
		w.publish(missed.publisher, missed.document, true)
	}
	w.runUntil(ctx, deadline-lingerTime, w.check.settled)
	w.runUntil(ctx, w.now+lingerTime, nil)

	result.MaxLinks = w.meter.maxLinks
	w.check.report(&result)
	return result, w.err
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
	unready := func(n *node) bool { return !n.connected() || n.account.unconfirmed() > 0 }
	w.runUntil(ctx, formingLimit, func() bool { return !slices.ContainsFunc(w.nodes, unready) })
	if i := slices.IndexFunc(w.nodes, unready); i >= 0 && w.err == nil {
		w.err = w.nodes[i].stuck()
	}
	if !w.cfg.Faults { // those are the harder on a ring that is still at work
		w.runUntil(ctx, w.now+tableTime, nil)
	}
}

func (w *world) subscribe(n *node, query int) error {
	id, err := n.process.input().Subscribe(w.check.oracle.queries[query])
	if err == nil {
		w.check.subscribed(n, id, query)
	}
	return err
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
	if n := w.pick((*node).awake); n != nil && w.publish(n, d, false) {
		w.check.unpublished--
		return
	}
	w.after(second, func() { w.publishSomewhere(d) })
}

func (w *world) publish(n *node, d *document, closing bool) bool {
	mode := core.Recursive
	if w.cfg.Iterative {
		mode = core.Iterative
	}
	id, err := n.process.input().Publish(d.Name, d.Data, mode)
	if err != nil {
		w.logf("%v cannot publish: %v", n, err)
		return false
	}
	w.check.published(&publication{id: id, publisher: n, document: d, closing: closing})
	return true
}
