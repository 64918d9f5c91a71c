package replica

import (
	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/ring"
)

// A recall has every reachable peer send its own and held records for keys that nobody vouches for.
type recall struct {
	number uint64    // 0 if there is none
	arcs   ring.Arcs // the keys that it still counts for
	count  uint64    // of all so far
}

// Recalls counts the times that this peer had to ask everybody.
func (r *Replica) Recalls() uint64 { return r.recall.count }

// mayRecall reports whether it falls to this peer, as the nearest, to recall some keys.
func (r *Replica) mayRecall(missing ring.Arcs) bool {
	return r.recall.number == 0 && missing.Overlaps(r.nearest()) && r.overlay.CensusTaken()
}

func (r *Replica) startRecall(arcs ring.Arcs) {
	r.recall = recall{r.t.NewNumber(), arcs, r.recall.count + 1}
	r.hold(r.prove(r.author(arcs)))
	r.overlay.Recall(r.recall.number, arcs)
}

// narrowRecall keeps the recall for some keys only, and ends it if none is left.
func (r *Replica) narrowRecall(arcs ring.Arcs) {
	if r.recall.arcs = r.recall.arcs.Intersect(arcs); r.recall.number != 0 && len(r.recall.arcs) == 0 {
		r.recall.number = 0
		r.overlay.CancelRecall()
	}
}

func (r *Replica) endRecall(number uint64) {
	if arcs := r.recall.arcs; number == r.recall.number {
		r.recall.number, r.recall.arcs = 0, nil
		r.startVouching(arcs)
	}
}

func (r *Replica) contribute(e overlay.Recalled) {
	r.supply(e.Origin, e.Arcs, append(r.author(e.Arcs), r.heldIn(e.Arcs)...), func(arrived bool) { r.overlay.Contributed(e, arrived) })
}
