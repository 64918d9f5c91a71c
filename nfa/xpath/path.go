package xpath

import (
	"math/bits"
	"slices"

	"example.com/pathcast/nfa/internal/syntax"
	"example.com/pathcast/nfa/xmldoc"
)

// simplify drops "." and turns //a into descendant::a wherever no position is asked for.
func simplify(path []syntax.Step) []syntax.Step {
	var steps []syntax.Step
	for _, s := range path {
		if s.IsBare(syntax.Self) {
			continue
		}
		if last := len(steps) - 1; last >= 0 && steps[last].IsBare(syntax.DescendantOrSelf) &&
			s.Axis == syntax.Child && !slices.ContainsFunc(s.Predicates, (*syntax.Expr).IsPositional) {
			steps, s.Axis = steps[:last], syntax.Descendant
		}
		steps = append(steps, s)
	}
	return steps
}

// path takes each step for a whole node-set at a time.
func (c compiler) path(origin *syntax.Expr, path []syntax.Step) evaluator[[]node] {
	from := c.nodes(origin)
	steps := make([]*step, len(path))
	for i := range path {
		steps[i] = c.step(&path[i], nil)
	}
	return func(r *run, at focus) []node {
		mark := len(r.stack)
		nodes := from(r, at)
		for _, s := range steps {
			if len(nodes) == 1 {
				nodes = r.from(s, nodes[0], s.limit)
			} else {
				r.settle(mark, r.fromAll(s, nodes))
				nodes = r.since(mark)
			}
		}
		return nodes
	}
}

// maxNestedSteps bounds the recursion of exists, for the sake of WebAssembly's small call stack.
const maxNestedSteps = 6

// exists asks whether x selects a node that passes test, which may be nil. It reads a/b/c as
// a[b[c]], so that it stops at the first such node, and each step's index answers for the
// whole rest of the path.
func (c compiler) exists(x *syntax.Expr, test evaluator[bool]) evaluator[bool] {
	var from evaluator[[]node]
	switch {
	case x.Op == syntax.Union:
		return junction(each(x.Args, func(arg *syntax.Expr) evaluator[bool] {
			if c.hoists(arg) {
				return remember(c, c.once().exists(arg, test))
			}
			return c.exists(arg, test)
		}), true)
	case x.Op == syntax.Path:
		steps := simplify(x.Steps)
		for range min(len(steps), maxNestedSteps) {
			s := c.step(&steps[len(steps)-1], test)
			steps, test = steps[:len(steps)-1], s.exists
		}
		if len(steps) == 0 {
			return c.exists(x.Args[0], test)
		}
		from = c.path(x.Args[0], steps)
	case x.Op == syntax.Here && test != nil:
		return test
	default:
		from = c.nodes(x)
	}
	return consume(from, func(r *run, nodes []node) bool {
		return slices.ContainsFunc(nodes, func(n node) bool { return test == nil || test(r, focus{node: n}) })
	})
}

func (s *step) exists(r *run, at focus) bool {
	mark, limit := len(r.stack), s.limit
	if len(s.positional) == 0 {
		limit = 1
	}
	found := len(r.from(s, at.node, limit)) > 0
	r.cut(mark)
	return found
}

// fromAll takes a step from many nodes.
func (r *run) fromAll(s *step, contexts []node) []node {
	if len(s.positional) == 0 {
		if s.axis == syntax.Ancestor || s.axis == syntax.AncestorOrSelf {
			return r.ancestorsOfAll(s, contexts)
		}
		contexts = r.withoutOverlap(s.axis, contexts)
	}
	mark := len(r.stack)
	for _, n := range contexts {
		top := len(r.stack)
		r.settle(top, r.from(s, n, s.limit))
	}
	return r.ordered(r.since(mark))
}

// ordered makes a node-set of nodes, in place.
func (r *run) ordered(nodes []node) []node {
	if !slices.IsSorted(nodes) {
		r.spend(len(nodes) * bits.Len(uint(len(nodes))) / 4)
		slices.Sort(nodes)
	}
	return slices.Compact(nodes)
}

// withoutOverlap drops the contexts from which the axis reaches nothing new.
func (r *run) withoutOverlap(axis syntax.Axis, contexts []node) []node {
	d, mark := r.doc, len(r.stack)
	switch {
	case len(contexts) == 0:
		return nil
	case axis == syntax.Descendant || axis == syntax.DescendantOrSelf:
		covered := node(0)
		for _, n := range contexts {
			if n >= covered || d.Kind(n) == xmldoc.AttributeNode {
				r.push(n)
				covered = max(covered, d.End(n))
			}
		}
	case axis == syntax.Following:
		r.push(slices.MinFunc(contexts, func(a, b node) int { return int(d.End(a) - d.End(b)) }))
	case axis == syntax.Preceding:
		r.push(contexts[len(contexts)-1])
	case axis == syntax.FollowingSibling || axis == syntax.PrecedingSibling:
		r.pushOnePerParent(contexts, axis == syntax.PrecedingSibling)
	default:
		return contexts
	}
	return r.since(mark)
}

// pushOnePerParent keeps the first or the last of each group of siblings.
func (r *run) pushOnePerParent(contexts []node, last bool) {
	d := r.doc
	var open []int // where on the stack the nodes are whose parents enclose the current one
	for _, n := range contexts {
		if !hasSiblings(d, n) {
			continue
		}
		for len(open) > 0 && d.End(d.Parent(r.stack[open[len(open)-1]])) <= n {
			open = open[:len(open)-1]
		}
		if len(open) == 0 || d.Parent(r.stack[open[len(open)-1]]) != d.Parent(n) {
			open = append(open, len(r.stack))
			r.push(n)
		} else if last {
			r.stack[open[len(open)-1]] = n
		}
	}
}

// ancestorsOfAll climbs from each context only as far as the one before it has not.
func (r *run) ancestorsOfAll(s *step, contexts []node) []node {
	mark, seen := len(r.stack), xmldoc.None
	for _, n := range contexts {
		if s.axis == syntax.Ancestor {
			n = r.doc.Parent(n)
		}
		top := len(r.stack)
		for a := n; a > seen; a = r.doc.Parent(a) {
			r.offer(s, a)
		}
		slices.Reverse(r.stack[top:])
		seen = max(seen, n)
	}
	return r.since(mark)
}
