package cli

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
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
	n.contains(n.lines(statuses, 1)[0].Document, "<source>127.0.0.1 (2)</source>", "404")
	newest.Store(1)
	n.counts(n.prints(watcher, "source-status.xml", "127.0.0.1")[1], 1, 0)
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

func feed(title string, items ...string) string {
	var text strings.Builder
	for _, item := range items {
		fmt.Fprintf(&text, "<item><guid>%s</guid></item>", item)
	}
	return "<rss><channel><title>" + title + "</title>" + text.String() + "</channel></rss>"
}

func TestOnlyTheHostOfAnAddressReachesTheNetwork(t *testing.T) {
	n := newNetwork(t)
	hangUp := func(w http.ResponseWriter, answer string) {
		if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
			fmt.Fprint(connection, answer)
			connection.Close()
		}
	}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path.Dir(r.URL.Path) {
		case "/titled", "/alike":
			fmt.Fprint(w, feed("News", "1"))
		case "/echoed":
			fmt.Fprint(w, feed("Results for "+path.Base(r.URL.Path), "1"))
		case "/whole":
			fmt.Fprint(w, "<level/>")
		case "/moved":
			w.Header().Set("Location", "http://%zz"+r.URL.Path)
			w.WriteHeader(http.StatusFound)
		case "/malformed":
			fmt.Fprintf(w, "<p>&%s;</p>", path.Base(r.URL.Path))
		case "/refused":
			hangUp(w, "HTTP/1.1 403 "+r.URL.Path+"\r\n\r\n")
		case "/garbled":
			hangUp(w, r.URL.String()+"\r\n\r\n")
		}
	}))
	defer site.Close()
	args := []string{"watch", "--backlog", "--every", "10ms", "home/TOKEN"}
	for _, kind := range []string{"titled", "alike", "echoed", "whole", "moved", "malformed", "refused", "garbled"} {
		args = append(args, strings.Replace(site.URL, "//", "//me:PASSWORD@", 1)+"/"+kind+"/TOKEN?key=HUSH")
	}
	subscriber := n.subscribe("/*")
	watcher := n.start(args...)
	var names []string
	for _, got := range n.lines(subscriber, 9) {
		names = append(names, got.Name)
	}
	slices.Sort(names)
	if want := []string{"127.0.0.1 (3)", "127.0.0.1 (4)", "News", "News (2)", "source-status.xml"}; !slices.Equal(slices.Compact(names), want) {
		t.Errorf("got the names %q, want %q", names, want)
	}
	n.lacks(subscriber.Stdout(), "TOKEN", "HUSH", "PASSWORD", "home", "moved", "garbled", site.Listener.Addr().String())
	n.contains(subscriber.Stdout(), "<source>folder</source>", "<source>127.0.0.1 (7)</source>", "403 Forbidden", "not well-formed")
	n.contains(watcher.Stderr(), "/moved/TOKEN", "invalid URL escape") // its own user is told all
}

func TestAWatchThatHasMetAMemberGoesOnAlone(t *testing.T) {
	n := newNetwork(t)
	subscriber := n.subscribe("--data", "subscriber", "/a")
	n.write("in/1.xml", "<a/>")
	args := []string{"watch", "--json", "--data", "d", "--every", "20ms", "--settle", "20ms", "--backlog", "in"}
	watcher := n.start(args...)
	n.prints(watcher, "1.xml")
	n.prints(subscriber, "1.xml")
	n.interrupt(subscriber)
	n.write("in/2.xml", "<a/>")
	n.counts(n.prints(watcher, "1.xml", "2.xml")[1], 0, 1)
	n.interrupt(watcher)

	n.write("in/3.xml", "<a/>")
	n.counts(n.prints(n.start(args...), "3.xml")[0], 0, 1)
	n.prints(n.subscribe("--data", "subscriber"), "2.xml", "3.xml")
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
	n.interrupt(watcher)
}
