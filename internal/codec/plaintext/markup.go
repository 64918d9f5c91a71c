package plaintext

import "strings"

// A role is what an element does to the text around it.
type role uint8

const (
	unknown role = iota // not an element of HTML
	inline              // it may stand inside a word
	block               // it parts words
	hidden              // its content is not shown
)

func roleOf(name string) role {
	switch name {
	case "a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i", "ins",
		"kbd", "mark", "nobr", "ruby", "s", "samp", "small", "span", "strike", "strong", "sub", "time", "tt", "u", "var", "wbr":
		return inline
	case "address", "area", "article", "aside", "audio", "blockquote", "body", "br", "button", "canvas", "caption", "center",
		"col", "colgroup", "dd", "details", "div", "dl", "dt", "embed", "fieldset", "figcaption", "figure", "footer", "form",
		"h1", "h2", "h3", "h4", "h5", "h6", "head", "header", "hgroup", "hr", "html", "iframe", "img", "input", "label",
		"legend", "li", "link", "main", "meta", "nav", "noscript", "object", "ol", "option", "p", "param", "picture", "pre",
		"q", "rp", "rt", "section", "select", "source", "summary", "sup", "svg", "table", "tbody", "td", "textarea", "tfoot",
		"th", "thead", "title", "tr", "track", "ul", "video":
		return block
	case "script", "style":
		return hidden
	}
	return unknown
}

// markup reads from a "<", and returns 0 if that is only text.
func markup(s string) (size int, r role) {
	switch {
	case strings.HasPrefix(s, "<!--"):
		return through(s, len("<!"), "-->"), inline
	case strings.HasPrefix(s, "<![CDATA["): // escaped by mistake
		return len("<![CDATA["), inline
	case strings.HasPrefix(s, "<!["), hasPrefixFold(s, "<!doctype"), strings.HasPrefix(s, "<?xml"):
		return through(s, 0, ">"), inline
	}
	return tag(s)
}

func tag(s string) (size int, r role) {
	start := len("<")
	closing := strings.HasPrefix(s, "</")
	if closing {
		start++
	}
	end := start
	for end < len(s) && (isLetter(s[end]) || end > start && (isDigit(s[end]) || s[end] == '-' || s[end] == ':')) {
		end++
	}
	if end == start || end == len(s) || s[end-1] == ':' || !isSpace(s[end]) && s[end] != '/' && s[end] != '>' {
		return 0, unknown
	}
	name := strings.ToLower(s[start:end])
	size, quoted := tagEnd(s, end)
	switch r = roleOf(name); {
	case size == 0:
		return 0, unknown
	case r == hidden && !closing && s[size-2] != '/':
		return elementEnd(s, size, name), block
	case r == inline:
		return size, inline
	case r != unknown, closing, quoted, s[size-2] == '/', strings.ContainsAny(name, "-:"):
		return size, block
	}
	return 0, unknown
}

// tagEnd reads a tag's attributes. A quoted value leaves no doubt that it is a tag, even if the text
// was cut short before its end.
func tagEnd(s string, i int) (end int, quoted bool) {
	for afterEquals := false; i < len(s); i++ {
		switch c := s[i]; {
		case c == '>':
			return i + 1, quoted
		case c == '<' && !quoted:
			return 0, false
		case afterEquals && (c == '"' || c == '\''):
			i, quoted, afterEquals = through(s, i+1, s[i:i+1])-1, true, false
		case !isSpace(c):
			afterEquals = c == '='
		}
	}
	if quoted {
		return len(s), true
	}
	return 0, false
}

// elementEnd finds the end of a script or style. If it has no end tag and nothing that looks like
// code follows, the tag is only spoken of, and the text goes on.
func elementEnd(s string, content int, name string) int {
	end := len(s)
	for i := through(s, content, "<"); i < len(s); i = through(s, i, "<") {
		if s[i] == '/' && hasPrefixFold(s[i+1:], name) {
			return through(s, i, ">")
		}
		if hasPrefixFold(s[i:], name) {
			end = i - 1
			break
		}
	}
	if looksLikeCode(s[content:end]) {
		return end
	}
	return content
}

func looksLikeCode(s string) bool { return strings.ContainsAny(s, "{=;") }

// through returns the place after the next mark, or else the end.
func through(s string, from int, mark string) int {
	if i := strings.Index(s[from:], mark); i >= 0 {
		return from + i + len(mark)
	}
	return len(s)
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}
