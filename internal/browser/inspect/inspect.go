// Package inspect presents documents to people: as a tree to click on, and
// pretty-printed with the matches marked. The page runs it in a Worker,
// and asks for a screenful at a time.
package inspect

import (
	"strings"
	"unicode/utf8"

	"example.com/pathcast/nfa/xmldoc"
)

const space = " \t\r\n"

// excerpt returns the beginning of text with its white space normalised, at
// most limit bytes of it, and whether there was more.
func excerpt(text string, limit int) (short string, clipped bool) {
	var b strings.Builder
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(space, r) }) {
		if b.Len() > 0 {
			b.WriteByte(' ')
		}
		if room := limit - b.Len(); len(word) > room {
			b.WriteString(word[:runeBoundary(word, max(room, 0))])
			return strings.TrimRight(b.String(), " "), true
		}
		b.WriteString(word)
	}
	return b.String(), false
}

// shorten is excerpt for display: it shows where it has cut.
func shorten(text string, limit int) string {
	short, clipped := excerpt(text, limit)
	if clipped {
		return short + "…"
	}
	return short
}

// runeBoundary moves an index of text back to the start of its character.
func runeBoundary(text string, i int) int {
	for i > 0 && !utf8.RuneStart(text[i]) {
		i--
	}
	return i
}

func hasChildElements(doc *xmldoc.Document, n xmldoc.Node) bool {
	for child := range doc.Children(n) {
		if doc.Kind(child) == xmldoc.ElementNode {
			return true
		}
	}
	return false
}
