//go:build !js

package xmldoc

import (
	"strings"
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
	name, _ = htmlindex.Name(encoding) // whatever Get returns has a name
	if table, ok := encoding.(*charmap.Charmap); ok {
		return name, func(data []byte) string { return decodeBytes(table, data) }
	}
	return name, func(data []byte) string {
		text, _ := encoding.NewDecoder().Bytes(data) // decoders replace, and never fail
		return string(text)
	}
}

// decodeBytes keeps the C1 controls, as the standard and browsers do and x/text does not.
func decodeBytes(table *charmap.Charmap, data []byte) string {
	var text strings.Builder
	text.Grow(len(data))
	for _, b := range data {
		r := table.DecodeByte(b)
		if r == utf8.RuneError && b < 0xA0 {
			r = rune(b)
		}
		text.WriteRune(r)
	}
	return text.String()
}
