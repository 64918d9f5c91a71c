package stream

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/pathcast/nfa/xmldoc"
)

// A cutter reads a document's tokens and makes pieces of them.
type cutter struct {
	path   plainPath
	size   int // the least that a piece takes from the document
	text   *decoder
	unread string
	at     position // of unread
	ended  bool

	prolog   string // all before the root element, once that has begun
	rooted   bool
	open     []ancestor // the open elements, down to the first that may be selected
	selected int        // how many more are open: that one and those inside it

	head      piece // the prolog and the start tags that the body lies in
	body      []byte
	bodyStart position
}

type ancestor struct {
	tag    string
	at     position
	places places
}

func newCutter(r io.Reader, path plainPath, size int) *cutter {
	return &cutter{path: path, size: size, text: newDecoder(r), at: origin, bodyStart: origin}
}

// next returns the next piece, and sets ended with the last.
func (c *cutter) next() (*xmldoc.Document, error) {
	for {
		kind, length := token(c.unread)
		if length == 0 {
			if err := c.fill(); errors.Is(err, io.EOF) {
				c.ended = true
				c.body = append(c.body, c.unread...)
				return c.parse(nil)
			} else if err != nil {
				return nil, err
			}
			continue
		}
		// The second bound keeps the work in step with the input when the head is long.
		if c.unread[0] == '<' && c.selected == 0 && len(c.open) > 0 && len(c.body) >= max(c.size, len(c.head.text)) {
			return c.cut()
		}
		c.take(kind, c.unread[:length])
		if len(c.open)+c.selected > xmldoc.MaxDepth {
			c.ended = true
			return c.parse(nil) // which refuses it
		}
	}
}

// fill at least doubles unread, so that a long token is not searched many times.
func (c *cutter) fill() error {
	if len(c.head.text)+len(c.body)+len(c.unread) > xmldoc.MaxSize {
		return c.tooLong()
	}
	more, err := c.text.read(max(len(c.unread), 1))
	c.unread += more
	if bad, ok := errors.AsType[*xmldoc.Error](err); ok {
		at := c.at.after(c.unread).plus(position{bad.Line, bad.Column})
		return &xmldoc.Error{Line: at.line, Column: at.column, Cause: bad.Cause}
	}
	if more != "" && errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// tooLong tells an element that is too long from a mistake that hides its end.
func (c *cutter) tooLong() error {
	c.body = append(c.body, c.unread...)
	room := max(xmldoc.MaxSize-len(c.head.text)-pieceSize, 0)
	c.body = []byte(strings.ToValidUTF8(string(c.body[:min(room, len(c.body))]), ""))
	_, err := c.parse(nil)
	end := c.bodyStart.after(string(c.body[:max(len(c.body)-pieceSize, 0)]))
	if bad, ok := errors.AsType[*xmldoc.Error](err); ok && !bad.Limit && (position{bad.Line, bad.Column}).before(end) {
		return err
	}
	return &xmldoc.Error{
		Line: c.bodyStart.line, Column: c.bodyStart.column, Limit: true,
		Cause: fmt.Sprintf("an element that begins here or soon after is over the limit of %d MiB", xmldoc.MaxSize>>20),
	}
}

func (c *cutter) take(kind tokenKind, text string) {
	switch {
	case kind == other:
	case c.selected > 0 && kind == startTag:
		c.selected++
	case c.selected > 0 && kind == endTag:
		c.selected--
	case kind == endTag && len(c.open) > 0:
		c.open = c.open[:len(c.open)-1]
	case kind == startTag:
		c.enter(text)
	}
	c.body = append(c.body, text...)
	c.at = c.at.after(text)
	c.unread = c.unread[len(text):]
}

func (c *cutter) enter(tag string) {
	parent := c.path.start
	switch {
	case len(c.open) > 0:
		parent = c.open[len(c.open)-1].places
	case c.rooted: // a second root: keep it in one piece with the first's end, for the reader to refuse
		c.selected++
		return
	default:
		c.prolog, c.rooted = string(c.body), true
	}
	name := tagName(tag)
	places := c.path.enter(parent, name[strings.IndexByte(name, ':')+1:])
	if places&c.path.ends != 0 {
		c.selected++
	} else {
		c.open = append(c.open, ancestor{tag: strings.Clone(tag), at: c.at, places: places})
	}
}

// cut closes the open elements in this piece, and opens them again in the next.
func (c *cutter) cut() (*xmldoc.Document, error) {
	doc, err := c.parse(c.open)
	c.head = piece{}
	c.head.add(c.prolog, origin)
	for _, a := range c.open {
		c.head.add(a.tag, a.at)
	}
	c.body, c.bodyStart = c.body[:0], c.at
	return doc, err
}

func (c *cutter) parse(unclosed []ancestor) (*xmldoc.Document, error) {
	p := c.head
	p.add(string(c.body), c.bodyStart)
	for _, a := range slices.Backward(unclosed) {
		p.text = append(p.text, "</"+tagName(a.tag)+">"...)
	}
	return p.parse()
}
