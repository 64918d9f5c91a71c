package summary

import (
	"math"
	"slices"
	"strings"

	"example.com/pathcast/nfa/internal/syntax"
	"example.com/pathcast/nfa/xpath"
)

// An origin says where in a document a string comes from, unless it is empty.
type origin struct {
	exists   need
	labels   []label
	fidelity fidelity
	isMeta   bool // it is a meta string, unchanged
}

// Fidelity is how much a string has in common with the value that it was made from.
type fidelity uint8

const (
	unrelated fidelity = iota
	letters            // it has no gram that the value lacks
	whole
)

func (s scope) origin(x *syntax.Expr) origin {
	switch {
	case x.Type == syntax.NodeSet:
		exists, inner := s.nodes(x)
		return origin{exists: exists, labels: inner.labels, fidelity: whole}
	case x.IsCall("meta") && x.Args[0].Op == syntax.Literal:
		l := metaLabel(x.Args[0].Text)
		return origin{exists: l.occurs(), labels: []label{l}, fidelity: whole, isMeta: true}
	case x.IsCall("string"):
		return s.origin(x.Args[0])
	case keepsLetters(x):
		o := s.origin(x.Args[0])
		return origin{exists: o.exists, fidelity: min(o.fidelity, letters)}
	}
	return origin{exists: nothing}
}

func keepsLetters(x *syntax.Expr) bool {
	if x.IsCall("translate") { // which is how XPath 1.0 changes case
		from, fromKnown := constantText(x.Args[1])
		to, toKnown := constantText(x.Args[2])
		return fromKnown && toKnown && strings.Map(caseless, from) == strings.Map(caseless, to)
	}
	return slices.ContainsFunc([]string{
		"lower-case", "upper-case", "normalize-space", "substring", "substring-before", "substring-after",
	}, x.IsCall)
}

// comparison returns what "x op other" needs of x.
func (s scope) comparison(op syntax.Op, x, other *syntax.Expr) need {
	if x.Type == syntax.Boolean || other.Type == syntax.Boolean {
		return nothing
	}
	if op.IsOrdering() || x.Type == syntax.Number || other.Type == syntax.Number {
		if limit, ok := constantNumber(other); ok {
			return s.measuring(op, x, limit)
		}
	} else if text, ok := constantText(other); ok && op == syntax.Equal && text != "" {
		return s.equalling(x, text)
	}
	return s.ifNodes(x)
}

// ifNodes is what any comparison needs of x, but one with a boolean.
func (s scope) ifNodes(x *syntax.Expr) need {
	if x.Type == syntax.NodeSet {
		return s.condition(x)
	}
	return nothing
}

func (s scope) equalling(x *syntax.Expr, text string) need {
	if x.IsCall("local-name") {
		return anyOf{elementLabel(text).occurs(), attributeLabel(text).occurs()}
	}
	o, weight := s.origin(x), valueWeight
	if o.isMeta {
		weight = metaWeight
	}
	return allOf{underAny(o.labels, func(l label) fact { return l.hasValue(text, weight) }), s.containing(o, text)}
}

func (s scope) measuring(op syntax.Op, x *syntax.Expr, limit float64) need {
	if x.IsCall("count") && !(span{}).reaches(op, limit) {
		return s.condition(x)
	}
	if op == syntax.NotEqual { // which is true of what is no number at all
		return s.ifNodes(x)
	}
	for x.IsCall("number") {
		x = x.Args[0]
	}
	on := numbers
	if x.IsCall("seconds") {
		x, on = x.Args[0], dates
	}
	o := s.origin(x)
	if o.fidelity < whole {
		return o.exists
	}
	needs := allOf{bound{o.labels, on, op, limit}, o.exists}
	if op == syntax.Equal && on == numbers {
		needs = append(needs, underAny(o.labels, func(l label) fact { return l.hasNumber(limit) }))
	}
	return needs
}

func constantText(x *syntax.Expr) (string, bool) {
	if !x.IsCall("concat") {
		return x.Text, x.Op == syntax.Literal
	}
	var text strings.Builder
	for _, arg := range x.Args {
		part, ok := constantText(arg)
		if !ok {
			return "", false
		}
		text.WriteString(part)
	}
	return text.String(), true
}

func constantNumber(x *syntax.Expr) (float64, bool) {
	switch {
	case x.IsConstant():
		return x.ConstantNumber(), true
	case x.Op == syntax.Negate:
		f, ok := constantNumber(x.Args[0])
		return -f, ok
	case x.IsCall("seconds"):
		text, ok := constantText(x.Args[0])
		return xpath.Seconds(text), ok
	case x.Op == syntax.Arithmetic:
		a, ok := constantNumber(x.Args[0])
		for i, op := range x.Operators {
			b, known := constantNumber(x.Args[i+1])
			a, ok = calculate(a, op, b), ok && known
		}
		return a, ok
	}
	return 0, false
}

func calculate(a float64, op syntax.Op, b float64) float64 {
	switch op {
	case syntax.Add:
		return a + b
	case syntax.Subtract:
		return a - b
	case syntax.Multiply:
		return float64(a * b) // the conversion forbids fusing
	case syntax.Divide:
		return a / b
	default:
		return math.Mod(a, b)
	}
}
