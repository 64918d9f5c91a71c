package inspect

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf16"

	"example.com/pathcast/internal/codec/reading"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

const (
	maxExamples = 5
	maxExample  = 160 // bytes
)

// A Remark is about a part of a query. Start and End count UTF-16 code units,
// as a browser's text field does.
type Remark struct {
	Message    string
	Start, End int
}

// A Preview is what there is to say about a query while it is being written.
type Preview struct {
	Problem  *Remark // why it is refused; nothing else is then set
	Warnings []Remark
	Constant bool // it looks at nothing

	// These need a sample.
	Matched  bool
	Count    int      // of the selected nodes
	Examples []string // the first few of them
	DeadEnd  *Remark  // the first step at which nothing matches
}

// Try checks a query and, unless sample is nil, runs it.
func Try(text string, namespaces map[string]string, sample *xmldoc.Document) (p Preview) {
	query, err := xpath.Compile(text, namespaces)
	if err != nil {
		fault := &xpath.Error{}
		errors.As(err, &fault)
		p.Problem = remark(text, err.Error(), fault.Line, fault.Column, fault.Length)
		return p
	}
	p.Constant = query.Constant()
	for _, w := range query.Warnings(sample) {
		p.Warnings = append(p.Warnings, *remark(text, w.Cause, w.Line, w.Column, w.Length))
	}
	if sample == nil {
		return p
	}
	if p.Matched, err = query.Match(sample); err != nil {
		p.Warnings = append(p.Warnings, Remark{Message: err.Error()})
		return p
	}
	if w, found := query.DeadEnd(sample); found {
		p.DeadEnd = remark(text, w.Cause, w.Line, w.Column, w.Length)
	}
	nodes := Selected(sample, []*xpath.Query{query})
	p.Count = len(nodes)
	for _, n := range nodes[:min(len(nodes), maxExamples)] {
		p.Examples = append(p.Examples, describe(sample, n))
	}
	return p
}

// Selected returns the nodes that any of the queries selects, in document order.
// A query that is past its budget, or whose value is no node-set, adds none.
func Selected(doc *xmldoc.Document, queries []*xpath.Query) []xmldoc.Node {
	var all []xmldoc.Node
	for _, query := range queries {
		if nodes, err := query.Select(doc); err == nil {
			all = append(all, nodes...)
			slices.Sort(all)
			all = slices.Compact(all)
		}
	}
	return all
}

// remark converts a place in lines and characters.
func remark(text, message string, line, column, length int) *Remark {
	runes := []rune(text)
	start := 0
	for ; line > 1 && start < len(runes); start++ {
		if runes[start] == '\n' {
			line--
		}
	}
	start = min(start+max(column-1, 0), len(runes))
	end := min(start+length, len(runes))
	return &Remark{Message: message, Start: len(utf16.Encode(runes[:start])), End: len(utf16.Encode(runes[:end]))}
}

// describe returns a line about one node that a query selected.
func describe(doc *xmldoc.Document, n xmldoc.Node) string {
	text := shorten(doc.Value(n), maxExample)
	switch doc.Kind(n) {
	case xmldoc.DocumentNode:
		return "the whole document"
	case xmldoc.TextNode, xmldoc.CommentNode:
		return text
	case xmldoc.AttributeNode:
		return "@" + shorten(doc.Name(n), maxName) + ": " + text
	}
	if title := reading.Caption(doc, n); title != "" {
		text = title
	}
	return strings.TrimSuffix(shorten(doc.Name(n), maxName)+": "+text, ": ")
}
