package reading

import (
	"cmp"
	"slices"
	"strings"

	"example.com/pathcast/nfa/xmldoc"
)

const (
	atomNamespace    = "http://www.w3.org/2005/Atom"
	contentNamespace = "http://purl.org/rss/1.0/modules/content/"
	dcNamespace      = "http://purl.org/dc/elements/1.1/"
	itunesNamespace  = "http://www.itunes.com/dtds/podcast-1.0.dtd"
	mediaNamespace   = "http://search.yahoo.com/mrss/"
	rss1Namespace    = "http://purl.org/rss/1.0/"
	rss09Namespace   = "http://my.netscape.com/rdf/simple/0.9/"

	// maxStandIn is how much of its text heads an item that has no title.
	maxStandIn = 100
)

// A feed is RSS or Atom, whole or split down to an item, and so perhaps without its channel.
type feed struct {
	channel element
	items   []element
}

func asFeed(root element) (f feed, ok bool) {
	switch root.name() {
	case "rss", "RDF":
		f.channel = root.child("channel")
		f.items = slices.AppendSeq(slices.Collect(f.channel.children("item")), root.children("item"))
		namespace := cmp.Or(f.channel, root.child("item")).namespace()
		return f, root.is("rss") || namespace == rss1Namespace || namespace == rss09Namespace
	case "feed":
		f = feed{root, slices.Collect(root.children("entry"))}
		return f, len(f.items) > 0 || root.namespace() == atomNamespace
	case "entry":
		return feed{items: []element{root}}, root.namespace() == atomNamespace
	}
	return f, false
}

func (f feed) read(matched []xmldoc.Node) Reading {
	items := f.items
	if len(items) > 1 {
		items = slices.DeleteFunc(slices.Clone(items), func(item element) bool { return !item.holdsAny(matched) })
	}
	home := f.home()
	if len(items) == 0 {
		return f.overview(home)
	}
	r := readItem(items[0], home, matched)
	r.Title = firstOf(cmp.Or(r.Title, f.title(), "Untitled item"), len(items), "matches")
	r.Matches, r.Others = len(items), listItems(items[1:], home)
	return r
}

// overview reads a feed of which no item stands out.
func (f feed) overview(home string) Reading {
	r := Reading{Title: cmp.Or(f.title(), "Untitled feed"), Matches: 1, Others: listItems(f.items, home)}
	r.Link = cmp.Or(pageOf(f.channel, home), home)
	r.Summary = cmp.Or(f.channel.own("description"), f.channel.own("subtitle")).prose(maxSummary)
	if len(f.items) > 0 {
		r.Title += " (" + plural(len(f.items), "item") + ")"
		r.Summary = cmp.Or(r.Summary, r.Others[0].Title)
	}
	return r
}

func (f feed) title() string { return f.channel.own("title").line() }

// home is the best guess at the address that the feed's relative links start from.
func (f feed) home() string {
	self, page := linkByRelation(f.channel, "self", ""), pageOf(f.channel, "")
	if f.channel.is("feed") {
		return cmp.Or(self, page)
	}
	return cmp.Or(page, self)
}

func listItems(items []element, home string) (list []Item) {
	for _, item := range items[:min(len(items), maxListed)] {
		r := readItem(item, home, nil)
		list = append(list, Item{cmp.Or(r.Title, "Untitled item"), r.Link})
	}
	return list
}

func readItem(item element, home string, matched []xmldoc.Node) Reading {
	var r Reading
	title := cmp.Or(item.own("title"), item.childIn(dcNamespace, "title"), media(item, "title")).line()
	a, isAlert := alertOfItem(item)
	if isAlert {
		r = a.read(matched)
	}
	if r.Summary == "" {
		r.Summary = summaryOf(item, a)
	}
	r.Link = cmp.Or(pageOf(item, home), r.Link, permalinkOf(item), attachmentOf(item, home))
	switch {
	case !isAlert:
		r.Title = cmp.Or(title, clip(line(r.Summary), maxStandIn))
	case title != "":
		r.Title = a.label(title)
	}
	return r
}

// summaryOf passes over what holds the item's alert, whose fields are no prose.
func summaryOf(item element, a alert) string {
	for _, e := range []element{
		item.own("description"), item.own("summary"), item.childIn(contentNamespace, "encoded"), item.own("content"),
		media(item, "description"), item.childIn(itunesNamespace, "summary"), item.childIn(dcNamespace, "description"),
		item.childIn(atomNamespace, "summary"),
	} {
		if !e.exists() || a.exists() && e.holdsAny([]xmldoc.Node{a.node}) {
			continue
		}
		if text := e.prose(maxSummary); text != "" {
			return text
		}
	}
	return ""
}

func media(item element, name string) element {
	return cmp.Or(item.childIn(mediaNamespace, name), item.child("group").childIn(mediaNamespace, name))
}

// pageOf returns the link that an item or a channel gives as its own.
func pageOf(e element, home string) string {
	link := e.own("link")
	return cmp.Or(link.link(link.value(), home), linkByRelation(e, "alternate", home))
}

// linkByRelation chooses among Atom's links, and prefers a web page to other media.
func linkByRelation(e element, relation, home string) (found string) {
	for link := range e.children("link") {
		if cmp.Or(link.attribute("rel"), "alternate") != relation {
			continue
		}
		address, kind := link.link(link.attribute("href"), home), link.attribute("type")
		if address != "" && (kind == "" || strings.Contains(kind, "html")) {
			return address
		}
		found = cmp.Or(found, address)
	}
	return found
}

func permalinkOf(item element) string {
	guid := item.own("guid")
	if strings.EqualFold(guid.attribute("isPermaLink"), "false") {
		return ""
	}
	return wholeLink(idOf(item))
}

func idOf(item element) string {
	return cmp.Or(item.own("id").value(), item.own("guid").value(), item.attribute("rdf:about"))
}

func attachmentOf(item element, home string) string {
	enclosure := item.child("enclosure")
	return cmp.Or(enclosure.link(enclosure.attribute("url"), home), linkByRelation(item, "enclosure", home))
}
