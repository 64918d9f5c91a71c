package split

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"example.com/pathcast/internal/codec/plaintext"
	"example.com/pathcast/internal/sorting"
	"example.com/pathcast/nfa/xpath"
)

// IsItem reports whether e is an item of RSS or an entry of Atom.
func (e Element) IsItem() bool {
	root, parent := Root(e.Doc), Element{e.Doc, e.Doc.Parent(e.Node)}
	switch root.Name() {
	case "rss":
		return e.Name() == "item" && (parent == root || parent.Name() == "channel")
	case "RDF":
		return e.Name() == "item" && slices.Contains(rdfNamespaces, e.Namespace())
	}
	return root.Name() == "feed" && e.Name() == "entry" && parent == root
}

// ID returns an element's guid or id, if it has one.
func (e Element) ID() string {
	return cmp.Or(FirstValue(e.Own("guid")), FirstValue(e.Own("id")), e.Attribute("about"), e.Attribute("id"))
}

// Link returns the address that an element gives as its own, as it is written.
func (e Element) Link() string {
	for _, link := range e.Own("link") {
		address := link.Value()
		if relation := link.Attribute("rel"); address == "" && (relation == "" || relation == "alternate") {
			address = link.Attribute("href")
		}
		if address != "" {
			return address
		}
	}
	return ""
}

// Title returns the title of an item or a channel, as plain text.
func (e Element) Title() string {
	for _, title := range e.Own("title") {
		return plaintext.OfNode(e.Doc, title.Node)
	}
	return ""
}

// Date returns the text of an item's time of publication, or else of its last change.
func (e Element) Date() string {
	for _, name := range []string{"pubDate", "published", "issued", "date", "updated", "modified"} {
		if text := FirstValue(e.Children(name)); text != "" {
			return text
		}
	}
	return ""
}

// OldestFirst sorts a feed's items by their dates. It leaves other elements, and the items of a
// feed without dates, as they are.
func OldestFirst(elements []Element) []Element {
	times := make([]float64, len(elements))
	for i, e := range elements {
		if !e.IsItem() {
			return elements
		}
		times[i] = xpath.Seconds(e.Date())
	}
	if !slices.ContainsFunc(times, func(t float64) bool { return !math.IsNaN(t) }) {
		return elements
	}
	sorted := make([]Element, len(elements))
	for i, from := range Chronology(times, false) {
		sorted[i] = elements[from]
	}
	return sorted
}

// Chronology returns the indexes of a feed's items, oldest first, given their times, of which any
// may be NaN. Where those leave it open, a feed has its newest first, unless it is known to append.
func Chronology(times []float64, appends bool) []int {
	known := slices.DeleteFunc(slices.Clone(times), math.IsNaN)
	if len(known) > 0 && known[0] != known[len(known)-1] {
		appends = known[0] < known[len(known)-1]
	}
	order := make([]int, len(times))
	for i := range order {
		order[i] = i
	}
	if !appends {
		slices.Reverse(order)
	}
	times, last := slices.Clone(times), math.Inf(-1)
	for _, i := range order {
		if math.IsNaN(times[i]) {
			times[i] = last // so that it stays beside its neighbour
		}
		last = times[i]
	}
	sorting.Stable(order, func(a, b int) int { return cmp.Compare(times[a], times[b]) })
	return order
}

// FirstValue returns the text of the first of some elements, or "".
func FirstValue(elements []Element) string {
	if len(elements) == 0 {
		return ""
	}
	return elements[0].Value()
}

// Value returns all the text in e, without the space around it.
func (e Element) Value() string { return strings.TrimSpace(e.Doc.Value(e.Node)) }

// Attribute returns the value of the attribute with a local name, or "".
func (e Element) Attribute(local string) string {
	for a := range e.Doc.Attributes(e.Node) {
		if e.Doc.LocalName(a) == local {
			return strings.TrimSpace(e.Doc.Value(a))
		}
	}
	return ""
}
