package reading

import (
	"cmp"
	"slices"
	"strings"

	"example.com/pathcast/nfa/xmldoc"
)

const (
	// searchedNodes bounds the search under one element: titles come early.
	searchedNodes = 2000
	maxFields     = 8
	maxField      = 80 // bytes
	sentence      = 5  // spaces
)

// The names, in lower case, under which vocabularies keep things. The earlier the better.
var (
	titleNames = []string{
		"headline", "title", "hl1", "articletitle", "article-title", "subject", "summary",
		"name", "event", "artifactid", "description", "loc", "text", "message",
	}
	summaryNames = []string{"summary", "abstract", "description", "desc", "message", "body", "text", "note"}
	linkNames    = []string{"link", "url", "loc", "web"}
)

// readAny reads a vocabulary that it does not know. It looks first at the node that matched and
// then ever further around it, so that a list is headed by the row that was asked for.
func readAny(root element, matched []xmldoc.Node) Reading {
	subject := root
	if len(matched) > 0 && matched[0] > root.node && matched[0] < root.doc.End(root.node) {
		subject.node = matched[0]
	}
	var title element
	for e := subject; e.exists() && !title.exists(); e = e.parent() {
		title = titleUnder(e)
	}
	// A single value means little without those beside it.
	record := subject
	for record != root && !record.hasParts() && !hasAttributes(record) {
		record = record.parent()
	}

	r := Reading{Matches: max(len(matched), 1)}
	r.Summary = nearest(record, summaryNames, func(e element) bool { return e != title && isProse(e) }).prose(maxSummary)
	if r.Summary == "" {
		r.Summary = strings.Join(fieldsOf(record, title), "\n")
	}
	r.Link = addressIn(nearest(record, linkNames, func(e element) bool { return addressIn(e) != "" }))
	r.Title = title.line()
	if r.Title == "" {
		r.Title = cmp.Or(append(fieldsOf(subject, title), line(record.name()))...)
	}
	if heading, rest, _ := strings.Cut(r.Summary, "\n"); heading == r.Title {
		r.Summary = strings.TrimLeft(rest, "\n")
	}
	r.Title = firstOf(r.Title, len(matched), "matches")
	return r
}

// Caption returns what the node is called, by a title or name in it, if it has one.
func Caption(doc *xmldoc.Document, n xmldoc.Node) string { return titleUnder(element{doc, n}).line() }

func titleUnder(top element) element {
	return nearest(top, titleNames, func(e element) bool {
		// A name or an event with parts is a record, whereas a title may have markup.
		vague := slices.Index(titleNames, strings.ToLower(e.name())) >= slices.Index(titleNames, "name")
		return e.value() != "" && (!vague || !e.hasParts())
	})
}

// nearest returns the element or attribute in top that has the best name at the least depth.
func nearest(top element, names []string, suits func(element) bool) (best element) {
	doc, bestScore := top.doc, len(names)*xmldoc.MaxDepth
	for n := top.node; n < min(doc.End(top.node), top.node+searchedNodes); n++ {
		score := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, doc.LocalName(n)) })
		if score < 0 || doc.Kind(n) == xmldoc.InstructionNode {
			continue
		}
		perLevel := 3 // an element's own name beats a title far below it
		if strings.HasPrefix(names[score], "article") {
			perLevel = 1 // but that of a paper lies deeper than those of its sections
		}
		for above := n; above != top.node; above = doc.Parent(above) {
			score += perLevel
		}
		if e := (element{doc, n}); score < bestScore && suits(e) {
			best, bestScore = e, score
		}
	}
	return best
}

// isProse tells a text, which may have markup, from a record of short values.
func isProse(e element) bool {
	if !e.hasParts() {
		return e.value() != ""
	}
	for n := e.node; n < min(e.doc.End(e.node), e.node+searchedNodes); n++ {
		if e.doc.Kind(n) == xmldoc.TextNode && strings.Count(strings.TrimSpace(e.doc.Value(n)), " ") >= sentence {
			return true
		}
	}
	return false
}

func addressIn(e element) string {
	if e.hasParts() {
		return wholeLink(e.attribute("href"))
	}
	return wholeLink(cmp.Or(e.attribute("href"), e.value()))
}

func hasAttributes(e element) bool {
	return e.node+1 < e.doc.End(e.node) && e.doc.Kind(e.node+1) == xmldoc.AttributeNode
}

// fieldsOf lists the first values in top as "name: value". Attributes, which are mostly for
// machines, count only where there is no text.
func fieldsOf(top, except element) []string {
	doc := top.doc
	var texts, attributes []string
	for n := top.node; n < min(doc.End(top.node), top.node+searchedNodes) && len(texts) < maxFields; n++ {
		e := element{doc, n}
		switch kind := doc.Kind(n); {
		case e == except || e.parent() == except && except.exists() || kind == xmldoc.ElementNode || e.value() == "":
		case kind == xmldoc.TextNode:
			texts = append(texts, oneLine(e.parent().name()+": "+e.value(), maxField))
		case kind == xmldoc.AttributeNode && len(attributes) < maxFields:
			attributes = append(attributes, oneLine(e.name()+": "+e.value(), maxField))
		}
	}
	if len(texts) > 0 {
		return texts
	}
	return attributes
}
