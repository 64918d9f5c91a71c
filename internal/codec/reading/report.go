package reading

import (
	"cmp"
	"slices"
	"strings"

	"example.com/pathcast/nfa/xmldoc"
)

// A Failure is a test that failed, or a suite that could not run. Its white space is intact.
type Failure struct {
	Test    string
	Message string
	Detail  string // such as a stack trace
}

// readReport shows the failures among what matched, else the tests that matched, else the totals.
func readReport(root element, matched []xmldoc.Node) Reading {
	var failed, cases []element
	for _, scope := range scopesOf(root, matched) {
		if scope.is("testcase") {
			cases = append(cases, scope)
		}
		for e := range scope.within("testcase", "failure", "error") {
			if e.is("testcase") && faultOf(e).exists() || isSuiteFault(e) {
				failed = append(failed, e)
			}
		}
	}
	switch {
	case len(failed) > 0:
		return readFailures(root, failed)
	case len(cases) > 0:
		return Reading{Title: firstOf(outcomeOf(cases[0]), len(cases), "matches"), Summary: totals(root), Matches: len(cases)}
	}
	name := cmp.Or(line(root.attribute("name")), line(root.child("testsuite").attribute("name")), "Test report")
	return Reading{Title: name + ": " + totals(root), Matches: 1}
}

func faultOf(testcase element) element { return first(testcase.children("failure", "error")) }

func isSuiteFault(e element) bool {
	return e.is("failure", "error") && e.parent().is("testsuite", "testsuites")
}

// scopesOf returns the outermost tests and suites that the matched nodes belong to.
func scopesOf(root element, matched []xmldoc.Node) (scopes []element) {
	if len(matched) == 0 {
		return []element{root}
	}
	nodes := make([]xmldoc.Node, len(matched))
	for i, n := range matched {
		e := element{root.doc, n}
		for e.exists() && !e.is("testcase", "testsuite") && !isSuiteFault(e) {
			e = e.parent()
		}
		nodes[i] = cmp.Or(e, root).node
	}
	slices.Sort(nodes)
	var end xmldoc.Node
	for _, n := range nodes {
		if n >= end {
			scopes, end = append(scopes, element{root.doc, n}), root.doc.End(n)
		}
	}
	return scopes
}

func readFailures(root element, failed []element) Reading {
	r := Reading{Matches: len(failed)}
	for _, e := range failed[:min(len(failed), maxListed)] {
		test, fault := e, faultOf(e)
		if isSuiteFault(e) {
			test, fault = e.parent(), e
		}
		failure := Failure{nameOf(test), verbatim(fault.attribute("message"), maxSummary), verbatim(fault.raw(), maxDetail)}
		if failure.Message == "" {
			firstLine, _, _ := strings.Cut(failure.Detail, "\n")
			failure.Message = cmp.Or(line(firstLine), line(fault.attribute("type")))
		}
		if failure.Detail == failure.Message {
			failure.Detail = ""
		}
		r.Failures = append(r.Failures, failure)
	}
	r.Title = firstOf(r.Failures[0].Test+" failed", len(failed), "failures")
	r.Summary = cmp.Or(r.Failures[0].Message, totals(root))
	return r
}

func nameOf(test element) string {
	class, name := line(test.attribute("classname")), line(test.attribute("name"))
	if name == "" || strings.HasPrefix(name, class) {
		return cmp.Or(name, class, "A test")
	}
	if strings.Contains(class+name, " ") {
		return line(class + ": " + name)
	}
	return line(class + "." + name)
}

func outcomeOf(testcase element) string {
	if testcase.child("skipped").exists() {
		return nameOf(testcase) + " was skipped"
	}
	if seconds := oneLine(testcase.attribute("time"), 20); seconds != "" {
		return nameOf(testcase) + " passed in " + seconds + " s"
	}
	return nameOf(testcase) + " passed"
}

// totals counts the tests that are there: a suite's own counts are often missing or wrong.
func totals(root element) string {
	var passed, failed, skipped int
	for e := range root.within("testcase", "failure", "error") {
		switch {
		case isSuiteFault(e) || faultOf(e).exists():
			failed++
		case e.child("skipped").exists():
			skipped++
		case e.is("testcase"):
			passed++
		}
	}
	var parts []string
	for i, count := range []int{failed, passed, skipped} {
		if count > 0 {
			parts = append(parts, plural(count, "test")+[]string{" failed", " passed", " skipped"}[i])
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no tests listed")
}
