package xmldoc

import "strings"

// An attributeList is what the DTD declares for the attributes of one element.
type attributeList struct {
	tokenized map[*qualifiedName]bool // every declared attribute, and whether its type is not CDATA
	defaults  []attribute
}

func (p *parser) attributeListDeclaration() {
	at := p.pos
	element := p.intern(p.name("the name of an element"), at)
	for p.skipSpace() && !p.at(">") {
		at = p.pos
		a := attribute{name: p.intern(p.name("the name of an attribute"), at)}
		p.expectSpace()
		tokenized := p.attributeType()
		p.expectSpace()
		hasDefault := !p.accept("#REQUIRED") && !p.accept("#IMPLIED")
		if hasDefault {
			if p.accept("#FIXED") {
				p.expectSpace()
			}
			if a.value = p.attributeValue(); tokenized {
				a.value = p.collapse(a.value)
			}
		}
		if p.ignoring {
			continue
		}
		list := p.attributeListOf(element)
		if _, declared := list.tokenized[a.name]; !declared {
			list.tokenized[a.name] = tokenized
			if hasDefault {
				list.defaults = append(list.defaults, a)
			}
		}
	}
}

func (p *parser) attributeListOf(element *qualifiedName) *attributeList {
	if p.attributeLists == nil {
		p.attributeLists = map[*qualifiedName]*attributeList{}
	}
	if p.attributeLists[element] == nil {
		p.attributeLists[element] = &attributeList{tokenized: map[*qualifiedName]bool{}}
	}
	return p.attributeLists[element]
}

func (p *parser) attributeType() (tokenized bool) {
	if p.accept("(") {
		p.alternatives(false)
		return true
	}
	switch name := p.name("the type of the attribute"); name {
	case "CDATA":
		return false
	case "ID", "IDREF", "IDREFS", "ENTITY", "ENTITIES", "NMTOKEN", "NMTOKENS":
	case "NOTATION":
		p.expectSpace()
		p.expect("(")
		p.alternatives(true)
	default:
		p.failAt(p.pos-len(name), "%s is not a type of attribute", brief(name))
	}
	return true
}

// applyAttributeList normalizes the waiting attributes by their types, and adds the defaults.
func (p *parser) applyAttributeList(name *qualifiedName, element Node, at int) {
	list := p.attributeLists[name]
	if list == nil {
		return
	}
	for i, a := range p.attributes {
		if list.tokenized[a.name] {
			p.attributes[i].value = p.collapse(a.value)
		}
	}
	for _, a := range list.defaults {
		if a.name.lastOn != element {
			p.grow(len(a.name.text)+len(` =""`)+int(a.value.to-a.value.from), at)
			p.attributes = append(p.attributes, attribute{a.name, a.value, at})
		}
	}
}

// collapse leaves one space between tokens, and none around them.
func (p *parser) collapse(s span) span {
	value := p.valueOf(s)
	if value == strings.Trim(value, " ") && !strings.Contains(value, "  ") {
		return s
	}
	from := p.rewrittenEnd()
	for token := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ' ' }) {
		if p.rewrittenEnd() > from {
			p.rewritten.WriteByte(' ')
		}
		p.rewritten.WriteString(token)
	}
	return span{from, p.rewrittenEnd()}
}
