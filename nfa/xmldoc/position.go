package xmldoc

import (
	"fmt"

	"example.com/pathcast/nfa/internal/xmlchar"
)

// A position counts lines and characters from 1.
type position struct{ line, column int }

var origin = position{1, 1}

// after returns the position that follows text, if that begins at p.
func (p position) after(text string) position { return p.plus(xmlchar.Position(text)) }

// plus places a line and column of a text that begins at p.
func (p position) plus(line, column int) position {
	if line == 1 {
		return position{p.line, p.column + column - 1}
	}
	return position{p.line + line - 1, column}
}

func (p position) errorf(format string, args ...any) *Error {
	return &Error{Line: p.line, Column: p.column, Cause: fmt.Sprintf(format, args...)}
}

// A part of the source begins at an offset, and was taken from a position in the document.
type part struct {
	offset int
	from   position
}

// locate returns the position in the document of what follows a beginning of the source.
func (s *scanner) locate(before string) position {
	last := part{0, origin}
	for _, part := range s.parts {
		if part.offset <= len(before) {
			last = part
		}
	}
	return last.from.after(before[last.offset:])
}
