package split

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"example.com/pathcast/nfa/xmldoc"
)

// A Head is what a feed says of itself, and so of each of its items.
type Head struct {
	Title string
	Site  string // the address that relative links start from
	TTL   string // minutes
	// Conceal, if set, may put another address in the place of an xml:base.
	Conceal func(base string) string

	language string
	authors  []Element
}

// Read takes what is still unknown from a feed, or from a piece of a long one.
func (h *Head) Read(doc *xmldoc.Document) {
	feed, ok := AsFeed(doc)
	if !ok {
		return
	}
	channel := feed.Channel
	h.Title, h.Site = cmp.Or(h.Title, channel.Title()), cmp.Or(h.Site, channel.Link())
	h.TTL = cmp.Or(h.TTL, FirstValue(channel.Own("ttl")))
	h.language = cmp.Or(h.language, FirstValue(channel.Children("language")))
	for _, name := range []string{"author", "creator", "managingEditor"} {
		if len(h.authors) == 0 {
			h.authors = slices.DeleteFunc(channel.Children(name), func(e Element) bool { return e.Value() == "" })
		}
	}
}

// Document is like [Element.Document], but an item also gets the feed's author and language
// unless it has its own, and whole addresses in place of relative ones.
func (h *Head) Document(e Element) []byte {
	if !e.IsItem() {
		return e.Document()
	}
	w := writer{doc: e.Doc, values: h.addresses(e)}
	return w.within(e, func() {
		if h.language != "" && e.Doc.LocalName(e.Doc.Parent(e.Node)) == "channel" {
			w.leaf("language", "", h.language)
		}
		w.startTag(e.Node, "")
		if h.language != "" && e.Attribute("lang") == "" {
			w.attribute("xml:lang", cmp.Or(FirstValue(e.Children("language")), h.language))
		}
		w.put(">")
		for child := range e.Doc.Children(e.Node) {
			w.node(child)
		}
		if !hasAuthor(e) {
			h.writeAuthors(&w)
		}
		w.endTag(e.Node)
	})
}

func hasAuthor(item Element) bool {
	return len(item.Children("author"))+len(item.Children("creator")) > 0 || slices.ContainsFunc(item.Own("source"), hasAuthor)
}

func (h *Head) writeAuthors(w *writer) {
	for _, author := range h.authors {
		switch {
		case Root(author.Doc).Name() == "feed": // an entry's siblings have its prefixes
			w.copy(author)
		case author.Name() == "managingEditor":
			w.leaf("author", "", author.Value())
		default:
			w.leaf(author.Doc.Name(author.Node), author.Namespace(), author.Value())
		}
	}
}

// addresses returns the values that change, by their nodes.
func (h *Head) addresses(item Element) map[xmldoc.Node]string {
	doc, values := item.Doc, map[xmldoc.Node]string{}
	conceal := func(n xmldoc.Node) {
		if h.Conceal != nil && doc.Name(n) == "xml:base" {
			values[n] = h.Conceal(doc.Value(n))
		}
	}
	for outer := doc.Parent(item.Node); outer > 0; outer = doc.Parent(outer) {
		for a := range doc.Attributes(outer) {
			conceal(a)
		}
	}
	for n := item.Node; n < doc.End(item.Node); n++ {
		if conceal(n); !isAddress(doc, n) {
			continue
		}
		written := strings.TrimSpace(doc.Value(n))
		if whole := Resolve(Element{doc, doc.Parent(n)}, written, h.Site, h.Conceal); whole != written {
			values[n] = whole
		}
	}
	return values
}

func isAddress(doc *xmldoc.Document, n xmldoc.Node) bool {
	parent := doc.Parent(n)
	switch name := doc.LocalName(parent); doc.Kind(n) {
	case xmldoc.AttributeNode:
		return slices.Contains([]string{"href", "url", "src"}, doc.Name(n))
	case xmldoc.TextNode:
		value := doc.Value(n)
		isCount := strings.Trim(value, "0123456789 \n\t") == ""
		return (name == "link" || name == "comments" && !isCount) && value == doc.Value(parent)
	}
	return false
}

// Resolve makes a whole address of one that stands in e, by xml:base and then by site. What is
// whole already, or cannot be made so, is returned as it is. Conceal may be nil.
func Resolve(e Element, address, site string, conceal func(string) string) string {
	if u, err := url.Parse(address); address == "" || err != nil || u.IsAbs() {
		return address
	}
	steps := []string{address} // innermost first
	for n := e.Node; n > 0; n = e.Doc.Parent(n) {
		for a := range e.Doc.Attributes(n) {
			if e.Doc.Name(a) != "xml:base" {
				continue
			}
			if steps = append(steps, e.Doc.Value(a)); conceal != nil {
				steps[len(steps)-1] = conceal(e.Doc.Value(a))
			}
		}
	}
	whole := &url.URL{}
	for _, step := range slices.Backward(append(steps, site)) {
		if next, err := whole.Parse(strings.TrimSpace(step)); err == nil {
			whole = next
		}
	}
	if !whole.IsAbs() || whole.Host == "" {
		return address
	}
	return whole.String()
}
