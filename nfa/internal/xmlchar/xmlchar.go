// Package xmlchar holds the character classes of XML 1.0 (fifth edition), which XPath shares.
package xmlchar

import "unicode/utf8"

// IsSpace reports whether c is one of XML's four white-space characters.
func IsSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

// TrimSpace cuts XML's white space from both ends of s.
func TrimSpace(s string) string {
	for s != "" && IsSpace(s[0]) {
		s = s[1:]
	}
	for s != "" && IsSpace(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

// IsChar reports whether a document may hold r.
func IsChar(r rune) bool {
	return r == '\t' || r == '\n' || r == '\r' || 0x20 <= r && r <= 0xD7FF ||
		0xE000 <= r && r <= 0xFFFD || 0x10000 <= r && r <= utf8.MaxRune
}

// IsNameStart reports whether a name without a colon may begin with r.
func IsNameStart(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || r == '_'
	}
	return 0xC0 <= r && r <= 0x2FF && r != 0xD7 && r != 0xF7 ||
		0x370 <= r && r <= 0x1FFF && r != 0x37E ||
		r == 0x200C || r == 0x200D ||
		0x2070 <= r && r <= 0x218F ||
		0x2C00 <= r && r <= 0x2FEF ||
		0x3001 <= r && r <= 0xD7FF ||
		0xF900 <= r && r <= 0xFDCF ||
		0xFDF0 <= r && r <= 0xFFFD ||
		0x10000 <= r && r <= 0xEFFFF
}

// IsNamePart reports whether a name without a colon may continue with r.
func IsNamePart(r rune) bool {
	return IsNameStart(r) || '0' <= r && r <= '9' || r == '-' || r == '.' ||
		r == 0xB7 || 0x300 <= r && r <= 0x36F || r == 0x203F || r == 0x2040
}

// NameLength returns the length in bytes of the name without a colon that s begins with, or 0.
func NameLength(s string) int {
	for i, r := range s {
		if i == 0 && !IsNameStart(r) || !IsNamePart(r) {
			return i
		}
	}
	return len(s)
}

// Position returns the line and the column, both from 1, of the character that follows before.
// Columns count characters, and a line ends with LF, CR or both.
func Position(before string) (line, column int) {
	line, start := 1, 0
	for i := range len(before) {
		if c := before[i]; c == '\n' || c == '\r' {
			if c == '\r' || i == 0 || before[i-1] != '\r' {
				line++
			}
			start = i + 1
		}
	}
	return line, utf8.RuneCountInString(before[start:]) + 1
}
