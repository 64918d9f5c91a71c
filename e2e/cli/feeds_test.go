package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func TestWatchOnceReplacesAnItemThatHasChanged(t *testing.T) {
	n := newNetwork(t)
	var level atomic.Value
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != "1" || r.UserAgent() != "town hall" {
			http.Error(w, "who are you?", http.StatusForbidden)
			return
		}
		fmt.Fprintf(w, "<rss><channel><title>Rivers & lakes</title><item><guid>1</guid><title>%s</title></item></channel></rss>", level.Load())
	}))
	defer site.Close()
	subscriber := n.subscribe("//item[title = 'Red'][meta('source') = 'Rivers & lakes'][meta('team') = 'water']")
	args := []string{"watch", "--once", "--json", "--meta", "team=water", "--keep", "1d", "--user-agent", "town hall", site.URL}
	n.contains(n.run(2, args...).Stderr(), "403 Forbidden")
	args = append(args, "--header", "X-Key: 1")
	for _, step := range []struct {
		level    string
		receipts int
	}{{"Green", 0}, {"Red", 1}, {"Red", 0}, {"Green", 1}} {
		level.Store(step.level)
		output := n.run(0, args...).Stdout()
		if strings.Count(output, "\n") != step.receipts || strings.Count(output, `"mended":["line 1: a bare`) != step.receipts {
			t.Fatalf("%+v: got %s", step, output)
		}
	}
	got := n.lines(subscriber, 2)
	n.contains(got[1].Document, "Green")
	n.contains(subscriber.Stdout(), `"replaces":["`+got[0].ID+`"]`)
}

func TestSlipsAreMendedWhereverDocumentsComeIn(t *testing.T) {
	n := newNetwork(t)
	const report = "<testsuite><testcase name='R&D'><failure>\x1b[31mred\x1b[0m</failure></testcase></testsuite>"
	const query, mends = "//testcase[@name = 'R&D'][failure = 'red']", `[line 1: a colour code line 1: a bare "&"]`
	subscriber, g := n.subscribe(query), n.gateway()
	for _, receipt := range []line{n.publish("a.xml", report), n.publish("b.xml", report, "--each", "//testcase"), g.post("c.xml", report)} {
		if n.counts(receipt, 1, 0); fmt.Sprint(receipt.Mended) != mends {
			t.Errorf("%s: got %q", receipt.Name, receipt.Mended)
		}
	}
	for _, got := range n.lines(subscriber, 3) {
		n.contains(got.Document, `name="R&amp;D"><failure>red<`)
	}
	n.contains(n.run(0, "match", "-e", query, "a.xml").Stderr(), "a colour code")
	n.write("order.xml", "<order>R&D</order>")
	n.contains(n.run(2, "publish", "order.xml").Stderr(), "bare")
	n.run(0, "publish", "--each", "//testcase[error]", "--allow-empty", "a.xml")
}

func TestASplitFeedGoesOutOldestFirstAndReplacesItself(t *testing.T) {
	n := newNetwork(t)
	subscriber := n.subscribe("//item[meta('source') = 'News']")
	n.write("news.xml", `<rss><channel><title>News</title><link>https://town.example/</link>
		<item><guid>2</guid><link>/2</link><pubDate>2 Jan 2026</pubDate></item>
		<item><guid>1</guid><link>/1</link><pubDate>1 Jan 2026</pubDate></item></channel></rss>`)
	n.run(0, "publish", "--each", "//item", "news.xml")
	first := n.lines(subscriber, 2)[0]
	n.contains(first.Document, "https://town.example/1")
	n.run(0, "publish", "--each", "//item", "news.xml")
	n.lines(subscriber, 4)
	n.contains(subscriber.Stdout(), `"replaces":["`+first.ID+`"]`)
}
