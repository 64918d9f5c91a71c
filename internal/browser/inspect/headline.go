package inspect

import (
	"slices"
	"strings"

	"example.com/pathcast/nfa/xmldoc"
)

const (
	maxHeadline = 160 // bytes
	// searchedNodes bounds the search under one element: titles come early.
	searchedNodes = 2000
)

// titleNames are the names, in lower case, under which vocabularies keep what a
// person would call a thing. The earlier the better.
var titleNames = []string{
	"headline", "title", "hl1", "articletitle", "article-title", "subject", "summary",
	"name", "event", "artifactid", "description", "loc", "text",
}

// Headline returns a line that says what a document is about. It looks first at
// the node that matched and then ever further around it, so that a feed is
// headed by the item that was asked for. Pass 0 when no node stands out.
func Headline(doc *xmldoc.Document, matched xmldoc.Node) string {
	for n := matched; n != xmldoc.None; n = doc.Parent(n) {
		if title := titleUnder(doc, n); title != "" {
			return title
		}
	}
	if text := firstText(doc, matched); text != "" {
		return text
	}
	return firstText(doc, 0)
}

// titleUnder returns the title nearest below top, or top's own text if it is a title.
func titleUnder(doc *xmldoc.Document, top xmldoc.Node) string {
	var best string
	bestScore := len(titleNames) * xmldoc.MaxDepth
	for n := top; n < min(doc.End(top), top+searchedNodes); n++ {
		rank := slices.Index(titleNames, strings.ToLower(doc.LocalName(n)))
		if rank < 0 || doc.Kind(n) == xmldoc.InstructionNode {
			continue
		}
		score := rank
		for above := n; above != top; above = doc.Parent(above) {
			score += 3 // an element's own name beats a title far below it
		}
		if score >= bestScore || (rank >= slices.Index(titleNames, "name") && hasChildElements(doc, n)) {
			continue
		}
		if title := shorten(doc.Value(n), maxHeadline); title != "" {
			best, bestScore = title, score
		}
	}
	return best
}

func firstText(doc *xmldoc.Document, top xmldoc.Node) string {
	for n := top; n < min(doc.End(top), top+searchedNodes); n++ {
		if doc.Kind(n) != xmldoc.TextNode {
			continue
		}
		if text := shorten(doc.Value(n), maxHeadline); text != "" {
			return shorten(doc.LocalName(doc.Parent(n)), maxName) + ": " + text
		}
	}
	return ""
}

// describe returns a line about one node that a query selected.
func describe(doc *xmldoc.Document, n xmldoc.Node) string {
	text := shorten(doc.Value(n), maxHeadline)
	switch doc.Kind(n) {
	case xmldoc.DocumentNode:
		return "the whole document"
	case xmldoc.TextNode, xmldoc.CommentNode:
		return text
	case xmldoc.AttributeNode:
		return "@" + shorten(doc.Name(n), maxName) + ": " + text
	}
	if title := titleUnder(doc, n); title != "" {
		text = title
	}
	return strings.TrimSuffix(shorten(doc.Name(n), maxName)+": "+text, ": ")
}
