// Package stream selects elements from XML of any length, in bounded memory.
//
// It has no parser of its own. It finds where tags begin and end, and cuts a long
// document into pieces that are documents themselves, never inside an element
// that the path could select. For /a/b/c:
//
//	<a><b><c>1</c><c>2</c></b></a>   becomes   <a><b><c>1</c></b></a>
//	                                           <a><b><c>2</c></b></a>
//
// Each piece repeats the prolog, and goes through the ordinary reader and
// evaluator, so a long document is read exactly as a short one is.
package stream

import (
	"bytes"
	"fmt"
	"io"
	"iter"

	"example.com/pathcast/internal/codec/split"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

const pieceSize = 64 << 10

// Elements yields the elements that query selects, and ends at the first error.
// A document within xmldoc.MaxSize is checked in full before its first element.
// A longer one needs a plain path, and is checked as it goes.
func Elements(r io.Reader, query *xpath.Query) iter.Seq2[split.Element, error] {
	return func(yield func(split.Element, error) bool) {
		for doc, err := range documents(r, query) {
			var elements []split.Element
			if err == nil {
				elements, err = split.Select(doc, query)
			}
			if err != nil {
				yield(split.Element{}, err)
				return
			}
			for _, element := range elements {
				if !yield(element, nil) {
					return
				}
			}
		}
	}
}

func documents(r io.Reader, query *xpath.Query) iter.Seq2[*xmldoc.Document, error] {
	return func(yield func(*xmldoc.Document, error) bool) {
		start, err := io.ReadAll(io.LimitReader(r, xmldoc.MaxSize+1))
		if err != nil {
			yield(nil, err)
			return
		}
		if len(start) <= xmldoc.MaxSize {
			yield(xmldoc.Parse(start))
			return
		}
		path, plain := parsePlainPath(query.String())
		if !plain {
			yield(nil, fmt.Errorf("a document over %d MiB can only be split by a plain path of element names, such as /rss/channel/item", xmldoc.MaxSize>>20))
			return
		}
		pieces(io.MultiReader(bytes.NewReader(start), r), path, pieceSize)(yield)
	}
}

func pieces(r io.Reader, path plainPath, size int) iter.Seq2[*xmldoc.Document, error] {
	return func(yield func(*xmldoc.Document, error) bool) {
		c := newCutter(r, path, size)
		for !c.ended {
			from := c.bodyStart
			doc, err := c.next()
			if err != nil && from != origin {
				err = fmt.Errorf("%w (the elements before line %d, column %d were published, and no later one)", err, from.line, from.column)
			}
			if !yield(doc, err) || err != nil {
				return
			}
		}
	}
}
