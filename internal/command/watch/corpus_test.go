package watch

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/pathcast/internal/codec/plaintext"
	"example.com/pathcast/internal/codec/split"
	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/nfa/xmldoc"
)

// feedparser prints the title and the link of each item of each file. It is told that a title is
// HTML where the feed says so, or where it looks like it, and has then kept the markup.
const feedparser = `
import feedparser, json, sys
def title(entry):
    return {"Text": entry.get("title", ""), "HTML": "html" in entry.get("title_detail", {}).get("type", "")}
json.dump([[{"Title": title(e), "Link": e.get("link", "")} for e in feedparser.parse(open(f, "rb")).entries] for f in sys.argv[1:]], sys.stdout)
`

// mislabelled are the feeds whose encoding feedparser guesses, and which a user has to name here.
var mislabelled = map[string]string{"declared-utf8-is-windows-1252.xml": "windows-1252", "latin1-without-declaration.xml": "iso-8859-1"}

func TestTitlesAndLinksAgreeWithFeedparser(t *testing.T) {
	var files []string
	for _, pattern := range []string{"docs/atom/*.xml", "docs/rss?/*.xml", "untidy/*.xml", "large/rss*.xml"} {
		found, err := filepath.Glob(filepath.Join(shareddata.Path(t, "corpus"), pattern))
		if files = append(files, found...); len(found) == 0 {
			t.Fatalf("nothing is like %s: %v", pattern, err)
		}
	}
	output, err := exec.Command("/usr/bin/python3", append([]string{"-c", feedparser}, files...)...).Output()
	if err != nil {
		shareddata.Unavailable(t, "Debian's python3-feedparser does not run: "+err.Error())
	}
	var all [][]struct {
		Title struct {
			Text string
			HTML bool
		}
		Link string
	}
	if err := json.Unmarshal(output, &all); err != nil {
		t.Fatal(err)
	}
	for i, file := range files {
		var want []string
		for _, entry := range all[i] {
			title := strings.Join(strings.Fields(entry.Title.Text), " ")
			if entry.Title.HTML {
				title = plaintext.Of(title)
			}
			want = append(want, title+" | "+entry.Link)
		}
		got := titlesAndLinks(t, file, mislabelled[filepath.Base(file)])
		slices.Sort(got)
		slices.Sort(want)
		if len(got) == 0 || !slices.Equal(got, want) {
			only := func(a, b []string) []string {
				return slices.DeleteFunc(slices.Clone(a), func(s string) bool { return slices.Contains(b, s) })
			}
			t.Errorf("%s: %d items for %d\n only here: %q\nonly there: %q", file, len(got), len(want), only(got, want), only(want, got))
		}
		if mislabelled[filepath.Base(file)] != "" && len(titlesAndLinks(t, file, "")) != len(want) {
			t.Errorf("%s needs --encoding to give its items", file)
		}
	}
}

func titlesAndLinks(t *testing.T, file, encoding string) (items []string) {
	feed, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	s := newSite(t)
	r := newRig(t, s.URL)
	r.dir, r.Backlog, r.Encoding = "", true, encoding
	s.serve(string(feed))
	r.poll()
	for _, d := range r.documents {
		doc, err := xmldoc.Parse(d.Bytes)
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		item := split.Items(doc)[0]
		items = append(items, item.Title()+" | "+item.Link())
	}
	return items
}

func TestSharedCases(t *testing.T) {
	for name, want := range map[string][]string{
		"same-guid-on-every-item": {"Pool reopens"}, "no-guid-same-link": {"Crab shirt", "Moth shirt"},
		"link-tracking-parameter-changes": {"Pool reopens"}, "guid-http-becomes-https": {"Pool reopens"}, "guids-regenerated": {"Version 2.2"},
	} {
		s := newSite(t)
		r := newRig(t, s.URL)
		s.serve(string(shareddata.Read(t, "cases", name+"-1.xml")))
		r.expect()
		s.serve(string(shareddata.Read(t, "cases", name+"-2.xml")))
		r.expect(want...)
	}
	s := newSite(t)
	s.handle(http.FileServer(http.Dir(shareddata.Path(t, "cases"))).ServeHTTP)
	for name, queries := range map[string][]string{
		"bare-ampersand.xml":        {"//item[title = 'Bridge shut']", "//item[title = 'R&D fair at the B & B']"},
		"control-character.xml":     {"//item[title = 'Bridge shut']", "//item[description = 'Pasted text']"},
		"undeclared-prefix.xml":     {"//item[title = 'Bridge shut']", "//item/thumbnail"},
		"stray-byte-in-utf8.xml":    {"//item[title = 'Bridge shut']", "//item[title = 'Café opens']"},
		"junk-after-root.xml":       {"//item[title = 'Bridge shut']"},
		"relative-link.xml":         {"//item[link = 'https://town.example/news/pool']"},
		"site-page.html":            {"//item[title = 'Bridge shut']"},
		"json-feed.json":            {"/feed/entry[title = 'Bridge shut']"},
		"cap-behind-link.xml":       {"//item", "/alert/info/area/geocode[value = '099003']"},
		"junit-ansi-colour.xml":     {"//testcase[failure = 'wanted 2, got 3']"},
		"junit-time-with-comma.xml": {"//testcase[@time > 10 or contains(@time, '.') and translate(@time, ',', '') > 10]"},
		"date-spellings.xml": {
			"//pubDate[seconds(.) = seconds('2026-07-06T08:25Z')]", "//pubDate[seconds(.) = seconds('2026-12-22T08:00Z')]",
			"//pubDate[seconds(.) = seconds('2026-12-23T00:00Z')]", "//pubDate[seconds(.) = seconds('2026-12-26T20:28:28Z')]",
			"//pubDate[seconds(.) = seconds('2026-12-27T08:45Z')]", "//pubDate[seconds(.) = seconds('2026-12-27T15:15Z')]",
		},
	} {
		r := newRig(t, s.URL+"/"+name)
		r.Backlog = true
		if r.poll(); len(r.published) != len(queries) {
			t.Fatalf("%s gave %q; notes: %q", name, r.published, r.notes)
		}
		for i, query := range queries {
			mustMatch(t, r.published[i], query)
		}
	}
}

// BenchmarkIdlePoll reads a real feed in which nothing is new.
func BenchmarkIdlePoll(b *testing.B) {
	feed := string(shareddata.Read(b, "corpus", "docs", "rss2", "nytimes.xml"))
	source := cannedSource{&folderSource{}, feed}
	w, err := open(b.Context(), []Source{source}, Config{Records: &Records{}, Notef: func(string, ...any) {}})
	b.SetBytes(int64(len(feed)))
	for err == nil && b.Loop() {
		_, err = w.pollOnce(b.Context(), w.all[0])
	}
	if err != nil {
		b.Fatal(err)
	}
}
