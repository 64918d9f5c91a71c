package watch

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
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
		Publish: func(_ context.Context, name string, document []byte) (string, error) {
			r.published, r.names = append(r.published, string(document)), append(r.names, name)
			return "id of " + string(document), nil
		},
		Notef: func(format string, args ...any) { r.notes = append(r.notes, fmt.Sprintf(format, args...)) },
	}
	return r
}

// try watches the others too, and polls only the rig's own source.
func (r *rig) try(others ...Source) (err error) {
	r.published, r.names, r.notes = nil, nil, nil
	if r.Records, err = OpenRecords(r.dir); err != nil {
		return err
	}
	defer r.Records.Close()
	w, all, err := start(r.Context(), append(others, r.source), r.Config)
	if err == nil {
		r.pause, err = w.pollOnce(r.Context(), all[len(others)])
	}
	return err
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
	s := &site{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		handler := s.handler
		s.last = r.Header
		s.mu.Unlock()
		handler(w, r)
	}))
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

// rss makes a feed of items whose guid is their title.
func rss(titles ...string) string {
	var items strings.Builder
	for _, title := range titles {
		fmt.Fprintf(&items, "<item><title>%s</title><guid>%[1]s</guid></item>", title)
	}
	return "<rss><channel><title>News</title>" + items.String() + "</channel></rss>"
}
