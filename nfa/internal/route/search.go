package route

import (
	"iter"
	"slices"
	"strings"

	"example.com/pathcast/nfa/internal/geo"
	"example.com/pathcast/nfa/internal/syntax"
	"example.com/pathcast/nfa/internal/words"
	"example.com/pathcast/nfa/internal/xmlchar"
)

// MaxNeedle is how many bytes of a phrase or substring are searched for, and so bounds the steps
// of a search at each byte of a text. The evaluator looks for the rest.
const MaxNeedle = 32

// between parts the needles in an edge's text. UTF-8 never has this byte.
const between = "\xff"

// Alternatives yields an edge for each needle of a search, or else the edge itself.
func (e Edge) Alternatives() iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		for rest, more := e.Text, true; more; {
			if e.Text, rest, more = strings.Cut(rest, between); !yield(e) {
				return
			}
		}
	}
}

// CutAtSearch returns the edges before a route's first search, and the others.
func (r Route) CutAtSearch() (way, rest []Edge) {
	if i := slices.IndexFunc(r.Edges, func(e Edge) bool { return e.Kind.IsSearch() }); i >= 0 {
		return r.Edges[:i], r.Edges[i:]
	}
	return r.Edges, nil
}

// search returns the routes for a call that looks for a constant in its first argument.
func (p planner) search(call *syntax.Expr) choice {
	in, sought := call.Args[0], call.Args[1]
	switch {
	case call.Text == "covers":
		return p.nodes(in, covering(sought, call.Args[2]))
	case call.Text != "mentions" && call.Text != "contains-token":
		return p.substring(call)
	case in.Type != syntax.NodeSet || sought.Op != syntax.Literal:
		return p.text(in)
	case call.Text == "mentions":
		return p.nodes(in, seeking(Mentions, words.Pattern(sought.Text)))
	default:
		return p.nodes(in, single(true, Edge{Kind: HasToken, Text: xmlchar.TrimSpace(sought.Text)}))
	}
}

func covering(latitude, longitude *syntax.Expr) choice {
	if latitude.IsConstant() && longitude.IsConstant() {
		north, east := latitude.ConstantNumber(), longitude.ConstantNumber()
		if _, ok := geo.At(north, east); ok {
			return single(true, Edge{Kind: Covers, Low: north, High: east})
		}
	}
	return unknown()
}

func seeking(kind Kind, needle string) choice {
	if needle == "" {
		return unknown()
	}
	return single(len(needle) <= MaxNeedle, Edge{Kind: kind, Text: needle[:min(len(needle), MaxNeedle)]})
}

// substring plans contains, starts-with and ends-with.
func (p planner) substring(call *syntax.Expr) choice {
	if !isText(call.Args[1]) {
		return unknown()
	}
	var form Form
	in := call.Args[0]
	for ; in.Type != syntax.NodeSet; in = in.Args[0] {
		switch {
		case in.IsCall("lower-case"):
			form |= LowerCase
		case in.IsCall("normalize-space"):
			form |= NormalSpace
		case !in.IsCall("string"):
			return p.text(in)
		}
	}
	routes := p.nodes(in, seeking(Contains+Kind(form), call.Args[1].Text))
	if call.Text != "contains" || !isOneNode(in) { // of several nodes, only the first counts
		return routes.inexact()
	}
	return routes
}

func isOneNode(x *syntax.Expr) bool {
	branches := func(s syntax.Step) bool {
		return s.Axis != syntax.Self && (s.Axis != syntax.Attribute || s.Test != syntax.Name)
	}
	return x.Op == syntax.Here || x.Op == syntax.Path && isOneNode(x.Args[0]) && !slices.ContainsFunc(x.Steps, branches)
}

// or adds a route. One that differs from another only in its last needles becomes part of that.
func (c choice) or(r Route) choice {
	last := len(r.Edges) - 1
	if last < 0 || !r.Edges[last].Kind.IsSearch() || r.Edges[last].Kind == Covers {
		return append(c, r)
	}
	for i, other := range c {
		if other.Exact == r.Exact && len(other.Edges) == len(r.Edges) &&
			other.Edges[last].Kind == r.Edges[last].Kind && slices.Equal(other.Edges[:last], r.Edges[:last]) {
			if other.Edges[last].Text != r.Edges[last].Text {
				c[i].Edges = slices.Clone(other.Edges)
				c[i].Edges[last].Text += between + r.Edges[last].Text
			}
			return c
		}
	}
	return append(c, r)
}

// bounded cuts a route short where the edges after its first search, which each needle has a copy
// of, would come to more than limit.
func (r Route) bounded(limit int) Route {
	way, rest := r.CutAtSearch()
	copies := 1
	for i, e := range rest {
		if copies *= 1 + strings.Count(e.Text, between); i == 0 {
			continue
		}
		if limit -= copies; limit < 0 {
			return r.shortened(len(way) + i)
		}
	}
	return r
}

func (c choice) searches() bool { return c.count(Kind.IsSearch) > 0 }
