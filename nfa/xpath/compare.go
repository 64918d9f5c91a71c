package xpath

import (
	"math"
	"slices"

	"example.com/pathcast/nfa/internal/syntax"
)

func (c compiler) comparison(op syntax.Op, left, right *syntax.Expr) evaluator[bool] {
	if right.Type == syntax.NodeSet && (left.Type != syntax.NodeSet || left.Uses == 0) {
		op, left, right = op.Mirrored(), right, left
	}
	either := func(t syntax.Type) bool { return left.Type == t || right.Type == t }
	switch {
	case either(syntax.Boolean) && !op.IsOrdering():
		return apply2(c.boolean(left), c.boolean(right), func(_ *run, a, b bool) bool {
			return (a == b) == (op == syntax.Equal)
		})
	case either(syntax.Boolean) && left.Type == syntax.NodeSet:
		asBoolean := &syntax.Expr{Op: syntax.Call, Type: syntax.Boolean, Uses: left.Uses, Text: "boolean", Args: []*syntax.Expr{left}}
		return c.comparison(op, asBoolean, right)
	case left.Type == syntax.NodeSet:
		return c.someValue(op, left, right)
	case either(syntax.Number) || op.IsOrdering():
		return apply2(c.number(left), c.number(right), func(_ *run, a, b float64) bool { return compare(op, a, b) })
	default:
		return apply2(c.text(left), c.text(right), func(r *run, a, b string) bool {
			return r.equal(a, b) == (op == syntax.Equal)
		})
	}
}

func compare(op syntax.Op, a, b float64) bool {
	switch op {
	case syntax.Equal:
		return a == b
	case syntax.NotEqual:
		return a != b
	case syntax.Less:
		return a < b
	case syntax.LessOrEqual:
		return a <= b
	case syntax.Greater:
		return a > b
	default:
		return a >= b
	}
}

// A valueTest reports whether a node's value v satisfies "v op x" for one value of x.
type valueTest func(r *run, v string) bool

// someValue asks whether a node of left satisfies the comparison.
func (c compiler) someValue(op syntax.Op, left, right *syntax.Expr) evaluator[bool] {
	if right.Uses == 0 {
		test := remember(c, c.once().valueTest(op, right, true))
		return c.exists(left, func(r *run, at focus) bool { return test(r, at)(r, r.doc.Value(at.node)) })
	}
	nodes, makeTest := c.nodes(left), c.valueTest(op, right, false)
	return func(r *run, at focus) bool {
		mark := len(r.stack)
		candidates, test := nodes(r, at), makeTest(r, at)
		found := slices.ContainsFunc(candidates, func(n node) bool {
			r.spend(1)
			return test(r, r.doc.Value(n))
		})
		r.cut(mark)
		return found
	}
}

// valueTest evaluates x once for many values. A test that is kept counts as memory held.
func (c compiler) valueTest(op syntax.Op, x *syntax.Expr, kept bool) evaluator[valueTest] {
	againstNumber := func(_ *run, f float64) valueTest {
		return func(r *run, v string) bool { return compare(op, r.toNumber(v), f) }
	}
	switch {
	case x.Type == syntax.NodeSet && op.IsOrdering():
		return apply(consume(c.nodes(x), func(r *run, nodes []node) float64 { return r.easiestBound(op, nodes) }), againstNumber)
	case x.Type == syntax.NodeSet:
		return consume(c.nodes(x), func(r *run, nodes []node) valueTest { return r.againstValues(op, nodes, kept) })
	case x.Type == syntax.Number || op.IsOrdering():
		return apply(c.number(x), againstNumber)
	default:
		return apply(c.text(x), func(r *run, s string) valueTest {
			if kept {
				r.hold(len(s) / 4)
			}
			return againstString(op, s)
		})
	}
}

func againstString(op syntax.Op, s string) valueTest {
	return func(r *run, v string) bool { return r.equal(v, s) == (op == syntax.Equal) }
}

// easiestBound returns the number among the nodes that an ordering is most easily true of.
func (r *run) easiestBound(op syntax.Op, nodes []node) float64 {
	bound := math.NaN()
	for _, n := range nodes {
		if f := r.toNumber(r.doc.Value(n)); math.IsNaN(bound) || compare(op, bound, f) {
			bound = f
		}
	}
	return bound
}

func (r *run) againstValues(op syntax.Op, nodes []node, kept bool) valueTest {
	const entryCost = 12 // of a map's entry, in time and in memory, against a node in a slice
	if len(nodes) == 0 {
		return func(*run, string) bool { return false }
	}
	first := r.doc.Value(nodes[0])
	r.spend(len(nodes))
	if !slices.ContainsFunc(nodes[1:], func(n node) bool { return !r.equal(r.doc.Value(n), first) }) {
		return againstString(op, first)
	}
	if op == syntax.NotEqual {
		return func(*run, string) bool { return true }
	}
	values := map[string]struct{}{}
	for _, n := range nodes {
		r.spend(entryCost)
		values[r.scan(r.doc.Value(n))] = struct{}{}
	}
	if kept {
		r.hold(entryCost * len(values))
	}
	return func(r *run, v string) bool {
		_, found := values[r.scan(v)]
		return found
	}
}
