package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/shareddata"
)

// TestATabFollowsOneCountysAlerts is the walk-through of docs/feeds.md.
func TestATabFollowsOneCountysAlerts(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile(filepath.Join(shareddata.Checkout(t), "docs", "feeds.md"))
	if err != nil {
		t.Fatal(err)
	}
	query := regexp.MustCompile(`(?m)^/feed/entry\[.*006073.*$`).FindString(string(manual))

	// The right answers come from the feed's text, and not from an XPath engine.
	source := string(shareddata.Read(t, "corpus", "docs", "atom", "nws-alerts-index.xml"))
	head, _, _ := strings.Cut(source, "<entry>")
	var wanted, others []string
	for _, entry := range regexp.MustCompile(`(?s)<entry>.*?</entry>`).FindAllString(source, -1) {
		if strings.Contains(entry, "006073") && strings.Contains(entry, ">Severe<") {
			wanted = append(wanted, entry)
		} else {
			others = append(others, entry)
		}
	}
	if query == "" || len(wanted) < 3 {
		t.Fatalf("the query is %q, and %d alerts are wanted", query, len(wanted))
	}
	var feed atomic.Value
	serve := func(entries ...[]string) {
		feed.Store(head + strings.Join(slices.Concat(entries...), "\n") + "</feed>")
	}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, feed.Load()) }))
	defer site.Close()

	link := browsertest.Serve(t).URL
	tab := browsertest.Launch(t).Open(link)
	tab.Find("status", "Network").WaitText("Connected")
	tab.Find("textbox", "XPath").Fill(query)
	tab.Find("button", "Subscribe").Click()
	tab.Find("list", "Subscriptions").WaitItem("006073", "Active")

	last := len(wanted) - 1
	args := []string{"watch", "--network", link, "--data", t.TempDir(), "--every", "100ms", site.URL + "/alerts.atom"}
	serve(wanted[:1], others[:10])
	watcher := browsertest.Start(t, args...)
	watcher.WaitText("skipped 11 items")
	serve(others[10:], wanted[1:last]) // the first ones drop out
	receipts := watcher.WaitLines(len(others) - 10 + last - 1)
	watcher.Interrupt()

	serve(wanted[:last], others, wanted[last:]) // they return, in another order, with one new alert
	receipts = append(receipts, browsertest.Start(t, args...).WaitLines(1)...)
	if got := strings.Count(strings.Join(receipts, "\n"), "delivered to 1"); got != last || len(receipts) != len(others)-10+last {
		t.Errorf("%d of %d documents were delivered, want %d", got, len(receipts), last)
	}
	browsertest.Eventually(t, func() error {
		if items := tab.Find("list", "Notifications").Items(); len(items) != last {
			return fmt.Errorf("the tab shows %q, want %d alerts", items, last)
		}
		return nil
	})
	title := func(text string) string {
		return regexp.MustCompile(`<title>(.*?)</title>`).FindStringSubmatch(text)[1]
	}
	for _, entry := range wanted[1:] {
		tab.Find("list", "Notifications").WaitItem(title(head), title(entry))
	}
}
