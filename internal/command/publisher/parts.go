package publisher

import (
	"iter"

	"example.com/pathcast/internal/codec/split"
	"example.com/pathcast/internal/codec/split/stream"
	"example.com/pathcast/peer"
)

// Documents makes one of each element of a part, the oldest first.
func Documents(name string, part stream.Part) iter.Seq[peer.Document] {
	return func(yield func(peer.Document) bool) {
		d, elements := peer.Document{Name: name, Mended: part.Doc.Mends()}, split.OldestFirst(part.Elements)
		if source := part.Head.Source(); source != "" {
			d.Meta = map[string]string{"source": source}
		}
		for i, key := range part.Head.Keys(elements) {
			if d.Key, d.Bytes = key, part.Head.Document(elements[i]); !yield(d) {
				return
			}
		}
	}
}
