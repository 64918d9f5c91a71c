package inspect

import (
	"strings"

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
	add := func(n xmldoc.Node) {
		if total >= from && len(rows) < rowsAtOnce {
			rows = append(rows, newRow(doc, n))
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

func newRow(doc *xmldoc.Document, n xmldoc.Node) Row {
	row := Row{Node: n, Name: shorten(doc.Name(n), maxName), Step: doc.LocalName(n), Branch: hasChildElements(doc, n)}
	if row.Branch {
		row.Title = titleUnder(doc, n)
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
