package route

import (
	"math"

	"example.com/pathcast/nfa/internal/syntax"
)

// Plan returns the routes of a query.
func Plan(query *syntax.Expr) []Route {
	routes := planner{atRoot: true}.condition(query)
	for i, r := range routes {
		routes[i] = r.bounded(min(maxEdges, maxTotalEdges/len(routes)))
	}
	return routes
}

// A planner finds the routes from a context node.
type planner struct {
	atRoot bool // the context is the document node, so absolute paths start here
}

// condition returns the routes for boolean(x).
func (p planner) condition(x *syntax.Expr) choice {
	switch {
	case x.Type == syntax.NodeSet:
		return p.nodes(x, always())
	case x.Op == syntax.Or:
		return anyOf(x.Args, p.condition)
	case x.Op == syntax.And:
		return all(p.conjuncts(nil, x))
	case x.Op.IsComparison():
		return p.comparison(x.Op, x.Args[0], x.Args[1])
	case x.IsCall("boolean"):
		return p.condition(x.Args[0])
	case x.IsCall("true"):
		return always()
	case x.IsCall("contains-token"), x.IsCall("mentions"), x.IsCall("covers"),
		x.IsCall("contains"), x.IsCall("starts-with"), x.IsCall("ends-with"):
		return p.search(x)
	}
	return unknown()
}

func (p planner) conjuncts(list []choice, x *syntax.Expr) []choice {
	if x.Op != syntax.And {
		return append(list, p.condition(x))
	}
	for _, arg := range x.Args {
		list = p.conjuncts(list, arg)
	}
	return list
}

func anyOf(args []*syntax.Expr, plan func(*syntax.Expr) choice) (routes choice) {
	for _, arg := range args {
		for _, r := range plan(arg) {
			routes = routes.or(r)
		}
		if len(routes) > maxRoutes {
			return unknown()
		}
	}
	return routes.then(always()) // which shortens them if they are many
}

func isText(x *syntax.Expr) bool { return x.Op == syntax.Literal && x.Text != "" }

// text returns routes without which string(x) is empty.
func (p planner) text(x *syntax.Expr) choice {
	if x.Type == syntax.NodeSet {
		return p.nodes(x, unknown())
	}
	if x.Op == syntax.Call {
		switch x.Text {
		case "string", "normalize-space", "lower-case", "upper-case", "translate",
			"substring", "substring-before", "substring-after":
			return p.text(x.Args[0])
		}
	}
	return unknown()
}

// number returns routes without which number(x) is NaN.
func (p planner) number(x *syntax.Expr) choice {
	if x.IsCall("number") || x.IsCall("seconds") {
		return p.number(x.Args[0])
	}
	return p.text(x)
}

func (p planner) comparison(op syntax.Op, left, right *syntax.Expr) choice {
	if left.IsConstant() || left.Type != syntax.NodeSet && right.Type == syntax.NodeSet {
		op, left, right = op.Mirrored(), right, left
	}
	switch {
	case left.Type == syntax.Boolean || right.Type == syntax.Boolean:
		return unknown() // an empty node-set is false, which can satisfy the comparison
	case left.Type == syntax.NodeSet:
		return p.nodes(left, test(op, right))
	case left.IsCall("count") && right.IsConstant():
		if n := right.ConstantNumber(); op == syntax.Greater && n >= 0 || (op == syntax.Equal || op == syntax.GreaterOrEqual) && n > 0 {
			return p.text(left.Args[0])
		}
	case op.IsOrdering(), op == syntax.Equal && (left.Type == syntax.Number || right.Type == syntax.Number):
		return p.number(left)
	case op == syntax.Equal && isText(right):
		return p.text(left)
	}
	return unknown()
}

// test returns the route for a node whose value v satisfies "v op x".
func test(op syntax.Op, x *syntax.Expr) choice {
	if !x.IsConstant() || op == syntax.NotEqual {
		return unknown()
	}
	if op == syntax.Equal && x.Type == syntax.String {
		return single(true, Edge{Kind: EqualsString, Text: x.Text})
	}
	n := x.ConstantNumber()
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return unknown()
	}
	e := Edge{Kind: InRange, Low: math.Inf(-1), High: math.Inf(1)}
	switch op {
	case syntax.Less:
		e.High = math.Nextafter(n, e.Low)
	case syntax.LessOrEqual:
		e.High = n
	case syntax.Greater:
		e.Low = math.Nextafter(n, e.High)
	case syntax.GreaterOrEqual:
		e.Low = n
	default:
		e = Edge{Kind: EqualsNumber, Low: n, High: n}
	}
	return single(true, e)
}

// nodes returns the routes to a node of x from which tail is completed.
func (p planner) nodes(x *syntax.Expr, tail choice) choice {
	switch x.Op {
	case syntax.Here:
		return tail
	case syntax.Root:
		if p.atRoot {
			return tail
		}
	case syntax.Union:
		return anyOf(x.Args, func(arg *syntax.Expr) choice { return p.nodes(arg, tail) })
	case syntax.Filter:
		return p.nodes(x.Args[0], filtered(x.Args[1:], tail))
	case syntax.Path:
		if len(x.Steps) > maxEdges {
			return p.nodes(x.Args[0], steps(x.Steps[:maxEdges], unknown()))
		}
		return p.nodes(x.Args[0], steps(x.Steps, tail))
	}
	return unknown()
}

// filtered returns the routes from a node that passes the predicates and completes tail.
func filtered(predicates []*syntax.Expr, tail choice) choice {
	var conditions []choice
	for _, x := range predicates {
		conditions = planner{}.conjuncts(conditions, x)
	}
	if len(conditions) == 0 || len(tail) > 1 || len(tail[0].Edges) > 0 || !tail[0].Exact {
		conditions = append(conditions, tail)
	}
	return all(conditions)
}

// steps works from the end of a path to its start.
func steps(path []syntax.Step, tail choice) choice {
	for i := len(path) - 1; i >= 0; i-- {
		s := &path[i]
		element := s.Test == syntax.Name || s.Test == syntax.AnyName
		switch {
		case s.Axis == syntax.Self && s.Test == syntax.AnyNode:
			tail = filtered(s.Predicates, tail)
		case element && (s.Axis == syntax.Child || s.Axis == syntax.Descendant):
			edges := []Edge{{Kind: Descend}, {Kind: Child, Text: s.Local}}
			if s.Test == syntax.AnyName {
				edges[1].Kind = AnyChild
			}
			descends := s.Axis == syntax.Descendant
			for ; i > 0 && path[i-1].IsBare(syntax.DescendantOrSelf); i-- {
				descends = true
			}
			if !descends {
				edges = edges[1:]
			}
			if s.Namespace != "" {
				edges = append(edges, Edge{Kind: InNamespace, Text: s.Namespace})
			}
			tail = single(true, edges...).then(filtered(s.Predicates, tail))
		case s.Axis == syntax.Attribute && s.Test == syntax.Name:
			tail = probe(Edge{Kind: ProbeAttribute, Text: AttributeName(s.Namespace != "", s.Local)}, filtered(s.Predicates, tail))
			if s.Namespace != "" {
				tail = tail.inexact()
			}
		case s.Axis == syntax.Child && s.Test == syntax.Text:
			tail = probe(Edge{Kind: ProbeText}, filtered(s.Predicates, tail))
		default:
			tail = unknown()
		}
	}
	return tail
}

// probe returns guards that apply tail to an attribute or text, as far as it tests the value.
func probe(at Edge, tail choice) choice {
	guards := make(choice, len(tail))
	for i, r := range tail {
		test, exact := Edge{Kind: Exists}, r.Exact && len(r.Edges) == 0
		if len(r.Edges) > 0 && r.Edges[0].Kind.IsTest() {
			test = r.Edges[0]
			exact = r.Exact && len(r.Edges) == 1 && (at.Kind == ProbeAttribute || !test.isTwoSided())
		}
		guards[i] = Route{[]Edge{at, test}, exact}
	}
	return guards
}
