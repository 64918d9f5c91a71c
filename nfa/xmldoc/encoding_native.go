//go:build !js

package xmldoc

import (
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
)

// lookUpEncoding returns the name that the WHATWG Encoding Standard has for a label, or "", and
// a function that decodes it, giving U+FFFD for what is invalid.
func lookUpEncoding(label string) (name string, decode func([]byte) string) {
	encoding, err := htmlindex.Get(label)
	if err != nil {
		return "", nil
	}
	name, _ = htmlindex.Name(encoding)  // whatever Get returns has a name
	if encoding == charmap.ISO8859_8I { // the same table, in a wrapper
		encoding = charmap.ISO8859_8
	}
	if table, ok := encoding.(*charmap.Charmap); ok {
		return name, func(data []byte) string { return decodeBytes(table, data) }
	}
	return name, func(data []byte) string {
		if name == "iso-2022-jp" {
			data = cutAtLooseEscape(data)
		}
		text, _ := encoding.NewDecoder().Bytes(data) // decoders replace, and never fail
		return string(text)
	}
}

// Browsers refuse two escape sequences in a row, and the one for JIS X 0212, and x/text does not.
var looseEscape = regexp.MustCompile(`\x1b(..\x1b|\$\()`)

func cutAtLooseEscape(data []byte) []byte {
	if at := looseEscape.FindIndex(data); at != nil {
		return append(data[:at[0]:at[0]], 0xFF) // which is invalid
	}
	return data
}

// decodeBytes keeps the C1 controls, as the standard and browsers do and x/text does not.
func decodeBytes(table *charmap.Charmap, data []byte) string {
	text := make([]byte, 0, len(data)+len(data)/8)
	for _, b := range data {
		if b < utf8.RuneSelf {
			text = append(text, b)
		} else if r := table.DecodeByte(b); r == utf8.RuneError && b < 0xA0 {
			text = utf8.AppendRune(text, rune(b))
		} else {
			text = utf8.AppendRune(text, r)
		}
	}
	return string(text)
}
