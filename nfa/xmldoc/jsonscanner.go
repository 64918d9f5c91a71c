package xmldoc

import (
	"strconv"
	"strings"
	"unicode/utf16"
)

// A jsonScanner reads the tokens of RFC 8259.
type jsonScanner struct{ scanner }

func (s *jsonScanner) want(what string) {
	panic(errorAfter(s.input[:s.pos], "this is not valid JSON: expected %s, and found %s", what, describe(s.rest())))
}

func (s *jsonScanner) exceed(format string, limit int) {
	err := errorAfter(s.input[:s.pos], format, limit)
	err.Limit = true
	panic(err)
}

// list reads the items of an array or an object that has begun.
func (s *jsonScanner) list(end string, item func()) {
	s.skipSpace()
	for first := true; !s.accept(end); first = false {
		if !first && !s.accept(",") {
			s.want("a comma or " + end)
		}
		s.skipSpace()
		item()
		s.skipSpace()
	}
}

// scalar leaves a number its digits, so that a long id can be compared as text. XPath has no exponents.
func (s *jsonScanner) scalar() string {
	start := s.pos
	if s.at(`"`) {
		return s.quoted()
	} else if s.accept("true") || s.accept("false") {
		return s.input[start:s.pos]
	}
	if s.accept("-"); !s.accept("0") {
		s.digits("a value")
	}
	if s.accept(".") {
		s.digits("a digit")
	}
	if s.accept("e") || s.accept("E") {
		_ = s.accept("+") || s.accept("-")
		s.digits("a digit")
		if value, err := strconv.ParseFloat(s.input[start:s.pos], 64); err == nil {
			return strconv.FormatFloat(value, 'f', -1, 64)
		}
	}
	return s.input[start:s.pos]
}

func (s *jsonScanner) digits(what string) {
	count := len(s.rest()) - len(strings.TrimLeft(s.rest(), "0123456789"))
	if s.pos += count; count == 0 {
		s.want(what)
	}
}

func (s *jsonScanner) quoted() string {
	if !s.accept(`"`) {
		s.want("a name in double quotes")
	}
	var text strings.Builder
	for {
		plain := strings.IndexFunc(s.rest(), func(r rune) bool { return r == '"' || r == '\\' || r < ' ' })
		if plain < 0 {
			plain = len(s.rest())
		}
		text.WriteString(s.rest()[:plain])
		switch s.pos += plain; {
		case s.accept(`"`):
			return text.String()
		case s.at(`\u`):
			text.WriteString(s.codeUnits())
		case !s.accept(`\`):
			s.want("the end of the string")
		default:
			const escapes, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
			i := strings.Index(escapes, s.rest()[:min(1, len(s.rest()))])
			if i < 0 || s.rest() == "" {
				s.want("an escape such as \\n")
			}
			text.WriteByte(meanings[i])
			s.pos++
		}
	}
}

// codeUnits reads a run of \u escapes, since one character may take two.
func (s *jsonScanner) codeUnits() string {
	var units []uint16
	for s.accept(`\u`) {
		unit, err := strconv.ParseUint(s.rest()[:min(4, len(s.rest()))], 16, 16)
		if err != nil || len(s.rest()) < 4 {
			s.want("four hexadecimal digits")
		}
		units, s.pos = append(units, uint16(unit)), s.pos+4
	}
	return string(utf16.Decode(units))
}
