package watch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer"
)

func TestOnlyNewItemsAreAnnounced(t *testing.T) {
	s := newSite(t)
	r := newRig(t, s.URL)
	s.serve(rss("a", "b"))
	r.expect()
	r.noted("skipped 2 items")
	s.serve(rss("a", "b", "c", "d", "d"))
	r.expect("c", "d")
	s.serve(rss("b", "d", "a", "c")) // reordered
	r.expect()
	s.serve(rss("e")) // the others drop out
	r.expect("e")
	s.serve(rss("a", "e", "c")) // and return
	r.expect()
}

func TestBacklog(t *testing.T) {
	s := newSite(t)
	r := newRig(t, s.URL)
	r.Backlog = true
	s.serve(rss("a", "b"))
	r.expect("a", "b")
	r.expect()
}

func TestADocumentThatIsNoFeedIsNewWhenItChanges(t *testing.T) {
	s := newSite(t)
	r := newRig(t, s.URL)
	s.serve("<level>1</level>")
	r.expect()
	s.serve("<level>2</level>")
	r.expect("<level>2</level>")
	r.expect()
	s.serve("<level>1</level>")
	r.expect("<level>1</level>")
}

func TestEachChoosesTheItems(t *testing.T) {
	s := newSite(t)
	r := newRig(t, s.URL)
	s.serve("<quakes><quake id='1'/></quakes>")
	r.expect()
	var err error
	if r.Each, err = xpath.Compile("/quakes/quake", nil); err != nil {
		t.Fatal(err)
	}
	r.expect()
	r.noted("skipped 1 item")
	s.serve("<quakes><quake id='2'><title>new</title></quake><quake id='1'/></quakes>")
	r.expect("new")
	s.serve("<quakes><quake id='1'><title>revised</title></quake></quakes>")
	r.expect("revised")
	if r.Each, err = xpath.Compile("/quakes/qauke", nil); err != nil {
		t.Fatal(err)
	}
	r.Backlog = true
	r.expect()
	r.noted("selects no element")
}

func TestACrashWhilePublishingLosesAndRepeatsNothing(t *testing.T) {
	for _, test := range []struct {
		name string
		held []int // which of a and b the publisher has in its outbox afterwards
		want []string
	}{
		{"before b was stored", []int{0}, []string{"b", "c", "d"}},
		{"before b was stored, with a finished", nil, []string{"b", "c", "d"}},
		{"after b was stored", []int{0, 1}, []string{"c", "d"}},
		{"after b was stored, with a finished", []int{1}, []string{"c", "d"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			r, s := watchSite(t)
			publish, crash := r.Publish, errors.New("crash")
			var taken []Publication
			r.Publish = func(ctx context.Context, d peer.Document) (string, error) {
				id, err := publish(ctx, d)
				if taken = append(taken, Publication{id, d.Name}); len(taken) > 1 {
					return "", crash
				}
				return id, err
			}
			s.serve(rss("a", "b", "c"))
			if err := r.try(); !errors.Is(err, crash) {
				t.Fatal(err)
			}
			for _, i := range test.held {
				r.Outbox = append(r.Outbox, taken[i])
			}
			if err := r.try(); !errors.Is(err, crash) { // the same outbox must not excuse a second document
				t.Fatal(err)
			}
			r.Publish = publish
			s.serve(rss("d")) // the feed has moved on
			r.expect(test.want...)
			r.expect()
		})
	}
}

func TestEachNetworkHasItsOwnQueueAndMemory(t *testing.T) {
	r, s := watchSite(t)
	publish := r.Publish
	r.Publish = func(context.Context, peer.Document) (string, error) { return "", errors.ErrUnsupported }
	s.serve(rss("a"))
	if err := r.try(); !errors.Is(err, errors.ErrUnsupported) {
		t.Fatal(err)
	}
	r.Publish, r.Network = publish, "another"
	r.expect()
	s.serve(rss("b"))
	r.expect("b")
	r.Network = "n"
	r.expect("a", "b")
}

func TestRealFeeds(t *testing.T) {
	firstItem := regexp.MustCompile(`(?s)<item[\s>].*?</item>|<entry[\s>].*?</entry>`)
	for _, family := range []string{"atom", "rss1", "rss2"} {
		files, err := filepath.Glob(filepath.Join(shareddata.Path(t, "corpus", "docs", family), "*.xml"))
		if err != nil || len(files) == 0 {
			t.Fatalf("no %s feeds: %v", family, err)
		}
		for _, file := range files {
			t.Run(filepath.Base(file), func(t *testing.T) {
				feed := string(shareddata.Read(t, "corpus", "docs", family, filepath.Base(file)))
				s := newSite(t)
				r := newRig(t, s.URL)
				s.serve(strings.Replace(feed, firstItem.FindString(feed), "", 1))
				r.expect()
				r.noted(fmt.Sprintf("skipped %d item", len(firstItem.FindAllString(feed, -1))-1))
				s.serve(feed)
				if r.poll(); len(r.published) != 1 || len(firstItem.FindAllString(r.published[0], -1)) != 1 {
					t.Fatalf("published %d documents; notes: %q", len(r.published), r.notes)
				}
				if _, err := xmldoc.Parse([]byte(r.published[0])); err != nil {
					t.Error(err)
				}
				r.expect()
			})
		}
	}
}

// The sample is a dump of a version 1 store, which every release must go on reading.
func TestAVersion1StoreIsStillUnderstood(t *testing.T) {
	sample, err := os.ReadFile("testdata/watch-1.txt")
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(t, "http://127.0.0.1/feed.xml")
	r.Updates = true
	editStore(t, r.dir, func(tx *bolt.Tx) error {
		bucket, err := tx.CreateBucket([]byte("watch-1"))
		for line := range strings.Lines(string(sample)) {
			key, value, _ := strings.Cut(strings.TrimSpace(line), " ")
			err = errors.Join(err, bucket.Put([]byte(key), []byte(value)))
		}
		return err
	})
	r.source = cannedSource{r.source, `<rss><channel>
		<item><guid>1</guid><pubDate>Thu, 01 Jan 2026 00:00:00 GMT</pubDate></item>
		<item><link>https://example.org/2</link></item>
		<item><title k="v">three</title></item>
		<item><title>new</title></item>
	</channel></rss>`}
	r.expect("queued", "new")
}

// A cannedSource has another's key, and fetches nothing.
type cannedSource struct {
	Source
	body string
}

func (s cannedSource) poll(ctx context.Context, p *poll) error {
	return p.read(ctx, input{origin: origin{name: "feed.xml"}, start: []byte(s.body), rest: http.NoBody})
}

func TestANewerStoreIsRefused(t *testing.T) {
	dir := t.TempDir()
	editStore(t, dir, func(tx *bolt.Tx) error { _, err := tx.CreateBucket([]byte("watch-2")); return err })
	if _, err := OpenRecords(dir); err == nil || !strings.Contains(err.Error(), "newer version") {
		t.Errorf("got %v", err)
	}
}

func editStore(t *testing.T, dir string, edit func(*bolt.Tx) error) {
	t.Helper()
	db, err := bolt.Open(filepath.Join(dir, "watch.db"), 0o600, nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(db.Update(edit), db.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestReadOPML(t *testing.T) {
	urls, unusable, err := ReadOPML([]byte(`<opml><body><outline text="News">
		<outline xmlUrl=" https://example.org/a?x=1&amp;y=2 "/><outline xmlurl="http://example.org/b"/>
		<outline xmlUrl="feed://example.org/c"/><outline xmlUrl="feed:https://example.org/d"/>
		<outline xmlUrl="/home"/><outline xmlUrl=""/>
	</outline></body></opml>`))
	want := []string{"https://example.org/a?x=1&y=2", "http://example.org/b", "http://example.org/c", "https://example.org/d"}
	if err != nil || !slices.Equal(urls, want) || len(unusable) != 1 {
		t.Errorf("got %q, %v, %v", urls, unusable, err)
	}
	if _, _, err := ReadOPML([]byte(rss("a"))); err == nil {
		t.Error("a feed was taken for a list")
	}
}

func TestAMistypedPasswordIsNotShown(t *testing.T) {
	for _, password := range []string{"secret#1", "secret/1", "secret?1", "secret%"} {
		_, err := Sources([]string{"https://me:" + password + "@example.org/feed"})
		if err == nil || strings.Contains(err.Error(), "secret") || !strings.Contains(err.Error(), "example.org/feed is malformed; in a password") {
			t.Errorf("%s: got %v", password, err)
		}
	}
}

func TestItemsBesideTheChannelAreFound(t *testing.T) {
	r, s := watchSite(t)
	s.serve("<rss><channel><title>News</title></channel><item><title>a</title></item></rss>")
	r.expect("a")
	r.expect()
}
