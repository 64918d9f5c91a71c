package stream

import "strings"

type tokenKind int

const (
	other tokenKind = iota // text, a comment, a declaration and so on
	startTag
	emptyTag
	endTag
)

// token finds the end of what text begins with, or returns a length of 0 if
// text ends first. It checks nothing: mistakes are for the reader to find.
func token(text string) (kind tokenKind, length int) {
	switch {
	case text == "":
		return other, 0
	case text[0] != '<':
		if length = strings.IndexByte(text, '<'); length < 0 {
			length = len(text)
		}
		return other, length
	case strings.HasPrefix(text, "<!--"):
		return other, through(text, len("<!--"), "-->")
	case strings.HasPrefix(text, "<![CDATA["):
		return other, through(text, len("<![CDATA["), "]]>")
	case strings.HasPrefix(text, "<?"):
		return other, through(text, len("<?"), "?>")
	case strings.HasPrefix(text, "</"):
		return endTag, through(text, len("</"), ">")
	}
	length = markupLength(text)
	switch {
	case strings.HasPrefix(text, "<!"):
		return other, length
	case strings.HasSuffix(text[:length], "/>"):
		return emptyTag, length
	}
	return startTag, length
}

func through(text string, from int, end string) int {
	if i := strings.Index(text[from:], end); i >= 0 {
		return from + i + len(end)
	}
	return 0
}

// markupLength minds quotes. It also stops at a <, so that a DOCTYPE ends where
// the first declaration of its internal subset begins.
func markupLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '>':
			return i + 1
		case '<':
			return i
		case '"', '\'':
			if i = through(text, i+1, text[i:i+1]) - 1; i < 0 {
				return 0
			}
		}
	}
	return 0
}

func tagName(tag string) string {
	if end := strings.IndexAny(tag, " \t\r\n/>"); end >= 0 {
		return tag[1:end]
	}
	return tag[1:]
}
