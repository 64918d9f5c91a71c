package inspect

import (
	"strings"

	"example.com/pathcast/internal/codec/reading"
	"example.com/pathcast/nfa/xmldoc"
)

const (
	rowsAtOnce  = 100
	maxRowValue = 300 // bytes
)

// A Row is an element or an attribute, as the query builder's tree shows it.
type Row struct {
	Node    xmldoc.Node
	Name    string // as written, with an @ before an attribute's
	Step    string // the XPath step that leads to it, and needs no binding
	Value   string // normalised; empty for an element with elements in it
	Title   string // what tells an element with elements in it from its like
	Clipped bool   // Value is only the beginning
	Padded  bool   // normalising changed the value, so equality must normalise too
	Branch  bool   // there are rows under it
}

// Rows returns a page of the rows directly under parent, and their total number.
func Rows(doc *xmldoc.Document, parent xmldoc.Node, from int) (rows []Row, total int) {
	names := namesakesUnder(doc, parent)
	add := func(n xmldoc.Node) {
		if total >= from && len(rows) < rowsAtOnce {
			rows = append(rows, newRow(doc, names, n))
		}
		total++
	}
	for n := range doc.Attributes(parent) {
		add(n)
	}
	for n := range doc.Children(parent) {
		if doc.Kind(n) == xmldoc.ElementNode {
			add(n)
		}
	}
	return rows, total
}

func newRow(doc *xmldoc.Document, names namesakes, n xmldoc.Node) Row {
	row := Row{Node: n, Name: shorten(doc.Name(n), maxName), Step: names.step(n), Branch: hasChildElements(doc, n)}
	if row.Branch {
		row.Title = reading.Caption(doc, n)
	} else {
		row.Value, row.Clipped = excerpt(doc.Value(n), maxRowValue)
		row.Padded = row.Value != doc.Value(n)
	}
	for range doc.Attributes(n) {
		row.Branch = true
		break
	}
	if doc.Kind(n) == xmldoc.AttributeNode {
		row.Name = "@" + row.Name
		row.Step = attributeStep(doc, n)
	}
	return row
}

// Unlike an element's, an attribute's bare name does not match in every namespace.
func attributeStep(doc *xmldoc.Document, n xmldoc.Node) string {
	if doc.Namespace(n) == "" || strings.HasPrefix(doc.Name(n), "xml:") {
		return "@" + doc.Name(n)
	}
	return "@*[local-name() = '" + doc.LocalName(n) + "']"
}

// The prefixes that need no binding, of the modules that feeds mix with their own elements.
var feedModules = map[string]string{
	"http://www.w3.org/2005/Atom":                "atom",
	"http://purl.org/dc/elements/1.1/":           "dc",
	"http://purl.org/rss/1.0/modules/content/":   "content",
	"http://search.yahoo.com/mrss/":              "media",
	"http://www.itunes.com/dtds/podcast-1.0.dtd": "itunes",
}

// namesakes knows which local names stand in several namespaces under elements like one parent.
type namesakes struct {
	doc       *xmldoc.Document
	parent    xmldoc.Node
	ambiguous map[string]bool
}

func namesakesUnder(doc *xmldoc.Document, parent xmldoc.Node) namesakes {
	// The next item may have a media:title, though none in the sample does.
	inFeed := doc.LocalName(parent) == "entry" || doc.LocalName(parent) == "item" && doc.LocalName(doc.Parent(parent)) == "channel"
	ambiguous, namespaces := map[string]bool{"title": inFeed, "description": inFeed}, map[string]string{}
	for n := xmldoc.Node(1); n < doc.End(0); n++ {
		if doc.Kind(n) != xmldoc.ElementNode || doc.LocalName(doc.Parent(n)) != doc.LocalName(parent) {
			continue
		}
		if first, seen := namespaces[doc.LocalName(n)]; !seen {
			namespaces[doc.LocalName(n)] = doc.Namespace(n)
		} else if first != doc.Namespace(n) {
			ambiguous[doc.LocalName(n)] = true
		}
	}
	return namesakes{doc, parent, ambiguous}
}

// step names an element's namespace only where it must: a bare name matches in all of them,
// which suits formats whose namespace changes with their version.
func (s namesakes) step(n xmldoc.Node) string {
	name, namespace := s.doc.LocalName(n), s.doc.Namespace(n)
	prefix, isModule := feedModules[namespace]
	switch {
	case isModule && (s.ambiguous[name] || s.parent != 0 && namespace != s.doc.Namespace(s.parent)):
		return prefix + ":" + name
	case !s.ambiguous[name]:
		return name
	case strings.Contains(namespace, "'"):
		return name + `[namespace-uri() = "` + namespace + `"]`
	}
	return name + "[namespace-uri() = '" + namespace + "']"
}
