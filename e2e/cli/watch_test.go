package cli

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"example.com/pathcast/internal/harness/browsertest"
)

func TestWatchGoesOnWhereItWasKilled(t *testing.T) {
	n := newNetwork(t)
	var newest, pollsWithItem1 atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/news.rss" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, "<rss><channel>")
		first := newest.Load()
		if first == 1 {
			pollsWithItem1.Add(1)
		}
		for i := first; i >= 0; i-- {
			fmt.Fprintf(w, "<item><guid>%d</guid></item>", i)
		}
		fmt.Fprint(w, "</channel></rss>")
	}))
	defer site.Close()
	n.write("feeds.opml", fmt.Sprintf(`<opml><body><outline xmlUrl="%s/news.rss"/><outline xmlUrl="%[1]s/gone.rss"/></body></opml>`, site.URL))
	items, statuses := n.subscribe("/rss/channel/item"), n.subscribe("/source-status[@state = 'broken']")
	args := []string{"watch", "--json", "--data", "d", "--every", "20ms", "--opml", "feeds.opml"}

	watcher := n.start(args...)
	watcher.WaitText("skipped 1 item")
	n.contains(n.lines(statuses, 1)[0].Document, "gone.rss", "404")
	newest.Store(1)
	n.counts(n.prints(watcher, "source-status.xml", "news.rss")[1], 1, 0)
	browsertest.Eventually(t, func() error {
		if pollsWithItem1.Load() < 2 {
			return errors.New("the poll that found the item has not ended")
		}
		return nil
	})
	watcher.Kill()

	newest.Store(2)
	watcher = n.start(args...)
	items.WaitText("<guid>2</guid>")
	n.interrupt(watcher)
	n.contains(n.lines(items, 2)[0].Document, "<guid>1</guid>")
	n.lines(statuses, 1)
}

func TestWatchAFolder(t *testing.T) {
	n := newNetwork(t)
	subscriber := n.subscribe("/report")
	n.write("in/old.xml", "<report/>")
	watcher := n.start("watch", "--every", "20ms", "--settle", "50ms", "--backlog", "in")
	n.prints(subscriber, "old.xml")
	n.write("in/today/new.xml", "<report/>")
	n.prints(subscriber, "old.xml", "new.xml")
	watcher.WaitText("new.xml: delivered to 1")
	n.contains(watcher.Stderr(), "warning: without --data")
	n.interrupt(watcher)
}
