package cli

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"example.com/pathcast/internal/harness/shareddata"
)

var feedBytes = flag.Int("feed-bytes", 1e9, "the size of BenchmarkEach's feed")

// BenchmarkEach publishes a real feed whose entries are repeated many times.
func BenchmarkEach(b *testing.B) {
	n := startNetwork(b)
	feed := shareddata.Read(b, "corpus", "docs", "atom", "nws-alerts-index.xml")
	first, end := bytes.Index(feed, []byte("<entry>")), bytes.LastIndex(feed, []byte("</feed>"))
	file, err := os.Create(filepath.Join(n.dir, "feed.xml"))
	n.must(err)
	write := func(data []byte) {
		_, err := file.Write(data)
		n.must(err)
	}
	write(feed[:first])
	for size := 0; size < *feedBytes; size += end - first {
		write(feed[first:end])
	}
	write(feed[end:])
	n.must(file.Close())
	n.subscribe("/feed/entry[severity = 'Severe'][geocode/value[contains-token(., '006073')]]")

	for b.Loop() {
		cmd := n.command("publish", "--each", "/feed/entry", "feed.xml")
		cmd.Stderr = os.Stderr
		n.must(cmd.Run())
		b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MB")
		b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), "cpu-s")
	}
}
