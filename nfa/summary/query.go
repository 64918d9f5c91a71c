package summary

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/pathcast/nfa/internal/syntax"
	"example.com/pathcast/nfa/internal/words"
	"example.com/pathcast/nfa/xpath"
)

// Needs are what a document must have to match a query. The zero value needs nothing.
type Needs struct{ need allOf }

// NeedsOf works out a query's needs, which can then be held against many summaries.
func NeedsOf(q *xpath.Query) Needs {
	x, _, _ := syntax.Parse(q.String(), syntax.Bindings{Namespaces: q.Namespaces(), Variables: q.Variables()})
	return Needs{allOf{scope{[]label{documentLabel}, new(filter)}.condition(x)}}
}

// maxLabels keeps the needs in proportion to the query.
const maxLabels = 16

// A scope is what is known where an expression is evaluated.
type scope struct {
	labels  []label // the context node has one of them; any, if nil
	scratch *filter // empty between uses
}

// condition returns what boolean(x) needs to be true.
func (s scope) condition(x *syntax.Expr) need {
	switch {
	case x.Type == syntax.NodeSet, x.Type == syntax.String:
		return s.origin(x).exists
	case x.Op == syntax.And:
		return allOf(each(x.Args, s.condition))
	case x.Op == syntax.Or:
		return anyOf(each(x.Args, s.condition))
	case x.Op.IsComparison():
		return allOf{s.comparison(x.Op, x.Args[0], x.Args[1]), s.comparison(x.Op.Mirrored(), x.Args[1], x.Args[0])}
	case x.IsCall("boolean"), x.IsCall("count"), x.IsCall("covers"):
		return s.condition(x.Args[0])
	case x.IsCall("mentions"):
		return s.mentions(x.Args[0], x.Args[1])
	case x.IsCall("contains"), x.IsCall("starts-with"), x.IsCall("ends-with"), x.IsCall("contains-token"):
		if part, ok := constantText(x.Args[1]); ok && part != "" {
			return s.containing(s.origin(x.Args[0]), part)
		}
	}
	return nothing
}

// nodes returns what x needs to select a node, and the scope of that node.
func (s scope) nodes(x *syntax.Expr) (need, scope) {
	switch x.Op {
	case syntax.Root:
		s.labels = []label{documentLabel}
	case syntax.Union:
		return s.union(x.Args)
	case syntax.Filter:
		from, inner := s.nodes(x.Args[0])
		return allOf(append(each(x.Args[1:], inner.condition), from)), inner
	case syntax.Path:
		from, inner := s.nodes(x.Args[0])
		needs := allOf{from}
		for _, step := range x.Steps {
			from, inner = inner.step(step)
			needs = append(append(needs, from), each(step.Predicates, inner.condition)...)
		}
		return needs, inner
	}
	return nothing, s
}

func (s scope) union(branches []*syntax.Expr) (need, scope) {
	var needs anyOf
	var labels []label
	known := true
	for _, branch := range branches {
		n, inner := s.nodes(branch)
		needs, labels, known = append(needs, n), append(labels, inner.labels...), known && inner.labels != nil
	}
	slices.Sort(labels)
	if s.labels = slices.Compact(labels); !known || len(s.labels) > maxLabels {
		s.labels = nil
	}
	return needs, s
}

func (s scope) step(step syntax.Step) (need, scope) {
	if step.Test != syntax.Name {
		if step.Axis != syntax.Self && (step.Axis != syntax.Child || step.Test != syntax.Text) {
			s.labels = nil
		}
		return nothing, s
	}
	l := elementLabel(step.Local)
	if step.Axis == syntax.Attribute {
		l = attributeLabel(step.Local)
	}
	needs := allOf{l.occurs()}
	if step.Axis == syntax.Child || step.Axis == syntax.Attribute {
		needs = append(needs, underAny(s.labels, l.occursIn))
	}
	s.labels = []label{l}
	return needs, s
}

func (s scope) mentions(text, phrase *syntax.Expr) need {
	o := s.origin(text)
	wanted, ok := constantText(phrase)
	if !ok || text.Type != syntax.NodeSet && !o.isMeta {
		return o.exists // as a string, a node has other words: nothing parts its elements
	}
	pattern := words.Pattern(wanted)
	for word := range strings.FieldsSeq(pattern) {
		// Where such a word ends depends on what stands before it, perhaps in another node.
		if first, _ := utf8.DecodeRuneInString(word); unicode.IsMark(first) {
			return o.exists
		}
	}
	return allOf{s.factsOf(func(e *edit) { e.addWords([]byte(pattern)) }), o.exists}
}

// containing returns what a string needs to have a part, which is not empty.
func (s scope) containing(o origin, part string) need {
	if o.fidelity < letters || !utf8.ValidString(part) {
		return o.exists
	}
	return allOf{s.factsOf(func(e *edit) { e.addGrams(part) }), o.exists}
}

// factsOf needs the facts that a document would add in the same way.
func (s scope) factsOf(add func(*edit)) need {
	e := edit{filter: s.scratch}
	add(&e)
	e.undo()
	return allOf(each(e.added, func(f fact) need { return f }))
}
