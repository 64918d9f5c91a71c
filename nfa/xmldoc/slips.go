package xmldoc

import (
	"cmp"
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"example.com/pathcast/nfa/internal/xmlchar"
)

const escape = '\x1b'

func (p *parser) mend(what string, at int) {
	p.note(what, func() int { return p.errorAt(at, "").Line })
}

// withoutControls drops the characters that XML forbids. It tells note of each, by its offset.
func withoutControls(text string, note func(what string, offset int)) string {
	var kept strings.Builder
	kept.Grow(len(text))
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		if xmlchar.IsChar(r) {
			kept.WriteRune(r)
		} else {
			what, standIn, tail := control(r, text[at+size:])
			note(what, at)
			kept.WriteString(standIn)
			size += tail
		}
		at += size
	}
	return kept.String()
}

// control says what becomes of a forbidden character, and how much of what follows goes with it.
func control(r rune, after string) (what, standIn string, tail int) {
	if r == '\v' || r == '\f' { // they part words
		standIn = " "
	}
	if r == escape && strings.HasPrefix(after, "(B") {
		tail = len("(B")
	} else if r == escape && strings.HasPrefix(after, "[") {
		if rest := strings.TrimLeft(after[1:], digits+";:?"); strings.IndexAny(rest[:min(len(rest), 1)], letters) == 0 {
			tail = len(after) - len(rest) + 1
		}
	}
	if tail > 0 {
		return "a colour code", "", tail
	}
	return "a control character", standIn, 0
}

// mendReference reads from "&", unless that begins a reference which needs no mending.
func (p *parser) mendReference() (text string, mended bool) {
	at := p.pos
	if r, length := numericReference(p.rest()); length > 0 {
		if xmlchar.IsChar(r) {
			return "", false
		}
		p.pos += length
		return p.mendCharacter(r, at), true
	}
	p.pos++
	if name := p.nameToken(); name != "" && p.accept(";") {
		if p.incomplete || p.entities[name] != nil || slices.Contains([]string{"lt", "gt", "amp", "quot", "apos"}, name) {
			p.pos = at
			return "", false
		}
		if text, ok := htmlEntity(p.input[at:p.pos]); ok {
			p.mend("an entity of HTML", at)
			return text, true
		}
	}
	p.pos = at + 1
	p.mend(`a bare "&"`, at)
	return "&", true
}

// htmlEntity relies on HTML's entities being one or two characters. Anything longer is a name that
// was left alone, or of which only a beginning was known.
func htmlEntity(reference string) (string, bool) {
	text := html.UnescapeString(reference)
	return text, utf8.RuneCountInString(text) <= 2
}

// numericReference returns a length of 0 unless text begins with one.
func numericReference(text string) (r rune, length int) {
	number, ok := strings.CutPrefix(text, "&#")
	base := 10
	if hex, ok := strings.CutPrefix(number, "x"); ok {
		number, base = hex, 16
	}
	end := skip(number, 0, inName)
	code, err := strconv.ParseUint(number[:end], base, 31)
	if !ok || err != nil || !strings.HasPrefix(number[end:], ";") {
		return 0, 0
	}
	return rune(code), len(text) - len(number) + end + 1
}

// mendCharacter follows a reference to something that XML forbids.
func (p *parser) mendCharacter(r rune, at int) string {
	if utf16.IsSurrogate(r) || r > utf8.MaxRune {
		p.mend("a reference that is not to a character", at)
		second, length := numericReference(p.rest())
		if r = utf16.DecodeRune(r, second); r != utf8.RuneError { // Java and .NET write an emoji so
			p.pos += length
		}
		return string(r)
	}
	what, standIn, tail := control(r, p.rest())
	p.mend(what, at)
	p.pos += tail
	return standIn
}

// usualNamespaces are what feeds and reports mean by the prefixes that they forget to declare.
var usualNamespaces = map[string]string{
	"atom":    "http://www.w3.org/2005/Atom",
	"cap":     "urn:oasis:names:tc:emergency:cap:1.2",
	"content": "http://purl.org/rss/1.0/modules/content/",
	"dc":      "http://purl.org/dc/elements/1.1/",
	"geo":     "http://www.w3.org/2003/01/geo/wgs84_pos#",
	"georss":  "http://www.georss.org/georss",
	"itunes":  "http://www.itunes.com/dtds/podcast-1.0.dtd",
	"media":   "http://search.yahoo.com/mrss/",
	"rdf":     "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
	"slash":   "http://purl.org/rss/1.0/modules/slash/",
	"wfw":     "http://wellformedweb.org/CommentAPI/",
	"xsi":     "http://www.w3.org/2001/XMLSchema-instance",
}

// supplyNamespace binds a prefix for the rest of the document. The root element gets the declaration.
func (p *parser) supplyNamespace(text string, at int) {
	p.mend("the undeclared prefix "+brief(text), at)
	uri, bound := cmp.Or(usualNamespaces[text], "urn:pathcast:undeclared:"+url.PathEscape(text)), p.prefix(text)
	bound.namespace = p.namespace(uri, bound)
	p.supplied = append(p.supplied, declaration{prefix: text, uri: uri})
}

// recordRepairs completes a document that has been read.
func (p *parser) recordRepairs() {
	d := p.doc
	d.overruled, d.slips = p.overruled, p.slips
	if len(p.supplied) == 0 {
		return
	}
	root := Node(1)
	for d.Kind(root) != ElementNode {
		root++
	}
	for i := range p.supplied {
		p.supplied[i].element = root
	}
	d.declarations = append(p.supplied, d.declarations...)
}
