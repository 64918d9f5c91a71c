package xmldoc

import "strings"

// An attribute waits here until the whole tag, and so all its namespace declarations, are read.
type attribute struct {
	name  *qualifiedName
	value span
	at    int
}

func (p *parser) startTag() {
	at := p.pos
	p.pos++
	if !p.atName() {
		p.failAt(at, `"<" is followed by %s, not by a name; in text, write it as &lt;`, describe(p.rest()))
	}
	name := p.intern(p.nameToken(), at+1)
	if len(p.open) == MaxDepth {
		p.exceed(at, "elements are nested deeper than the limit of %d levels", MaxDepth)
	}
	p.open = append(p.open, openElement{name: name.text, at: at, bindings: len(p.shadowed)})

	element := Node(len(p.doc.nodes))
	p.attributes = p.attributes[:0]
	if p.peek() != '>' {
		p.readAttributes(element)
	}
	if p.attributeLists != nil {
		p.applyAttributeList(name, element, at)
	}
	p.addElement(name, at)

	if p.peek() == '/' {
		p.expect("/>")
		p.closeElement()
	} else {
		p.pos++
		p.open[len(p.open)-1].end = p.pos
	}
}

// readAttributes stops at the ">" or "/" that ends the tag.
func (p *parser) readAttributes(element Node) {
	for {
		spaced := p.skipSpace()
		if c := p.peek(); c == '>' || c == '/' {
			return
		}
		at := p.pos
		name := p.intern(p.name(`an attribute or ">"`), at)
		if !spaced {
			p.failAt(at, "expected a space before the attribute %s", brief(name.text))
		}
		if name.lastOn == element {
			p.failAt(at, "the attribute %s appears twice", brief(name.text))
		}
		name.lastOn = element
		if p.skipSpace(); p.peek() != '=' {
			p.expected(`"=" and a value for the attribute ` + brief(name.text))
		}
		p.pos++
		p.skipSpace()
		p.attributes = appendDoubling(p.attributes, attribute{name, p.attributeValue(), at})
	}
}

func (p *parser) attributeValue() span {
	quote := p.openQuote("an attribute value")
	start := p.pos
	if end := skipRun(p.input, start, inValue); end < len(p.input) && p.input[end] == quote {
		p.pos = end + 1
		return p.keep(p.input[start:end], end)
	}
	from := p.rewrittenEnd()
	p.rewriteValue(quote)
	if p.peek() != quote {
		p.failAt(start-1, "the attribute value is never closed with %c", quote)
	}
	p.pos++
	return span{from, p.rewrittenEnd()}
}

// rewriteValue normalizes an attribute value, up to a quote or the end of the input.
func (p *parser) rewriteValue(quote byte) {
	for {
		end := skipRun(p.input, p.pos, inValue)
		p.rewritten.WriteString(p.input[p.pos:end])
		p.pos = end
		switch c := p.peek(); c {
		case quote, 0:
			return
		case '<':
			p.failAt(p.pos, `"<" is not allowed in an attribute value; write &lt;, or close the value's quotes`)
		case '&':
			p.referenceInValue()
		case '"', '\'':
			p.rewritten.WriteByte(c)
			p.pos++
		default:
			p.rewritten.WriteByte(' ')
			p.pos++
		}
	}
}

// addElement opens an element with the waiting attributes.
func (p *parser) addElement(name *qualifiedName, at int) {
	for _, a := range p.attributes {
		if a.name.declares {
			p.declare(a)
		}
	}
	namespace := p.namespaceOf(name, at+1)
	p.parent = p.add(ElementNode, p.resolve(name, namespace), span{from: uint32(p.text.Len())})

	prefixed := 0
	for _, a := range p.attributes {
		if a.name.declares {
			continue
		}
		namespace = 0
		if a.name.local > 0 {
			namespace = p.namespaceOf(a.name, a.at)
			prefixed++
		}
		p.add(AttributeNode, p.resolve(a.name, namespace), a.value)
	}
	if prefixed > 1 && p.aliased {
		p.checkExpandedNames()
	}
}

func (p *parser) endTag() {
	at := p.pos
	p.pos += len("</")
	name := p.open[len(p.open)-1].name
	if rest := p.rest(); len(rest) > len(name) && rest[len(name)] == '>' && strings.HasPrefix(rest, name) {
		p.pos += len(name) + 1
	} else {
		if found := p.name("the name in an end tag"); found != name {
			p.failAt(at, "</%s> does not close %s", brief(found), p.innermost())
		}
		p.skipSpace()
		p.expect(">")
	}
	p.closeElement()
}

func (p *parser) closeElement() {
	last := len(p.open) - 1
	p.restoreBindings(p.open[last].bindings)
	p.open = p.open[:last]
	p.close()
}
