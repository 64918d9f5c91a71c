package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/pathcast/internal/command/web"
	"example.com/pathcast/peer"
)

// A rig polls one source a step at a time, and restarts the watcher before each
// step, so that every test also shows that what it relies on is stored.
type rig struct {
	*testing.T
	Config
	dir       string
	source    Source
	published []string
	names     []string // that they were published under
	documents []peer.Document
	report    Report // of the last poll
	notes     []string
	pause     time.Duration // after the last poll
}

func newRig(t *testing.T, place string) *rig {
	t.Helper()
	sources, err := Sources([]string{place})
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{T: t, dir: t.TempDir(), source: sources[0]}
	r.Config = Config{
		Every: time.Minute, Timeout: time.Minute, Network: "n",
		Publish: func(_ context.Context, d peer.Document) (string, error) {
			r.published, r.names, r.documents = append(r.published, string(d.Bytes)), append(r.names, d.Name), append(r.documents, d)
			return digest(string(d.Bytes)), nil
		},
		network: loopbackOnly(),
		Notef:   func(format string, args ...any) { r.notes = append(r.notes, fmt.Sprintf(format, args...)) },
	}
	return r
}

// loopbackOnly refuses every other host before its name is resolved, so that no link of a real feed is followed.
func loopbackOnly() web.Config {
	return web.Config{
		Proxy: func(request *http.Request) (*url.URL, error) {
			if host, err := netip.ParseAddr(request.URL.Hostname()); err != nil || !host.IsLoopback() {
				return nil, errors.New("tests stay on loopback")
			}
			return nil, nil
		},
	}
}

// try watches the others too, and polls only the rig's own source.
func (r *rig) try(others ...Source) (err error) {
	r.published, r.names, r.documents, r.notes = nil, nil, nil, nil
	if r.Records, err = OpenRecords(r.dir); err != nil {
		return err
	}
	defer r.Records.Close()
	w, err := open(r.Context(), append(others, r.source), r.Config)
	if err != nil {
		return err
	}
	defer w.client.Close()
	r.report, err = w.pollOnce(r.Context(), w.all[len(others)])
	r.pause = r.report.NextPoll.Sub(r.report.LastPoll)
	return err
}

func run(ctx context.Context, sources []Source, cfg Config) error {
	w, err := Start(ctx, sources, cfg)
	if err != nil {
		return err
	}
	return w.Wait()
}

func (r *rig) poll() {
	r.Helper()
	if err := r.try(); err != nil {
		r.Fatal(err)
	}
}

var title = regexp.MustCompile(`<title>([^<]*)`)

// expect polls, and wants documents with these titles.
func (r *rig) expect(titles ...string) {
	r.Helper()
	r.poll()
	var got []string
	for _, document := range r.published {
		if match := title.FindStringSubmatch(document); match != nil {
			document = match[1]
		}
		got = append(got, document)
	}
	if !slices.Equal(got, titles) {
		r.Fatalf("published %q, want %q; notes: %q", got, titles, r.notes)
	}
}

func (r *rig) noted(text string) {
	r.Helper()
	if !strings.Contains(strings.Join(r.notes, "\n"), text) {
		r.Fatalf("no note says %q: %q", text, r.notes)
	}
}

// A site is a web server whose answer a test can change.
type site struct {
	*httptest.Server
	mu      sync.Mutex
	handler http.HandlerFunc
	last    http.Header // of the last request
}

func newSite(t *testing.T) *site {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return newSiteOn(t, listener)
}

func newSiteOn(t *testing.T, listener net.Listener) *site {
	s := &site{Server: &httptest.Server{Listener: listener, Config: &http.Server{}}}
	s.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		handler := s.handler
		s.last = r.Header
		s.mu.Unlock()
		handler(w, r)
	})
	s.Start()
	t.Cleanup(s.Close)
	return s
}

func (s *site) handle(handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handler = handler
}

// answer takes headers as names and values in turn.
func (s *site) answer(status int, body string, headers ...string) {
	s.handle(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/xml")
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

func (s *site) serve(body string, headers ...string) { s.answer(http.StatusOK, body, headers...) }

// serveAll takes pages by their paths, and under "" one for any other path.
func (s *site) serveAll(pages map[string]string) {
	s.handle(func(w http.ResponseWriter, r *http.Request) {
		body := cmp.Or(pages[r.URL.Path], pages[""])
		if body == "" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("ETag", `"`+digest(body)+`"`)
		w.Header().Set("Content-Type", "text/xml")
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(body))
	})
}

func (s *site) asked(name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.last.Get(name)
}

// watchSite begins with a first poll of an empty feed.
func watchSite(t *testing.T) (*rig, *site) {
	t.Helper()
	s := newSite(t)
	r := newRig(t, s.URL+"/feed.xml?key=hush")
	s.serve(rss())
	r.expect()
	return r, s
}

// rss makes a feed of items whose guid is their title. They are given oldest first, and listed newest first.
func rss(titles ...string) string {
	var items []string
	for _, title := range slices.Backward(titles) {
		items = append(items, fmt.Sprintf("<title>%s</title><guid>%[1]s</guid>", title))
	}
	return feedOf(items...)
}

// feedOf takes the content of each item.
func feedOf(items ...string) string {
	var text strings.Builder
	for _, item := range items {
		text.WriteString("<item>" + item + "</item>")
	}
	return "<rss><channel><title>News</title>" + text.String() + "</channel></rss>"
}
