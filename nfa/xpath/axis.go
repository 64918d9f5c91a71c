package xpath

import (
	"example.com/pathcast/nfa/internal/syntax"
	"example.com/pathcast/nfa/xmldoc"
)

// A walk pushes the nodes along an axis that pass a step, nearest first, until the stack is full.
type walk struct {
	*run
	step    *step
	full    int
	visited int
}

func hasSiblings(d *document, n node) bool { return n != 0 && d.Kind(n) != xmldoc.AttributeNode }

func (w *walk) along(n node) {
	axis := w.step.axis
	if axis == syntax.Self || axis == syntax.DescendantOrSelf || axis == syntax.AncestorOrSelf {
		if w.offer(w.step, n); len(w.stack) >= w.full {
			return
		}
	}
	if axis.IsReverse() {
		w.backward(n)
	} else {
		w.forward(n)
	}
}

// visit reports whether there is room for more.
func (w *walk) visit(n node) bool {
	if (w.doc.Kind(n) == xmldoc.AttributeNode) != (w.step.axis == syntax.Attribute) {
		w.passOver()
		return true
	}
	w.visited++
	w.offer(w.step, n)
	return len(w.stack) < w.full
}

func (w *walk) passOver() {
	w.visited++
	w.spend(1)
}

func (w *walk) forward(n node) {
	switch d := w.doc; w.step.axis {
	case syntax.Attribute:
		for m := n + 1; m < d.End(n) && d.Kind(m) == xmldoc.AttributeNode && w.visit(m); {
			m++
		}
	case syntax.Child:
		for m := n + 1; m < d.End(n) && w.visit(m); {
			m = d.End(m)
		}
	case syntax.FollowingSibling:
		for m := d.End(n); hasSiblings(d, n) && m < d.End(d.Parent(n)) && w.visit(m); {
			m = d.End(m)
		}
	case syntax.Descendant, syntax.DescendantOrSelf:
		for m := n + 1; m < d.End(n) && w.visit(m); {
			m++
		}
	case syntax.Following:
		for m := d.End(n); m < d.End(0) && w.visit(m); {
			m++
		}
	default:
	}
}

func (w *walk) backward(n node) {
	switch d := w.doc; w.step.axis {
	case syntax.PrecedingSibling:
		for m, parent := n-1, d.Parent(n); hasSiblings(d, n) && m > parent; m-- {
			for ; d.Parent(m) != parent; m = d.Parent(m) {
				w.passOver()
			}
			if !w.visit(m) {
				return
			}
		}
	case syntax.Preceding:
		for m := n - 1; m > 0; m-- {
			if d.End(m) > n {
				w.passOver()
			} else if !w.visit(m) {
				return
			}
		}
	default:
		for m := d.Parent(n); m != xmldoc.None && w.visit(m) && w.step.axis != syntax.Parent; {
			m = d.Parent(m)
		}
	}
}
