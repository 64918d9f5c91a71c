package cli

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/nfa/xmldoc"
)

func gzipped(text string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, text)
	w.Close()
	return packed.String()
}

func TestBadFilesAreReportedInTurnAndTheRestPublished(t *testing.T) {
	n := newNetwork(t)
	subscriber := n.subscribe("/a")
	for name, content := range map[string]string{
		"0.xml": "{,}", "in/1.xml": "<a/>", "in/2.xml": "<a>\n <b></a>", "in/3/3.rss": "<a/>", "in/README": "text",
		"huge.xml": strings.Repeat(" ", xmldoc.MaxSize) + "<a/>", "last.xml": "<a/>",
		"in/4.xml.gz": gzipped("<a/>"), "in/5.xml.gz": gzipped("<a/>")[:20],
	} {
		n.write(name, content)
	}
	publisher := n.run(2, "publish", "--json", "0.xml", "in", "absent.xml", "huge.xml", "last.xml")
	lines := n.prints(publisher, "0.xml", "1.xml", "2.xml", "3.rss", "4.xml", "5.xml", "absent.xml", "huge.xml", "last.xml")
	for i, want := range []string{"line 1, column 2", "", "line 2, column 5", "", "", "unexpected EOF", "no such file", "16 MiB", ""} {
		if n.contains(lines[i].Error, want); want == "" {
			n.counts(lines[i], 1, 0)
		}
	}
	n.contains(publisher.Stderr(), "README: skipped")
	n.prints(subscriber, "1.xml", "3.rss", "4.xml", "last.xml")
}

func TestPublishingAloneMustBeAskedFor(t *testing.T) {
	n := newNetwork(t)
	n.subscribe("/a")
	n.write("a.xml", "<a/>")
	mistyped := n.link + "s"
	var overlapping []*browsertest.Process
	for _, args := range [][]string{{"publish", "a.xml"}, {"publish", "a.xml"}, {"watch", "."}} {
		overlapping = append(overlapping, n.start(append(args, "--network", mistyped, "--timeout", "5s")...))
	}
	for _, p := range overlapping {
		n.ends(p, 2)
		n.contains(p.Stderr(), "--alone")
	}
	if receipt := n.publish("a.xml", "<a/>", "--network", mistyped, "--alone"); !receipt.Alone {
		t.Errorf("got %+v", receipt)
	}
}

func TestAPublishThatIsLeftAloneFails(t *testing.T) {
	n := newNetwork(t)
	member := n.subscribe("/a")
	n.write("first.xml", "<a/>")
	cmd := n.command("publish", "--json", "--no-data", "--timeout", "5s", "first.xml", "-")
	input, err := cmd.StdinPipe()
	n.must(err)
	publisher := browsertest.StartCommand(t, cmd)
	n.counts(n.lines(publisher, 1)[0], 1, 0)
	n.interrupt(member)
	fmt.Fprint(input, "<a/>")
	n.must(input.Close())
	n.ends(publisher, 2)
	n.contains(n.lines(publisher, 2)[1].Error, "no other member", "with --no-data")
}

func TestMistakesAreNamed(t *testing.T) {
	n := newNetwork(t)
	n.write("a.xml", "<a/>")
	n.write("bad.xml", "<a>")
	stopped := httptest.NewServer(nil)
	stopped.Close()
	for want, args := range map[string][]string{
		"pathcast serve":     {"publish", "a.xml", "--network", stopped.URL, "--timeout", "300ms"},
		"bad.xml: line 1":    {"publish", "bad.xml"},
		"recursive or":       {"publish", "a.xml", "--mode", "fast"},
		"--each":             {"publish", "a.xml", "--each", "/a["},
		"selects no element": {"publish", "a.xml", "--each", "/b"},
		"nothing to watch":   {"watch"},
		"needs a token":      {"peer", "--http", "0.0.0.0:0"},
		"--exec":             {"subscribe", "/a", "--exec", "./absent"},
		"--alone is for":     {"peer", "--alone"},
		"--name is for":      {"publish", "a.xml", "--name", "b.xml"},
		"--network is empty": {"publish", "a.xml", "--network", ""},
		"--data is empty":    {"subscribe", "/a", "--data", ""},
		"--token is empty":   {"peer", "--http", "0", "--token", ""},
		"no secret after":    {"publish", "a.xml", "--network", stopped.URL + "#"},
		"contradict":         {"publish", "a.xml", "--data", "d", "--no-data"},
		"--count":            {"subscribe", "/a", "--count", "-1"},
	} {
		n.contains(n.run(2, args...).Stderr(), want)
	}
}

func TestEachGivesASubscriberJustItsItems(t *testing.T) {
	n := newNetwork(t)
	feed := shareddata.Read(t, "corpus", "docs", "atom", "nws-alerts-index.xml")
	n.write("alerts.xml", string(feed))
	subscriber := n.subscribe("--ns", "cap=urn:oasis:names:tc:emergency:cap:1.1", "/atom:feed/entry[cap:severity = 'Severe'][cap:geocode/value[contains-token(., '006073')]]")
	delivered := 0
	for _, receipt := range n.lines(n.run(0, "publish", "--json", "--each", "/feed/entry", "alerts.xml"), strings.Count(string(feed), "<entry>")) {
		delivered += receipt.Delivered
	}
	for _, got := range n.lines(subscriber, 5) {
		if strings.Count(got.Document, "<entry>") != 1 || !strings.Contains(got.Document, "006073") || delivered != 5 {
			t.Errorf("one of %d is %s", delivered, got.Document)
		}
	}
}

func TestEachStreamsPastTheLimitOfADocument(t *testing.T) {
	n := newNetwork(t)
	const itemBytes = 100_000
	items := 2 * xmldoc.MaxSize / itemBytes
	subscriber := n.subscribe(fmt.Sprintf("/log/entry[@n = 1 or @n = %d]", items))
	input, output := io.Pipe()
	defer input.Close()
	cmd := n.command("publish", "--json", "--each", "/log/entry", "-")
	cmd.Stdin = input
	publisher := browsertest.StartCommand(t, cmd)

	w := bufio.NewWriter(output)
	fmt.Fprint(w, "<log>")
	for i := range items {
		fmt.Fprintf(w, "<entry n='%d'>%*s</entry>", i+1, itemBytes, "")
	}
	n.lines(subscriber, 1) // before the document has ended
	fmt.Fprint(w, "</log>")
	n.must(w.Flush())
	n.must(output.Close())
	n.ends(publisher, 0)
	n.lines(publisher, items)
	n.lines(subscriber, 2)
}

func TestCtrlCEndsAPublishThatWaitsForInput(t *testing.T) {
	n := newNetwork(t)
	n.write("a.xml", "<a/>")
	cmd := n.command("publish", "--alone", "a.xml", "-")
	input, err := cmd.StdinPipe()
	n.must(err)
	defer input.Close()
	publisher := browsertest.StartCommand(t, cmd)
	publisher.WaitLines(1)
	if status := publisher.Interrupt(); status != 2 || !strings.HasSuffix(publisher.Stderr(), "interrupted\n") {
		t.Errorf("exit status %d", status)
	}
}

func TestNamesInErrorsAndJSONStayText(t *testing.T) {
	n := newNetwork(t)
	const name = "a\x1b[2J\u009b\u202e.xml"
	for _, args := range [][]string{
		{"match", "--json", "-e", "/a", name},
		{"subscribe", "--queries", name},
		{"watch", "--opml", name},
		{"publish", "--" + name},
	} {
		p := n.run(2, args...)
		n.contains(p.Stderr(), `a\x1b[2J\u009b\u202e.xml`)
		if output := p.Stdout() + p.Stderr(); strings.ContainsAny(output, "\x1b\u009b\u202e") {
			t.Errorf("%q printed %q", args, output)
		}
	}
}
