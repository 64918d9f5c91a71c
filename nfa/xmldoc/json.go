package xmldoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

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
	if mistake, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
		return nil, errorAfter(text[:max(mistake.Offset-1, 0)], "this is not valid JSON: %v", mistake)
	}
	t := translation{Decoder: json.NewDecoder(strings.NewReader(text))}
	t.UseNumber()
	if excess := t.element("json", t.next(), 1); excess != "" {
		err := errorAfter(text[:t.InputOffset()], "as a tree, the document is %s", excess)
		err.Limit = true
		return nil, err
	}
	return Parse(t.xml.Bytes())
}

// A translation writes valid JSON as XML. Its methods return which limit they have passed, if any.
type translation struct {
	*json.Decoder
	xml bytes.Buffer
}

func (t *translation) next() json.Token {
	token, _ := t.Token()
	return token
}

func (t *translation) element(key string, first json.Token, depth int) (excess string) {
	name := nameFor(key)
	if t.xml.WriteString("<" + name); name != key {
		t.xml.WriteString(` key="` + escapeText(key) + `"`)
	}
	if first == nil {
		t.xml.WriteString(` type="null"`)
	}
	t.xml.WriteByte('>')
	switch value := first.(type) {
	case string:
		t.xml.WriteString(escapeText(value))
	case bool:
		t.xml.WriteString(strconv.FormatBool(value))
	case json.Number:
		t.xml.WriteString(withoutExponent(string(value)))
	case json.Delim:
		if depth > MaxDepth-1 {
			return "nested deeper than the limit of " + strconv.Itoa(MaxDepth)
		} else if value == '[' {
			excess = t.repeat("item", depth+1)
		} else {
			excess = t.members(depth + 1)
		}
	}
	if t.xml.WriteString("</" + name + ">"); t.xml.Len() > MaxSize {
		return "larger than the limit of " + strconv.Itoa(MaxSize>>20) + " MiB"
	}
	return excess
}

func (t *translation) members(depth int) (excess string) {
	for excess == "" && t.More() {
		key, _ := t.next().(string)
		if value := t.next(); value == json.Delim('[') {
			excess = t.repeat(key, depth)
		} else {
			excess = t.element(key, value, depth)
		}
	}
	t.next()
	return excess
}

func (t *translation) repeat(key string, depth int) (excess string) {
	for excess == "" && t.More() {
		excess = t.element(key, t.next(), depth)
	}
	t.next()
	return excess
}

func nameFor(key string) string {
	name := strings.Map(func(r rune) rune {
		if r == ':' || !xmlchar.IsNamePart(r) {
			return '_'
		}
		return r
	}, key)
	for _, first := range name {
		if xmlchar.IsNameStart(first) {
			return name
		}
		break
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

// withoutExponent leaves other numbers their digits, so that a long id can be compared as text.
func withoutExponent(number string) string {
	if value, err := strconv.ParseFloat(number, 64); err == nil && strings.ContainsAny(number, "eE") {
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return number
}
