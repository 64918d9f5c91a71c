package xpath

import (
	"math"
	"slices"
	"strconv"

	"example.com/pathcast/nfa/internal/syntax"
)

// An evaluator computes an expression's value. Types are known before any document is seen, so
// a query becomes a tree of closures with its conversions already chosen.
type evaluator[T any] func(*run, focus) T

type program struct {
	matches      evaluator[bool]
	selects      evaluator[[]node]
	steps, memos int // how many slots a run needs
}

type compiler struct {
	*program
	repeated bool // the expression is evaluated for many nodes
}

func (c compiler) forEachNode() compiler { return compiler{c.program, true} }
func (c compiler) once() compiler        { return compiler{c.program, false} }

// hoists reports whether x would be evaluated many times with one result, as the absolute path
// in //a[@ref = /b/@id] would.
func (c compiler) hoists(x *syntax.Expr) bool {
	return c.repeated && x.Uses == 0 && len(x.Args) > 0
}

// remember evaluates f at most once in a run.
func remember[T any](c compiler, f evaluator[T]) evaluator[T] {
	slot := c.memos
	c.memos++
	return func(r *run, at focus) T {
		value, ok := r.memos[slot].(T)
		if !ok {
			value = f(r, at)
			r.memos[slot] = value
		}
		return value
	}
}

func constant[T any](value T) evaluator[T] { return func(*run, focus) T { return value } }

func apply[A, T any](a evaluator[A], f func(*run, A) T) evaluator[T] {
	return func(r *run, at focus) T {
		r.spend(1)
		return f(r, a(r, at))
	}
}

func apply2[A, B, T any](a evaluator[A], b evaluator[B], f func(*run, A, B) T) evaluator[T] {
	return func(r *run, at focus) T {
		r.spend(1)
		return f(r, a(r, at), b(r, at))
	}
}

// consume applies f to a node-set and then frees the set.
func consume[T any](nodes evaluator[[]node], f func(*run, []node) T) evaluator[T] {
	return func(r *run, at focus) T {
		mark := len(r.stack)
		value := f(r, nodes(r, at))
		r.cut(mark)
		return value
	}
}

func each[T any](args []*syntax.Expr, compile func(*syntax.Expr) evaluator[T]) []evaluator[T] {
	list := make([]evaluator[T], len(args))
	for i, arg := range args {
		list[i] = compile(arg)
	}
	return list
}

func (c compiler) boolean(x *syntax.Expr) evaluator[bool] {
	switch {
	case c.hoists(x):
		return remember(c, c.once().boolean(x))
	case x.Type == syntax.NodeSet:
		return c.exists(x, nil)
	case x.Type == syntax.Number:
		return apply(c.number(x), func(_ *run, f float64) bool { return f != 0 && !math.IsNaN(f) })
	case x.Type == syntax.String:
		return apply(c.text(x), func(_ *run, s string) bool { return s != "" })
	case x.Op == syntax.Or, x.Op == syntax.And:
		return junction(each(x.Args, c.boolean), x.Op == syntax.Or)
	case x.Op.IsComparison():
		return c.comparison(x.Op, x.Args[0], x.Args[1])
	default:
		return c.booleanCall(x.Text, x.Args)
	}
}

// junction stops at the first operand whose value is decisive: true for "or", false for "and".
func junction(operands []evaluator[bool], decisive bool) evaluator[bool] {
	return func(r *run, at focus) bool {
		for _, operand := range operands {
			if r.spend(1); operand(r, at) == decisive {
				return decisive
			}
		}
		return !decisive
	}
}

func (c compiler) number(x *syntax.Expr) evaluator[float64] {
	switch {
	case x.IsConstant():
		return constant(x.ConstantNumber())
	case c.hoists(x):
		return remember(c, c.once().number(x))
	case x.Type == syntax.Boolean:
		return apply(c.boolean(x), func(_ *run, b bool) float64 {
			if b {
				return 1
			}
			return 0
		})
	case x.Type != syntax.Number:
		return apply(c.text(x), (*run).toNumber)
	case x.Op == syntax.Negate:
		return apply(c.number(x.Args[0]), func(_ *run, f float64) float64 { return -f })
	case x.Op == syntax.Arithmetic:
		return arithmetic(each(x.Args, c.number), x.Operators)
	default:
		return c.numberCall(x.Text, x.Args)
	}
}

func (r *run) toNumber(s string) float64 { return syntax.ParseNumber(r.read(s)) }

func arithmetic(operands []evaluator[float64], operators []syntax.Op) evaluator[float64] {
	return func(r *run, at focus) float64 {
		r.spend(len(operators))
		a := operands[0](r, at)
		for i, op := range operators {
			switch b := operands[i+1](r, at); op {
			case syntax.Add:
				a += b
			case syntax.Subtract:
				a -= b
			case syntax.Multiply:
				a *= b
			case syntax.Divide:
				a /= b
			default:
				_, high := math.Frexp(a)
				_, low := math.Frexp(b)
				r.spend(max(high-low, 0)) // Mod takes a round for each bit between them
				a = math.Mod(a, b)
			}
		}
		return a
	}
}

func (c compiler) text(x *syntax.Expr) evaluator[string] {
	switch {
	case x.Op == syntax.Literal:
		return constant(x.Text)
	case c.hoists(x):
		return remember(c, apply(c.once().text(x), func(r *run, s string) string {
			r.hold(len(s) / 4)
			return s
		}))
	case x.Type == syntax.NodeSet:
		return c.ofFirst(x, (*document).Value)
	case x.Type == syntax.Boolean:
		return apply(c.boolean(x), func(_ *run, b bool) string { return strconv.FormatBool(b) })
	case x.Type == syntax.Number:
		return apply(c.number(x), func(r *run, f float64) string { return r.read(syntax.FormatNumber(f)) })
	default:
		return c.textCall(x.Text, x.Args)
	}
}

// ofFirst gives a property of the first node of x, or "" if there is none.
func (c compiler) ofFirst(x *syntax.Expr, property func(*document, node) string) evaluator[string] {
	return consume(c.nodes(x), func(r *run, nodes []node) string {
		if len(nodes) == 0 {
			return ""
		}
		return property(r.doc, nodes[0])
	})
}

func (c compiler) nodes(x *syntax.Expr) evaluator[[]node] {
	switch {
	case c.hoists(x):
		return remember(c, consume(c.once().nodes(x), func(r *run, nodes []node) []node {
			r.hold(len(nodes))
			return slices.Clone(nodes)
		}))
	case x.Op == syntax.Root:
		return constant([]node{0})
	case x.Op == syntax.Here:
		return func(r *run, at focus) []node {
			r.push(at.node)
			return r.since(len(r.stack) - 1)
		}
	case x.Op == syntax.Union:
		return union(each(x.Args, c.nodes))
	case x.Op == syntax.Filter:
		from, predicates := c.nodes(x.Args[0]), c.predicates(x.Args[1:])
		return func(r *run, at focus) []node { return r.sift(from(r, at), predicates, false) }
	default:
		return c.path(x.Args[0], simplify(x.Steps))
	}
}

func union(operands []evaluator[[]node]) evaluator[[]node] {
	return func(r *run, at focus) []node {
		mark := len(r.stack)
		for _, operand := range operands {
			a := r.since(mark)
			r.settle(mark, r.merge(a, operand(r, at)))
		}
		return r.since(mark)
	}
}

func (r *run) merge(a, b []node) []node {
	mark := len(r.stack)
	for len(a) > 0 && len(b) > 0 {
		n := min(a[0], b[0])
		r.stack = append(r.stack, n)
		if a[0] == n {
			a = a[1:]
		}
		if b[0] == n {
			b = b[1:]
		}
	}
	r.push(a...)
	r.push(b...)
	return r.since(mark)
}
