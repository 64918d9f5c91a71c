package xmldoc

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Parse reads a document. It neither changes nor keeps data. Errors are of type [*Error].
func Parse(data []byte) (*Document, error) {
	if len(data) > MaxSize {
		err := errorAfter("", "the document is larger than the limit of %d MiB", MaxSize>>20)
		err.Limit = true
		return nil, err
	}
	source, err := decode(data)
	if err != nil {
		return nil, err
	}
	d, err := parse(source, len(data))
	if err != nil {
		nameFormat(err, source)
		return nil, err
	}
	return d, nil
}

type parser struct {
	scanner
	nameTable
	dtd
	repairs
	supplied []declaration // for prefixes that had none

	doc             *Document
	text, rewritten strings.Builder
	inText          bool // the last node is text that may yet grow
	size            int  // of the document with what has been expanded so far

	parent     Node
	open       []openElement
	attributes []attribute // of the start tag being read

	// stop, if set, is asked before each tag in the root element whether to leave the rest unread.
	stop func() bool
}

type openElement struct {
	name     string
	at, end  int // offsets of the start tag
	bindings int // how many namespace bindings were in force before it
}

func parse(text string, size int) (*Document, *Error) {
	source, err := prepare(text)
	if err != nil {
		return nil, err
	}
	p := parsers.Get().(*parser)
	p.input, p.size = source, size
	d, err := p.read()
	*p = parser{}
	parsers.Put(p)
	return d, err
}

// parsers are as large as a small document, and full of pointers for the collector to follow.
var parsers = sync.Pool{New: func() any { return new(parser) }}

func (p *parser) read() (d *Document, err *Error) {
	defer catch(&err)
	p.doc, p.parent = &Document{source: p.input}, None
	p.doc.nodes = make([]node, 0, min(len(p.input)/16, 512)+8)
	p.text.Grow(len(p.input))
	p.initNames()
	p.parent = p.add(DocumentNode, 0, span{})
	p.document()
	for p.parent != None {
		p.close()
	}
	p.doc.text, p.doc.rewritten = p.text.String(), p.rewritten.String()
	p.recordRepairs()
	return p.doc, nil
}

func (p *parser) document() {
	_, _, p.standalone = p.xmlDeclaration()
	p.miscellany()
	if p.accept("<!DOCTYPE") {
		p.doctype()
		p.miscellany()
	}
	if !p.at("<") {
		p.expected("the root element")
	}
	if p.startTag(); len(p.open) > 0 {
		p.content(0)
	}
	if len(p.open) > 0 { // it was stopped
		return
	}
	if p.lenient && p.dropTrailingJunk() {
		return
	}
	p.miscellany()
	switch {
	case p.at("</"):
		p.failAt(p.pos, "this end tag comes after the root element has ended")
	case p.at("<"):
		p.failAt(p.pos, "a document has one root element, and this comes after its end")
	case p.rest() != "":
		p.failAt(p.pos, "text is not allowed after the root element")
	}
}

// miscellany reads what may stand around the root element.
func (p *parser) miscellany() {
	for p.skipSpace(); p.commentOrInstruction(); {
		p.skipSpace()
	}
}

func (p *parser) commentOrInstruction() bool {
	switch {
	case p.accept("<!--"):
		body := p.comment()
		p.add(CommentNode, 0, p.keep(body, p.pos-len("-->")))
	case p.accept("<?"):
		target, body := p.instruction()
		p.add(InstructionNode, p.resolve(p.intern(target, p.pos), 0), p.keep(body, p.pos-len("?>")))
	default:
		return false
	}
	return true
}

// content reads until the root element or the entity being read ends. An entity must close the
// elements that it opens, and none of the first floor.
func (p *parser) content(floor int) {
	for len(p.open) > 0 {
		if end := skipRun(p.input, p.pos, inText); end > p.pos {
			p.addText(p.input[p.pos:end])
			p.pos = end
		}
		switch p.peek() {
		case '<':
			if p.stop != nil && p.stop() {
				return
			}
			p.markup(floor)
		case '&':
			p.referenceInContent()
		case ']':
			if p.at("]]>") {
				p.failAt(p.pos, `"]]>" is not allowed in text; write ]]&gt;`)
			}
			p.addText("]")
			p.pos++
		default:
			if len(p.open) > floor {
				p.failAt(p.pos, "the text ends before %s is closed", p.innermost())
			}
			return
		}
	}
}

func (p *parser) markup(floor int) {
	var second byte
	if p.pos+1 < len(p.input) {
		second = p.input[p.pos+1]
	}
	switch {
	case second == '/':
		if len(p.open) == floor {
			p.failAt(p.pos, "an entity cannot close an element that it did not open")
		}
		p.endTag()
	case second != '!' && second != '?':
		p.startTag()
	case p.accept("<![CDATA["):
		if text := p.until("]]>", p.pos-len("<![CDATA["), "the CDATA section"); text != "" {
			p.addText(text)
		}
	case !p.commentOrInstruction():
		p.failAt(p.pos, `"<!" must begin a comment or a CDATA section here`)
	}
}

// A span is the range of offsets that a value has in one of the document's strings.
type span struct{ from, to uint32 }

// keep returns the span of a value that ends at an offset of the input.
func (p *parser) keep(value string, end int) span {
	if len(p.outer) == 0 {
		return span{uint32(end - len(value)), uint32(end)}
	}
	return p.rewrite(value)
}

// rewrite stores a value that the source does not hold.
func (p *parser) rewrite(value string) span {
	from := p.rewrittenEnd()
	p.rewritten.WriteString(value)
	return span{from, p.rewrittenEnd()}
}

func (p *parser) rewrittenEnd() uint32 { return uint32(len(p.doc.source) + p.rewritten.Len()) }

func (p *parser) valueOf(s span) string {
	if base := uint32(len(p.doc.source)); s.from >= base {
		return p.rewritten.String()[s.from-base : s.to-base]
	}
	return p.doc.source[s.from:s.to]
}

// add appends a node to the open element.
func (p *parser) add(kind Kind, name uint32, value span) Node {
	d := p.doc
	n := Node(len(d.nodes))
	if len(d.nodes) == cap(d.nodes) {
		p.growNodes()
	}
	// Filled in place: appending a literal copies it just after writing it, which stalls the processor.
	d.nodes = d.nodes[:n+1]
	added := &d.nodes[n]
	added.parent, added.end, added.label = p.parent, n+1, name<<kindBits|uint32(kind)
	added.from, added.to = value.from, value.to
	p.inText = kind == TextNode
	return n
}

// growNodes makes room for the rest of the source at the density seen so far.
func (p *parser) growNodes() {
	have := len(p.doc.nodes)
	more := have
	if len(p.outer) == 0 {
		more = int(int64(have) * int64(len(p.input)-p.pos) / int64(p.pos+1))
	}
	p.doc.nodes = slices.Grow(p.doc.nodes, min(more, 16*have)+have/8+8)
}

// appendDoubling leaves less garbage than append, which grows a long slice by a quarter.
func appendDoubling[T any](list []T, item T) []T {
	if len(list) == cap(list) {
		list = append(make([]T, 0, 2*len(list)+8), list...)
	}
	return append(list, item)
}

func (p *parser) addText(text string) {
	if !p.inText {
		p.add(TextNode, 0, span{from: uint32(p.text.Len())})
	}
	p.text.WriteString(text)
	p.doc.nodes[len(p.doc.nodes)-1].to = uint32(p.text.Len())
}

// close ends the open node.
func (p *parser) close() {
	n := &p.doc.nodes[p.parent]
	n.end, n.to = Node(len(p.doc.nodes)), uint32(p.text.Len())
	p.parent, p.inText = n.parent, false
}

// grow counts bytes that an entity or a default adds to the document.
func (p *parser) grow(bytes, pos int) {
	if p.size += bytes; p.size > MaxSize {
		p.exceed(pos, "with its entities and attribute defaults the document is larger than the limit of %d MiB", MaxSize>>20)
	}
}

// innermost names the open element for a message.
func (p *parser) innermost() string {
	e := p.open[len(p.open)-1]
	if len(p.outer) > 0 {
		return "<" + brief(e.name) + ">"
	}
	return fmt.Sprintf("<%s> of line %d", brief(e.name), p.locate(p.input[:e.at]).line)
}
