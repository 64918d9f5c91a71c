package xpath

import (
	"math"
	"strings"
	"unicode/utf8"

	"example.com/pathcast/nfa/internal/syntax"
	"example.com/pathcast/nfa/internal/xmlchar"
	"example.com/pathcast/nfa/xmldoc"
)

func (c compiler) booleanCall(name string, args []*syntax.Expr) evaluator[bool] {
	switch name {
	case "true", "false":
		return constant(name == "true")
	case "boolean":
		return c.boolean(args[0])
	case "not":
		return apply(c.boolean(args[0]), func(_ *run, b bool) bool { return !b })
	case "contains":
		return apply2(c.text(args[0]), c.text(args[1]), func(r *run, s, part string) bool {
			_, _, found := r.cutText(s, part)
			return found
		})
	case "starts-with":
		return apply2(c.text(args[0]), c.text(args[1]), func(r *run, s, part string) bool {
			return strings.HasPrefix(s, r.scan(part))
		})
	case "ends-with":
		return apply2(c.text(args[0]), c.text(args[1]), func(r *run, s, part string) bool {
			return strings.HasSuffix(s, r.scan(part))
		})
	case "contains-token":
		return c.containsToken(args[0], args[1])
	case "mentions":
		return c.mentions(args[0], args[1])
	case "covers":
		return c.covers(args[0], args[1], args[2])
	case "lang":
		wanted := c.text(args[0])
		return func(r *run, at focus) bool { return r.isInLanguage(at.node, wanted(r, at)) }
	}
	panic("xpath: no boolean function " + name)
}

func (c compiler) numberCall(name string, args []*syntax.Expr) evaluator[float64] {
	switch name {
	case "position":
		return func(_ *run, at focus) float64 { return float64(at.position) }
	case "last":
		return func(_ *run, at focus) float64 { return float64(at.size) }
	case "number":
		return c.number(args[0])
	case "count":
		return consume(c.nodes(args[0]), func(_ *run, nodes []node) float64 { return float64(len(nodes)) })
	case "sum":
		return consume(c.nodes(args[0]), func(r *run, nodes []node) (sum float64) {
			for _, n := range nodes {
				sum += r.toNumber(r.doc.Value(n))
			}
			return sum
		})
	case "string-length":
		return apply(c.text(args[0]), func(r *run, s string) float64 { return float64(utf8.RuneCountInString(r.read(s))) })
	case "seconds":
		return apply(c.text(args[0]), func(r *run, s string) float64 { return Seconds(r.read(s)) })
	case "floor":
		return apply(c.number(args[0]), func(_ *run, f float64) float64 { return math.Floor(f) })
	case "ceiling":
		return apply(c.number(args[0]), func(_ *run, f float64) float64 { return math.Ceil(f) })
	case "round":
		return apply(c.number(args[0]), func(_ *run, f float64) float64 { return round(f) })
	}
	panic("xpath: no number function " + name)
}

func (c compiler) textCall(name string, args []*syntax.Expr) evaluator[string] {
	switch name {
	case "string":
		return c.text(args[0])
	case "meta":
		return apply(c.text(args[0]), func(r *run, name string) string { return r.doc.Meta(r.scan(name)) })
	case "name":
		return c.ofFirst(args[0], (*document).Name)
	case "local-name":
		return c.ofFirst(args[0], (*document).LocalName)
	case "namespace-uri":
		return c.ofFirst(args[0], (*document).Namespace)
	case "lower-case":
		return apply(c.text(args[0]), func(r *run, s string) string { return strings.ToLower(r.read(s)) })
	case "upper-case":
		return apply(c.text(args[0]), func(r *run, s string) string { return strings.ToUpper(r.read(s)) })
	case "normalize-space":
		return apply(c.text(args[0]), func(r *run, s string) string { return normalizeSpace(r.read(s)) })
	case "substring-before":
		return apply2(c.text(args[0]), c.text(args[1]), func(r *run, s, part string) string {
			before, _, _ := r.cutText(s, part)
			return before
		})
	case "substring-after":
		return apply2(c.text(args[0]), c.text(args[1]), func(r *run, s, part string) string {
			_, after, _ := r.cutText(s, part)
			return after
		})
	case "substring":
		return c.substring(args)
	case "concat":
		return concat(each(args, c.text))
	case "translate":
		return c.translate(args[0], args[1], args[2])
	}
	panic("xpath: no string function " + name)
}

// round rounds halves up, and keeps the sign of a zero.
func round(f float64) float64 {
	whole := math.Floor(f)
	if f-whole >= 0.5 {
		whole++
	}
	return math.Copysign(whole, f)
}

// cutText splits s around the first part in it, and pays only for the stretch searched.
func (r *run) cutText(s, part string) (before, after string, found bool) {
	before, after, found = strings.Cut(s, part)
	r.spend(1 + (len(s)-len(after))/bytesSearchedPerUnit)
	if !found {
		before = ""
	}
	return before, after, found
}

func normalizeSpace(s string) string {
	s = xmlchar.TrimSpace(s)
	var text strings.Builder
	copied := 0
	for i := 0; i < len(s); i++ {
		// s does not end in a space, so s[i+1] exists.
		if xmlchar.IsSpace(s[i]) && (s[i] != ' ' || xmlchar.IsSpace(s[i+1])) {
			if copied == 0 {
				text.Grow(len(s))
			}
			text.WriteString(s[copied:i])
			text.WriteByte(' ')
			for xmlchar.IsSpace(s[i]) {
				i++
			}
			copied = i
		}
	}
	if copied == 0 {
		return s
	}
	text.WriteString(s[copied:])
	return text.String()
}

func concat(parts []evaluator[string]) evaluator[string] {
	const longest = 4 * xmldoc.MaxSize
	return func(r *run, at focus) string {
		var text strings.Builder
		for _, part := range parts {
			s := r.read(part(r, at))
			if text.Len()+len(s) > longest {
				panic(overBudget{})
			}
			text.WriteString(s)
		}
		return text.String()
	}
}

func (c compiler) substring(args []*syntax.Expr) evaluator[string] {
	text, bounds := c.text(args[0]), each(args[1:], c.number)
	return func(r *run, at focus) string {
		s, first, end := text(r, at), round(bounds[0](r, at)), math.Inf(1)
		if len(bounds) == 2 {
			end = first + round(bounds[1](r, at))
		}
		if first = max(first, 1); first < end { // false for NaN
			s = s[len(r.read(firstCharacters(s, first-1))):]
			return r.read(firstCharacters(s, end-first))
		}
		return ""
	}
}

func firstCharacters(s string, count float64) string {
	if count < float64(len(s)) {
		for i := range s {
			if count--; count < 0 {
				return s[:i]
			}
		}
	}
	return s
}

// A translation maps characters to their replacements, or to -1 to drop them.
type translation struct {
	ascii [utf8.RuneSelf]rune
	other map[rune]rune
}

func newTranslation(from, to string) *translation {
	t := &translation{other: map[rune]rune{}}
	for _, old := range from {
		replacement, size := utf8.DecodeRuneInString(to)
		if to = to[size:]; size == 0 {
			replacement = -1
		}
		if _, repeated := t.other[old]; !repeated {
			t.other[old] = replacement
		}
	}
	for c := range t.ascii {
		t.ascii[c] = t.lookUp(rune(c))
	}
	return t
}

func (t *translation) lookUp(c rune) rune {
	if replacement, ok := t.other[c]; ok {
		return replacement
	}
	return c
}

func (t *translation) replace(c rune) rune {
	if c < utf8.RuneSelf {
		return t.ascii[c]
	}
	return t.lookUp(c)
}

func (c compiler) translate(text, from, to *syntax.Expr) evaluator[string] {
	var table evaluator[*translation]
	if from.Op == syntax.Literal && to.Op == syntax.Literal {
		table = constant(newTranslation(from.Text, to.Text))
	} else {
		table = apply2(c.text(from), c.text(to), func(r *run, from, to string) *translation {
			r.spend(utf8.RuneSelf + 2*len(from))
			return newTranslation(from, to)
		})
	}
	return apply2(c.text(text), table, func(r *run, s string, t *translation) string {
		return r.read(strings.Map(t.replace, r.read(s)))
	})
}

// containsToken, as in XPath 3.1, looks in every node of a node-set and not only in the first.
func (c compiler) containsToken(list, token *syntax.Expr) evaluator[bool] {
	wanted := c.text(token)
	if list.Type != syntax.NodeSet {
		return apply2(c.text(list), wanted, (*run).hasToken)
	}
	nodes := c.nodes(list)
	return func(r *run, at focus) bool {
		defer r.cut(len(r.stack))
		token := wanted(r, at)
		for _, n := range nodes(r, at) {
			if r.hasToken(r.doc.Value(n), token) {
				return true
			}
		}
		return false
	}
}

func (r *run) hasToken(list, token string) bool {
	token = xmlchar.TrimSpace(r.read(token))
	for word := range strings.FieldsFuncSeq(r.read(list), func(c rune) bool { return c <= ' ' && xmlchar.IsSpace(byte(c)) }) {
		if word == token {
			return true
		}
	}
	return false
}

func (r *run) isInLanguage(n node, wanted string) bool {
	d := r.doc
	for ; n != xmldoc.None; n = d.Parent(n) {
		r.spend(1)
		for a := range d.Attributes(n) {
			if r.spend(1); d.Name(a) == "xml:lang" {
				tag := r.read(d.Value(a))
				if len(tag) > len(wanted) && tag[len(wanted)] == '-' {
					tag = tag[:len(wanted)]
				}
				return strings.EqualFold(tag, wanted)
			}
		}
	}
	return false
}
