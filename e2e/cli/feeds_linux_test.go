package cli

import (
	"bytes"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/pathcast/internal/harness/shareddata"
)

var feedCount = flag.Int("feeds", 1000, "how many BenchmarkManyFeeds watches")

// BenchmarkManyFeeds watches copies of a real feed, whose server gives a new ETag each time so that every poll reads
// it all. Two rounds note what is there, two find nothing new, and then each feed has one more item.
func BenchmarkManyFeeds(b *testing.B) {
	feed := shareddata.Read(b, "corpus", "docs", "rss2", "nytimes.xml")
	longer := bytes.Replace(feed, []byte("<item>"), []byte("<item><title>Pool reopens</title></item><item>"), 1)
	for _, store := range []string{"state-directory", "data-folder"} {
		b.Run(store, func(b *testing.B) {
			for b.Loop() {
				watchMany(startNetwork(b), b, feed, longer, store == "data-folder")
			}
		})
	}
}

func watchMany(n network, b *testing.B, feed, longer []byte, oneFolder bool) {
	var polls atomic.Int64
	var grown atomic.Bool
	rounds := make(chan struct{}, 100)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		count := polls.Add(1)
		if count > 6*int64(*feedCount) { // the watcher's peer needs the processor too
			<-r.Context().Done()
			return
		}
		if w.Header().Set("ETag", fmt.Sprintf(`"%d"`, count)); count%int64(*feedCount) == 0 {
			rounds <- struct{}{}
		}
		_, _ = w.Write(map[bool][]byte{false: feed, true: longer}[grown.Load()])
	}))
	defer site.Close()
	args := []string{"watch", "--json", "--every", "2s"}
	if oneFolder {
		args = append(args, "--data", "d")
	}
	for i := range *feedCount {
		args = append(args, fmt.Sprintf("%s/%d.rss", site.URL, i))
	}
	subscriber := n.subscribe("//item")
	cmd := n.command(args...)
	log, err := os.Create(filepath.Join(n.dir, "watch.log"))
	n.must(err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	defer func() {
		if text := n.read("watch.log"); b.Failed() {
			b.Logf("the subscriber has %d lines, and the watcher ended with:\n%s", strings.Count(subscriber.Stdout(), "\n"), text[max(len(text)-1000, 0):])
		}
	}()
	n.must(cmd.Start())
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	figure := func(file, name string) float64 {
		text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", cmd.Process.Pid, file))
		n.must(err)
		value, err := strconv.ParseFloat(string(regexp.MustCompile(`(?m)^` + name + `:\s*(\d+)`).FindSubmatch(text)[1]), 64)
		n.must(err)
		return value
	}
	await := func(count int) {
		for range count {
			<-rounds
		}
	}
	await(2)
	written := figure("io", "write_bytes")
	b.ReportMetric(written/float64(*feedCount), "disk-B/first-poll")
	await(2)
	b.ReportMetric((figure("io", "write_bytes")-written)/float64(2**feedCount), "disk-B/idle-poll")
	grown.Store(true)
	await(2)
	if n.lines(subscriber, *feedCount); strings.Count(subscriber.Stdout(), "Pool reopens<") != *feedCount {
		b.Error("not every feed's new item came, once")
	}
	peak := figure("status", "VmHWM") / 1024
	if b.ReportMetric(peak, "peak-MB"); peak >= 150 {
		b.Errorf("the watcher took %.0f MB", peak)
	}
}
