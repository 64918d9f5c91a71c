// Package stream selects elements from XML of any length, in bounded memory.
//
// A long document is read in pieces that are documents themselves, and are never
// cut inside an element that the path could select. Each goes through the ordinary
// evaluator, so a long document gives what a short one would.
package stream

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"slices"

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
		paths, plain := query.Paths()
		if !plain {
			yield(nil, fmt.Errorf("a document over %d MiB can only be split by a plain path of element names, such as /rss/channel/item", xmldoc.MaxSize>>20))
			return
		}
		pieces(io.MultiReader(bytes.NewReader(start), r), paths, pieceSize)(yield)
	}
}

func pieces(r io.Reader, paths []xpath.Path, size int) iter.Seq2[*xmldoc.Document, error] {
	selectable := func(names []string) bool {
		return slices.ContainsFunc(paths, func(path xpath.Path) bool { return leadsTo(path, names) })
	}
	return func(yield func(*xmldoc.Document, error) bool) {
		for piece, err := range xmldoc.Pieces(r, size, selectable) {
			if err != nil && (piece.Line > 1 || piece.Column > 1) {
				err = fmt.Errorf("%w (the elements before line %d, column %d were published, and no later one)", err, piece.Line, piece.Column)
			}
			if !yield(piece.Document, err) {
				return
			}
		}
	}
}

// leadsTo reports whether path ends at the last of names, which begin at the root.
func leadsTo(path xpath.Path, names []string) bool {
	taken := make([]bool, len(path)+1) // how many steps the names so far may have used
	taken[0] = true
	for _, name := range names {
		taken[len(path)] = false
		for i, step := range slices.Backward(path) {
			taken[i+1] = taken[i+1] || taken[i] && (step.Name == "*" || step.Name == name)
			taken[i] = taken[i] && step.Descendant
		}
	}
	return taken[len(path)]
}
