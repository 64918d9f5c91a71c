package sim

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"example.com/pathcast/peer/internal/ring"
)

// A world is one run: the peers, all that lies between them, and their judge.
type world struct {
	queue
	calendar
	cfg       Config
	random    *rand.Rand
	nodes     []*node
	clockwise []*node // the same, by id
	byID      map[ring.ID]*node
	net       network
	hub       hub
	check     checker
	meter     meter

	ambushes  []ambush
	undrained []*process // had input in this millisecond, and are yet to be drained
	healed    bool       // the time for faults is over
	err       error      // ends the run
}

func newWorld(cfg Config, answers *oracle) *world {
	w := &world{cfg: cfg, byID: map[ring.ID]*node{}}
	w.random = rand.New(rand.NewPCG(cfg.Seed, 0))
	w.net = network{world: w, described: map[uint64]*end{}}
	w.hub = hub{world: w}
	w.check = newChecker(w, answers)
	for range cfg.Peers {
		w.addNode()
	}
	return w
}

// after schedules an act of the world.
func (w *world) after(delay millis, action func()) {
	w.add(w.now+delay, event{action: action})
}

// between draws a time from least to most.
func (w *world) between(least, most millis) millis {
	return least + millis(w.random.Int64N(int64(most-least+1)))
}

func (w *world) chance(p float64) bool { return w.random.Float64() < p }

// pick draws one of the nodes that qualify, or nil if none does.
func (w *world) pick(qualifies func(*node) bool) *node {
	if n := w.nodes[w.random.IntN(len(w.nodes))]; qualifies(n) {
		return n
	}
	qualified := slices.DeleteFunc(slices.Clone(w.nodes), func(n *node) bool { return !qualifies(n) })
	if len(qualified) == 0 {
		return nil
	}
	return qualified[w.random.IntN(len(qualified))]
}

// passUntil lets time pass until the deadline, or until done, which it asks once
// a second and which may be nil.
func (w *world) passUntil(ctx context.Context, deadline millis, done func() bool) {
	handle := w.handle
	for w.now < deadline && w.err == nil {
		w.advance(handle)
		w.drainAll()
		if w.now%second != 0 {
			continue
		}
		w.check.everySecond()
		if err := ctx.Err(); err != nil {
			w.err = err
		}
		if done != nil && done() {
			return
		}
	}
}

func (w *world) handle(e event) {
	if e.to != nil {
		e.to.handle(e)
		return
	}
	// A fault strikes between two turns of a peer's loop, not within one.
	w.drainAll()
	e.action()
}

func (w *world) drainAll() {
	for _, p := range w.undrained {
		p.drain()
	}
	w.undrained = w.undrained[:0]
}

func (w *world) logf(format string, args ...any) {
	if w.cfg.Log == nil {
		return
	}
	if _, err := fmt.Fprintf(w.cfg.Log, "%10v %s\n", w.now, fmt.Sprintf(format, args...)); err != nil {
		w.err = err
	}
}
