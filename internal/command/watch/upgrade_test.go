package watch

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"
)

// The sample is the file that release 519e89e wrote while it watched the feeds beside it, at this
// address. It was killed while it was publishing the 200 new items of another, busy.rss.
const sampleFolder, sampleSite = "testdata/format-1/", "http://127.0.0.1:8099/"

func unpackSample(t *testing.T) (dir string) {
	packed, err := os.Open(sampleFolder + "watch.db.gz")
	if err != nil {
		t.Fatal(err)
	}
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(unpacked)
	if dir = t.TempDir(); err == nil {
		err = os.WriteFile(filepath.Join(dir, fileName), data, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func countQueued(t *testing.T, dir string) (count int) {
	editStore(t, dir, func(tx *bolt.Tx) error {
		return tx.Bucket([]byte("watch-1")).ForEach(func(key, _ []byte) error {
			count += strings.Count(string(key), "queue/")
			return nil
		})
	})
	if count == 0 {
		t.Fatal("the sample has no queue")
	}
	return count
}

func TestWhatTheFirstReleaseWroteOpensWhole(t *testing.T) {
	dir, s := unpackSample(t), newSite(t)
	watch := func(name string) (r *rig, asItWas string) {
		r = newRig(t, sampleSite+name)
		r.dir, r.network.Proxy = dir, func(*http.Request) (*url.URL, error) { return url.Parse(s.URL) }
		feed, _ := os.ReadFile(sampleFolder + name) // busy.rss has none
		s.serve(string(feed))
		return r, string(feed)
	}

	r, _ := watch("busy.rss")
	var items, queued []string
	for i := 1; i <= 200; i++ {
		items, queued = append(items, "<title>"+strconv.Itoa(i)+"</title>"), append(queued, strconv.Itoa(i))
	}
	s.serve(feedOf(items...))
	r.expect(queued[len(queued)-countQueued(t, dir):]...)
	r.expect()

	r, _ = watch("level.xml")
	r.expect()
	s.serve("<level>4</level>")
	r.expect("<level>4</level>")

	r, feed := watch("releases.atom")
	s.serve(strings.NewReplacer("Green", "Red", "01T09", "02T09").Replace(feed))
	r.expect("Red")

	r, feed = watch("news.rss")
	if r.expect(); s.asked("If-Modified-Since") != "" {
		t.Error("the feed was not read while it was still as it had been")
	}
	feed = strings.NewReplacer("http://", "https://", "utm_source=rss", "utm_source=feed").Replace(feed)
	s.serve(strings.Replace(feed, "<item>", "<item><title>and a third</title><guid>same</guid></item><item>", 1))
	r.expect("and a third")
}
