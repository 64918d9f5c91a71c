package watch

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/peer"
)

func page(links ...string) string {
	return "<!DOCTYPE html><title>Town</title>" + strings.Join(links, "") + "<p>Hello"
}

func advert(kind, address string) string {
	return fmt.Sprintf(`<LINK rel="Alternate" type="application/%s" href=%q>`, kind, address)
}

func TestASiteLeadsToItsFeed(t *testing.T) {
	s := newSite(t)
	r := newRig(t, s.URL+"/town/")
	r.Backlog = true
	s.serveAll(map[string]string{
		"/town/":    page(advert("json", "/wp-json/"), advert("rss+xml", "comments/feed"), advert("atom+xml", "rss?a=1&amp;b=2")),
		"/town/rss": rss("a"),
	})
	r.expect("a")
	r.noted("/town/rss?a=1&b=2")
	s.serveAll(map[string]string{"/town/rss": rss("a", "b")})
	r.expect("b")

	s.serveAll(map[string]string{"/town/": page(`<base href="/new/">`, advert("rss+xml", "rss")), "/new/rss": rss("a", "b", "c")})
	r.expect()
	r.expect()
	r.expect("c")

	r = newRig(t, s.URL)
	s.serve(page())
	r.expect()
	r.noted("advertises no feed")
}

func TestAnErrorPageLeadsNowhere(t *testing.T) {
	r, s := watchSite(t)
	s.serveAll(map[string]string{"/feed.xml": page(advert("rss+xml", "/other")), "/other": rss("a")})
	r.expect()
	r.noted("HTML page")
}

func TestJSONFeedIsReadAsAtom(t *testing.T) {
	r, s := watchSite(t)
	s.serve("\uFEFF"+`{"version": "https://jsonfeed.org/version/1.1", "title": "Town", "language": "de", "authors": [{"name": "Eva"}],
		"home_page_url": "https://town.example/", "items": [
		{"id": 2, "title": "R&D\u0001", "url": "/2", "content_html": "<b>x</b>", "tags": ["t", 3], "date_published": "2026-01-02T00:00:00Z"},
		{"id": "1", "title": "Bridge", "summary": null, "image": false, "content_text": "y", "date_published": "2026-01-01T00:00:00Z",
		 "attachments": [{"url": "https://town.example/a.mp3", "size_in_bytes": 5}]}]}`, "Content-Type", "application/json; charset=latin1")
	r.expect("Bridge", "R&amp;D\uFFFD")
	mustMatch(t, r.published[0], "/feed/entry[namespace-uri() = 'http://www.w3.org/2005/Atom'][id = 1][content = 'y'][link[@rel = 'enclosure']/@length = 5]")
	mustMatch(t, r.published[1], "//entry[lang('de')][author/name = 'Eva'][link/@href = 'https://town.example/2'][content[@type = 'html'] = '<b>x</b>'][category/@term = 3]")
	s.serve(`{"error": "API key expired"}`)
	r.expect()
	r.noted("JSON Feed")
}

func TestOnlyAPermanentRedirectIsRemembered(t *testing.T) {
	for status, remembered := range map[int]bool{301: true, 308: true, 302: false, 307: false} {
		r, s := watchSite(t)
		moved := newSite(t)
		moved.serve(rss("a"))
		s.answer(status, "", "Location", moved.URL)
		r.expect("a")
		s.serve(rss("a", "old"))
		moved.serve(rss("a", "new"))
		r.expect(map[bool]string{true: "new", false: "old"}[remembered])
	}
}

func TestWhileTheNewPlaceFailsTheOldIsTriedToo(t *testing.T) {
	r, s := watchSite(t)
	moved := newSite(t)
	moved.serve(rss())
	s.answer(http.StatusMovedPermanently, "", "Location", moved.URL)
	r.expect()

	moved.answer(http.StatusBadGateway, "")
	s.answer(http.StatusGone, "")
	r.expect()
	r.expect()
	if r.expect("News"); r.report.NextPoll.IsZero() {
		t.Fatal("it was given up because its old place is gone")
	}
	moved.serve(rss("a"))
	r.expect("a", "News")

	moved.answer(http.StatusNotFound, "")
	s.serve(rss("a", "b"))
	r.expect()
	r.expect()
	r.expect("b")
	r.expect()
}

func TestAFeedThatIsGoneIsPolledNoMore(t *testing.T) {
	r, s := watchSite(t)
	s.answer(http.StatusGone, "")
	if r.expect("News"); !r.report.NextPoll.IsZero() {
		t.Error("another poll is due")
	}
	r.noted("410 Gone; polling it has stopped")
	mustMatch(t, r.published[0], "/source-status[@state = 'broken'][contains(error, '410')]")
	r.expect() // a restart asks once more, and does not repeat the news
}

func TestAFeedMayLengthenOnlyTheDefaultPause(t *testing.T) {
	for _, test := range []struct {
		ttl, control string
		every, want  time.Duration
	}{
		{"", "", 0, DefaultEvery},
		{"60", "", 0, time.Hour},
		{"1", "public, max-age=1200", 0, 20 * time.Minute},
		{"soon", "max-age=1200, no-cache", 0, DefaultEvery},
		{"", "max-age=31536000", 0, maxAskedPause},
		{"60", "max-age=1200", time.Second, time.Second},
	} {
		r, s := watchSite(t)
		r.Every = test.every
		s.serve("<rss><channel><ttl>"+test.ttl+"</ttl></channel></rss>", "Cache-Control", test.control)
		r.expect()
		s.answer(http.StatusNotModified, "", "Cache-Control", test.control)
		if r.expect(); r.pause != test.want {
			t.Errorf("%+v: paused for %v", test, r.pause)
		}
	}
}

func TestCookiesLastThroughRedirects(t *testing.T) {
	r, s := watchSite(t)
	r.Header = http.Header{"Cookie": {"mine=1"}}
	s.handle(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Cookie") != "mine=1; consent=yes" {
			http.SetCookie(w, &http.Cookie{Name: "consent", Value: "yes"})
			http.Redirect(w, request, request.URL.String(), http.StatusFound)
		}
		fmt.Fprint(w, rss("a"))
	})
	r.expect("a")
}

func TestHeadersAndPasswordsGoOnlyToTheirOwnServer(t *testing.T) {
	s, other := newSite(t), newSite(t)
	r := newRig(t, strings.Replace(s.URL, "//", "//me:word@", 1))
	r.Header, r.UserAgent = http.Header{"X-Key": {"1"}}, "reader"
	s.answer(http.StatusMovedPermanently, "", "Location", other.URL)
	other.serve(rss())
	for range 2 {
		r.expect()
		if s.asked("X-Key") != "1" || s.asked("Authorization") == "" || other.asked("X-Key")+other.asked("Authorization") != "" || other.asked("User-Agent") != "reader" {
			t.Errorf("its own server got %v, and the other %v", s.last, other.last)
		}
	}
}

func TestEncodingOverrulesTheHeaderAndTheDeclaration(t *testing.T) {
	r, s := watchSite(t)
	s.serve(`<?xml version="1.0" encoding="UTF-8"?>`+rss("\xe4\xe0"), "Content-Type", "text/xml; charset=utf-8")
	if r.expect("\uFFFD\uFFFD"); !strings.Contains(fmt.Sprint(r.documents[0].Mended), "not valid UTF-8, the encoding that the Content-Type header names") {
		t.Errorf("got %q", r.documents[0].Mended)
	}
	r.Encoding = "windows-1251"
	r.expect("да")
}

// The test's two servers are both on loopback, and the watcher is told that one of them is public.
func TestAPublicFeedLeadsToNoPrivateAddress(t *testing.T) {
	publicHost := netip.MustParseAddr("127.0.0.2")
	private := newSite(t)
	private.serve(alert("secret", "Alert", "", future))
	for name, lead := range map[string]func(*site){
		"redirect": func(s *site) { s.answer(http.StatusMovedPermanently, "", "Location", private.URL) },
		"page":     func(s *site) { s.serve(page(advert("rss+xml", private.URL))) },
		"link":     func(s *site) { s.serve(feedOf("<link>" + private.URL + "/a.xml</link>")) },
	} {
		listener, err := net.Listen("tcp", publicHost.String()+":0")
		if err != nil {
			t.Skip("this system has only one loopback address")
		}
		public := newSiteOn(t, listener)
		r := newRig(t, public.URL)
		r.network.IsPublic = func(a netip.Addr) bool { return a == publicHost }
		lead(public)
		r.expect()
		if r.noted("to a private one"); private.asked("Accept") != "" {
			t.Errorf("the %s was followed", name)
		}
	}
}

func TestAFeedLeadsOnlyToTheWeb(t *testing.T) {
	r, s := watchSite(t)
	s.answer(http.StatusFound, "", "Location", "file://"+t.TempDir()+"/feed.xml")
	r.expect()
	r.noted("not http or https")
}

func TestSourcesComeAndGo(t *testing.T) {
	good, bad := newSite(t), newSite(t)
	good.serve(rss("a"))
	bad.answer(http.StatusGone, "")
	sources, err := Sources([]string{good.URL, bad.URL})
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	published := make(chan peer.Document, 8)
	w, err := Start(ctx, nil, Config{
		Every: time.Millisecond, Timeout: time.Minute, Backlog: true, Records: &Records{}, Notef: func(string, ...any) {},
		Publish: func(_ context.Context, d peer.Document) (string, error) { published <- d; return "id", nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	add := func(source Source, name string) {
		t.Helper()
		if err := w.Add(source); err != nil {
			t.Fatal(err)
		} else if name == "" {
			return
		} else if d := <-published; d.Name != name {
			t.Fatalf("got %s, want %s", d.Name, name)
		}
	}
	add(sources[0], "News")
	add(sources[0], "")
	add(sources[1], statusName)
	if !w.Remove(sources[0]) || w.Remove(sources[0]) {
		t.Error("it was not removed once")
	}
	good.serve(rss("a", "b"))
	add(sources[0], "News")
	<-w.all[0].stopped
	stop()
	err = w.Wait()
	if list := w.List(); len(list) != 2 || len(published) > 0 || list[0].Source != sources[1] || list[0].LastPoll.IsZero() ||
		!strings.Contains(list[0].Err.Error(), "410") || err == nil || w.Add(sources[0]) == nil {
		t.Errorf("got %+v, %v", list, err)
	}
}
