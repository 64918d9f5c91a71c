package xpath

import (
	"fmt"
	"maps"
	"slices"

	"example.com/pathcast/nfa/internal/syntax"
	"example.com/pathcast/nfa/xmldoc"
)

// A Warning is a remark on a place in a valid query.
type Warning struct {
	Line, Column int // from 1
	Length       int // columns and lengths count characters
	Cause        string
}

func (w Warning) String() string {
	return fmt.Sprintf("line %d, column %d: %s", w.Line, w.Column, w.Cause)
}

func (q *Query) warning(at syntax.Span, format string, args ...any) Warning {
	line, column, length := locate(q.text, at)
	return Warning{line, column, length, fmt.Sprintf(format, args...)}
}

func (q *Query) source(at syntax.Span) string { return q.text[at.Start:at.End] }

// An inspector evaluates the parts of a query one by one, within one budget.
type inspector struct {
	*Query
	compiler
	*run
}

func (q *Query) inspect(d *xmldoc.Document, body func(inspector)) error {
	p := new(program)
	_, err := evaluate(d, p, budgetFor(d), func(r *run) { body(inspector{q, compiler{p, true}, r}) })
	return err
}

// gather returns the nodes that x selects from any of the contexts.
func (in inspector) gather(x *syntax.Expr, contexts []node) []node {
	nodes := in.nodes(x)
	in.fit(in.program)
	if x.Uses == 0 {
		contexts = contexts[:min(len(contexts), 1)]
	}
	mark := len(in.stack)
	for _, n := range contexts {
		top := len(in.stack)
		in.settle(top, nodes(in.run, focus{n, 1, 1}))
	}
	return in.ordered(in.since(mark))
}

// advance takes a step with only its first few predicates.
func (in inspector) advance(s syntax.Step, predicates int, contexts []node) []node {
	s.Predicates = s.Predicates[:predicates]
	compiled := in.step(&s, nil)
	in.fit(in.program)
	return in.fromAll(compiled, contexts)
}

// narrow returns a filter expression with only its first few predicates.
func narrow(filter *syntax.Expr, predicates int) *syntax.Expr {
	x := *filter
	x.Args = x.Args[:1+predicates]
	return &x
}

// DeadEnd returns the first step or condition at which nothing in the document is left. It
// reports false if the query matches, or is past its budget.
func (q *Query) DeadEnd(d *xmldoc.Document) (deadEnd Warning, found bool) {
	if matched, err := q.Match(d); matched || err != nil {
		return Warning{}, false
	}
	err := q.inspect(d, func(in inspector) { deadEnd = in.blame(q.tree(), []node{0}) })
	return deadEnd, err == nil
}

// blame explains a condition that is false in all the contexts.
func (in inspector) blame(x *syntax.Expr, contexts []node) Warning {
	if x.Op == syntax.And && !x.IsPositional() {
		for _, arg := range x.Args {
			holds := in.boolean(arg)
			in.fit(in.program)
			in.spend(len(contexts))
			left := slices.DeleteFunc(slices.Clone(contexts), func(n node) bool { return !holds(in.run, focus{n, 1, 1}) })
			if len(left) == 0 {
				return in.blame(arg, contexts)
			}
			contexts = left
		}
	}
	if w, found := in.emptyPath(x, contexts); found {
		return w
	}
	if len(contexts) > 1 {
		return in.warning(x.Span, "none of the %d nodes here satisfies %s", len(contexts), in.source(x.Span))
	}
	return in.warning(x.Span, "%s does not hold here", in.source(x.Span))
}

// emptyPath looks for a path that selects nothing in x, where that is why x is false.
func (in inspector) emptyPath(x *syntax.Expr, contexts []node) (Warning, bool) {
	switch {
	case x.Op == syntax.Path:
		if from := in.gather(x.Args[0], contexts); len(from) > 0 {
			return in.emptyStep(x.Steps, from)
		}
		return in.emptyPath(x.Args[0], contexts)
	case x.Op == syntax.Filter:
		for i, predicate := range x.Args[1:] {
			before := in.gather(narrow(x, i), contexts)
			if len(before) == 0 {
				return in.emptyPath(x.Args[0], contexts)
			}
			if len(in.gather(narrow(x, i+1), contexts)) == 0 {
				return in.blame(predicate, before), true
			}
		}
	case x.Op == syntax.Or || x.Op == syntax.Union:
		for _, arg := range x.Args[1:] {
			if _, found := in.emptyPath(arg, contexts); !found {
				return Warning{}, false
			}
		}
		return in.emptyPath(x.Args[0], contexts)
	case !x.IsCall("not"):
		for _, arg := range x.Args {
			if w, found := in.emptyPath(arg, contexts); found {
				return w, true
			}
		}
	}
	return Warning{}, false
}

func (in inspector) emptyStep(steps []syntax.Step, contexts []node) (Warning, bool) {
	for _, s := range steps {
		nodes := in.advance(s, 0, contexts)
		if len(nodes) == 0 {
			return in.warning(s.Span, "the document has no %s here%s", in.source(s.Span), in.suggest(s, contexts)), true
		}
		for i, predicate := range s.Predicates {
			before := nodes
			if nodes = in.advance(s, i+1, contexts); len(nodes) == 0 {
				return in.blame(predicate, before), true
			}
		}
		contexts = nodes
	}
	return Warning{}, false
}

// suggest names what a step that finds nothing may have been meant to find.
func (in inspector) suggest(s syntax.Step, contexts []node) string {
	if s.Test != syntax.Name {
		return ""
	}
	names := func(axis syntax.Axis) map[string]bool {
		set := map[string]bool{}
		for _, n := range in.advance(syntax.Step{Axis: axis, Test: syntax.AnyName}, 0, contexts) {
			set[in.doc.LocalName(n)] = true
		}
		return set
	}
	here := names(s.Axis)
	switch nearest := syntax.Nearest(s.Local, maps.Keys(here)); {
	case here[s.Local]:
		return "; it has that name in another namespace"
	case nearest != "":
		return "; did you mean " + nearest + "?"
	case s.Axis != syntax.Child:
		return ""
	case names(syntax.Attribute)[s.Local]:
		return "; did you mean @" + s.Local + "?"
	case names(syntax.Descendant)[s.Local]:
		return `; it has one further down, which "//" reaches`
	}
	return ""
}
