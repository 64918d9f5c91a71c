package inspect

import (
	"slices"
	"strings"

	"example.com/pathcast/nfa/xmldoc"
)

// One call of Lines stops at whichever of these it reaches first, so that a
// browser draws the result within a frame or two.
const (
	linesAtOnce  = 200
	tokensAtOnce = 1000
	bytesAtOnce  = 24 << 10
)

// Names and namespace declarations past these are cut short.
const (
	maxName         = 200 // bytes
	maxDeclarations = 40
)

// A Line is one line of a printout.
type Line struct {
	Depth  int
	Marked bool // it is, or lies in, a selected node
	Tokens []Token
}

// A Token is a run of text in one colour. Text is shown as XPath sees it, with
// no character escaped.
type Token struct {
	Kind   string // "tag", "attribute", "value", "comment", or empty for content
	Text   string
	Marked bool // it is part of a selected attribute
}

// Lines returns some lines from the line at on, or else some that end just before it.
func (p *Printout) Lines(at int, backward bool) []Line {
	step := 1
	if backward {
		at, step = at-1, -1
	}
	var lines []Line
	tokens, size := 0, 0
	for ; at >= 0 && at < len(p.lines) && len(lines) < linesAtOnce && tokens < tokensAtOnce && size < bytesAtOnce; at += step {
		l := Line{Depth: int(p.lines[at].depth), Marked: p.lines[at].marked, Tokens: p.tokens(at)}
		for _, token := range l.Tokens {
			tokens++
			size += len(token.Text)
		}
		lines = append(lines, l)
	}
	if backward {
		slices.Reverse(lines)
	}
	return lines
}

func (p *Printout) tokens(at int) []Token {
	l := p.lines[at]
	name := shorten(p.doc.Name(l.node), maxName)
	tag := func(text string) Token { return Token{Kind: "tag", Text: text} }
	switch l.form {
	case valuePart:
		return p.valueTokens(at, name)
	case startTagEnd:
		return []Token{tag(">")}
	case endTag:
		return []Token{tag("</" + name + ">")}
	}
	tokens := append([]Token{tag("<" + name)}, p.declarations(l.node)...)
	if l.form == startTagName {
		return tokens
	}
	for a := range p.doc.Attributes(l.node) {
		tokens = append(tokens, attribute(p.doc.Name(a), p.doc.Value(a), p.isSelected(a))...)
	}
	if l.form == startTag {
		return append(tokens, tag(">"))
	}
	if text := strings.Trim(p.doc.Value(l.node), space); text != "" {
		return append(tokens, tag(">"), Token{Text: text}, tag("</"+name+">"))
	}
	return append(tokens, tag("/>"))
}

func attribute(name, value string, marked bool) []Token {
	return []Token{{Text: " "}, {"attribute", name + "=", marked}, {"value", `"` + value + `"`, marked}}
}

func (p *Printout) declarations(n xmldoc.Node) (tokens []Token) {
	count := 0
	for prefix, uri := range p.doc.Declarations(n) {
		if count++; count > maxDeclarations {
			return append(tokens, Token{Kind: "comment", Text: " …"})
		}
		name := strings.TrimSuffix("xmlns:"+shorten(prefix, maxName), ":")
		tokens = append(tokens, attribute(name, shorten(uri, maxName), false)...)
	}
	return tokens
}

// valueTokens writes one part of a value, with the node's delimiters on the first and the last.
func (p *Printout) valueTokens(at int, name string) []Token {
	l := p.lines[at]
	var kind, opening, closing string
	switch p.doc.Kind(l.node) {
	case xmldoc.AttributeNode:
		kind, opening, closing = "value", name+`="`, `"`
	case xmldoc.CommentNode:
		kind, opening, closing = "comment", "<!-- ", " -->"
	case xmldoc.InstructionNode:
		kind, opening, closing = "comment", "<?"+name+" ", "?>"
	}
	text := p.doc.Value(l.node)[l.from:l.to]
	if at == 0 || p.lines[at-1].node != l.node {
		text = opening + text
	}
	if at == len(p.lines)-1 || p.lines[at+1].node != l.node {
		text += closing
	}
	return []Token{{Kind: kind, Text: text}}
}
