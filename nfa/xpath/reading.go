package xpath

import (
	"slices"

	"example.com/pathcast/internal/codec/plaintext"
	"example.com/pathcast/nfa/internal/geo"
	"example.com/pathcast/nfa/internal/syntax"
	"example.com/pathcast/nfa/internal/words"
)

// mentions, like contains-token, looks in every node of a node-set.
func (c compiler) mentions(text, phrase *syntax.Expr) evaluator[bool] {
	var pattern evaluator[string]
	if phrase.Op == syntax.Literal {
		pattern = constant(words.Pattern(phrase.Text))
	} else {
		pattern = apply(c.text(phrase), func(r *run, s string) string { return words.Pattern(r.fold(s)) })
	}
	if text.Type != syntax.NodeSet {
		return apply2(c.text(text), pattern, func(r *run, s, pattern string) bool {
			return r.has(string(words.Fold(nil, plaintext.Append(nil, r.fold(s)))), pattern)
		})
	}
	nodes := c.nodes(text)
	return func(r *run, at focus) bool {
		defer r.cut(len(r.stack))
		pattern := pattern(r, at)
		return slices.ContainsFunc(nodes(r, at), func(n node) bool { return r.has(r.wordsOf(n), pattern) })
	}
}

func (r *run) has(folded, pattern string) bool {
	_, _, found := r.cutText(folded, pattern)
	return found && pattern != ""
}

// fold pays for finding the words of a text.
func (r *run) fold(s string) string {
	r.spend(lookUpCost + len(s))
	return s
}

// wordsOf folds a node's text once, however many phrases are sought in it.
func (r *run) wordsOf(n node) string {
	r.spend(lookUpCost)
	folded, known := r.words[n]
	if !known {
		r.spend(int(r.doc.End(n) - n))
		r.fold(r.doc.Value(n))
		folded = string(words.Fold(nil, plaintext.AppendNode(nil, r.doc, n)))
		r.hold(len(folded) / 4)
		if r.words == nil {
			r.words = map[node]string{}
		}
		r.words[n] = folded
	}
	return folded
}

func (c compiler) covers(areas, latitude, longitude *syntax.Expr) evaluator[bool] {
	nodes, north, east := c.nodes(areas), c.number(latitude), c.number(longitude)
	return func(r *run, at focus) bool {
		defer r.cut(len(r.stack))
		point, ok := geo.At(north(r, at), east(r, at))
		return ok && slices.ContainsFunc(nodes(r, at), func(n node) bool {
			area := geo.Read(r.doc, n)
			if r.read(r.doc.Value(n)); area == nil {
				return false
			}
			r.spend(area.Cost() * lookUpCost)
			return area.Holds(point)
		})
	}
}
