package reading

import (
	"iter"
	"slices"
	"strings"

	"example.com/pathcast/nfa/xmldoc"
)

// An element that is absent is the zero value, which has no name, text, attributes or children.
type element struct {
	doc  *xmldoc.Document
	node xmldoc.Node
}

func rootOf(doc *xmldoc.Document) element {
	return first(element{doc, 0}.children())
}

func first(elements iter.Seq[element]) element {
	for e := range elements {
		return e
	}
	return element{}
}

func (e element) exists() bool { return e.doc != nil }

func (e element) name() string {
	if !e.exists() {
		return ""
	}
	return e.doc.LocalName(e.node)
}

func (e element) namespace() string {
	if !e.exists() {
		return ""
	}
	return e.doc.Namespace(e.node)
}

func (e element) is(names ...string) bool {
	return e.exists() && e.doc.Kind(e.node) == xmldoc.ElementNode && slices.Contains(names, e.name())
}

func (e element) raw() string {
	if !e.exists() {
		return ""
	}
	return e.doc.Value(e.node)
}

func (e element) value() string { return strings.TrimSpace(e.raw()) }

// parent is absent for the root.
func (e element) parent() element {
	if !e.exists() || e.doc.Parent(e.node) <= 0 {
		return element{}
	}
	return element{e.doc, e.doc.Parent(e.node)}
}

// attribute takes a name as it is written, such as xml:base.
func (e element) attribute(name string) string {
	if e.exists() {
		for a := range e.doc.Attributes(e.node) {
			if e.doc.Name(a) == name {
				return e.doc.Value(a)
			}
		}
	}
	return ""
}

// children yields the child elements that have one of the local names, or all of them.
func (e element) children(names ...string) iter.Seq[element] {
	return func(yield func(element) bool) {
		if !e.exists() {
			return
		}
		for n := range e.doc.Children(e.node) {
			child := element{e.doc, n}
			if e.doc.Kind(n) == xmldoc.ElementNode && (len(names) == 0 || child.is(names...)) && !yield(child) {
				return
			}
		}
	}
}

// within yields e and its descendants, as far as they have one of the local names.
func (e element) within(names ...string) iter.Seq[element] {
	return func(yield func(element) bool) {
		for n := e.node; e.exists() && n < e.doc.End(e.node); n++ {
			if found := (element{e.doc, n}); found.is(names...) && !yield(found) {
				return
			}
		}
	}
}

func (e element) child(name string) element { return first(e.children(name)) }

func (e element) hasParts() bool { return first(e.children()).exists() }

// childIn returns the first child of that name and namespace that has text.
func (e element) childIn(namespace, name string) element {
	if e.exists() {
		for n := range e.doc.Children(e.node) {
			if child := (element{e.doc, n}); child.is(name) && child.namespace() == namespace && child.value() != "" {
				return child
			}
		}
	}
	return element{}
}

// own passes over extensions: an item's title is not its media:title.
func (e element) own(name string) element { return e.childIn(e.namespace(), name) }

// holdsAny reports whether one of the nodes, which are sorted, is e or lies in it.
func (e element) holdsAny(nodes []xmldoc.Node) bool {
	i, _ := slices.BinarySearch(nodes, e.node)
	return i < len(nodes) && nodes[i] < e.doc.End(e.node)
}
