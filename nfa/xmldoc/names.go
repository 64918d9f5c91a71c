package xmldoc

import (
	"strings"

	"example.com/pathcast/nfa/internal/xmlchar"
)

const (
	xmlNamespace   = "http://www.w3.org/XML/1998/namespace"
	xmlnsNamespace = "http://www.w3.org/2000/xmlns/"
)

// A nameTable interns names and tracks namespaces, so that a tag costs no allocation and seldom
// a map lookup. Namespaces are indexes into Document.namespaces, where 0 is none.
type nameTable struct {
	recent     [256]*qualifiedName
	displaced  map[string]*qualifiedName // from there
	unused     []qualifiedName
	resolved   map[resolvedName]uint32 // only for names that occur in several namespaces
	prefixes   map[string]*prefix
	namespaces map[string]namespace
	shadowed   []shadowedBinding
	noPrefix   prefix
	aliased    bool // some namespace has had two prefixes
}

// A qualifiedName is a name as written.
type qualifiedName struct {
	text     string
	prefix   *prefix
	local    uint32 // offset in text
	index    uint32 // in Document.names, as last resolved
	lastOn   Node   // the last element that had it as an attribute
	declares bool   // it is xmlns or xmlns:…
}

type resolvedName struct {
	name      *qualifiedName
	namespace uint32
}

type prefix struct{ namespace uint32 }

type namespace struct {
	index  uint32
	prefix *prefix // the first that was bound to it
}

type shadowedBinding struct {
	prefix    *prefix
	namespace uint32
}

func (p *parser) initNames() {
	p.doc.names = make([]name, 1, 32)
	p.doc.namespaces = []string{"", xmlNamespace}
	p.displaced = map[string]*qualifiedName{}
	p.resolved = map[resolvedName]uint32{}
	p.prefixes = map[string]*prefix{"xml": {namespace: 1}}
	p.namespaces = map[string]namespace{"": {}, xmlNamespace: {index: 1}}
}

func (p *parser) intern(text string, at int) *qualifiedName {
	n := uint(len(text))
	slot := &p.recent[uint8(n*29+uint(text[0])*7+uint(text[n/2])*3+uint(text[n-1])*17)]
	last := *slot
	if last != nil && last.text == text {
		return last
	}
	if last != nil {
		p.displaced[last.text] = last
		*slot = p.displaced[text]
	}
	if *slot == nil {
		*slot = p.newName(text, at)
	}
	return *slot
}

func (p *parser) newName(text string, at int) *qualifiedName {
	if len(p.unused) == 0 {
		p.unused = make([]qualifiedName, 12)
	}
	name := &p.unused[0]
	p.unused, name.text, name.prefix, name.declares = p.unused[1:], text, &p.noPrefix, text == "xmlns"
	if prefix, local, ok := strings.Cut(text, ":"); ok {
		if prefix == "" || local == "" || xmlchar.NameLength(local) != len(local) {
			p.failAt(at, "%s is not a valid name: a colon must stand between a prefix and a local name", brief(text))
		}
		name.prefix, name.local, name.declares = p.prefix(prefix), uint32(len(prefix)+1), prefix == "xmlns"
	}
	return name
}

func (p *parser) prefix(text string) *prefix {
	if p.prefixes[text] == nil {
		p.prefixes[text] = new(prefix)
	}
	return p.prefixes[text]
}

func (p *parser) namespaceOf(name *qualifiedName, at int) uint32 {
	if name.prefix.namespace == 0 && name.local > 0 {
		prefix := name.text[:name.local-1]
		if !p.lenient || prefix == "xmlns" {
			p.failAt(at, `the prefix %s is not declared; add xmlns:%[1]s="…" to this element or one around it`, brief(prefix))
		}
		p.supplyNamespace(prefix, at)
	}
	return name.prefix.namespace
}

// resolve returns the index in Document.names of a name in a namespace.
func (p *parser) resolve(q *qualifiedName, namespace uint32) uint32 {
	d := p.doc
	if q.index != 0 {
		last := d.names[q.index].namespace
		if last == namespace {
			return q.index
		}
		p.resolved[resolvedName{q, last}] = q.index
		if q.index = p.resolved[resolvedName{q, namespace}]; q.index != 0 {
			return q.index
		}
	}
	q.index = uint32(len(d.names))
	d.names = appendDoubling(d.names, name{q.text, q.local, namespace})
	return q.index
}

// declare binds the namespace of an xmlns attribute of the element that is about to be added.
func (p *parser) declare(a attribute) {
	uri, text, bound := p.valueOf(a.value), "", &p.noPrefix
	if a.name.local > 0 {
		text = a.name.text[a.name.local:]
		bound = p.prefix(text)
	}
	switch {
	case text == "xmlns" || uri == xmlnsNamespace:
		p.failAt(a.at, "the prefix xmlns and its namespace cannot be declared")
	case (text == "xml") != (uri == xmlNamespace):
		p.failAt(a.at, "the prefix xml and the namespace %s belong only to each other", xmlNamespace)
	case text != "" && uri == "":
		p.failAt(a.at, "the prefix %s cannot be bound to an empty namespace", brief(text))
	}

	d := p.doc
	p.shadowed = append(p.shadowed, shadowedBinding{bound, bound.namespace})
	bound.namespace = p.namespace(uri, bound)
	d.declarations = appendDoubling(d.declarations, declaration{Node(len(d.nodes)), text, d.namespaces[bound.namespace]})
}

// namespace returns the index of one that a prefix is about to be bound to.
func (p *parser) namespace(uri string, bound *prefix) uint32 {
	space, known := p.namespaces[uri]
	if !known {
		space = namespace{uint32(len(p.doc.namespaces)), bound}
		p.namespaces[uri] = space
		p.doc.namespaces = append(p.doc.namespaces, uri)
	}
	p.aliased = p.aliased || uri != "" && space.prefix != bound
	return space.index
}

func (p *parser) restoreBindings(count int) {
	for i := len(p.shadowed) - 1; i >= count; i-- {
		p.shadowed[i].prefix.namespace = p.shadowed[i].namespace
	}
	p.shadowed = p.shadowed[:count]
}

// checkExpandedNames refuses attributes that differ only in prefixes of the same namespace.
func (p *parser) checkExpandedNames() {
	type expanded struct {
		namespace uint32
		local     string
	}
	seen := map[expanded]bool{}
	for _, a := range p.attributes {
		if a.name.declares || a.name.local == 0 {
			continue
		}
		key := expanded{a.name.prefix.namespace, a.name.text[a.name.local:]}
		if seen[key] {
			p.failAt(a.at, "the attribute %s appears twice, under two prefixes of one namespace", brief(key.local))
		}
		seen[key] = true
	}
}
