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

// A Part is a whole document or a piece of a long one.
type Part struct {
	Doc      *xmldoc.Document // lists what has been mended, here or in an earlier part
	Head     split.Head       // as far as it is known
	Elements []split.Element
}

// ErrTooLong says that a document cannot be streamed, for want of a path.
var ErrTooLong = fmt.Errorf("it is over the limit of %d MiB; --each publishes a large file element by element", xmldoc.MaxSize>>20)

// Parts yields the elements that query selects or, if it is nil, a feed's items. It ends at the
// first error. A document within xmldoc.MaxSize is one part, and so is checked in full first.
// A longer one needs a plain path, and is checked as it goes.
func Parts(r io.Reader, query *xpath.Query, m xmldoc.Mender) iter.Seq2[Part, error] {
	return func(yield func(Part, error) bool) {
		if start, err := Start(r); err != nil {
			yield(Part{}, err)
		} else {
			PartsAfter(start, r, query, m)(yield)
		}
	}
}

// Start reads all of a document, or else a byte more than xmldoc.MaxSize.
func Start(r io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(r, xmldoc.MaxSize+1)) }

// PartsAfter is [Parts] for a caller that has had a look at the [Start].
func PartsAfter(start []byte, rest io.Reader, query *xpath.Query, m xmldoc.Mender) iter.Seq2[Part, error] {
	return func(yield func(Part, error) bool) {
		var head split.Head
		for doc, err := range documents(start, rest, query, m) {
			var elements []split.Element
			if err == nil && query == nil {
				elements = split.Items(doc)
			} else if err == nil {
				elements, err = split.Select(doc, query)
			}
			if err != nil {
				yield(Part{}, err)
				return
			}
			if head.Read(doc); !yield(Part{doc, head, elements}, nil) {
				return
			}
		}
	}
}

func documents(start []byte, rest io.Reader, query *xpath.Query, m xmldoc.Mender) iter.Seq2[*xmldoc.Document, error] {
	return func(yield func(*xmldoc.Document, error) bool) {
		if len(start) <= xmldoc.MaxSize {
			yield(m.Parse(start))
			return
		}
		var paths []xpath.Path
		if query != nil {
			var plain bool
			if paths, plain = query.Paths(); !plain {
				yield(nil, fmt.Errorf("a document over %d MiB can only be split by a plain path of element names, such as /rss/channel/item", xmldoc.MaxSize>>20))
				return
			}
		}
		for doc, err := range pieces(io.MultiReader(bytes.NewReader(start), rest), paths, m, pieceSize) {
			if err == nil && query == nil && !slices.Contains(feedRoots, split.Root(doc).Name()) {
				doc, err = nil, ErrTooLong
			}
			if !yield(doc, err) || err != nil {
				return
			}
		}
	}
}

var (
	feedRoots = []string{"rss", "feed", "RDF"}
	// A feed's items, and what it says of itself, are of no use in halves.
	feedParts = []string{"item", "entry", "title", "link", "ttl", "language", "author", "creator", "managingEditor"}
)

func pieces(r io.Reader, paths []xpath.Path, m xmldoc.Mender, size int) iter.Seq2[*xmldoc.Document, error] {
	whole := func(names []string) bool {
		return slices.Contains(feedRoots, names[0]) && slices.Contains(feedParts, names[len(names)-1]) ||
			slices.ContainsFunc(paths, func(path xpath.Path) bool { return leadsTo(path, names) })
	}
	return func(yield func(*xmldoc.Document, error) bool) {
		for piece, err := range m.Pieces(r, size, whole) {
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
