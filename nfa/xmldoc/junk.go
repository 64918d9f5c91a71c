package xmldoc

import (
	"slices"
	"strings"

	"example.com/pathcast/nfa/internal/xmlchar"
)

// maxProlog is how far into a document its root element is looked for.
const maxProlog = 64 << 10

var (
	// The root elements of JUnit's, NUnit's, xUnit's, TestNG's and Visual Studio's reports.
	reportRoots = []string{"testsuites", "testsuite", "test-run", "test-results", "assemblies", "testng-results", "TestRun"}
	// What has one of these in it is no junk: to drop it would lose something.
	valuables = slices.Concat(reportRoots, []string{"rss", "feed", "RDF", "item", "entry", "testcase"})
)

// tagName returns the name in the start tag that text begins with, or "".
func tagName(text string) (qualified, local string) {
	qualified = text[1:skip(text, 1, inName)]
	return qualified, qualified[strings.IndexByte(qualified, ':')+1:]
}

func isMendable(root, text string) bool {
	has := func(part string) bool { return strings.Contains(text, part) }
	switch root {
	case "feed":
		return has("/2005/Atom") || has("purl.org/atom/") || has("<entry")
	case "RDF":
		return has("purl.org/rss/1.0/") || has("netscape.com/rdf/simple/")
	}
	return root == "rss" || slices.Contains(reportRoots, root)
}

// findRoot returns the offset of a feed's or a report's root element, or -1 if text begins some
// other document. It passes over what a server's script or a build tool printed first.
func findRoot(text string) int {
	text = text[:min(len(text), maxProlog)]
	for at := 0; ; {
		next := strings.IndexByte(text[at:], '<')
		if next < 0 {
			return -1
		}
		at += next
		if _, local := tagName(text[at:]); isMendable(local, text[at:]) {
			if isContainer(text[:at]) || holdsValuables(text[:at]) {
				return -1
			}
			return at
		}
		length := junkLength(text[at:])
		if length < 0 {
			return -1
		}
		at += length
	}
}

// junkLength measures the markup that text begins with, or returns -1 if that may enclose the rest.
func junkLength(text string) int {
	through := func(end string) int {
		if at := strings.Index(text, end); at >= 0 {
			return at + len(end)
		}
		return -1
	}
	name, _ := tagName(text)
	tag := through(">")
	switch {
	case strings.HasPrefix(text, "<!--"):
		return through("-->")
	case strings.HasPrefix(text, "<!ENTITY"):
		return tag
	case xmlchar.NameLength(name) == 0 || tag < 0:
		return 1
	case text[tag-2] == '/' || slices.Contains([]string{"br", "hr", "meta"}, strings.ToLower(name)):
		return tag
	}
	length := through("</" + name + ">")
	if length < 0 || strings.Contains(text[1:length], "<"+name+">") || strings.Contains(text[1:length], "<"+name+" ") {
		return -1
	}
	return length
}

// isContainer reports whether what follows is inside an archive, or a string of JSON.
func isContainer(before string) bool {
	start, lastLine := xmlchar.TrimSpace(before), before[strings.LastIndexByte(before, '\n')+1:]
	isJSON := strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[")
	lastLine, _, _ = strings.Cut(lastLine, "<?xml")
	return strings.Contains(strings.TrimLeft(before, "\x00"), "\x00") || isJSON && strings.Contains(lastLine, `"`)
}

func holdsValuables(junk string) bool {
	for {
		at := strings.IndexByte(junk, '<')
		if at < 0 {
			return false
		}
		junk = junk[at:]
		if _, local := tagName(junk); slices.Contains(valuables, local) {
			return true
		} else if strings.HasPrefix(junk, "<!--") {
			_, junk, _ = strings.Cut(junk, "-->")
		} else {
			junk = junk[1:]
		}
	}
}

// withoutLeadingJunk keeps a DOCTYPE, and the numbers of the lines.
func withoutLeadingJunk(text string) (kept string, dropped bool) {
	root := findRoot(text)
	isProlog := func(prolog string) bool { return isWellFormed(prolog + "<a/>") }
	if root <= 0 || strings.Index(text[:root], "<?xml ") <= 0 && isProlog(text[:root]) {
		return text, false
	}
	if doctype := strings.LastIndex(text[:root], "<!DOCTYPE"); doctype >= 0 && isProlog(text[doctype:root]) {
		root = doctype
	}
	return strings.Repeat("\n", strings.Count(text[:root], "\n")) + text[root:], true
}

// dropTrailingJunk reports whether what follows the root element is junk, to be left unread.
func (p *parser) dropTrailingJunk() bool {
	if p.skipSpace(); p.rest() == "" || holdsValuables(p.rest()) || isWellFormed("<a/>"+p.rest()) {
		return false
	}
	p.mend("junk after the root element", p.pos)
	return true
}

func isWellFormed(text string) bool {
	_, err := parse(text, 0)
	return err == nil
}
