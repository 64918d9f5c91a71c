package xpath

import (
	"slices"
	"sort"

	"example.com/pathcast/nfa/internal/syntax"
	"example.com/pathcast/nfa/xmldoc"
)

// A step begins by walking its axis. In //a[following-sibling::b] it would walk over the same
// siblings for every a, which is quadratic. So once its walks add up to the size of the document,
// the step tests every node once and keeps those that pass; from then on it is a binary search.
// Waiting that long means that the index at most doubles the cost of a step that did not need it.
type stepState struct {
	effort int
	index  []node
}

const lookUpCost = 4

func isAmongSiblings(axis syntax.Axis) bool {
	return axis == syntax.Child || axis == syntax.Attribute ||
		axis == syntax.FollowingSibling || axis == syntax.PrecedingSibling
}

// index lists the nodes that pass a step, in document order or, for the axes that stay among one
// parent's nodes, grouped by parent. For upward axes it has an entry for each node instead: the
// nearest of the node and its ancestors that passes.
func (r *run) index(s *step) []node {
	d := r.doc
	index := []node{}
	r.spend(d.Len())
	for n := range d.End(0) {
		switch {
		case s.axis.IsUpward():
			nearest := xmldoc.None
			if (s.axis == syntax.AncestorOrSelf || d.End(n) > n+1) && r.passes(s, n) {
				nearest = n
			} else if n > 0 {
				nearest = index[d.Parent(n)]
			}
			index = append(index, nearest)
		case isAmongSiblings(s.axis):
			for m := n + 1; m < d.End(n); m = d.End(m) {
				if (d.Kind(m) == xmldoc.AttributeNode) == (s.axis == syntax.Attribute) && r.passes(s, m) {
					index = append(index, m)
				}
			}
		case d.Kind(n) != xmldoc.AttributeNode && r.passes(s, n):
			index = append(index, n)
		}
	}
	r.hold(len(index))
	return index
}

// lookUp returns what a walk from n would find, in document order and mostly without copying.
func (r *run) lookUp(s *step, index []node, n node, limit int) []node {
	d, mark := r.doc, len(r.stack)
	r.spend(lookUpCost)
	between := func(from, to node) []node {
		i, _ := slices.BinarySearch(index, from)
		j, _ := slices.BinarySearch(index, to)
		return index[i:j]
	}
	under := func(parent, from, to node) []node {
		search := func(bound node) int {
			return sort.Search(len(index), func(i int) bool {
				p := d.Parent(index[i])
				return p > parent || p == parent && index[i] >= bound
			})
		}
		return index[search(from):search(to)]
	}

	var nodes []node
	switch parent := d.Parent(n); {
	case s.axis == syntax.Child, s.axis == syntax.Attribute:
		if d.End(n) > n+1 {
			nodes = under(n, n, d.End(n))
		}
	case isAmongSiblings(s.axis) && !hasSiblings(d, n):
	case s.axis == syntax.FollowingSibling:
		nodes = under(parent, n+1, d.End(parent))
	case s.axis == syntax.PrecedingSibling:
		nodes = under(parent, parent, n)
		return nodes[max(len(nodes)-limit, 0):]
	case s.axis == syntax.Descendant:
		nodes = between(n+1, d.End(n))
	case s.axis == syntax.DescendantOrSelf && d.Kind(n) == xmldoc.AttributeNode:
		r.offer(s, n)
		nodes = r.since(mark)
	case s.axis == syntax.DescendantOrSelf:
		nodes = between(n, d.End(n))
	case s.axis == syntax.Following:
		nodes = between(d.End(n), d.End(0))
	case s.axis == syntax.Preceding:
		return r.withoutAncestors(between(0, n), n, limit)
	default:
		return r.climb(s.axis, index, n, limit)
	}
	return nodes[:min(len(nodes), limit)]
}

// withoutAncestors returns the last of the nodes before n that do not enclose it.
func (r *run) withoutAncestors(before []node, n node, limit int) []node {
	mark := len(r.stack)
	for i := len(before) - 1; i >= 0 && len(r.stack)-mark < limit; i-- {
		if r.spend(1); r.doc.End(before[i]) <= n {
			r.stack = append(r.stack, before[i])
		}
	}
	slices.Reverse(r.stack[mark:])
	return r.since(mark)
}

func (r *run) climb(axis syntax.Axis, nearest []node, n node, limit int) []node {
	mark := len(r.stack)
	if axis != syntax.AncestorOrSelf {
		n = r.doc.Parent(n)
	}
	if axis == syntax.Parent {
		if n != xmldoc.None && nearest[n] == n {
			r.push(n)
		}
		return r.since(mark)
	}
	for ; n != xmldoc.None && nearest[n] != xmldoc.None && len(r.stack)-mark < limit; n = r.doc.Parent(nearest[n]) {
		r.push(nearest[n])
	}
	slices.Reverse(r.stack[mark:])
	return r.since(mark)
}
