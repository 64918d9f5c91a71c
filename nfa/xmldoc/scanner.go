package xmldoc

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"example.com/pathcast/nfa/internal/xmlchar"
)

// Classes of bytes, for the loops in which most of the time goes.
const (
	plainCharacter = 1 << iota // ASCII, but for the control characters that XML forbids
	inName                     // ASCII that may continue a name
	beginName                  // ASCII that may begin one
	inText                     // stands for itself in text
	inValue                    // stands for itself in an attribute value
)

var classes = func() (table [256]uint8) {
	for i := range table {
		c := rune(i)
		ascii := c < utf8.RuneSelf
		set := func(class uint8, in bool) {
			if in {
				table[i] |= class
			}
		}
		set(plainCharacter, ascii && xmlchar.IsChar(c))
		set(inName, ascii && xmlchar.IsNamePart(c) || c == ':')
		set(beginName, ascii && xmlchar.IsNameStart(c) || c == ':')
		set(inText, !strings.ContainsRune("<&]", c))
		set(inValue, !strings.ContainsRune("<&'\"\t\n\r", c))
	}
	return table
}()

// A scanner reads the tokens of the source or of an entity's replacement text.
// It reports a mistake by panicking with an *Error, which catch recovers.
type scanner struct {
	input string
	pos   int

	outer []suspended // the inputs in which the entities being read are referred to
	parts []part      // of a source that is put together from a longer one
}

type suspended struct {
	input     string
	reference int // offset of the reference
	resume    int
	entity    *entity
}

func catch(err **Error) {
	switch r := recover().(type) {
	case nil:
	case *Error:
		*err = r
	default:
		panic(r)
	}
}

// errorAt places an error at an offset of the input. Within an entity the place is the
// reference in the source that led there.
func (s *scanner) errorAt(pos int, format string, args ...any) *Error {
	if len(s.outer) == 0 {
		return s.locate(s.input[:pos]).errorf(format, args...)
	}
	source, innermost := s.outer[0], s.outer[len(s.outer)-1]
	return s.locate(source.input[:source.reference]).errorf("in the entity %s: %s",
		brief(innermost.input[innermost.reference:innermost.resume]), fmt.Sprintf(format, args...))
}

func (s *scanner) failAt(pos int, format string, args ...any) {
	panic(s.errorAt(pos, format, args...))
}

func (s *scanner) exceed(pos int, format string, args ...any) {
	err := s.errorAt(pos, format, args...)
	err.Limit = true
	panic(err)
}

func (s *scanner) expected(what string) {
	s.failAt(s.pos, "expected %s, found %s", what, describe(s.rest()))
}

func (s *scanner) rest() string { return s.input[s.pos:] }

// peek returns the next byte, or 0 at the end: no document holds a 0.
func (s *scanner) peek() byte {
	if s.pos < len(s.input) {
		return s.input[s.pos]
	}
	return 0
}

func (s *scanner) at(literal string) bool { return strings.HasPrefix(s.rest(), literal) }

func (s *scanner) accept(literal string) bool {
	if !s.at(literal) {
		return false
	}
	s.pos += len(literal)
	return true
}

func (s *scanner) expect(literal string) {
	if !s.accept(literal) {
		s.expected(`"` + literal + `"`)
	}
}

// skip returns the offset of the first byte from pos on that is not of the class.
func skip(input string, pos int, class uint8) int {
	for pos < len(input) && classes[input[pos]]&class != 0 {
		pos++
	}
	return pos
}

// skipRun is skip for runs that tend to be long.
func skipRun(input string, pos int, class uint8) int {
	for rest := input[pos:]; len(rest) >= 8; rest, pos = rest[8:], pos+8 {
		if class&classes[rest[0]]&classes[rest[1]]&classes[rest[2]]&classes[rest[3]]&
			classes[rest[4]]&classes[rest[5]]&classes[rest[6]]&classes[rest[7]] == 0 {
			break
		}
	}
	return skip(input, pos, class)
}

func (s *scanner) skipSpace() bool {
	input, start, pos := s.input, s.pos, s.pos
	for pos < len(input) && xmlchar.IsSpace(input[pos]) {
		pos++
	}
	s.pos = pos
	return pos > start
}

func (s *scanner) expectSpace() {
	if !s.skipSpace() {
		s.expected("a space")
	}
}

// nameToken reads name characters, and may find none.
func (s *scanner) nameToken() string {
	start := s.pos
	for {
		s.pos = skip(s.input, s.pos, inName)
		if s.peek() < utf8.RuneSelf {
			return s.input[start:s.pos]
		}
		r, size := utf8.DecodeRuneInString(s.rest())
		if !xmlchar.IsNamePart(r) {
			return s.input[start:s.pos]
		}
		s.pos += size
	}
}

func (s *scanner) atName() bool {
	if c := s.peek(); c < utf8.RuneSelf {
		return classes[c]&beginName != 0
	}
	r, _ := utf8.DecodeRuneInString(s.rest())
	return xmlchar.IsNameStart(r)
}

func (s *scanner) name(what string) string {
	if !s.atName() {
		s.expected(what)
	}
	return s.nameToken()
}

// simpleName reads a name that namespaces allow no colon in.
func (s *scanner) simpleName(what string) string {
	name := s.name(what)
	if strings.Contains(name, ":") {
		s.failAt(s.pos-len(name), "%s cannot hold a colon", what)
	}
	return name
}

// until reads up to and over the text that ends a construct which began at start.
func (s *scanner) until(end string, start int, what string) string {
	body, _, found := strings.Cut(s.rest(), end)
	if !found {
		s.pos = len(s.input)
		s.failAt(start, "%s is never closed with %s", what, end)
	}
	s.pos += len(body) + len(end)
	return body
}

func (s *scanner) openQuote(what string) byte {
	quote := s.peek()
	if quote != '"' && quote != '\'' {
		s.expected(what + " in straight quotes")
	}
	s.pos++
	return quote
}

func (s *scanner) quoted(what string) string {
	quote := s.openQuote(what)
	return s.until(string(rune(quote)), s.pos-1, what)
}

// comment reads from after "<!--", and returns the body.
func (s *scanner) comment() string {
	body := s.until("--", s.pos-len("<!--"), "the comment")
	if !s.accept(">") {
		s.failAt(s.pos-2, `"--" is not allowed inside a comment`)
	}
	return body
}

// instruction reads from after "<?".
func (s *scanner) instruction() (target, body string) {
	start := s.pos - len("<?")
	target = s.simpleName("the target of a processing instruction")
	if strings.EqualFold(target, "xml") {
		s.failAt(start, "an XML declaration is allowed only at the very start, as <?xml in lower case")
	}
	if !s.at("?>") {
		s.expectSpace()
	}
	return target, s.until("?>", start, "the processing instruction")
}

// xmlDeclaration reads the declaration if there is one, and white space before it.
func (s *scanner) xmlDeclaration() (encoding string, encodingAt int, standalone bool) {
	s.skipSpace()
	if !s.at("<?xml") || skip(s.input, s.pos+len("<?"), inName) != s.pos+len("<?xml") {
		return "", 0, false
	}
	s.pos += len("<?xml")

	version, at, ok := s.pseudoAttribute("version")
	if !ok {
		s.skipSpace()
		s.expected(`version="1.0"`)
	}
	if minor, ok := strings.CutPrefix(version, "1."); !ok || minor == "" || strings.Trim(minor, digits) != "" {
		s.failAt(at, "the XML version %q is not supported", brief(version))
	}
	encoding, encodingAt, ok = s.pseudoAttribute("encoding")
	if ok && (strings.IndexAny(encoding, letters) != 0 || strings.Trim(encoding, letters+digits+"._-") != "") {
		s.failAt(encodingAt, "%q is not the name of an encoding", brief(encoding))
	}
	answer, at, ok := s.pseudoAttribute("standalone")
	if ok && answer != "yes" && answer != "no" {
		s.failAt(at, `standalone must be "yes" or "no"`)
	}
	s.skipSpace()
	s.expect("?>")
	return encoding, encodingAt, answer == "yes"
}

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func (s *scanner) pseudoAttribute(name string) (value string, at int, ok bool) {
	start := s.pos
	if !s.skipSpace() || !s.accept(name) {
		s.pos = start
		return "", 0, false
	}
	s.skipSpace()
	s.expect("=")
	s.skipSpace()
	at = s.pos + 1
	return s.quoted("the value of " + name), at, true
}
