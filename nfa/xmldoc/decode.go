package xmldoc

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"example.com/pathcast/nfa/internal/xmlchar"
)

// Text returns the source of a document as UTF-8, without a byte-order mark. The encoding is the
// one that the mark or else the declaration names, or else UTF-8. Errors are of type [*Error].
func Text(data []byte) (string, error) {
	e, mark, err := encodingOf(data)
	if err != nil {
		return "", err
	}
	return e.checkedText(data[mark:])
}

func (e encoding) checkedText(data []byte) (string, error) {
	text, err := e.decode(data)
	if err != nil {
		return "", err
	}
	if !utf8.ValidString(text) {
		return "", checkCharacters(text)
	}
	return text, nil
}

// decode leaves the checking of UTF-8 to its caller.
func decode(data []byte) (string, *Error) {
	e, mark, err := encodingOf(data)
	if err != nil {
		return "", err
	}
	return e.decode(data[mark:])
}

// An encoding is UTF-8, unless one of its fields says otherwise.
type encoding struct {
	utf16   binary.ByteOrder
	legacy  func([]byte) string
	label   string // of legacy, as it was named
	namedBy string // empty if by the document
}

// namedEncoding leaves out UTF-16, which shows in the bytes themselves.
func namedEncoding(label string) (e encoding, known bool) {
	if label == "" {
		return e, false
	}
	switch name, legacy := lookUpEncoding(label); name {
	case "utf-8":
		return e, true
	case "", "replacement", "utf-16le", "utf-16be":
		return e, false
	default:
		return encoding{legacy: legacy, label: label}, true
	}
}

func sameEncoding(a, b string) bool {
	nameOfA, _ := lookUpEncoding(a)
	nameOfB, _ := lookUpEncoding(b)
	return nameOfA == nameOfB
}

// describe names the encoding, and says why it is taken to be the document's.
func (e encoding) describe() string {
	label := cmp.Or(e.label, "UTF-8")
	switch {
	case e.utf16 != nil:
		return "UTF-16"
	case e.namedBy != "":
		return label + ", the encoding that " + e.namedBy + " names"
	case e.legacy != nil:
		return label + ", the encoding that the document declares"
	}
	return label
}

// encodingOf also returns the length of the byte-order mark.
func encodingOf(start []byte) (e encoding, mark int, err *Error) {
	begins := func(s string) bool { return bytes.HasPrefix(start, []byte(s)) }
	switch {
	case begins("\xef\xbb\xbf"):
		return e, 3, nil
	case begins("\xff\xfe\x00\x00"), begins("\x00\x00\xfe\xff"):
		return e, 0, errorAfter("", "UTF-32 is not supported; save the document as UTF-8")
	case begins("\xff\xfe"):
		return encoding{utf16: binary.LittleEndian}, 2, nil
	case begins("\xfe\xff"):
		return encoding{utf16: binary.BigEndian}, 2, nil
	case begins("<\x00?\x00"):
		return encoding{utf16: binary.LittleEndian}, 0, nil
	case begins("\x00<\x00?"):
		return encoding{utf16: binary.BigEndian}, 0, nil
	case begins("<\x00"), begins("\x00<"):
		return e, 0, errorAfter("", "this looks like UTF-16 without a byte-order mark; save the document as UTF-8")
	}

	// A declaration that is right ends at the first ">". One that is wrong is told from the whole.
	text := string(start[:bytes.IndexByte(start, '>')+1])
	label, at, err := declaredEncoding(text)
	if err != nil || text == "" {
		text = string(start)
		label, at, err = declaredEncoding(text)
	}
	if err != nil || label == "" || strings.EqualFold(label, "utf-8") {
		return e, 0, err
	}
	name, legacy := lookUpEncoding(label)
	switch name {
	case "utf-8":
		return e, 0, nil
	case "utf-16le", "utf-16be":
		return e, 0, errorAfter(text[:at], `the document declares %s but is not saved so; declare the encoding that it has, such as "UTF-8"`, label)
	case "", "replacement":
		return e, 0, errorAfter(text[:at], "the encoding %q is not supported; save the document as UTF-8", brief(label))
	}
	return encoding{legacy: legacy, label: label}, 0, nil
}

func (e encoding) decode(data []byte) (string, *Error) {
	switch {
	case e.utf16 != nil:
		return decodeUTF16(data, e.utf16)
	case e.legacy == nil && e.namedBy == "":
		return string(data), nil
	}
	text, invalid := e.replacing(data)
	if invalid >= 0 {
		return "", errorAfter(text[:invalid], "the bytes here are not valid %s", e.describe())
	}
	return text, nil
}

// replacing gives U+FFFD for what is invalid, and returns the offset of the first such, or -1.
func (e encoding) replacing(data []byte) (text string, invalid int) {
	decode := e.legacy
	if e.utf16 != nil {
		if text, err := decodeUTF16(data, e.utf16); err == nil {
			return text, -1
		}
		_, decode = lookUpEncoding(map[binary.ByteOrder]string{binary.LittleEndian: "utf-16le", binary.BigEndian: "utf-16be"}[e.utf16])
	} else if decode == nil {
		if utf8.Valid(data) {
			return string(data), -1
		}
		_, decode = lookUpEncoding("utf-8")
	}
	text = decode(data)
	return text, strings.Index(text, "\uFFFD")
}

// declaredEncoding returns the label in the XML declaration, if any, and its offset.
func declaredEncoding(text string) (label string, at int, err *Error) {
	defer catch(&err)
	s := scanner{input: text}
	label, at, _ = s.xmlDeclaration()
	return label, at, nil
}

func decodeUTF16(data []byte, order binary.ByteOrder) (string, *Error) {
	var text strings.Builder
	text.Grow(len(data) / 2)
	for len(data) >= 2 {
		r, size := rune(order.Uint16(data)), 2
		if utf16.IsSurrogate(r) {
			if len(data) < 4 {
				break
			}
			if r, size = utf16.DecodeRune(r, rune(order.Uint16(data[2:]))), 4; r == utf8.RuneError {
				break
			}
		}
		text.WriteRune(r)
		data = data[size:]
	}
	if len(data) > 0 {
		return "", errorAfter(text.String(), "the bytes here are not valid UTF-16")
	}
	return text.String(), nil
}

// prepare checks decoded text, and makes it what the parser reads.
func prepare(text string) (string, *Error) {
	if err := checkCharacters(text); err != nil {
		return "", err
	}
	if strings.Contains(text, "\r") {
		text = unifyLineEnds(text)
	}
	return text, nil
}

// checkCharacters finds the first byte sequence that is not a character of XML in UTF-8.
func checkCharacters(text string) *Error {
	if hasOnlyCharacters(text) {
		return nil
	}
	for i, r := range text {
		switch {
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD"):
			return errorAfter(text[:i], "the byte 0x%02X is not valid UTF-8; save the document as UTF-8, "+
				`or declare the encoding that it has, as in <?xml version="1.0" encoding="windows-1252"?>`, text[i])
		case xmlchar.IsChar(r):
		case r < ' ':
			return errorAfter(text[:i], "the control character %U is not allowed in XML", r)
		default:
			return errorAfter(text[:i], "the character %U is not allowed in XML", r)
		}
	}
	return nil
}

// hasOnlyCharacters gives the same verdict as checkCharacters, far sooner and with no place.
func hasOnlyCharacters(text string) bool {
	for i := 0; i < len(text); {
		if text[i] < utf8.RuneSelf {
			if i = skipRun(text, i, plainCharacter); i == len(text) {
				break
			}
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if i += size; size == 1 || r == '\uFFFE' || r == '\uFFFF' {
			return false
		}
	}
	return true
}

// unifyLineEnds turns CR LF and a lone CR into LF.
func unifyLineEnds(text string) string {
	var unified strings.Builder
	unified.Grow(len(text))
	for {
		line, rest, found := strings.Cut(text, "\r")
		if unified.WriteString(line); !found {
			return unified.String()
		}
		if text = rest; !strings.HasPrefix(rest, "\n") {
			unified.WriteByte('\n')
		}
	}
}
