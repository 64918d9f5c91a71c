package xmldoc

import "strings"

// A dtd is what the internal subset declares.
type dtd struct {
	entities, parameters map[string]*entity
	attributeLists       map[*qualifiedName]*attributeList

	standalone bool
	incomplete bool // part of the DTD is external, and so unread
	ignoring   bool // an unread entity may have overridden the declarations that follow it
}

// doctype reads from after "<!DOCTYPE".
func (p *parser) doctype() {
	p.entities, p.parameters = map[string]*entity{}, map[string]*entity{}
	p.expectSpace()
	p.name("the name of the root element")
	if p.skipSpace() && p.atName() {
		p.externalID(false)
		p.incomplete = true
		p.skipSpace()
	}
	if p.accept("[") {
		p.markupDeclarations()
		p.expect("]")
		p.skipSpace()
	}
	p.expect(">")
}

func (p *parser) externalID(systemOptional bool) {
	switch {
	case p.accept("SYSTEM"):
		p.expectSpace()
	case p.accept("PUBLIC"):
		p.expectSpace()
		id := p.quoted("a public identifier")
		if bad := strings.TrimLeft(id, letters+digits+" \r\n-'()+,./:=?;!*#@$_%"); bad != "" {
			p.failAt(p.pos-1-len(bad), "%s is not allowed in a public identifier", describe(bad))
		}
		spaced := p.skipSpace()
		if systemOptional && p.at(">") {
			return
		}
		if !spaced {
			p.expected("a space and a system identifier")
		}
	default:
		p.expected("SYSTEM or PUBLIC")
	}
	p.quoted("a system identifier")
}

// markupDeclarations reads up to "]" or the end of the input.
func (p *parser) markupDeclarations() {
	for p.skipSpace(); p.rest() != "" && !p.at("]"); p.skipSpace() {
		switch {
		case p.accept("<!--"):
			p.comment()
		case p.accept("<?"):
			p.instruction()
		case p.at("%"):
			p.parameterReference()
		default:
			p.markupDeclaration()
		}
	}
}

func (p *parser) markupDeclaration() {
	var body func()
	switch {
	case p.accept("<!ELEMENT"):
		body = p.elementDeclaration
	case p.accept("<!ATTLIST"):
		body = p.attributeListDeclaration
	case p.accept("<!ENTITY"):
		body = p.entityDeclaration
	case p.accept("<!NOTATION"):
		body = p.notationDeclaration
	default:
		p.expected("an ELEMENT, ATTLIST, ENTITY or NOTATION declaration")
	}
	p.expectSpace()
	body()
	p.skipSpace()
	p.expect(">")
}

func (p *parser) parameterReference() {
	at := p.pos
	p.pos++
	name := p.name("the name of a parameter entity")
	p.expect(";")
	switch e := p.parameters[name]; {
	case e == nil && p.standalone:
		p.failAt(at, "the entity %%%s; is not declared", brief(name))
	case e == nil || e.external:
		p.incomplete, p.ignoring = true, !p.standalone
	default:
		p.enter(e, at)
		if p.markupDeclarations(); p.rest() != "" {
			p.expected("a declaration")
		}
		p.leave()
	}
}

func (p *parser) notationDeclaration() {
	p.simpleName("the name of a notation")
	p.expectSpace()
	p.externalID(true)
}

func (p *parser) entityDeclaration() {
	table, parameter := p.entities, p.accept("%")
	if parameter {
		table = p.parameters
		p.expectSpace()
	}
	name := p.simpleName("the name of an entity")
	p.expectSpace()
	e := &entity{external: p.atName()}
	if e.external {
		p.externalID(false)
		if !parameter && p.skipSpace() && p.accept("NDATA") {
			p.expectSpace()
			p.simpleName("the name of a notation")
		}
	} else {
		e.text = p.entityValue()
	}
	if table[name] == nil && !p.ignoring {
		table[name] = e
	}
}

// entityValue expands character references now, and leaves entities until the value is used.
func (p *parser) entityValue() string {
	start := p.pos
	quote := p.openQuote("the entity's value")
	var text strings.Builder
	for {
		switch at, c := p.pos, p.peek(); {
		case c == quote:
			p.pos++
			return text.String()
		case c == 0:
			p.failAt(start, "the entity's value is never closed with %c", quote)
		case c == '%':
			p.failAt(at, `"%%" is not allowed in an entity's value here; write &#37;`)
		case p.at("&#"):
			text.WriteRune(p.characterReference())
		case c == '&':
			p.entityName()
			text.WriteString(p.input[at:p.pos])
		default:
			text.WriteByte(c)
			p.pos++
		}
	}
}

// elementDeclaration checks the syntax alone: documents are not validated.
func (p *parser) elementDeclaration() {
	p.name("the name of an element")
	p.expectSpace()
	if p.accept("EMPTY") || p.accept("ANY") {
		return
	}
	p.expect("(")
	if p.skipSpace(); !p.accept("#PCDATA") {
		p.contentGroup(1)
		return
	}
	if p.skipSpace(); p.accept(")") {
		p.accept("*")
		return
	}
	p.expect("|")
	p.alternatives(true)
	p.expect("*")
}

// alternatives reads "a | b | c )", where each is a name or else any run of name characters.
func (p *parser) alternatives(names bool) {
	for more := true; more; more = p.accept("|") {
		if p.skipSpace(); names && !p.atName() || p.nameToken() == "" {
			p.expected("a name")
		}
		p.skipSpace()
	}
	p.expect(")")
}

// contentGroup reads a choice or a sequence from after its "(".
func (p *parser) contentGroup(depth int) {
	if depth > MaxDepth {
		p.exceed(p.pos, "the content model is nested deeper than the limit of %d levels", MaxDepth)
	}
	var separator byte
	for {
		if p.skipSpace(); p.accept("(") {
			p.contentGroup(depth + 1)
		} else {
			p.name(`the name of an element or "("`)
			p.repetition()
		}
		if p.skipSpace(); p.accept(")") {
			p.repetition()
			return
		}
		c := p.peek()
		if c != '|' && c != ',' || separator != 0 && c != separator {
			p.expected(`")", or the group's one separator`)
		}
		separator = c
		p.pos++
	}
}

func (p *parser) repetition() {
	if c := p.peek(); c == '?' || c == '*' || c == '+' {
		p.pos++
	}
}
