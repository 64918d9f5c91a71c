// Package split makes documents of single elements, such as the items of a feed.
// It is part of the browser build, and so imports nothing heavy.
package split

import (
	"errors"

	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

// An Element is one element of a document.
type Element struct {
	Doc  *xmldoc.Document
	Node xmldoc.Node
}

// Select returns the elements that query selects, in document order.
func Select(doc *xmldoc.Document, query *xpath.Query) ([]Element, error) {
	nodes, err := query.Select(doc)
	if err != nil {
		return nil, err
	}
	elements := make([]Element, len(nodes))
	for i, node := range nodes {
		if doc.Kind(node) != xmldoc.ElementNode {
			return nil, errors.New("only elements can be published on their own, and the query selects another kind of node")
		}
		elements[i] = Element{doc, node}
	}
	return elements, nil
}

// Root returns a document's root element.
func Root(doc *xmldoc.Document) Element {
	n := xmldoc.Node(1)
	for doc.Kind(n) != xmldoc.ElementNode {
		n++
	}
	return Element{doc, n}
}

// Name returns e's local name.
func (e Element) Name() string { return e.Doc.LocalName(e.Node) }

// Children returns the child elements of e that have a local name.
func (e Element) Children(local string) []Element {
	var children []Element
	for child := range e.Doc.Children(e.Node) {
		if e.Doc.Kind(child) == xmldoc.ElementNode && e.Doc.LocalName(child) == local {
			children = append(children, Element{e.Doc, child})
		}
	}
	return children
}

// Namespace returns the URI of e's namespace, if it has one.
func (e Element) Namespace() string { return e.Doc.Namespace(e.Node) }
