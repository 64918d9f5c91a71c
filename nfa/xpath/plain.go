package xpath

import "example.com/pathcast/nfa/internal/syntax"

// Paths returns the paths of a query that has only element names, *, /, // and |. Whether it
// selects an element then depends on nothing but the names from the root down to that element.
// The paths leave out namespaces, so they may lead to more elements than the query selects.
func (q *Query) Paths() (paths []Path, plain bool) {
	x := q.tree()
	branches := []*syntax.Expr{x}
	if x.Op == syntax.Union {
		branches = x.Args
	}
	for _, branch := range branches {
		path, plain := plainPath(branch)
		if !plain {
			return nil, false
		}
		paths = append(paths, path)
	}
	return paths, true
}

func plainPath(x *syntax.Expr) (path Path, plain bool) {
	if x.Op != syntax.Path || x.Args[0].Op != syntax.Root && x.Args[0].Op != syntax.Here {
		return nil, false
	}
	descend := false
	for _, s := range x.Steps {
		switch {
		case s.IsBare(syntax.DescendantOrSelf):
			descend = true
			continue
		case s.Axis != syntax.Child || len(s.Predicates) > 0:
			return nil, false
		case s.Test == syntax.Name:
			path = append(path, Step{descend, s.Local})
		case s.Test == syntax.AnyName:
			path = append(path, Step{descend, "*"})
		default:
			return nil, false
		}
		descend = false
	}
	return path, !descend
}
