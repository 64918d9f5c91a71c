// Package plaintext gives the text that a reader sees of HTML, or of text that may be HTML.
//
// Feeds seldom say truly which of the two they carry, so an HTML parser will not do: it would drop
// the end of "Vec<String>" and all of "<ann@example.org>". Here only what looks like HTML is markup.
package plaintext

import (
	"html"
	"strings"
	"unicode/utf8"

	"example.com/pathcast/nfa/xmldoc"
)

// Of returns what a reader sees of s, on one line with single spaces. Entities are decoded. Tags
// with their attributes, comments, scripts and styles are gone.
func Of(s string) string { return oneLine(Append(nil, s)) }

// OfNode is [Of] for a node, whose markup may be escaped text or elements, as in Atom's XHTML.
func OfNode(d *xmldoc.Document, n xmldoc.Node) string { return oneLine(AppendNode(nil, d, n)) }

func oneLine(text []byte) string { return strings.Join(strings.Fields(string(text)), " ") }

// Append is [Of] that leaves white space as it is, and adds a line break for each tag that parts words.
func Append(text []byte, s string) []byte {
	for {
		i := strings.IndexByte(s, '<')
		if i < 0 {
			return appendDecoded(text, s)
		}
		text, s = appendDecoded(text, s[:i]), s[i:]
		size, role := markup(s)
		if size == 0 {
			text, size = append(text, '<'), 1
		} else if role == block {
			text = append(text, '\n')
		}
		s = s[size:]
	}
}

// AppendNode is [Append] for a node.
func AppendNode(text []byte, d *xmldoc.Document, n xmldoc.Node) []byte {
	if kind := d.Kind(n); kind != xmldoc.ElementNode && kind != xmldoc.DocumentNode {
		return Append(text, d.Value(n))
	}
	for child := range d.Children(n) {
		if kind := d.Kind(child); kind == xmldoc.TextNode {
			text = Append(text, d.Value(child))
		} else if kind == xmldoc.ElementNode {
			text = appendElement(text, d, child)
		}
	}
	return text
}

// elementRole does not take a record's <code> or <style> for HTML's.
func elementRole(d *xmldoc.Document, n xmldoc.Node) role {
	r := roleOf(d.LocalName(n))
	isTextBeside := func(m xmldoc.Node) bool {
		return m < d.End(0) && d.Kind(m) == xmldoc.TextNode && d.Parent(m) == d.Parent(n)
	}
	switch {
	case d.Namespace(n) == "http://www.w3.org/1999/xhtml",
		r == inline && (isTextBeside(n-1) || isTextBeside(d.End(n))),
		r == hidden && looksLikeCode(d.Value(n)):
		return r
	}
	return block
}

// IsBlock reports whether the text of an element is shown, and parted from the words around it.
func IsBlock(d *xmldoc.Document, n xmldoc.Node) bool {
	r := elementRole(d, n)
	return r != inline && r != hidden
}

func appendElement(text []byte, d *xmldoc.Document, n xmldoc.Node) []byte {
	switch elementRole(d, n) {
	case hidden:
		return text
	case inline:
		return AppendNode(text, d, n)
	default:
		return append(AppendNode(append(text, '\n'), d, n), '\n')
	}
}

func appendDecoded(text []byte, s string) []byte {
	for {
		i := strings.IndexByte(s, '&')
		if i < 0 {
			return append(text, s...)
		}
		meant, size := entity(s[i:])
		text, s = append(append(text, s[:i]...), meant...), s[i+size:]
	}
}

// entity reads from an ampersand. Only a whole name counts, so "salt&notes" has no "&not".
func entity(s string) (meant string, size int) {
	size = 1
	numeric := strings.HasPrefix(s, "&#")
	if numeric {
		size++
	}
	for size < len(s) && (isLetter(s[size]) || isDigit(s[size])) {
		size++
	}
	most := 1 // characters that an entity stands for
	if strings.HasPrefix(s[size:], ";") {
		size, most = size+1, 2
	}
	if meant = html.UnescapeString(s[:size]); numeric || utf8.RuneCountInString(meant) <= most {
		return meant, size
	}
	return s[:size], size
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isSpace(c byte) bool  { return c <= ' ' }
