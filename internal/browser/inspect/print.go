package inspect

import (
	"slices"
	"strings"

	"example.com/pathcast/nfa/xmldoc"
)

// maxLine is the most text, in bytes, that one line holds. Longer values go on
// over several, so the cost of showing a line does not depend on the document.
const maxLine = 1000

// A Printout is a document laid out in lines. It keeps only where each line's
// content lies, and writes the text of those that are asked for.
type Printout struct {
	// Matches holds the line at which each selected node begins.
	Matches []int32

	doc      *xmldoc.Document
	selected []xmldoc.Node // ascending
	lines    []line
}

type line struct {
	node     xmldoc.Node
	from, to int32 // a valuePart's bytes of the node's value
	depth    int16
	form     form
	marked   bool
}

type form uint8

const (
	wholeElement form = iota // <a b="c">text</a>
	startTag                 // <a b="c">
	startTagName             // <a, when its attributes need lines of their own
	startTagEnd              // >
	endTag                   // </a>
	valuePart                // of a text, comment, instruction or attribute
)

// Print lays doc out, and marks the selected nodes, given in document order,
// with all that is in them.
func Print(doc *xmldoc.Document, selected []xmldoc.Node) *Printout {
	p := &Printout{doc: doc, selected: selected}
	for n := range doc.Children(0) {
		p.layOut(line{node: n})
	}
	p.Matches = slices.Compact(p.Matches)
	return p
}

// Len returns the number of lines.
func (p *Printout) Len() int { return len(p.lines) }

func (p *Printout) isSelected(n xmldoc.Node) bool {
	_, found := slices.BinarySearch(p.selected, n)
	return found
}

// notice records that the next line shows n, and reports whether n is selected.
func (p *Printout) notice(n xmldoc.Node) bool {
	if !p.isSelected(n) {
		return false
	}
	p.Matches = append(p.Matches, int32(len(p.lines)))
	return true
}

func (p *Printout) add(l line, f form) {
	l.form = f
	p.lines = append(p.lines, l)
}

func (p *Printout) layOut(l line) {
	doc, n := p.doc, l.node
	if doc.Kind(n) == xmldoc.TextNode && strings.Trim(doc.Value(n), space) == "" {
		return
	}
	l.marked = p.notice(n) || l.marked
	if doc.Kind(n) != xmldoc.ElementNode {
		p.layOutValue(l)
		return
	}
	inside := line{depth: l.depth + 1, marked: l.marked}
	if p.attributesFit(n) {
		for a := range doc.Attributes(n) {
			p.notice(a)
		}
		if p.contentFits(n) {
			for text := range doc.Children(n) {
				l.marked = p.notice(text) || l.marked
			}
			p.add(l, wholeElement)
			return
		}
		p.add(l, startTag)
	} else {
		p.add(l, startTagName)
		for inside.node = range doc.Attributes(n) {
			p.layOut(inside)
		}
		p.add(l, startTagEnd)
	}
	for inside.node = range doc.Children(n) {
		p.layOut(inside)
	}
	p.add(l, endTag)
}

func (p *Printout) attributesFit(n xmldoc.Node) bool {
	size := 0
	for a := range p.doc.Attributes(n) {
		if size += len(p.doc.Name(a)) + len(p.doc.Value(a)) + 20; size > maxLine { // 20 bounds their number too
			return false
		}
	}
	return true
}

// contentFits reports whether n holds nothing but one line of text.
func (p *Printout) contentFits(n xmldoc.Node) bool {
	for child := range p.doc.Children(n) {
		if p.doc.Kind(child) != xmldoc.TextNode {
			return false
		}
	}
	text := strings.Trim(p.doc.Value(n), space)
	return len(text) <= maxLine && !strings.Contains(text, "\n")
}

// layOutValue breaks a value at its own line ends, and at a space where a line is too long.
func (p *Printout) layOutValue(l line) {
	value := strings.TrimRight(p.doc.Value(l.node), space)
	rest := strings.TrimLeft(value, space)
	for {
		part, _, _ := strings.Cut(rest[:min(len(rest), maxLine+1)], "\n")
		if len(part) > maxLine {
			end := strings.LastIndexByte(part, ' ')
			if end < maxLine/2 {
				end = runeBoundary(part, maxLine)
			}
			part = part[:end]
		}
		l.from = int32(len(value) - len(rest))
		l.to = l.from + int32(len(part))
		p.add(l, valuePart)
		if rest = strings.TrimLeft(rest[len(part):], space); rest == "" {
			return
		}
	}
}
