package summary

import (
	"math"
	"sync"

	"example.com/pathcast/internal/codec/plaintext"
	"example.com/pathcast/nfa/internal/syntax"
	"example.com/pathcast/nfa/internal/words"
	"example.com/pathcast/nfa/internal/xmlchar"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

// A reader finds the facts and measures of one document.
type reader struct {
	edit
	doc      *xmldoc.Document
	measures []measure

	// Values nest, so to read each could take hundreds of times as long as to read the document.
	// Hardly any document needs that, and the reader gives up on one that does.
	budget int

	plain, folded []byte
}

var readers = sync.Pool{New: func() any { return new(reader) }}

func newReader(doc *xmldoc.Document, f *filter) *reader {
	r := readers.Get().(*reader)
	r.edit, r.measures = edit{filter: f, added: r.added[:0]}, r.measures[:0]
	r.doc, r.budget = doc, 1<<16+8*(doc.Size()+doc.Len())
	return r
}

// release lets the next document use the buffers, unless they have grown large.
func (r *reader) release() {
	if r.doc.Size() < 1<<16 {
		r.doc, r.filter = nil, nil
		readers.Put(r)
	}
}

func (r *reader) spend(work int) bool {
	r.budget -= work
	return r.budget >= 0
}

// read reports false if it gave up.
func (r *reader) read() bool {
	r.readValues()
	r.readWords()
	if r.budget < 0 {
		return false
	}
	r.addGrams(r.doc.Value(0))
	for _, name := range r.doc.MetaNames() {
		l, value := metaLabel(name), r.doc.Meta(name)
		r.add(l.occurs())
		r.add(l.hasValue(value, metaWeight))
		r.measure(l, value)
		r.addGrams(value)
		r.addPlain(plaintext.Append(r.plain[:0], value))
	}
	return true
}

func (r *reader) readValues() {
	d := r.doc
	type ancestor struct {
		end   xmldoc.Node
		label label
	}
	open := append(make([]ancestor, 0, 16), ancestor{d.End(0), documentLabel})
	r.addValue(documentLabel, d.Value(0))
	for n := xmldoc.Node(1); n < d.End(0) && r.budget >= 0; n++ {
		for open[len(open)-1].end <= n {
			open = open[:len(open)-1]
		}
		kind, value, parent := d.Kind(n), d.Value(n), open[len(open)-1].label
		if kind == xmldoc.TextNode {
			if len(value) < len(d.Value(d.Parent(n))) {
				r.addValue(parent, value)
			}
			continue
		}
		l := elementLabel(d.LocalName(n))
		if kind == xmldoc.AttributeNode {
			l = attributeLabel(d.LocalName(n))
		}
		r.add(l.occurs())
		r.add(l.occursIn(parent))
		r.addValue(l, value)
		if kind == xmldoc.ElementNode {
			open = append(open, ancestor{d.End(n), l})
		} else {
			r.addGrams(value)
		}
	}
}

func (r *reader) addValue(l label, value string) {
	r.add(l.hasValue(value, valueWeight))
	r.measure(l, value)
}

func (r *reader) measure(l label, value string) {
	value, size := xmlchar.TrimSpace(value), len(value)
	numeral := 0
	for numeral < len(value) && '-' <= value[numeral] && value[numeral] <= '9' {
		numeral++
	}
	r.spend(size - len(value) + numeral)
	if numeral == len(value) {
		if f := syntax.ParseNumber(value); !math.IsNaN(f) {
			r.add(l.hasNumber(f))
			r.measures = append(r.measures, measure{l.on(numbers), f})
		}
	}
	if f := xpath.Seconds(value); !math.IsNaN(f) {
		r.measures = append(r.measures, measure{l.on(dates), f})
	}
}

// readWords reads the whole document as mentions() does, and then those nodes that have words
// which their parent lacks: in "<b>un</b>true" these are "un" and "true".
func (r *reader) readWords() {
	d := r.doc
	for n := range d.End(0) { // to tell whether these are hidden takes a look at all their text
		if name := d.LocalName(n); name == "script" || name == "style" {
			r.spend(len(d.Value(n)))
		}
	}
	for n := xmldoc.Node(0); n < d.End(0) && r.budget >= 0; n++ {
		if !r.standsApart(n) && r.spend(len(d.Value(n))+int(d.End(n)-n)) {
			r.addPlain(plaintext.AppendNode(r.plain[:0], d, n))
		}
	}
}

// standsApart reports whether the text of n is in that of its parent, with no word joined to it.
func (r *reader) standsApart(n xmldoc.Node) bool {
	d := r.doc
	switch d.Kind(n) {
	case xmldoc.ElementNode:
		return plaintext.IsBlock(d, n)
	case xmldoc.TextNode:
		before := n - 1
		for before != d.Parent(n) && d.Parent(before) != d.Parent(n) {
			before = d.Parent(before)
		}
		isBreak := func(m xmldoc.Node) bool { return d.Kind(m) == xmldoc.ElementNode && plaintext.IsBlock(d, m) }
		return (before == d.Parent(n) || d.Kind(before) == xmldoc.AttributeNode || isBreak(before)) &&
			(n+1 == d.End(d.Parent(n)) || isBreak(n+1))
	default:
		return false
	}
}

func (r *reader) addPlain(plain []byte) {
	r.plain, r.folded = plain, words.Fold(r.folded[:0], plain)
	r.addWords(r.folded)
}
