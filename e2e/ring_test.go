package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/shareddata"
)

// A formTab uses the page as a person does.
type formTab struct{ *browsertest.Tab }

func openForm(browser *browsertest.Browser, link string) formTab {
	tab := browser.Open(link)
	tab.Find("status", "Network").WaitText("Connected")
	return formTab{tab}
}

func (tab formTab) submit(query string) {
	tab.Find("textbox", "XPath").Fill(query)
	tab.Find("button", "Subscribe").Click()
}

func (tab formTab) subscribe(query string) {
	tab.submit(query)
	tab.Find("list", "Subscriptions").WaitItem(query, "Active")
}

func (tab formTab) published() *browsertest.Element { return tab.Find("list", "Published") }

func (tab formTab) notifications() *browsertest.Element { return tab.Find("list", "Notifications") }

// corpusMatches returns, for each document's path, the queries that match it.
func corpusMatches(t *testing.T) map[string][]string {
	t.Helper()
	queries := shareddata.Lines(t, "corpus", "queries.txt")
	matches := map[string][]string{}
	for _, answer := range shareddata.Answers(t, "expected.jsonl") {
		file := shareddata.Path(t, "corpus", answer.Document)
		matches[file] = nil
		for _, line := range answer.Matched {
			matches[file] = append(matches[file], queries[line-1])
		}
	}
	return matches
}

func scratchFile(t *testing.T, name, content string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

// wantNotified waits for an item for each name, and demands that there is no other.
func wantNotified(t *testing.T, tab formTab, query string, names ...string) {
	t.Helper()
	list := tab.notifications()
	for _, name := range names {
		list.WaitItem(name, query)
	}
	if items := list.Items(); len(items) != len(names) {
		t.Errorf("the notifications are %.200q, want only %q", items, names)
	}
}

func TestThreeTabs(t *testing.T) {
	t.Parallel()
	query := shareddata.Lines(t, "corpus", "written.txt")[0]
	var alerts, severe []string
	for file, matched := range corpusMatches(t) {
		if filepath.Base(filepath.Dir(file)) != "cap" {
			continue
		}
		alerts = append(alerts, file)
		if slices.Contains(matched, query) {
			severe = append(severe, filepath.Base(file))
		}
	}
	if len(severe) == 0 || len(severe) == len(alerts) {
		t.Fatalf("%d of %d alerts match, which tests nothing", len(severe), len(alerts))
	}
	slices.Sort(alerts)

	server, browser := browsertest.Serve(t), browsertest.Launch(t)
	subscriber, publisher, bystander := openForm(browser, server.URL), openForm(browser, server.URL), openForm(browser, server.URL)

	subscriber.subscribe(query)
	publisher.Drop(alerts...)
	// A publisher's documents arrive in order, so nothing can follow this one.
	const last = "<alert><status>Actual</status><info><severity>Extreme</severity></info></alert>"
	publisher.published().WaitItem(filepath.Base(alerts[len(alerts)-1]))
	publisher.Drop(scratchFile(t, "last.xml", last))
	wantNotified(t, subscriber, query, append(severe, "last.xml")...)
	wantNotified(t, publisher, query)
	wantNotified(t, bystander, query)
	for _, tab := range []formTab{subscriber, publisher, bystander} {
		if errors := tab.ConsoleErrors(); len(errors) > 0 {
			t.Errorf("the console has %q", errors)
		}
	}

	t.Log("the server stops")
	server.Kill()
	const cheap = "//item[price < 10]"
	bystander.subscribe(cheap)
	subscriber.Find("button", "Publish XML files").SetFiles(
		scratchFile(t, "dear.xml", "<item><price>12</price></item>"),
		scratchFile(t, "cheap.xml", "<item><price>9</price></item>"))
	wantNotified(t, bystander, cheap, "cheap.xml")
	wantNotified(t, publisher, cheap)
}

func TestBadInputIsRefusedWhereItIsEntered(t *testing.T) {
	t.Parallel()
	server, browser := browsertest.Serve(t), browsertest.Launch(t)
	subscriber, publisher := openForm(browser, server.URL), openForm(browser, server.URL)

	subscriber.submit("/note/nosuch:to")
	subscriber.WaitFor(`/line 1, column 7.*nosuch/is.test(document.body.innerText)`)
	if items := subscriber.Find("list", "Subscriptions").Items(); len(items) > 0 {
		t.Errorf("a malformed query made the subscriptions %q", items)
	}

	const everything = "true()"
	subscriber.subscribe(everything)
	publisher.Drop(
		scratchFile(t, "1-before.xml", "<note/>"),
		scratchFile(t, "2-broken.xml", "<note>\n  <to></from>\n</note>"),
		scratchFile(t, "3-after.xml", "<note/>"))
	refusal := strings.ToLower(publisher.published().WaitItem("2-broken.xml", "column"))
	if !strings.Contains(refusal, "line 2") || !strings.Contains(refusal, "from") {
		t.Errorf("the refusal %q lacks the line or the cause", refusal)
	}
	wantNotified(t, subscriber, everything, "1-before.xml", "3-after.xml")
}
