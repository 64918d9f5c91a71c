package site

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/pathcast/www/internal/bundle"
)

func newSite(t *testing.T, wasm string) *Site {
	t.Helper()
	static := fstest.MapFS{"index.html": {Data: []byte("<p>page")}, "page/a.js": {Data: []byte("let a")}, "icon.svg": {}, "service-worker.js": {}, "build.js": {Data: []byte("placeholder")}}
	s, err := New(static, bundle.Bundle{Wasm: bundle.Compress([]byte(wasm), bundle.Quick)})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func get(s *Site, target string, header ...string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(http.MethodGet, target, nil), httptest.NewRecorder()
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	s.ServeHTTP(w, r)
	return w
}

func TestFilesAndTheirHeaders(t *testing.T) {
	s := newSite(t, "wasm")
	for target, want := range map[string]string{"/?lookahead=3": "text/html", "/page/a.js": "text/javascript", "/pathcast.wasm": "application/wasm"} {
		h := get(s, target).Header()
		if !strings.HasPrefix(h.Get("Content-Type"), want) || h.Get("Access-Control-Allow-Origin") != "*" {
			t.Errorf("%s: %v", target, h)
		}
		if again := get(s, target, "If-None-Match", h.Get("ETag")); again.Code != http.StatusNotModified {
			t.Errorf("%s, revalidated: status %d", target, again.Code)
		}
	}
	for _, target := range []string{"/", "/icon.svg", "/service-worker.js"} {
		if got := get(s, target).Header().Get("Content-Security-Policy"); !strings.HasPrefix(got, "default-src 'none'") {
			t.Errorf("%s has the policy %q", target, got)
		}
	}
	for _, target := range []string{"/page", "/page/", "/missing.js"} {
		if code := get(s, target).Code; code != http.StatusNotFound {
			t.Errorf("%s: status %d", target, code)
		}
	}
}

func TestEncodingFollowsTheRequest(t *testing.T) {
	s := newSite(t, "wasm")
	f := s.files[wasmName]
	bodies := map[string][]byte{"": f.Plain, "gzip": f.Gzip, "br": f.Brotli}
	for offer, want := range map[string]string{
		"": "", "deflate": "", "gzip, deflate": "gzip", "gzip, deflate, br, zstd": "br", "br;q=0, gzip; q=0.5": "gzip", "GZIP;q=0.0": "",
	} {
		w := get(s, "/pathcast.wasm", "Accept-Encoding", offer)
		if got := w.Header().Get("Content-Encoding"); got != want || !bytes.Equal(w.Body.Bytes(), bodies[want]) {
			t.Errorf("offered %q, got %q: %x", offer, got, w.Body)
		}
	}
}

func TestOnlyTheCurrentBuildIsKeptForGood(t *testing.T) {
	old, current := newSite(t, "old"), newSite(t, "current")
	address := func(s *Site) string {
		return "/" + regexp.MustCompile(`url: new URL\("(.*?)"`).FindStringSubmatch(get(s, "/build.js").Body.String())[1]
	}
	for target, want := range map[string]string{address(current): forever, address(old): "no-cache", "/pathcast.wasm": "no-cache", "/build.js": "no-cache"} {
		if got := get(current, target).Header().Get("Cache-Control"); got != want {
			t.Errorf("%s: %s, want %s", target, got, want)
		}
	}
}

func TestTheListForOfflineFollowsTheFiles(t *testing.T) {
	s := newSite(t, "current")
	list := get(s, "/files.js").Body.String()
	for name, want := range map[string]bool{`"./"`: true, `"page/a.js"`: true, "wasm?v=" + s.files[wasmName].version: true, "counties": false} {
		if strings.Contains(list, name) != want {
			t.Errorf("whether it lists %s should be %v: %s", name, want, list)
		}
	}
	version := regexp.MustCompile(`version: "\w+"`)
	if old := get(newSite(t, "old"), "/files.js").Body.String(); version.FindString(old) == version.FindString(list) {
		t.Errorf("two builds have one %s", version.FindString(list))
	}
}

func TestOnlyWholeLinesOfCommentAreLeftOut(t *testing.T) {
	const kept = "f(/** @type {T} */ x); // why\n  /** @type {T} */ (y).z = 2 * 3 /* a */\nconst url = `http://a`;\n"
	if got := string(withoutComments([]byte("// a\n  /**\n   * b ** c\n   */\n/** d */\n" + kept))); got != "\n\n\n\n\n"+kept {
		t.Errorf("got %q", got)
	}
}
