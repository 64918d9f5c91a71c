package split

import (
	"slices"
	"strings"

	"example.com/pathcast/nfa/xmldoc"
)

// Document returns e inside its ancestors, which keep their attributes and
// namespaces and lose their other content, so that a path to e still finds it.
// The result is UTF-8 and needs no DTD: entities and defaults are filled in.
func (e Element) Document() []byte {
	w := writer{doc: e.Doc}
	return w.within(e, func() { w.node(e.Node) })
}

// within writes a document of e's ancestors, around what content writes.
func (w *writer) within(e Element, content func()) []byte {
	var ancestors []xmldoc.Node // innermost first
	for n := e.Doc.Parent(e.Node); n > 0; n = e.Doc.Parent(n) {
		ancestors = append(ancestors, n)
	}
	w.put(`<?xml version="1.0" encoding="UTF-8"?>`, "\n")
	for _, ancestor := range slices.Backward(ancestors) {
		w.startTag(ancestor, ">")
	}
	content()
	for _, ancestor := range ancestors {
		w.endTag(ancestor)
	}
	w.put("\n")
	return w.out
}

// A reader would turn these white-space characters into others if they stood for themselves.
var (
	textEscapes      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#13;")
	attributeEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", `"`, "&quot;", "\r", "&#13;", "\n", "&#10;", "\t", "&#9;")
)

type writer struct {
	doc    *xmldoc.Document
	values map[xmldoc.Node]string // to be written in place of their nodes' own
	out    []byte
}

func (w *writer) value(n xmldoc.Node) string {
	if value, changed := w.values[n]; changed {
		return value
	}
	return w.doc.Value(n)
}

// copy writes an element of another piece of the document.
func (w *writer) copy(e Element) {
	other := writer{doc: e.Doc, out: w.out}
	other.node(e.Node)
	w.out = other.out
}

// leaf writes an element that has only text. It declares a namespace that is not empty.
func (w *writer) leaf(name, namespace, text string) {
	w.put("<", name)
	if prefix, _, prefixed := strings.Cut(name, ":"); prefixed {
		w.attribute("xmlns:"+prefix, namespace)
	} else if namespace != "" {
		w.attribute("xmlns", namespace)
	}
	w.put(">", textEscapes.Replace(text), "</", name, ">")
}

func (w *writer) put(parts ...string) {
	for _, part := range parts {
		w.out = append(w.out, part...)
	}
}

func (w *writer) node(n xmldoc.Node) {
	switch w.doc.Kind(n) {
	case xmldoc.TextNode:
		w.put(textEscapes.Replace(w.value(n)))
	case xmldoc.CommentNode:
		w.put("<!--", w.doc.Value(n), "-->")
	case xmldoc.InstructionNode:
		w.put("<?", w.doc.Name(n), " ", w.doc.Value(n), "?>")
	default:
		w.element(n)
	}
}

func (w *writer) element(n xmldoc.Node) {
	if last := w.doc.End(n) - 1; last == n || w.doc.Parent(last) == n && w.doc.Kind(last) == xmldoc.AttributeNode {
		w.startTag(n, "/>")
		return
	}
	w.startTag(n, ">")
	for child := range w.doc.Children(n) {
		w.node(child)
	}
	w.endTag(n)
}

func (w *writer) startTag(n xmldoc.Node, end string) {
	w.put("<", w.doc.Name(n))
	for prefix, uri := range w.doc.Declarations(n) {
		w.attribute(strings.TrimSuffix("xmlns:"+prefix, ":"), uri)
	}
	for attribute := range w.doc.Attributes(n) {
		w.attribute(w.doc.Name(attribute), w.value(attribute))
	}
	w.put(end)
}

func (w *writer) attribute(name, value string) {
	w.put(" ", name, `="`, attributeEscapes.Replace(value), `"`)
}

func (w *writer) endTag(n xmldoc.Node) { w.put("</", w.doc.Name(n), ">") }
