// Package reading says what a person would read of a document: a title, a summary and a link, as
// plain text of bounded length. It knows CAP alerts, RSS and Atom feeds and JUnit reports, and
// makes a fair guess at the rest. It is pure, so every peer reads a document alike.
package reading

import (
	"slices"
	"strconv"

	"example.com/pathcast/nfa/xmldoc"
)

//go:generate go run github.com/tinylib/msgp -io=false -tests=false -file . -o reading_gen.go
//msgp:ignore Facts

// Lengths are in bytes. Text that is cut ends in "…", which comes on top; a link is never cut.
const (
	maxTitle   = 300
	maxSummary = 2000
	maxDetail  = 4000
	maxLink    = 2048
	maxListed  = 20 // failures, or further items
)

// A Reading is safe to print on a terminal: it has no control characters but line feeds and tabs,
// and a title has none at all. It is stored in the inbox, so its fields may be added to, and not renamed.
type Reading struct {
	Title   string // never empty
	Summary string
	Link    string // a whole http or https address, or empty

	// Matches counts the items, tests or other things that matched. The fields above are about
	// the first, and the title says so if there are several.
	Matches  int
	Others   []Item    // the next few items of a feed
	Notice   *Notice   // of an alert
	Failures []Failure // the first few of a report
}

// An Item is a feed's item in brief.
type Item struct{ Title, Link string }

// Of reads a document. Matched are the nodes that the reader's queries selected, if any, in any
// order: they choose the item of a feed, the language of an alert and the tests of a report.
func Of(doc *xmldoc.Document, matched []xmldoc.Node) Reading {
	matched = slices.Compact(slices.Sorted(slices.Values(matched)))
	root := rootOf(doc)
	var r Reading
	if f, ok := asFeed(root); ok {
		r = f.read(matched)
	} else if a, ok := soleAlert(root); ok {
		r = a.read(matched)
	} else if root.is("testsuites", "testsuite") {
		r = readReport(root, matched)
	} else {
		r = readAny(root, matched)
	}
	if r.Title == "" {
		r.Title = line(root.name())
	}
	return r
}

// firstOf adds to a title that it is one of several.
func firstOf(title string, count int, things string) string {
	if count < 2 {
		return title
	}
	return title + " (1 of " + strconv.Itoa(count) + " " + things + ")"
}

func plural(count int, thing string) string {
	if count != 1 {
		thing += "s"
	}
	return strconv.Itoa(count) + " " + thing
}
