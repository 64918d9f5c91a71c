package watch

import (
	"net/mail"
	"strings"
	"time"

	"example.com/pathcast/internal/codec/split"
	"example.com/pathcast/internal/command/watch/internal/novelty"
	"example.com/pathcast/nfa/xmldoc"
)

// The first release remembered an item by a hash of its guid, else its link, else its
// content, and each update by one of that and its time. Marks cannot be made from those,
// so they are asked until the item has been seen again.

func (p *poll) seenByFirstRelease(path string, item split.Element) (seen bool, err error) {
	parts := []string{p.source.scope, path, "content " + oldContent(item)}
	if id := item.ID(); id != "" {
		parts[2] = "id " + id
	} else if link := item.Link(); link != "" {
		parts[2] = "link " + link
	}
	if updated := oldUpdateTime(item); updated != "" {
		parts = append(parts, updated)
	}
	err = p.source.store.load("item/"+digest(parts...), &seen)
	return seen, err
}

// supersededRecords returns the identities for which marks have taken over. A guid
// that all items share must not hide the later ones, as it did in that release.
func (s *survey) supersededRecords() map[novelty.Mark]bool {
	superseded := map[novelty.Mark]bool{}
	if s.source.state.Inherited {
		for _, m := range s.remembered {
			superseded[oldIdentity(m.Mark)] = true
		}
	}
	return superseded
}

func oldIdentity(m novelty.Mark) novelty.Mark {
	switch {
	case m.ID != 0:
		return novelty.Mark{ID: m.ID, Updated: m.Updated}
	case m.Link != 0:
		return novelty.Mark{Link: m.Link, Updated: m.Updated}
	}
	return novelty.Mark{Content: m.Content, Updated: m.Updated}
}

// oldContent lists the names, attributes and words of an item, however it is indented.
func oldContent(item split.Element) string {
	var words []string
	for n := item.Node; n < item.Doc.End(item.Node); n++ {
		switch item.Doc.Kind(n) {
		case xmldoc.ElementNode:
			words = append(words, "<"+item.Doc.LocalName(n))
		case xmldoc.AttributeNode:
			words = append(words, "@"+item.Doc.LocalName(n), item.Doc.Value(n))
		case xmldoc.TextNode:
			words = append(words, strings.Fields(item.Doc.Value(n))...)
		}
	}
	return strings.Join(words, " ")
}

func oldUpdateTime(item split.Element) string {
	text := novelty.UpdateTime(item)
	instant, err := time.Parse(time.RFC3339, text)
	if err != nil {
		instant, err = mail.ParseDate(text)
	}
	if err != nil {
		return text
	}
	return instant.UTC().Format(time.RFC3339Nano)
}
