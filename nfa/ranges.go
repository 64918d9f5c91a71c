package nfa

import "math/rand/v2"

// A rangeTree holds one state's InRange transitions. It is a treap ordered by lower bound, in
// which each node knows the highest upper bound below it, so a search skips what cannot pass.
// The nil tree is empty. Its random shape never shows in a result.
type rangeTree struct {
	low, high   float64
	highest     float64
	left, right *rangeTree
	target      stateID
	priority    uint32
}

func newRange(low, high float64, target stateID) *rangeTree {
	return &rangeTree{low: low, high: high, highest: high, target: target, priority: rand.Uint32()}
}

func (t *rangeTree) isBefore(u *rangeTree) bool {
	if t.low != u.low {
		return t.low < u.low
	}
	return t.high < u.high
}

func (t *rangeTree) with(left, right *rangeTree) *rangeTree {
	t.left, t.right, t.highest = left, right, t.high
	if left != nil {
		t.highest = max(t.highest, left.highest)
	}
	if right != nil {
		t.highest = max(t.highest, right.highest)
	}
	return t
}

func (t *rangeTree) insert(n *rangeTree) *rangeTree {
	switch {
	case t == nil || n.priority > t.priority:
		return n.with(t.split(n))
	case n.isBefore(t):
		return t.with(t.left.insert(n), t.right)
	default:
		return t.with(t.left, t.right.insert(n))
	}
}

func (t *rangeTree) split(at *rangeTree) (before, after *rangeTree) {
	if t == nil {
		return nil, nil
	}
	if t.isBefore(at) {
		before, after = t.right.split(at)
		return t.with(t.left, before), after
	}
	before, after = t.left.split(at)
	return before, t.with(after, t.right)
}

// delete removes the range that has the bounds of n.
func (t *rangeTree) delete(n *rangeTree) *rangeTree {
	switch {
	case n.isBefore(t):
		return t.with(t.left.delete(n), t.right)
	case t.isBefore(n):
		return t.with(t.left, t.right.delete(n))
	default:
		return join(t.left, t.right)
	}
}

func join(before, after *rangeTree) *rangeTree {
	switch {
	case before == nil:
		return after
	case after == nil:
		return before
	case before.priority > after.priority:
		return before.with(before.left, join(before.right, after))
	default:
		return after.with(join(before, after.left), after.right)
	}
}
