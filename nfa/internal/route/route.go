// Package route turns a query into the linear routes that the automaton can follow.
//
// The query /alert[status='Actual']/info[severity='Extreme' or contains(headline, 'flood')]
// has two routes, with guards in braces:
//
//	alert {status = 'Actual'} info severity {= 'Extreme'}    exact
//	alert {status = 'Actual'} info headline {contains 'flood'}
//
// The second is not exact, since only the first headline counts. A document that the query matches
// completes at least one route. One that completes an exact route matches. Whatever the automaton
// cannot express is left out, and makes the route inexact.
package route

import (
	"math"
	"slices"
)

// A Route is a sequence of edges from the document node.
type Route struct {
	Edges []Edge
	Exact bool
}

// An Edge is a move, a probe or a test. Any number of probes and then one test make a guard,
// which looks at what lies below an element and stays on the element.
type Edge struct {
	Kind      Kind
	Text      string  // a name, a string, or the needles of a search, of which any will do
	Low, High float64 // both the number of EqualsNumber; the inclusive bounds of InRange; the point of Covers
}

// A Kind is a kind of edge.
type Kind uint8

// Moves, then probes, then tests. The last tests are searches, which find many needles in one value.
const (
	Child          Kind = iota // to a child element with a local name
	AnyChild                   // to any child element
	Descend                    // past any number of elements; a move to a child always follows
	ProbeChild                 // at the child elements with a local name
	ProbeAttribute             // at an attribute, named as by AttributeName
	ProbeText                  // at the text children
	Join                       // at the same node; only the automaton makes these
	Exists                     // the probes found a node
	InNamespace                // they found one in this namespace
	EqualsString               // they found one with this value
	EqualsNumber               // they found one whose value is this number
	InRange                    // they found a number that is at least Low, and one that is at most High
	Mentions                   // they found one whose words have this pattern
	HasToken                   // they found one with this token
	Covers                     // they found an area that holds this point
	Contains                   // they found one with this substring; one such kind follows for each Form

	Kinds = Contains + Kind(LowerCase|NormalSpace) + 1 // the number of kinds
)

// A Form is what is done to a value before a substring is sought in it.
type Form uint8

// The parts of a form.
const (
	LowerCase Form = 1 << iota
	NormalSpace
)

// Form returns the form of a kind from Contains on.
func (k Kind) Form() Form { return Form(k - Contains) }

// IsMove reports whether the edge leaves the current element.
func (k Kind) IsMove() bool { return k <= Descend }

// IsTest reports whether the edge ends a guard.
func (k Kind) IsTest() bool { return k >= Exists }

// IsSearch reports whether the edge is a test that one value can pass for many constants.
func (k Kind) IsSearch() bool { return k >= Mentions }

// AttributeName returns the text of the edge that probes an attribute. Which namespace it is in
// is left to the evaluator.
func AttributeName(inNamespace bool, local string) string {
	if inNamespace {
		return "*:" + local
	}
	return local
}

// These bound the time to plan a query, what it adds to the automaton and so what it costs a document.
const (
	maxEdges      = 64   // of a route
	maxTotalEdges = 2048 // of a query
	maxRoutes     = 256  // of a query
	maxProduct    = 16   // routes made by multiplying out "(a or b) and (c or d)"
	maxConditions = 16   // on one node
)

// A choice is a set of routes from one node, of which one must be completed.
type choice []Route

func always() choice  { return choice{{Exact: true}} }
func unknown() choice { return choice{{}} }

func single(exact bool, edges ...Edge) choice { return choice{{edges, exact}} }

func (c choice) inexact() choice {
	c = slices.Clone(c)
	for i := range c {
		c[i].Exact = false
	}
	return c
}

// then continues each route of c with each of next.
func (c choice) then(next choice) choice {
	if len(c) > 1 && len(next) > 1 && len(c)*len(next) > maxProduct {
		if len(c) > len(next) || !c.stays() {
			return c.inexact()
		}
		return next.inexact()
	}
	product := make(choice, 0, len(c)*len(next))
	longest := min(maxEdges, maxTotalEdges/cap(product))
	for _, a := range c {
		for _, b := range next {
			product = append(product, Route{slices.Concat(a.Edges, b.Edges), a.Exact && b.Exact}.shortened(longest))
		}
	}
	return product
}

func (r Route) shortened(longest int) Route {
	if len(r.Edges) <= longest {
		return r
	}
	edges := r.Edges[:longest]
	for len(edges) > 0 {
		if last := edges[len(edges)-1].Kind; last == Child || last == AnyChild || last.IsTest() {
			break
		}
		edges = edges[:len(edges)-1]
	}
	return Route{Edges: edges}
}

func (r Route) stays() bool {
	return !slices.ContainsFunc(r.Edges, func(e Edge) bool { return e.Kind.IsMove() })
}

func (c choice) stays() bool {
	return !slices.ContainsFunc(c, func(r Route) bool { return !r.stays() })
}

func (c choice) count(is func(Kind) bool) (n int) {
	for _, r := range c {
		for _, e := range r.Edges {
			if is(e.Kind) {
				n++
			}
		}
	}
	return n
}

// asGuards rewrites the routes so that they stay on their first node, if all of them allow it.
func (c choice) asGuards() (choice, bool) {
	guards := make(choice, len(c))
	for i, r := range c {
		if r.stays() {
			guards[i] = r
			continue
		}
		edges := slices.DeleteFunc(slices.Clone(r.Edges), func(e Edge) bool { return e.Kind == InNamespace })
		exact := r.Exact && len(edges) == len(r.Edges)
		for j, e := range edges {
			switch {
			case e.Kind == Child:
				edges[j].Kind = ProbeChild
			case e.Kind.IsMove(), e.Kind.IsTest() && j < len(edges)-1:
				return nil, false
			}
		}
		last := edges[len(edges)-1]
		if !last.Kind.IsTest() {
			edges = append(edges, Edge{Kind: Exists})
		}
		guards[i] = Route{edges, exact && !last.isTwoSided()}
	}
	return guards, true
}

// isTwoSided reports whether two different nodes could together pass the test.
func (e Edge) isTwoSided() bool {
	return e.Kind == InRange && !math.IsInf(e.Low, -1) && !math.IsInf(e.High, 1)
}
