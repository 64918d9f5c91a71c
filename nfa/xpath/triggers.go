package xpath

import (
	"slices"
	"strings"

	"example.com/pathcast/nfa/internal/route"
)

// A Path is a linear path of elements from the document node. The empty path is in every document.
type Path []Step

// A Step leads to a child element or, if Descendant is set, to one at any depth below.
type Step struct {
	Descendant bool
	Name       string // a local name, or "*"
}

// String returns the path as XPath.
func (p Path) String() string {
	if len(p) == 0 {
		return "/"
	}
	var text strings.Builder
	for _, s := range p {
		if s.Descendant {
			text.WriteByte('/')
		}
		text.WriteString("/" + s.Name)
	}
	return text.String()
}

// Triggers returns at most 256 distinct paths, of at most 64 steps, of which every matching
// document contains at least one. If the query is structural, every document that contains one
// also matches.
func (q *Query) Triggers() (paths []Path, structural bool) {
	structural = true
	for _, r := range route.Plan(q.tree()) {
		path, guarded := trigger(r)
		structural = structural && r.Exact && !guarded
		if !slices.ContainsFunc(paths, func(p Path) bool { return slices.Equal(p, path) }) {
			paths = append(paths, path)
		}
	}
	if slices.ContainsFunc(paths, func(p Path) bool { return len(p) == 0 }) {
		paths = []Path{{}}
	}
	return paths, structural
}

// trigger returns the longest path that a route requires: its moves, or a guard's probes.
func trigger(r route.Route) (longest Path, guarded bool) {
	var path Path
	moves, descend := 0, false
	for _, e := range r.Edges {
		switch e.Kind {
		case route.Descend:
			descend = true
		case route.Child, route.AnyChild:
			if e.Kind == route.AnyChild {
				e.Text = "*"
			}
			path = append(path, Step{descend, e.Text})
			moves, descend = len(path), false
		case route.ProbeChild:
			path = append(path, Step{Name: e.Text})
		default:
			if len(path) > max(moves, len(longest)) {
				longest = slices.Clone(path)
			}
			path, guarded = path[:moves], true
		}
	}
	if len(path) >= len(longest) {
		longest = path
	}
	return longest, guarded
}
