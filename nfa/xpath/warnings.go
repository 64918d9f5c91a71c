package xpath

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"example.com/pathcast/internal/sorting"
	"example.com/pathcast/nfa/internal/syntax"
	"example.com/pathcast/nfa/internal/words"
	"example.com/pathcast/nfa/xmldoc"
)

// Warnings returns the places where the query, though valid, cannot do what was likely meant,
// in the order of the text. A sample document, which may be nil, reveals more of them.
func (q *Query) Warnings(sample *xmldoc.Document) []Warning {
	tree := q.tree()
	l := &linter{Query: q}
	if tree.Op == syntax.Literal {
		l.warn(tree.Span, "the query is only a string, so it does not look at the document; remove the quotes around it")
	}
	if tree.Op == syntax.Numeral {
		l.warn(tree.Span, "the query is only a number, so it does not look at the document")
	}
	l.check(tree)
	if sample != nil {
		// Past the budget, the warnings found so far still stand.
		_ = q.inspect(sample, func(in inspector) { l.checkOn(in, tree, []node{0}) })
	}
	sorting.Stable(l.warnings, func(a, b Warning) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return l.warnings
}

// Constant reports whether the query looks at nothing, and so matches every document or none.
func (q *Query) Constant() bool { return isBlind(q.tree()) }

func isBlind(x *syntax.Expr) bool {
	return x.Uses == 0 && x.Op != syntax.Root && !x.IsCall("meta") &&
		!slices.ContainsFunc(x.Args, func(arg *syntax.Expr) bool { return !isBlind(arg) })
}

type linter struct {
	*Query
	warnings []Warning
}

func (l *linter) warn(at syntax.Span, format string, args ...any) {
	l.warnings = append(l.warnings, l.warning(at, format, args...))
}

func isNaN(text string) bool { return math.IsNaN(syntax.ParseNumber(text)) }

func isDate(text string) bool { return !math.IsNaN(Seconds(text)) }

// check finds what is wrong whatever the document.
func (l *linter) check(x *syntax.Expr) {
	switch {
	case x.Op.IsComparison():
		l.checkComparison(x, x.Args[0], x.Args[1])
		l.checkComparison(x, x.Args[1], x.Args[0])
	case x.Op == syntax.Or || x.Op == syntax.And:
		for _, arg := range x.Args {
			if arg.IsConstant() {
				l.warn(arg.Span, "%s is not compared with anything; repeat the comparison, as in a='x' or a='y'", l.source(arg.Span))
			}
		}
	case x.Op == syntax.Filter:
		for _, predicate := range x.Args[1:] {
			l.checkPredicate(predicate)
		}
	case x.IsCall("seconds") && x.Args[0].Op == syntax.Literal && !isDate(x.Args[0].Text):
		l.warn(x.Args[0].Span, "%s is not a date that seconds() reads; write it like '2025-01-31T12:00:00Z'", l.source(x.Args[0].Span))
	case x.IsCall("mentions") && x.Args[1].Op == syntax.Literal && words.Pattern(x.Args[1].Text) == "":
		l.warn(x.Args[1].Span, "%s has no word in it, so nothing mentions it", l.source(x.Args[1].Span))
	case x.IsCall("covers") && x.Args[1].IsConstant() && math.Abs(x.Args[1].ConstantNumber()) > 90:
		l.warn(x.Args[1].Span, "no place has the latitude %s; the latitude comes first, then the longitude", l.source(x.Args[1].Span))
	case x.IsCall("contains"), x.IsCall("starts-with"), x.IsCall("ends-with"), x.IsCall("contains-token"):
		l.checkCase(x.Args[0], x.Args[1])
	}
	for _, arg := range x.Args {
		l.check(arg)
	}
	for _, s := range x.Steps {
		if s.Axis == syntax.Attribute && s.Local == "xmlns" {
			l.warn(s.Span, "namespace declarations are not attributes; use namespace-uri()")
		}
		for _, predicate := range s.Predicates {
			l.checkPredicate(predicate)
			l.check(predicate)
		}
	}
}

func (l *linter) checkPredicate(x *syntax.Expr) {
	switch {
	case x.Op == syntax.Numeral && (x.Number < 1 || x.Number != math.Trunc(x.Number)):
		l.warn(x.Span, "no node has the position %s; positions count from 1", l.source(x.Span))
	case x.Op == syntax.Literal:
		l.warn(x.Span, "%s is not compared with anything; write [. = %[1]s] or [contains(., %[1]s)]", l.source(x.Span))
	}
}

// checkComparison checks one operand against the other.
func (l *linter) checkComparison(x, operand, other *syntax.Expr) {
	text := l.source(operand.Span)
	switch {
	case x.Op.IsOrdering() && operand.Op.IsOrdering():
		l.warn(x.Span, "comparisons do not chain: this compares true or false; write a < b and b < c")
	case operand.Op == syntax.Literal && isNaN(operand.Text) && (x.Op.IsOrdering() || x.Op == syntax.Equal && other.Type == syntax.Number):
		mend := ""
		if isDate(operand.Text) {
			mend = "; to compare dates, put both sides in seconds(…)"
		}
		l.warn(operand.Span, "this compares numbers, and %s is NaN as a number, so it is never true%s", text, mend)
	case operand.Op == syntax.Arithmetic && len(operand.Args) == 3 && isDate(text):
		l.warn(operand.Span, "%s is a subtraction; to compare dates, write seconds('%[1]s') and put the other side in seconds(…) too", text)
	case operand.Op == syntax.Path && (text == "true" || text == "false"):
		l.warn(operand.Span, "%s is an element's name here; for the text write '%[1]s'", text)
	case x.Op == syntax.Equal:
		l.checkCase(operand, other)
	}
}

func (l *linter) checkCase(folded, literal *syntax.Expr) {
	for folded.IsCall("normalize-space") {
		folded = folded.Args[0]
	}
	want := literal.Text
	if folded.IsCall("lower-case") {
		want = strings.ToLower(want)
	} else if folded.IsCall("upper-case") {
		want = strings.ToUpper(want)
	}
	if literal.Op == syntax.Literal && want != literal.Text {
		l.warn(literal.Span, "the result of %s() never holds %s; write '%s'", folded.Text, l.source(literal.Span), want)
	}
}

// checkOn finds what is wrong when x is evaluated in the contexts of a sample.
func (l *linter) checkOn(in inspector, x *syntax.Expr, contexts []node) {
	defer in.cut(len(in.stack))
	switch x.Op {
	case syntax.Path:
		l.checkOn(in, x.Args[0], contexts)
		contexts = in.gather(x.Args[0], contexts)
		for _, s := range x.Steps {
			for i, predicate := range s.Predicates {
				l.checkOn(in, predicate, in.advance(s, i, contexts))
			}
			contexts = in.advance(s, len(s.Predicates), contexts)
		}
	case syntax.Filter:
		l.checkOn(in, x.Args[0], contexts)
		for i, predicate := range x.Args[1:] {
			l.checkOn(in, predicate, in.gather(narrow(x, i), contexts))
		}
	default:
		for _, arg := range x.Args {
			if arg.Type == syntax.NodeSet && readsFirstOnly(x, arg) {
				l.checkSingle(in, x, arg, contexts)
			}
			if arg.Type == syntax.NodeSet && x.Op.IsOrdering() {
				l.checkNumeric(in, arg, contexts)
			}
			l.checkOn(in, arg, contexts)
		}
	}
}

func readsFirstOnly(x, arg *syntax.Expr) bool {
	if x.Op != syntax.Call {
		return x.Op == syntax.Arithmetic || x.Op == syntax.Negate
	}
	return !slices.Contains([]string{"count", "sum", "boolean", "not"}, x.Text) &&
		(!slices.Contains([]string{"contains-token", "mentions", "covers"}, x.Text) || arg != x.Args[0])
}

func (l *linter) checkSingle(in inspector, x, path *syntax.Expr, contexts []node) {
	count := consume(in.nodes(path), func(_ *run, nodes []node) int { return len(nodes) })
	in.fit(in.program)
	for _, n := range contexts {
		if found := count(in.run, focus{n, 1, 1}); found > 1 {
			text := l.source(path.Span)
			l.warn(path.Span, "%s selects %d nodes in this document, and only the first is read; to try each, write %[1]s[%[3]s]",
				text, found, l.text[x.Start:path.Start]+"."+l.text[path.End:x.End]+completion(x))
			return
		}
	}
}

// completion stands for the rest of a condition of which x is only a part.
func completion(x *syntax.Expr) string {
	if x.Type == syntax.Boolean {
		return ""
	}
	return " …"
}

func (l *linter) checkNumeric(in inspector, path *syntax.Expr, contexts []node) {
	nodes := in.gather(path, contexts)
	if len(nodes) == 0 || slices.ContainsFunc(nodes, func(n node) bool { return !isNaN(in.read(in.doc.Value(n))) }) {
		return
	}
	text, mend := l.source(path.Span), ""
	if isDate(in.doc.Value(nodes[0])) {
		mend = "; it is a date, so write seconds(" + text + ")"
	}
	l.warn(path.Span, "%s is never a number in this document, so the comparison is false%s", text, mend)
}
