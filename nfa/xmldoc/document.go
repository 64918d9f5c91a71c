// Package xmldoc reads XML into a flat tree whose nodes are numbered in document order.
//
// The reader checks XML 1.0 and namespace well-formedness, expands internal entities, applies
// the internal subset's attribute defaults and never opens an external DTD or entity. It accepts
// two slips that have one reading: white space before the declaration, and HTML's named entities.
// A [Mender] goes further, for feeds and test reports.
package xmldoc

import (
	"cmp"
	"iter"
	"slices"
)

const (
	// MaxSize is the size in bytes of the largest document, before and after entity expansion.
	MaxSize = 16 << 20
	// MaxDepth is how deeply elements may nest.
	MaxDepth = 512
)

// A Node is a position in a document. Node 0 is the document node. An element is followed by its
// attributes and then by its descendants, so comparing nodes compares their document order.
type Node int32

// None is the parent of the document node.
const None Node = -1

// A Kind is one of the node types of XPath's data model.
type Kind uint8

// The kinds of node.
const (
	DocumentNode Kind = iota
	ElementNode
	AttributeNode
	TextNode
	CommentNode
	InstructionNode
)

// A Document is an immutable tree, safe for concurrent use.
type Document struct {
	nodes        []node
	names        []name // names[0] is empty
	namespaces   []string
	declarations []declaration

	// All character data lies end to end in text, so an element's value is a slice of it.
	// Other values are slices of source or, if reading changed them, of rewritten, whose
	// offsets continue those of source.
	text, source, rewritten string

	meta map[string]string

	overruled string // what a Mender has to say of the encoding
	slips     []slip
}

type node struct {
	parent, end Node
	from, to    uint32 // the value
	label       uint32 // name index and kind
}

const kindBits = 3

type name struct {
	qualified string
	local     uint32 // offset in qualified
	namespace uint32
}

type declaration struct {
	element     Node
	prefix, uri string
}

// WithMeta returns the same tree with named strings beside it, which queries read by meta(name).
// The caller must not change the map afterwards.
func (d *Document) WithMeta(meta map[string]string) *Document {
	with := *d
	with.meta = meta
	return &with
}

// Meta returns a string that was given to [Document.WithMeta], or "".
func (d *Document) Meta(name string) string { return d.meta[name] }

// Len returns the number of nodes.
func (d *Document) Len() int { return len(d.nodes) }

// Size returns roughly how many bytes the document has as UTF-8, with its entities expanded.
func (d *Document) Size() int { return max(len(d.source), len(d.text)) + len(d.rewritten) }

// Kind returns the kind of n.
func (d *Document) Kind(n Node) Kind { return Kind(d.nodes[n].label & (1<<kindBits - 1)) }

// Parent returns the node that holds n, or None.
func (d *Document) Parent(n Node) Node { return d.nodes[n].parent }

// End returns the position after n, its attributes and its descendants.
func (d *Document) End(n Node) Node { return d.nodes[n].end }

// NameIndex numbers the document's distinct names densely from 0, for use as a table index.
// Nodes with the same index have the same name and namespace.
func (d *Document) NameIndex(n Node) int { return int(d.nodes[n].label >> kindBits) }

// Name returns the name of an element or attribute as written, prefix included, or the target of
// a processing instruction. Other nodes have the empty name.
func (d *Document) Name(n Node) string { return d.names[d.NameIndex(n)].qualified }

// LocalName returns the name of n without its prefix.
func (d *Document) LocalName(n Node) string {
	name := &d.names[d.NameIndex(n)]
	return name.qualified[name.local:]
}

// Prefix returns the prefix of the name of n, if it has one.
func (d *Document) Prefix(n Node) string {
	name := &d.names[d.NameIndex(n)]
	return name.qualified[:max(name.local, 1)-1]
}

// Namespace returns the namespace URI of n, if it has one.
func (d *Document) Namespace(n Node) string { return d.namespaces[d.names[d.NameIndex(n)].namespace] }

// Value returns the string-value of n, in constant time. For an element that is all the text in it.
func (d *Document) Value(n Node) string {
	node := &d.nodes[n]
	if kind := d.Kind(n); kind == ElementNode || kind == TextNode || kind == DocumentNode {
		return d.text[node.from:node.to]
	}
	if base := uint32(len(d.source)); node.from >= base {
		return d.rewritten[node.from-base : node.to-base]
	}
	return d.source[node.from:node.to]
}

// Attributes yields the attributes of n. Namespace declarations are not attributes.
func (d *Document) Attributes(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for a := n + 1; a < d.End(n) && d.Kind(a) == AttributeNode; a++ {
			if !yield(a) {
				return
			}
		}
	}
}

// Children yields the children of n. Adjacent text, CDATA sections included, is one node.
func (d *Document) Children(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for c := n + 1; c < d.End(n); c = d.End(c) {
			if d.Kind(c) != AttributeNode && !yield(c) {
				return
			}
		}
	}
}

// Declarations yields the prefix and URI of each namespace that the element n declares.
// The default namespace has the empty prefix.
func (d *Document) Declarations(n Node) iter.Seq2[string, string] {
	return func(yield func(prefix, uri string) bool) {
		first, _ := slices.BinarySearchFunc(d.declarations, n, func(x declaration, n Node) int {
			return cmp.Compare(x.element, n)
		})
		for _, x := range d.declarations[first:] {
			if x.element != n || !yield(x.prefix, x.uri) {
				return
			}
		}
	}
}
