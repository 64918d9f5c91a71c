package stream

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"example.com/pathcast/nfa/xmldoc"
)

// A position counts lines and characters from 1, as the reader does.
type position struct{ line, column int }

var origin = position{1, 1}

// after returns the position that follows text, if that begins at p.
func (p position) after(text string) position {
	last := strings.LastIndexAny(text, "\r\n")
	if last < 0 {
		return position{p.line, p.column + utf8.RuneCountInString(text)}
	}
	breaks := strings.Count(text, "\n") + strings.Count(text, "\r") - strings.Count(text, "\r\n")
	return position{p.line + breaks, 1 + utf8.RuneCountInString(text[last+1:])}
}

// plus places a position in a text that begins at p.
func (p position) plus(inner position) position {
	if inner.line == 1 {
		return position{p.line, p.column + inner.column - 1}
	}
	return position{p.line + inner.line - 1, inner.column}
}

func (p position) before(other position) bool {
	return p.line < other.line || p.line == other.line && p.column < other.column
}

// A piece is a document put together from parts of a longer one. It knows where
// each came from, so that an error can name its place there.
type piece struct {
	text  []byte
	parts []part
}

type part struct {
	offset int // in the piece's text
	from   position
}

// The mark overrules the encoding that the prolog declares, which has been undone.
const byteOrderMark = "\uFEFF"

func (p *piece) add(text string, from position) {
	if p.text == nil {
		p.text = []byte(byteOrderMark)
	} else if len(p.parts) > 1 {
		p.text = append(p.text, '\n') // so that a line number alone tells the part
	}
	p.parts = append(p.parts, part{offset: len(p.text), from: from})
	p.text = append(p.text, text...)
}

// The reader names the start tag that an end tag fails to match in this way.
var lineInCause = regexp.MustCompile(`> of line \d+`)

func (p *piece) parse() (*xmldoc.Document, error) {
	doc, err := xmldoc.Parse(p.text)
	bad, ok := errors.AsType[*xmldoc.Error](err)
	if !ok {
		return doc, err
	}
	at := p.locate(position{bad.Line, bad.Column})
	cause := lineInCause.ReplaceAllStringFunc(bad.Cause, func(match string) string {
		line, _ := strconv.Atoi(match[strings.LastIndexByte(match, ' ')+1:]) // the pattern has matched digits
		return fmt.Sprintf("> of line %d", p.locate(position{line, 1}).line)
	})
	return nil, &xmldoc.Error{Line: at.line, Column: at.column, Cause: cause, Limit: bad.Limit}
}

// locate turns a position in the piece into one in the whole document.
func (p *piece) locate(at position) position {
	starts, start, offset := make([]position, len(p.parts)), origin, len(byteOrderMark)
	for i, part := range p.parts {
		start, offset = start.after(string(p.text[offset:part.offset])), part.offset
		starts[i] = start
	}
	for i, start := range slices.Backward(starts) {
		// The root's tag follows the prolog as it does in the document.
		if i != 1 && !at.before(start) {
			return p.parts[i].from.plus(position{at.line - start.line + 1, at.column})
		}
	}
	return at
}
