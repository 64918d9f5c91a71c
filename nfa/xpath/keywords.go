package xpath

import (
	"slices"
	"strings"

	"example.com/pathcast/internal/codec/plaintext"
	"example.com/pathcast/nfa/internal/route"
	"example.com/pathcast/nfa/internal/words"
	"example.com/pathcast/nfa/xmldoc"
)

// Keywords returns words of which every matching document has at least one among its [Words],
// in order. It returns none if the query can match without mentioning a whole word in an element.
func (q *Query) Keywords() (keywords []string) {
	for _, r := range route.Plan(q.tree()) {
		needed := keywordsOf(r)
		if needed == nil {
			return nil
		}
		keywords = append(keywords, needed...)
	}
	slices.Sort(keywords)
	return slices.Compact(keywords)
}

// keywordsOf takes the longest word of each phrase, which is likely to be the rarest.
func keywordsOf(r route.Route) (keywords []string) {
	for i, e := range r.Edges {
		if e.Kind != route.Mentions || i > 0 && (r.Edges[i-1].Kind == route.ProbeAttribute || r.Edges[i-1].Kind == route.ProbeText) {
			continue
		}
		keywords = nil
		for phrase := range e.Alternatives() {
			whole := strings.Split(phrase.Text[:strings.LastIndexByte(phrase.Text, ' ')], " ")
			keywords = append(keywords, slices.MaxFunc(whole, func(a, b string) int { return len(a) - len(b) }))
		}
		if !slices.Contains(keywords, "") {
			return keywords
		}
	}
	return nil
}

// Words returns, with repeats, all that mentions can find as a whole word in a document's
// elements. It reports false if that would mean reading more than limit bytes.
func Words(d *xmldoc.Document, limit int) (all []string, ok bool) {
	var seen, folded []byte
	for n := range d.End(0) {
		// The words of a block are its parent's too. In "<b>un</b>true" they are not.
		if n > 0 && (d.Kind(n) != xmldoc.ElementNode || plaintext.IsBlock(d, n)) {
			continue
		}
		if limit -= len(d.Value(n)) + int(d.End(n)-n); limit < 0 {
			return nil, false
		}
		seen = plaintext.AppendNode(seen[:0], d, n)
		folded = words.Fold(folded, seen)
	}
	return strings.FieldsFunc(string(folded), func(r rune) bool { return r == ' ' }), true
}
