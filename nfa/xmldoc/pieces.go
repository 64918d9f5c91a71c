package xmldoc

import (
	"errors"
	"io"
	"iter"
	"strings"
)

// A Piece is a stretch of a longer document, inside the elements that are open around it.
type Piece struct {
	*Document
	Line, Column int // where the stretch begins
}

// Pieces reads a document of any length in bounded memory, as pieces of at least size bytes:
//
//	<a><b><c>1</c><c>2</c></b></a>   becomes   <a><b><c>1</c></b></a>
//	                                           <a><b><c>2</c></b></a>
//
// It never cuts inside an element for which whole is true, given the local names from the root
// down to it. A piece is limited to [MaxSize]. The sequence ends at the first error, whose Piece
// has no Document. An error is of type [*Error] unless it is r's.
func Pieces(r io.Reader, size int, whole func(names []string) bool) iter.Seq2[Piece, error] {
	return pieces(blocks{r: r}, size, whole)
}

func pieces(from blocks, size int, whole func(names []string) bool) iter.Seq2[Piece, error] {
	return func(yield func(Piece, error) bool) {
		c := &cutter{blocks: from, size: max(size, 1), whole: whole, at: origin}
		for !c.done {
			piece := Piece{Line: c.at.line, Column: c.at.column}
			var err error
			if piece.Document, err = c.next(); !yield(piece, err) || err != nil {
				return
			}
		}
	}
}

// A cutter gives the parser a window on the document, and stops it at a tag. The next window
// begins with the prolog and the start tags that were open, so each is read as any document is.
type cutter struct {
	blocks blocks
	size   int
	whole  func(names []string) bool

	head   string // the prolog and the open start tags
	parts  []part // where those came from, and then unread
	unread string
	at     position // of unread
	done   bool
}

// lookAhead is more than the parser ever looks past its position. A mistake that it finds nearer
// than this to a window's end may only be that end.
const lookAhead = 32

// next doubles the window until a piece ends within it.
func (c *cutter) next() (*Document, error) {
	least := max(c.size, len(c.head)) // so that the work keeps in step with the input
	room := max(MaxSize-len(c.head), 0)
	for width := min(2*least, room); ; width = min(2*width, room) {
		if err := c.fill(width); err != nil {
			return nil, err
		}
		last := c.blocks.ended && len(c.unread) <= width
		window := c.head + c.unread[:min(width, len(c.unread))]
		p := &parser{scanner: scanner{input: window, parts: c.parts}, repairs: c.blocks.repairs}
		p.stop = c.stopAfter(p, len(c.head)+least)
		doc, err := p.read()
		switch {
		case err != nil && (last || len(p.outer) > 0 || p.pos < len(window)-lookAhead):
			nameFormat(err, window)
			return nil, err
		case err == nil && len(p.open) > 0:
			c.resumeAfter(p)
			return doc, nil
		case last:
			c.done = true
			return doc, nil
		case width == room:
			return nil, limitAt(c.at, "an element that begins here or soon after")
		}
	}
}

func (c *cutter) fill(width int) error {
	if len(c.unread) >= width || c.blocks.ended {
		return nil
	}
	var text strings.Builder
	text.Grow(width + c.size)
	text.WriteString(c.unread)
	for text.Len() < width && !c.blocks.ended {
		more, err := c.blocks.next(c.size)
		if bad, ok := errors.AsType[*Error](err); ok {
			at := c.at.after(text.String()).plus(bad.Line, bad.Column)
			bad.Line, bad.Column = at.line, at.column
		}
		if err != nil {
			return err
		}
		text.WriteString(more)
	}
	c.unread = text.String()
	return nil
}

// stopAfter returns a parser's stop, for the first place past an offset where a cut may be made.
func (c *cutter) stopAfter(p *parser, offset int) func() bool {
	depth, start := 0, -1 // of the last element found that must stay whole
	return func() bool {
		if p.pos < offset || len(p.outer) > 0 || depth < len(p.open) && p.open[depth].at == start {
			return false
		}
		var names []string
		for i, e := range p.open {
			if names = append(names, e.name[strings.IndexByte(e.name, ':')+1:]); c.whole(names) {
				depth, start = i, e.at
				return false
			}
		}
		return true
	}
}

func (c *cutter) resumeAfter(p *parser) {
	var head strings.Builder
	var parts []part
	head.WriteString(p.input[:p.open[0].at])
	for _, e := range p.open {
		parts = append(parts, part{head.Len(), p.locate(p.input[:e.at])})
		head.WriteString(p.input[e.at:e.end])
	}
	c.unread, c.at = c.unread[p.pos-len(c.head):], p.locate(p.input[:p.pos])
	parts = append(parts, part{head.Len(), c.at})
	c.head, c.parts, c.blocks.repairs = head.String(), parts, p.repairs
}

func limitAt(at position, what string) *Error {
	err := at.errorf("%s is over the limit of %d MiB", what, MaxSize>>20)
	err.Limit = true
	return err
}
