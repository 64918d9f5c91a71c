package xmldoc

import (
	"strings"
	"unicode/utf8"

	"example.com/pathcast/nfa/internal/xmlchar"
)

// IsJSON reports whether data begins as a JSON object or array does, and so cannot be XML.
func IsJSON(data []byte) bool {
	const spaceOrMark = " \t\r\n\x00\xef\xbb\xbf\xfe\xff"
	for _, c := range data {
		if strings.IndexByte(spaceOrMark, c) < 0 {
			return c == '{' || c == '['
		}
	}
	return false
}

// ParseJSON reads JSON as a tree under the root element json. Errors are of type [*Error].
//
//	{"a": [1, [2, 3]], "b c": null}
//	<json><a>1</a><a><item>2</item><item>3</item></a><b_c key="b c" type="null"/></json>
func ParseJSON(data []byte) (*Document, error) {
	if len(data) > MaxSize {
		return Parse(data)
	}
	text, err := Text(data)
	if err != nil {
		return nil, err
	}
	xml, fault := translate(text)
	if fault != nil {
		return nil, fault
	}
	return Parse(xml)
}

// A translation writes JSON as XML. It reads the JSON itself, since encoding/json would add 55 kB to every page.
type translation struct {
	jsonScanner
	xml []byte
}

func translate(text string) (xml []byte, err *Error) {
	defer catch(&err)
	t := translation{jsonScanner: jsonScanner{scanner{input: text}}}
	if t.element("json", 1); t.rest() != "" {
		t.want("the end of the document")
	}
	return t.xml, nil
}

func (t *translation) write(parts ...string) {
	for _, part := range parts {
		t.xml = append(t.xml, part...)
	}
	if len(t.xml) > MaxSize {
		t.exceed("as a tree, the document is larger than the limit of %d MiB", MaxSize>>20)
	}
}

func (t *translation) element(key string, depth int) {
	if t.skipSpace(); depth > MaxDepth {
		t.exceed("the document is nested deeper than the limit of %d", MaxDepth)
	}
	name := nameFor(key)
	if t.write("<", name); name != key {
		t.write(` key="`, escapeText(key), `"`)
	}
	switch {
	case t.accept("null"):
		t.write(` type="null">`)
	case t.accept("["):
		t.write(">")
		t.list("]", func() { t.element("item", depth+1) })
	case t.accept("{"):
		t.write(">")
		t.list("}", func() { t.member(depth + 1) })
	default:
		t.write(">", escapeText(t.scalar()))
	}
	t.write("</", name, ">")
	t.skipSpace()
}

func (t *translation) member(depth int) {
	key := t.quoted()
	if t.skipSpace(); !t.accept(":") {
		t.want("a colon")
	}
	if t.skipSpace(); t.accept("[") {
		t.list("]", func() { t.element(key, depth) })
	} else {
		t.element(key, depth)
	}
}

func nameFor(key string) string {
	name := strings.Map(func(r rune) rune {
		if r == ':' || !xmlchar.IsNamePart(r) {
			return '_'
		}
		return r
	}, key)
	if first, size := utf8.DecodeRuneInString(name); size > 0 && xmlchar.IsNameStart(first) {
		return name
	}
	return "_" + name
}

var textEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "\r", "&#13;", "\n", "&#10;", "\t", "&#9;")

func escapeText(text string) string {
	return textEscaper.Replace(strings.Map(func(r rune) rune {
		if !xmlchar.IsChar(r) {
			return '\uFFFD'
		}
		return r
	}, text))
}
