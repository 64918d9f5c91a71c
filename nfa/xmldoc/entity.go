package xmldoc

import (
	"strconv"

	"example.com/pathcast/nfa/internal/xmlchar"
)

const maxEntityDepth = 64

type entity struct {
	text     string // the replacement
	external bool
	reading  bool
}

func (p *parser) referenceInContent() {
	at := p.pos
	if text, e := p.reference(); e != nil {
		p.enter(e, at)
		p.content(len(p.open))
		p.leave()
	} else if text != "" {
		p.addText(text)
	}
}

func (p *parser) referenceInValue() {
	at := p.pos
	if text, e := p.reference(); e == nil {
		p.rewritten.WriteString(text)
	} else {
		p.enter(e, at)
		p.rewriteValue(0)
		p.leave()
	}
}

// reference reads from "&" and returns either the characters meant or a declared entity.
func (p *parser) reference() (string, *entity) {
	if p.lenient {
		if text, mended := p.mendReference(); mended {
			return text, nil
		}
	}
	at := p.pos
	if p.at("&#") {
		return string(p.characterReference()), nil
	}
	name := p.entityName()
	switch name {
	case "lt":
		return "<", nil
	case "gt":
		return ">", nil
	case "amp":
		return "&", nil
	case "quot":
		return `"`, nil
	case "apos":
		return "'", nil
	}
	if e := p.entities[name]; e != nil {
		if e.external {
			p.failAt(at, "&%s; is an external entity, and those are never read", brief(name))
		}
		return "", e
	}
	if text, ok := htmlEntity(p.input[at:p.pos]); ok {
		return text, nil
	}
	if p.incomplete {
		p.failAt(at, "the entity &%s; is not declared in the document, and an external DTD is never read", brief(name))
	}
	p.failAt(at, "the entity &%s; is not declared; for a plain ampersand write &amp;", brief(name))
	return "", nil
}

// entityName reads "&name;".
func (p *parser) entityName() string {
	at := p.pos
	p.pos++
	if p.atName() {
		if name := p.nameToken(); p.accept(";") {
			return name
		}
	}
	p.failAt(at, `a bare "&" is not allowed; write &amp;`)
	return ""
}

func (p *parser) characterReference() rune {
	at, base := p.pos, 10
	p.pos += len("&#")
	if p.accept("x") {
		base = 16
	}
	code, err := strconv.ParseUint(p.nameToken(), base, 31)
	if err != nil || !p.accept(";") {
		p.failAt(at, "a character reference is written like &#233; or &#xE9;")
	}
	if !xmlchar.IsChar(rune(code)) {
		p.failAt(at, "the reference is to %U, which is not allowed in XML", code)
	}
	return rune(code)
}

// enter turns to the replacement text of an entity whose reference, at an offset, was just read.
func (p *parser) enter(e *entity, at int) {
	if e.reading {
		p.failAt(at, "the entity refers to itself")
	}
	if len(p.outer) == maxEntityDepth {
		p.exceed(at, "entities are nested deeper than the limit of %d levels", maxEntityDepth)
	}
	// References within entities stay counted, or a tower of empty ones would cost time and no size.
	if len(p.outer) == 0 {
		p.size -= p.pos - at
	}
	p.grow(len(e.text), at)
	e.reading = true
	p.outer = append(p.outer, suspended{p.input, at, p.pos, e})
	p.input, p.pos = e.text, 0
}

func (p *parser) leave() {
	last := p.outer[len(p.outer)-1]
	p.outer = p.outer[:len(p.outer)-1]
	last.entity.reading = false
	p.input, p.pos = last.input, last.resume
}
