package split

import (
	"slices"

	"example.com/pathcast/nfa/xmldoc"
)

var (
	atomNamespaces = []string{"http://www.w3.org/2005/Atom", "http://purl.org/atom/ns#"}
	rdfNamespaces  = []string{"http://purl.org/rss/1.0/", "http://my.netscape.com/rdf/simple/0.9/"}
)

// A Feed is an RSS or Atom document.
type Feed struct {
	Channel Element // holds the feed's own title and link
	Items   []Element
}

// AsFeed reports whether doc is RSS 0.9 to 2.0 or Atom. A feed may have no items.
func AsFeed(doc *xmldoc.Document) (feed Feed, ok bool) {
	top := Element{Doc: doc}
	for _, rss := range top.Children("rss") {
		for _, channel := range rss.Children("channel") {
			feed, ok = Feed{channel, append(feed.Items, channel.Own("item")...)}, true
		}
		// Some feeds close their channel first, as RSS 1.0 does.
		feed.Items = append(feed.Items, rss.Own("item")...)
	}
	for _, rdf := range top.Children("RDF") {
		for _, channel := range rdf.Children("channel") {
			if slices.Contains(rdfNamespaces, channel.Namespace()) {
				return Feed{channel, rdf.Children("item")}, true
			}
		}
	}
	for _, atom := range top.Children("feed") {
		entries := atom.Own("entry")
		if len(entries) > 0 || slices.Contains(atomNamespaces, atom.Namespace()) {
			return Feed{atom, entries}, true
		}
	}
	return feed, ok
}

// Items returns a feed's items, also from a piece that lacks the channel.
func Items(doc *xmldoc.Document) []Element {
	if feed, ok := AsFeed(doc); ok {
		return feed.Items
	}
	return slices.DeleteFunc(Root(doc).Children("item"), func(e Element) bool { return !e.IsItem() })
}

// Own is like Children, but leaves out those of extensions, which have other namespaces.
func (e Element) Own(local string) []Element {
	return slices.DeleteFunc(e.Children(local), func(child Element) bool { return child.Namespace() != e.Namespace() })
}
