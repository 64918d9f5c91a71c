package watch

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer"
)

const monday, tuesday = "Mon, 05 Jan 2026 00:00:00 GMT", "Tue, 06 Jan 2026 00:00:00 GMT"

func TestValidatorsAreAlwaysTheLastGoodAnswers(t *testing.T) {
	r, s := watchSite(t)
	for i, step := range []struct {
		status   int
		body     string
		headers  []string
		wantNext string // the next request's validators
	}{
		{200, rss(), []string{"ETag", `"1"`, "Last-Modified", monday}, `"1"` + monday},
		{304, "", nil, `"1"` + monday},
		{304, "", []string{"ETag", `"2"`}, `"2"` + monday},
		{200, "<rss>", []string{"ETag", `"broken"`}, `"2"` + monday},
		{200, rss(), []string{"Last-Modified", tuesday}, tuesday},
		{200, rss(), []string{"Last-Modified", tuesday, "Date", tuesday}, ""},
	} {
		s.answer(step.status, step.body, step.headers...)
		r.expect()
		s.answer(http.StatusNotModified, "")
		r.expect()
		if got := s.asked("If-None-Match") + s.asked("If-Modified-Since"); got != step.wantNext {
			t.Errorf("after step %d: sent %q, want %q", i, got, step.wantNext)
		}
	}
}

func TestValidatorsFollowOnlyTheRedirectThatGaveThem(t *testing.T) {
	r, s := watchSite(t)
	redirectTo := func(target string) {
		s.handle(func(w http.ResponseWriter, request *http.Request) {
			if request.URL.Path == "/feed.xml" {
				http.Redirect(w, request, "/"+target, http.StatusFound)
				return
			}
			w.Header().Set("ETag", `"1"`)
			http.ServeContent(w, request, "", time.Time{}, strings.NewReader(rss(target)))
		})
	}
	redirectTo("a")
	r.expect("a")
	if r.expect(); s.asked("If-None-Match") == "" || s.asked("Referer") != "" {
		t.Errorf("the request after the redirect had %v", s.last)
	}
	redirectTo("b")
	r.expect("b")
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	fmt.Fprint(w, text)
	w.Close()
	return out.String()
}

func TestGzip(t *testing.T) {
	r, s := watchSite(t)
	s.serve(gzipped(rss("encoded")), "Content-Encoding", "gzip")
	if r.expect("encoded"); s.asked("Accept-Encoding") != "gzip" {
		t.Error("gzip was not asked for")
	}
	s.serve(gzipped(rss("file")), "Content-Type", "application/gzip")
	r.expect("file")
}

func TestTheHeadersCharset(t *testing.T) {
	const latin1 = `<?xml version="1.0" encoding="ISO-8859-1"?>`
	for _, test := range []struct{ charset, body, want string }{
		{"windows-1251", "<a>\xe4\xe0</a>", "<a>да</a>"},
		{`"UTF-8"`, latin1 + "<a>é</a>", `<?xml version="1.0" encoding="UTF-8"?><a>é</a>`},
		{"latin1", latin1 + "<a>\xe9</a>", latin1 + "<a>\xe9</a>"},
		{"latin1", "\uFEFF<a>é</a>", "\uFEFF<a>é</a>"},
		{"utf-16", "\xff\xfe<\x00a\x00/\x00>\x00", "\xff\xfe<\x00a\x00/\x00>\x00"},
		{"binary", "<a>é</a>", "<a>é</a>"},
	} {
		s := newSite(t)
		r := newRig(t, s.URL)
		r.Backlog = true
		s.serve(test.body, "Content-Type", "text/xml; charset="+test.charset)
		r.expect(test.want)
	}
}

func TestARealFeedThatOnlyItsHeaderMakesReadable(t *testing.T) {
	s := newSite(t)
	r := newRig(t, s.URL)
	r.Backlog = true
	s.serve(string(shareddata.Read(t, "corpus", "untidy", "declared-utf8-is-windows-1252.xml")), "Content-Type", "text/xml; charset=windows-1252")
	if r.poll(); len(r.published) == 0 {
		t.Errorf("nothing was published: %q", r.notes)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for want, set := range map[string]func(*rig, *site){
		"404 Not Found":    func(_ *rig, s *site) { s.answer(http.StatusNotFound, rss("a")) },
		"line 2, column":   func(_ *rig, s *site) { s.serve("<rss>\n<</rss>") },
		"no longer an RSS": func(_ *rig, s *site) { s.serve("<html/>") },
		"not valid UTF-8":  func(_ *rig, s *site) { s.serve("<a>\xe9</a>", "Content-Type", "text/xml; charset=utf-8") },
		"unexpected EOF":   func(_ *rig, s *site) { s.serve(rss("a"), "Content-Length", "1000") },
		"10 redirects":     func(_ *rig, s *site) { s.answer(http.StatusFound, "", "Location", "/again") },
		"limit of 16 MiB": func(_ *rig, s *site) {
			s.serve(gzipped("<a>"+strings.Repeat("<b/>", xmldoc.MaxSize/4)), "Content-Encoding", "gzip")
		},
		"within 50ms": func(r *rig, s *site) {
			r.Timeout = 50 * time.Millisecond
			s.handle(func(w http.ResponseWriter, request *http.Request) {
				w.(http.Flusher).Flush()
				<-request.Context().Done()
			})
		},
	} {
		r, s := watchSite(t)
		set(r, s)
		r.expect()
		r.noted(want)
	}
}

func TestRetryAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"600": 10 * time.Minute, "1": time.Minute, "99999999999999999999": maxRetryAfter, "soon": time.Minute,
		"Mon, 05 Jan 2026 02:00:00 GMT": 2 * time.Hour,
	} {
		r, s := watchSite(t)
		s.answer(http.StatusTooManyRequests, "", "Retry-After", value, "Date", monday)
		if r.expect(); r.pause != want {
			t.Errorf("%s: paused for %v, want %v", value, r.pause, want)
		}
	}
}

func TestRetryAfterOutlivesARestart(t *testing.T) {
	r, s := watchSite(t)
	s.answer(http.StatusServiceUnavailable, "", "Retry-After", "600")
	r.expect()
	ctx, stop := context.WithCancel(t.Context())
	var note string
	r.Notef = func(format string, args ...any) { note = fmt.Sprintf(format, args...); stop() }
	var err error
	if r.Records, err = OpenRecords(r.dir); err != nil {
		t.Fatal(err)
	}
	defer r.Records.Close()
	if err := run(ctx, []Source{r.source}, r.Config); !errors.Is(err, context.Canceled) || !strings.Contains(note, "asked not to be polled") {
		t.Errorf("got %q, %v", note, err)
	}
}

func TestASourceThatStaysBrokenIsAnnouncedOnce(t *testing.T) {
	r, s := watchSite(t)
	s.answer(http.StatusBadGateway, "")
	var pauses []int
	var statuses []string
	for range 8 {
		r.poll()
		pauses, statuses = append(pauses, int(r.pause/time.Minute)), append(statuses, r.published...)
	}
	if want := []int{1, 2, 4, 8, 16, 32, 60, 60}; !slices.Equal(pauses, want) {
		t.Errorf("paused for %v minutes, want %v", pauses, want)
	}
	if len(statuses) != 1 || strings.Contains(statuses[0], "hush") {
		t.Fatalf("published %q", statuses)
	}
	mustMatch(t, statuses[0], "/source-status[@state='broken'][source='127.0.0.1'][title='News'][contains(error, '502')]")

	s.serve(rss("a"))
	if r.expect("a", "News"); r.pause != time.Minute {
		t.Errorf("paused for %v after a good poll", r.pause)
	}
	mustMatch(t, r.published[1], "/source-status[@state='working']")
}

func mustMatch(t *testing.T, document, text string) {
	t.Helper()
	doc, err := xmldoc.Parse([]byte(document))
	if err != nil {
		t.Fatal(err)
	}
	query, err := xpath.Compile(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	if matched, err := query.Match(doc); !matched {
		t.Errorf("%s does not match %s (%v)", text, document, err)
	}
}

func TestBrokenSourcesDoNotStopTheRest(t *testing.T) {
	good, hanging, failing := newSite(t), newSite(t), newSite(t)
	good.serve(rss("a"))
	failing.answer(http.StatusInternalServerError, "")
	hanging.handle(func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() })
	sources, err := Sources([]string{hanging.URL, failing.URL, t.TempDir() + "/absent", good.URL, good.URL})
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	var items []string
	err = run(ctx, sources, Config{
		Every: time.Millisecond, Timeout: time.Hour, Backlog: true, Records: &Records{}, Notef: func(string, ...any) {},
		Publish: func(_ context.Context, d peer.Document) (string, error) {
			if d.Name != statusName {
				good.serve(rss("a", "b"))
				if items = append(items, string(title.FindSubmatch(d.Bytes)[1])); len(items) == 2 {
					stop()
				}
			}
			return "id", nil
		},
	})
	if !errors.Is(err, context.Canceled) || !slices.Equal(items, []string{"a", "b"}) {
		t.Errorf("got %q, %v", items, err)
	}
}
