// Package terminal shows other people's text without letting it drive the
// terminal, and draws a progress bar.
package terminal

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsControl reports whether r commands a terminal instead of showing on it: the
// C0 and C1 codes, and the overrides that make text read in another order.
func IsControl(r rune) bool {
	return unicode.IsControl(r) || '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
}

// Line returns s as one line, with control codes written as escapes.
func Line(s string) string { return escape(s, "") }

// Text is like Line, but keeps tabs and line breaks.
func Text(s string) string { return escape(strings.ReplaceAll(s, "\r\n", "\n"), "\t\n") }

func escape(s, keep string) string {
	var out strings.Builder
	out.Grow(len(s))
	for _, r := range s { // a byte that is not UTF-8 becomes U+FFFD
		switch {
		case !IsControl(r) || strings.ContainsRune(keep, r):
			out.WriteRune(r)
		case r < utf8.RuneSelf:
			fmt.Fprintf(&out, `\x%02x`, r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}

// Count returns n and a noun that agrees with it.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
