package xpath

import (
	"math"
	"slices"

	"example.com/pathcast/nfa/internal/syntax"
	"example.com/pathcast/nfa/xmldoc"
)

type step struct {
	axis             syntax.Axis
	kinds            uint8 // a bit for each kind of node that the test accepts
	named            bool
	inNamespace      bool
	local, namespace string

	filters    []evaluator[bool] // the leading predicates that depend on the node alone
	positional []predicate       // the others
	limit      int               // how many nodes along the axis they can keep
	slot       int
}

// A predicate tests each node, or else computes the one position to keep.
type predicate struct {
	test     evaluator[bool]
	position evaluator[float64]
}

const unlimited = math.MaxInt32

// step compiles s with one more predicate, last, which may be nil.
func (c compiler) step(s *syntax.Step, last evaluator[bool]) *step {
	compiled := &step{
		axis: s.Axis, kinds: kindsOf(s), local: s.Local, namespace: s.Namespace, limit: unlimited, slot: c.steps,
		named:       s.Test == syntax.Name || s.Test == syntax.Instruction,
		inNamespace: s.Namespace != "" || s.Test == syntax.Name && s.Axis == syntax.Attribute,
	}
	c.steps++
	first := slices.IndexFunc(s.Predicates, (*syntax.Expr).IsPositional)
	if first < 0 {
		compiled.filters = each(s.Predicates, c.forEachNode().boolean)
		if last != nil {
			compiled.filters = append(compiled.filters, last)
		}
		return compiled
	}
	compiled.filters = each(s.Predicates[:first], c.forEachNode().boolean)
	compiled.positional = c.predicates(s.Predicates[first:])
	compiled.limit = lastPosition(s.Predicates[first])
	if last != nil {
		compiled.positional = append(compiled.positional, predicate{test: last})
	}
	return compiled
}

func kindsOf(s *syntax.Step) uint8 {
	switch {
	case s.Test == syntax.AnyNode:
		return math.MaxUint8
	case s.Test == syntax.Text:
		return 1 << xmldoc.TextNode
	case s.Test == syntax.Comment:
		return 1 << xmldoc.CommentNode
	case s.Test == syntax.AnyInstruction, s.Test == syntax.Instruction:
		return 1 << xmldoc.InstructionNode
	case s.Axis == syntax.Attribute:
		return 1 << xmldoc.AttributeNode
	default:
		return 1 << xmldoc.ElementNode
	}
}

// lastPosition returns a position past which the predicate x keeps nothing.
func lastPosition(x *syntax.Expr) int {
	if (x.Op == syntax.Equal || x.Op == syntax.Less || x.Op == syntax.LessOrEqual) && x.Args[0].IsCall("position") {
		x = x.Args[1]
	}
	if x.Op == syntax.Numeral && x.Number < unlimited {
		return int(max(x.Number, 1))
	}
	return unlimited
}

func (c compiler) predicates(list []*syntax.Expr) []predicate {
	c = c.forEachNode()
	predicates := make([]predicate, len(list))
	for i, x := range list {
		if x.Op == syntax.Equal && x.Args[0].IsCall("position") && x.Args[1].Type == syntax.Number {
			x = x.Args[1]
		}
		switch {
		case x.Type != syntax.Number:
			predicates[i].test = c.boolean(x)
		case x.Uses&^syntax.ContextSize == 0:
			predicates[i].position = c.number(x)
		default:
			position := c.number(x)
			predicates[i].test = func(r *run, at focus) bool { return position(r, at) == float64(at.position) }
		}
	}
	return predicates
}

// sift applies predicates to nodes, whose positions count from the end if reverse is set.
func (r *run) sift(nodes []node, predicates []predicate, reverse bool) []node {
	for _, p := range predicates {
		size := len(nodes)
		if size == 0 {
			break
		}
		if p.position != nil {
			r.spend(1)
			position := p.position(r, focus{size: int32(size)})
			if position < 1 || position > float64(size) || position != math.Trunc(position) {
				return nil
			}
			i := int(position) - 1
			if reverse {
				i = size - 1 - i
			}
			nodes = nodes[i : i+1]
			continue
		}
		mark := len(r.stack)
		r.spend(size)
		for i, n := range nodes {
			at := focus{n, int32(i + 1), int32(size)}
			if reverse {
				at.position = int32(size - i)
			}
			if p.test(r, at) {
				r.stack = append(r.stack, n)
			}
		}
		nodes = r.since(mark)
	}
	return nodes
}

// passes reports whether n passes the step's node test and filters.
func (r *run) passes(s *step, n node) bool {
	d := r.doc
	r.spend(1)
	if s.kinds&(1<<d.Kind(n)) == 0 || s.named && d.LocalName(n) != s.local || s.inNamespace && !r.equal(d.Namespace(n), s.namespace) {
		return false
	}
	for _, filter := range s.filters {
		if r.spend(1); !filter(r, focus{node: n}) {
			return false
		}
	}
	return true
}

func (r *run) offer(s *step, n node) {
	if r.passes(s, n) {
		r.stack = append(r.stack, n)
	}
}

// from takes a step from one node. It may stop after the limit's worth of nearest nodes.
func (r *run) from(s *step, n node, limit int) []node {
	r.spend(1)
	state := &r.steps[s.slot]
	if state.index == nil && state.effort > r.doc.Len() && s.axis != syntax.Self {
		state.index = r.index(s)
	}
	var nodes []node
	if state.index != nil {
		nodes = r.lookUp(s, state.index, n, limit)
	} else {
		mark, budget := len(r.stack), r.budget
		w := walk{run: r, step: s, full: mark + limit}
		w.along(n)
		if s.axis.IsUpward() {
			// Few nodes lie above, but they are the same few again and again: count their filters too.
			w.visited = budget - r.budget
		}
		state.effort += w.visited
		if nodes = r.since(mark); s.axis.IsReverse() {
			slices.Reverse(nodes)
		}
	}
	return r.sift(nodes, s.positional, s.axis.IsReverse())
}
